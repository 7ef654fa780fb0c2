#include "core/sim/instructions/matrix/descriptor.h"

#include <fmt/core.h>

#include <cstring>

#include "core/base/error.h"
#include "core/base/units.h"
#include "core/sim/checks/undefined.h"
#include "core/sim/place.h"

namespace launchlab::sim::matrix {
namespace {

constexpr uint32_t describedBytes = 16;
constexpr uint32_t mostDescribedPieces = 1024;

/// Where a factor lies in the block's shared memory.
struct Descriptor {
  explicit Descriptor(uint64_t bits)
      : start((bits & 0x3FFF) << 4),
        leading(((bits >> 16) & 0x3FFF) << 4),
        stride(((bits >> 32) & 0x3FFF) << 4),
        baseOffset((bits >> 49) & 7),
        widthShift(std::array{0U, 3U, 2U, 1U}[bits >> 62]) {}

  /// Of a line's n-th piece. Eight lines are interleaved, as wide as the swizzle.
  [[nodiscard]] uint32_t alongLine(uint32_t line, uint32_t piece) const { return at(line, stride, piece, leading); }
  /// Of the k-th elements of the n-th eight lines. Without a swizzle the two offsets change places.
  [[nodiscard]] uint32_t acrossLines(uint32_t k, uint32_t eight) const {
    return widthShift == 0 ? at(k, leading, eight, stride) : at(k, stride, eight, leading);
  }

  [[nodiscard]] uint32_t at(uint32_t row, uint32_t rowsApart, uint32_t piece, uint32_t piecesApart) const {
    const uint32_t within = (1U << widthShift) - 1;
    const uint32_t plain = start + (row / 8 * rowsApart) + ((piece >> widthShift) * piecesApart) +
                           ((((row % 8) << widthShift) + (piece & within)) * describedBytes);
    return (plain ^ ((((plain >> 7) - baseOffset) & within) << 4)) & address::sharedOffsetMask;
  }

  uint32_t start;
  uint32_t leading;
  uint32_t stride;
  uint32_t baseOffset;
  /// The swizzle is this power of two of pieces wide.
  uint32_t widthShift;
};

}  // namespace

void DescribedFactors::readA(Slot descriptor, char* rows) {
  const unsigned first = m_warp.index % 4 * m_product.rows;
  read(descriptor, {'A', first, m_product.rows, m_product.rowBytes, m_product.transposesA}, rows);
}

void DescribedFactors::readB(Slot descriptor, char* columns) {
  read(descriptor, {'B', 0, m_product.columns(), m_product.columnBytes(), m_product.transposesB}, columns);
}

void DescribedFactors::read(Slot descriptor, const Factor& factor, char* packed) {
  std::memset(packed, 0, size_t{factor.lines} * factor.lineBytes);
  if (requireDefined(m_warp, m_instruction, descriptor, allLanes, "forms an address") != 0) return;
  const uint64_t bits = m_warp.registers().lanes<uint64_t>(descriptor)[0];
  const Descriptor layout(bits);
  Region* array = sharedArrayAt(*m_warp.block, layout.start);
  if (array == nullptr || array->isReserved) return reportOutside(factor, bits, nullptr, 0);
  // The layout leaves arrays unnamed in a kernel that never masks an address. This one does, but not here.
  if (const uint64_t name = static_cast<uint32_t>(array->address) >> 18 << 14; name != 0 && (bits & name) == name)
    throw UnsupportedError(
        fmt::format("The simulator needs the address in the wgmma's descriptor on {} masked with 0x3FFFF.",
                    lineOf(m_warp, m_instruction.site)));

  // Pieces are numbered in the order of the packed matrix, or of its transpose.
  const uint32_t inARow = factor.isTransposed ? factor.lines / 8 : factor.lineBytes / describedBytes;
  const uint32_t rows = factor.isTransposed ? factor.lineBytes / 2 : factor.lines;
  const uint32_t arrayStart = address::sharedOffset(array->address);
  std::array<uint32_t, mostDescribedPieces> room;
  const std::span offsets(room.data(), size_t{rows} * inARow);
  for (uint32_t row = 0; row < rows; ++row)
    for (uint32_t i = 0; i < inARow; ++i)
      offsets[(row * inARow) + i] = (factor.isTransposed ? layout.acrossLines(row, (factor.firstLine / 8) + i)
                                                         : layout.alongLine(factor.firstLine + row, i)) -
                                    arrayStart;
  if (const uint32_t last = std::ranges::max(offsets); uint64_t{last} + describedBytes > array->bytes)
    return reportOutside(factor, bits, array, static_cast<int32_t>(last));

  noteAccesses(*array, offsets, rows);
  if (array->undefinedBytes != 0) followUndefined(*array, factor, offsets);
  const char* data = &array->data[0];
  if (!factor.isTransposed) {
    for (size_t i = 0; i < offsets.size(); ++i)
      std::memcpy(packed + (i * describedBytes), data + offsets[i], describedBytes);
    return;
  }
  for (uint32_t k = 0; k < rows; ++k)
    for (uint32_t line = 0; line < factor.lines; ++line)
      std::memcpy(packed + (line * factor.lineBytes) + (k * 2),
                  data + offsets[(k * inARow) + (line / 8)] + (line % 8 * 2), 2);
}

void DescribedFactors::noteAccesses(Region& array, std::span<const uint32_t> offsets, uint32_t rows) {
  Listeners& listeners = m_warp.machine->listeners;
  for (size_t first = 0; listeners.any(Topic::Accesses) && first < offsets.size(); first += laneCount) {
    const size_t count = std::min<size_t>(laneCount, offsets.size() - first);
    Footprint footprint;
    footprint.region = &array;
    // A card reads down the rows, eight at a time.
    for (size_t i = 0; i < count; ++i)
      footprint.offsets[i] = offsets[((first + i) % rows * (offsets.size() / rows)) + ((first + i) / rows)];
    const Access access{m_instruction.site, m_instruction.pc, describedBytes, std::max(bitsOf(m_product.a) / 8, 1U)};
    listeners.note(m_warp, footprint, access, allLanes >> (laneCount - count), false);
  }
  if (!m_warp.machine->checks) return;
  // A swizzle exchanges neighbours, so a range grows at either end.
  ByteRange range{offsets[0], offsets[0]};
  for (const uint32_t offset : offsets) {
    const ByteRange piece{offset, offset + describedBytes};
    if (piece.begin > range.end || piece.end < range.begin) m_operation.reads(array, std::exchange(range, {}));
    range = range.with(piece);
  }
  m_operation.reads(array, range);
}

void DescribedFactors::followUndefined(const Region& array, const Factor& factor, std::span<const uint32_t> offsets) {
  const unsigned elementBytes = std::max(bitsOf(m_product.a) / 8, 1U);
  for (size_t i = 0; i < offsets.size(); ++i) {
    if (array.isDefined(offsets[i], describedBytes)) continue;
    for (unsigned within = 0; within < describedBytes; within += elementBytes) {
      const uint32_t offset = offsets[i] + within;
      const Definedness state =
          blameLoad(m_warp, m_instruction.site, 0, array.stateAt(offset), array.name, offset, elementBytes);
      const size_t line =
          factor.isTransposed ? (i * 8 % factor.lines) + (within / 2) : i * describedBytes / factor.lineBytes;
      if (factor.name == 'A')
        m_spoilt.spoilRow(line, state);
      else
        m_spoilt.spoilColumn(line, state);
    }
  }
}

void DescribedFactors::reportOutside(const Factor& factor, uint64_t descriptor, const Region* array, int64_t offset) {
  Trespass& trespass = m_warp.machine->trespass;
  const int64_t end = offset + describedBytes;
  if (array != nullptr)
    trespass.inShared = std::max<uint64_t>(trespass.inShared, offset < 0 ? -offset : end - array->bytes);
  const uint32_t site = m_instruction.site;
  m_warp.machine->reporter.report(Problem::OutOfBounds, m_warp, 0, site, site, [&](Finding& finding) {
    const Descriptor layout(descriptor);
    if (array == nullptr || layout.start - address::sharedOffset(array->address) >= array->bytes) {
      finding.message = fmt::format(
          "wgmma's descriptor of {} ({:#x}) starts at byte {} of shared memory, where the block has no array. Its low "
          "14 bits must be the tile's shared address divided by 16.",
          factor.name, descriptor, withCommas(layout.start));
      return;
    }
    finding.buffer = array->name;
    finding.message = fmt::format(
        "wgmma reads {} {} '{}', which has {}. Check the tile's size and alignment, and its descriptor's offsets: the "
        "leading one is {} and the stride {}.",
        factor.name, offset < 0 ? "from before the start of" : fmt::format("up to byte {} of", withCommas(end)),
        array->name, counted(array->bytes, "byte"), counted(layout.leading, "byte"), withCommas(layout.stride));
  });
}

}  // namespace launchlab::sim::matrix
