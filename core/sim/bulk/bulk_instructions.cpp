#include <algorithm>
#include <cstring>

#include "core/base/text.h"
#include "core/sim/bulk/bulk_copy.h"
#include "core/sim/checks/in_flight.h"
#include "core/sim/checks/undefined.h"
#include "core/sim/instructions/families.h"
#include "core/sim/place.h"

namespace launchlab::sim {
namespace {

using Way = BulkForm::Way;
using MapField = PackedTensorMap::Field;

Mask lanesWithDefinedInputs(Warp& warp, const Instruction& instruction, Mask active) {
  Mask lost = 0;
  for (const Slot slot : instruction.in) lost |= requireDefined(warp, instruction, slot, active, "steers a bulk copy");
  return active & ~lost;
}

void copyInBulk(Registers /*registers*/, const Instruction& instruction, Mask active, Warp& warp) {
  forEachLane(lanesWithDistinctCopies(warp, instruction, lanesWithDefinedInputs(warp, instruction, active)),
              [&](unsigned lane) { makeBulkCopy({warp, instruction, lane}); });
}

void commitBulkCopies(Registers /*registers*/, const Instruction& /*instruction*/, Mask active, Warp& warp) {
  commitGroup(warp, active, Queue::Bulk);
}

template <Awaited What>
void waitForBulkCopies(Registers /*registers*/, const Instruction& instruction, Mask active, Warp& warp) {
  waitForGroups(warp, active, Queue::Bulk, instruction.flags, What);
}

/// `flags` holds the field, and then the axis. Only the field's own words count as written.
void replaceInMap(Registers registers, const Instruction& instruction, Mask active, Warp& warp) {
  const auto field = static_cast<MapField>(instruction.flags & UINT8_MAX);
  const auto axis = static_cast<uint32_t>(instruction.flags >> 8);
  forEachLane(lanesWithDefinedInputs(warp, instruction, active), [&](unsigned lane) {
    const uint64_t value = registers.lanes<uint64_t>(instruction.in[1])[lane];
    PackedTensorMap set;
    PackedTensorMap kept;
    kept.words.fill(UINT32_MAX);
    set.replace(field, axis, value);
    kept.replace(field, axis, value);
    for (size_t i = 0; i < set.words.size(); ++i) {
      if (set.words[i] == 0 && kept.words[i] == UINT32_MAX) continue;
      uint32_t word = 0;
      const Place place(warp, lane, addressOf(registers, instruction, lane) + (i * sizeof word),
                        {instruction.site, instruction.pc, sizeof word, sizeof word}, true);
      if (!place) return;
      std::memcpy(&word, place.data(), sizeof word);
      word = (word & kept.words[i]) | set.words[i];
      place.write(reinterpret_cast<const char*>(&word));
    }
  });
}

/// The warp copies one map together, and releases it.
void publishMap(Registers registers, const Instruction& instruction, Mask active, Warp& warp) {
  const unsigned lane = std::countr_zero(active);
  if (lanesWithDefinedInputs(warp, instruction, active) != active) return;
  noteWarpSync(warp, active);
  const uint64_t from = address::genericOfShared(registers.lanes<uint32_t>(instruction.in[1])[lane]);
  std::array<char, TensorMap::pieceBytes> piece{};
  for (size_t at = 0; at < sizeof(PackedTensorMap); at += piece.size()) {
    const Definedness state = readBytes(warp, instruction, lane, from + at, piece);
    writeBytes(warp, instruction, lane, addressOf(registers, instruction, lane) + at, piece, state);
  }
  noteWarpSync(warp, active);
  noteFence(warp, active, instruction.scope);
}

void decodeReplacement(Builder& builder) {
  const ptx::Statement& statement = builder.statement();
  const std::initializer_list<std::string_view> names{
      "global_address", "rank",     "box_dim",           "global_dim",   "global_stride",
      "element_stride", "elemtype", "interleave_layout", "swizzle_mode", "fill_mode"};
  const auto* name = std::find(names.begin(), names.end(), statement.oneOf(names));
  const auto field = static_cast<MapField>(name - names.begin());
  const bool hasAxis = field >= MapField::Box && field <= MapField::Step;
  const uint64_t axis = hasAxis ? builder.operand(1).bits : 0;
  const ptx::Operand& value = builder.operand(hasAxis ? 2 : 1);
  if (name == names.end() || axis >= TensorMap::mostAxes ||
      (field == MapField::Element && value.bits >= static_cast<uint64_t>(TensorElement::Other)) ||
      (field == MapField::Swizzle && value.bits > 3))
    builder.unsupported();
  // Libraries set five strides, though only four are kept.
  if (field == MapField::Stride && axis + 1 == TensorMap::mostAxes) return static_cast<void>(builder.emit(doNothing));
  const uint64_t offset = inAddress(builder, builder.operand(0), spaceOf(statement));
  builder.in(value, "u64");
  describeAccess(builder.emit(replaceInMap, static_cast<uint64_t>(field) | (axis << 8)), Effect::Stores,
                 spaceOf(statement), 0, offset);
}

void decodePublication(Builder& builder) {
  const uint64_t offset = inAddress(builder, builder.operand(0), Space::Generic);
  builder.in(builder.operand(1), "u32");
  describeAccess(builder.emit(publishMap, 1), Effect::Stores, Space::Generic, 0, offset);
}

TensorElement elementOfType(std::string_view type) {
  if (type == "b32" || type.empty()) return TensorElement::U32;
  if (type == "b64") return TensorElement::U64;
  auto element = TensorElement::U32;
  while (element != TensorElement::Other && type != nameOf(element))
    element = static_cast<TensorElement>(static_cast<int>(element) + 1);
  return element;
}

BulkForm formOf(const Builder& builder) {
  constexpr std::string_view known =
      "async bulk reduce tensor prefetch L2 L2::cache_hint global shared shared::cta shared::cluster bulk_group "
      "mbarrier::complete_tx::bytes multicast::cluster cta_group::1 tile im2col im2col_no_offs noftz relaxed cta "
      "cluster "
      "gpu sys 1d 2d 3d 4d 5d add min max inc dec and or xor b32 b64 u32 s32 u64 s64 f16 bf16 f32 f64";
  const ptx::Statement& statement = builder.statement();
  const std::string_view dimensions = statement.oneOf({"1d", "2d", "3d", "4d", "5d"});
  BulkForm form{.element = elementOfType(statement.types().empty() ? "" : statement.types().back()),
                .rank = static_cast<uint8_t>(dimensions.empty() ? 0 : dimensions[0] - '0'),
                .isIm2col = !statement.oneOf({"im2col", "im2col_no_offs"}).empty(),
                .multicasts = statement.has("multicast::cluster")};
  if (!statement.has("global")) form.way = Way::Across;
  if (statement.has("bulk_group")) form.way = Way::Out;
  if (statement.has("prefetch")) form.way = Way::Prefetch;
  for (uint8_t number = 0; number < static_cast<uint8_t>(BulkReduction::None); ++number)
    if (statement.has(nameOf(static_cast<BulkReduction>(number)))) form.reduction = static_cast<BulkReduction>(number);
  const bool reduces = form.reduction != BulkReduction::None;
  if (!std::ranges::all_of(statement.modifiers, [&](std::string_view word) { return isListed(word, known); }) ||
      reduces != statement.has("reduce") || (reduces && form.multicasts) ||
      statement.has("tensor") != (form.rank != 0) || (form.isIm2col && form.rank < 3))
    builder.unsupported();
  return form;
}

/// Its operands are a destination, a source, a size, a barrier, offsets and a mask, as far as it has them.
void decodeBulkCopy(Builder& builder) {
  const BulkForm form = formOf(builder);
  size_t position = 0;
  const auto nextIf = [&](bool hasIt) { return hasIt ? builder.operand(position++) : literal(0); };
  const bool signals = form.way == Way::In || form.way == Way::Across;
  ptx::Operand tile = nextIf(signals);
  const ptx::Operand far = nextIf(true);
  if (form.way == Way::Out) tile = nextIf(true);
  const ptx::Operand size = nextIf(form.rank == 0);
  const ptx::Operand barrier = nextIf(signals);
  const bool hasOffsets = builder.statement().has("im2col");
  const std::vector<ptx::Operand> offsets = hasOffsets ? itemsOf(nextIf(true)) : std::vector<ptx::Operand>();
  const ptx::Operand blocks = nextIf(form.multicasts);
  const std::vector<ptx::Operand> coordinates = far.items.size() == 2 ? itemsOf(far.items[1]) : far.items;
  if (coordinates.size() != form.rank || (form.rank != 0 && far.items.size() != 2) ||
      (hasOffsets && offsets.size() + 2 != form.rank))
    builder.unsupported();

  builder.in(tile, "u32");
  builder.in(form.rank != 0 ? far.items[0] : far, "u64");
  for (const ptx::Operand& operand : {size, barrier, blocks}) builder.in(operand, "u32");
  for (const ptx::Operand& coordinate : coordinates) builder.in(coordinate, "s32");
  for (const ptx::Operand& offset : offsets) builder.in(offset, "u16");
  describeAccess(builder.emit(copyInBulk, std::bit_cast<uint64_t>(form)), Effect::CopiesAsync, Space::Shared, 0, 0);
}

}  // namespace

bool decodeBulk(Builder& builder) {
  const ptx::Statement& statement = builder.statement();
  if (statement.opcode == "tensormap" && statement.has("cp_fenceproxy"))
    decodePublication(builder);
  else if (statement.opcode == "tensormap")
    decodeReplacement(builder);
  else if (statement.opcode != "cp" || !statement.has("bulk"))
    return false;
  else if (statement.has("commit_group"))
    builder.emit(commitBulkCopies).effect = Effect::Orders;
  else if (statement.has("wait_group"))
    builder
        .emit(statement.has("read") ? waitForBulkCopies<Awaited::Reads> : waitForBulkCopies<Awaited::Everything>,
              builder.operand(0).bits)
        .effect = Effect::Orders;
  else
    decodeBulkCopy(builder);
  return true;
}

}  // namespace launchlab::sim
