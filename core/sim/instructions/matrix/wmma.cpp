#include <fmt/core.h>

#include "core/base/text.h"
#include "core/sim/checks/undefined.h"
#include "core/sim/instructions/matrix/statements.h"
#include "core/sim/instructions/matrix/tile.h"
#include "core/sim/place.h"

// Fragments are laid out as on an H100, since programs have come to count on that. It treats m8n32k16 as the transpose
// of m32n8k16, and repeats a factor's halves until they fill eight registers.
namespace launchlab::sim::matrix {
namespace {

constexpr unsigned registersOfHalves = 8;

struct Transfer {
  /// Of the fragment, in elements.
  uint8_t lines, length;
  Element element;
  Space space;
  /// The lines in memory run across the fragment's.
  bool isAcross;
  bool holdsSums, pairsLines, stores;

  [[nodiscard]] Fragment fragment() const {
    if (holdsSums) return Fragment::ofSums(element, lines, length);
    Fragment factor = Fragment::ofFactor(element, lines, length * bitsOf(element) / 8);
    factor.pairsLines = pairsLines;
    return factor;
  }
  [[nodiscard]] unsigned elementBytes() const { return std::max(bitsOf(element) / 8, 1U); }
  [[nodiscard]] unsigned linesInMemory() const { return isAcross ? length : lines; }
  [[nodiscard]] unsigned lengthInMemory() const { return isAcross ? lines : length; }
};

/// CUDA asks for a start at a multiple of 32 bytes, and the hardware moves rows in pieces of 16.
void checkAlignment(Warp& warp, const Instruction& instruction, uint64_t start, uint64_t strideBytes) {
  const auto how = std::bit_cast<Transfer>(instruction.flags);
  const bool faults = (start | strideBytes) % 16 != 0;
  if (!faults && (start % 32 == 0 || how.elementBytes() == 1)) return;
  warp.machine->reporter.report(
      Problem::Misaligned, warp, 0, instruction.site, instruction.site,
      [&](Finding& finding) {
        const Region* region = regionNear(warp, start);
        if (region != nullptr) finding.buffer = region->name;
        if (!faults) finding.severity = Severity::Warning;
        const std::string fault =
            strideBytes % 16 != 0
                ? fmt::format("has rows {} bytes apart. wmma needs a multiple of 16, so pad the leading dimension",
                              strideBytes)
                : fmt::format(
                      "starts {} bytes past a multiple of 32, where wmma needs it. Check the tile's offset, and "
                      "declare a shared array with __align__(32)",
                      start % 32);
        finding.message =
            fmt::format("The matrix that {} {} {}.", threadName(warp, warp.block->number, warp.threadOf(0)),
                        how.stores ? "stores" : "loads", fault);
      },
      faults ? 1 : 0);
}

/// Moves a tile that is laid out as the memory is. The first two inputs are the address and the stride.
void moveTile(Warp& warp, const Instruction& instruction, Tile& tile) {
  const auto how = std::bit_cast<Transfer>(instruction.flags);
  uint64_t start = warp.registers().lanes<uint64_t>(instruction.in[0])[0];
  if (how.space == Space::Shared) start = address::genericOfShared(start);
  const uint64_t stride = uint64_t{warp.registers().lanes<uint32_t>(instruction.in[1])[0]} * bitsOf(how.element) / 8;
  checkAlignment(warp, instruction, start, stride);

  const unsigned lineBytes = how.lengthInMemory() * bitsOf(how.element) / 8;
  const unsigned bytes = std::max(1U << std::countr_zero(start | stride | lineBytes | 16), how.elementBytes());
  // Narrow factors come through ldmatrix, which takes eight lines at a time.
  const unsigned together = how.holdsSums || how.elementBytes() > 2 ? 1 : 8;
  std::array<Piece, Tile::mostBytes / 2> pieces;
  size_t count = 0;
  for (unsigned first = 0; first < how.linesInMemory(); first += together)
    for (unsigned along = 0; along < lineBytes; along += bytes)
      for (unsigned line = first; line < first + together; ++line)
        pieces[count++] = {start + (line * stride) + along, (line * lineBytes) + along};
  const Access access{instruction.site, instruction.pc, bytes, how.elementBytes()};
  if (how.stores)
    writePieces(warp, access, {pieces.data(), count}, tile);
  else
    readPieces(warp, access, {pieces.data(), count}, tile);
}

bool mayMoveTile(Warp& warp, const Instruction& instruction, Mask active, std::string_view name) {
  return isWholeWarp(warp, instruction, active, name) &&
         requireDefined(warp, instruction, instruction.in[0], active, "forms an address") == 0 &&
         requireDefined(warp, instruction, instruction.in[1], active, "forms an address") == 0;
}

void loadFragment(Registers registers, const Instruction& instruction, Mask active, Warp& warp) {
  const auto how = std::bit_cast<Transfer>(instruction.flags);
  const Fragment fragment = how.fragment();
  Tile tile;
  if (mayMoveTile(warp, instruction, active, "load_matrix_sync"))
    moveTile(warp, instruction, tile);
  else
    tile.bytes = {};
  if (how.isAcross) tile.transpose(0, how.length, how.lines, how.elementBytes());
  for (unsigned i = 0; i < instruction.out.size(); ++i) {
    const unsigned index = i % fragment.registers();
    if (index == 0) fragment.scatter(tile.bytes.data(), registers, &instruction.out[i]);
    tile.passStates(warp, instruction.out[i], fragment.cellBytes,
                    [&](unsigned lane) { return fragment.cellOf(index, lane) * fragment.cellBytes; });
  }
}

void storeFragment(Registers registers, const Instruction& instruction, Mask active, Warp& warp) {
  if (!mayMoveTile(warp, instruction, active, "store_matrix_sync")) return;
  const auto how = std::bit_cast<Transfer>(instruction.flags);
  const Fragment fragment = how.fragment();
  Tile tile;
  fragment.gather(registers, &instruction.in[2], tile.bytes.data());
  for (unsigned index = 0; index < fragment.registers(); ++index)
    tile.takeStates(warp, instruction.in[2 + index], fragment.cellBytes,
                    [&](unsigned lane) { return fragment.cellOf(index, lane) * fragment.cellBytes; });
  if (how.isAcross) tile.transpose(0, how.lines, how.length, how.elementBytes());
  moveTile(warp, instruction, tile);
}

/// The space-separated types that a shape's factors and sums may have; none for what is no shape.
std::pair<std::string_view, std::string_view> typesOfShape(const ptx::Statement& statement) {
  if (!statement.oneOf({"m16n16k16", "m8n32k16", "m32n8k16"}).empty()) return {"f16 bf16 s8 u8", "f16 f32 s32"};
  if (statement.has("m16n16k8")) return {"tf32", "f32"};
  if (statement.has("m8n8k4")) return {"f64", "f64"};
  if (statement.has("m8n8k32")) return {"s4 u4", "s32"};
  return statement.has("m8n8k128") ? std::pair("b1", "s32") : std::pair("", "");
}

void requireTypeAmong(Builder& builder, Element element, std::string_view names) {
  if (names.empty() || !isListed(nameOf(element), names)) builder.unsupported();
}

void decodeTransfer(Builder& builder, const Modifiers& shape) {
  const ptx::Statement& statement = builder.statement();
  const std::string_view which = statement.oneOf({"a", "b", "c", "d"});
  if (which.empty() || shape.types.size() != 1) builder.unsupported();
  Transfer how{};
  how.element = shape.types[0];
  how.space = spaceOf(statement);
  how.holdsSums = which == "c" || which == "d";
  how.stores = statement.has("store");
  const auto [factors, sums] = typesOfShape(statement);
  requireTypeAmong(builder, how.element, how.holdsSums ? sums : factors);
  const bool linesAreColumns = which == "b" || (how.holdsSums && shape.n == 32);
  how.lines = linesAreColumns ? shape.n : shape.m;
  how.length = how.holdsSums ? shape.m * shape.n / how.lines : shape.k;
  how.isAcross = linesAreColumns != statement.has("col");
  how.pairsLines = which == "a" || shape.n == 32;
  if (how.isAcross && bitsOf(how.element) < 8) builder.unsupported();

  builder.in(builder.operand(how.stores ? 0 : 1), "u64");
  builder.in(statement.operands.size() > 2 ? builder.operand(2) : literal(how.lengthInMemory()), "u32");
  const unsigned count = how.fragment().registers();
  if (how.stores)
    inRegisters(builder, 1, how.element, count);
  else
    outRegisters(builder, 0, how.element, how.element == Element::F16 && !how.holdsSums ? registersOfHalves : count);
  emitAligned(builder, how.stores ? storeFragment : loadFragment, std::bit_cast<uint64_t>(how), Taint::ByHandler)
      .effect = how.stores ? Effect::Stores : Effect::None;
}

void decodeWmmaProduct(Builder& builder, Modifiers shape) {
  // With f16 factors, only the sums' types are written.
  if (shape.types.size() == 2) shape.types.insert(shape.types.begin() + 1, 2, Element::F16);
  const bool isTransposed = shape.n == 32 && shape.types.size() == 4;
  if (isTransposed) {
    std::swap(shape.m, shape.n);
    std::swap(shape.types[1], shape.types[2]);
  }
  Product product = productOf(builder, shape);
  requireTypeAmong(builder, product.a, typesOfShape(builder.statement()).first);
  product.isWmma = true;
  if (product.a == Element::Tf32) product.summing = Summing::TwoBlocks;
  const unsigned listed = product.a == Element::F16 ? registersOfHalves : 0;
  inRegisters(builder, isTransposed ? 2 : 1, product.a, Fragment::ofA(product).registers(), listed);
  inRegisters(builder, isTransposed ? 1 : 2, product.b, Fragment::ofB(product).registers(), listed);
  inRegisters(builder, 3, product.c, Fragment::ofC(product).registers());
  outRegisters(builder, 0, product.d, Fragment::ofD(product).registers());
  emitAligned(builder, multiplyFragments, std::bit_cast<uint64_t>(product), Taint::ByRowsAndColumns);
}

}  // namespace

void decodeWmma(Builder& builder) {
  const Modifiers modifiers = modifiersOf(
      builder, "load store mma a b c d row col global shared shared::cta satfinite and xor popc rn rz rm rp");
  if (builder.statement().has("mma"))
    decodeWmmaProduct(builder, modifiers);
  else
    decodeTransfer(builder, modifiers);
}

}  // namespace launchlab::sim::matrix
