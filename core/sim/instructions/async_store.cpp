#include "core/sim/bulk/bulk_elements.h"
#include "core/sim/checks/in_flight.h"
#include "core/sim/checks/undefined.h"
#include "core/sim/instructions/families.h"
#include "core/sim/place.h"
#include "core/sim/ptx/module.h"

namespace launchlab::sim {
namespace {

struct AsyncStore {
  BulkReduction reduction;
  TensorElement element;
};

void storeLane(const AsyncStore& store, const Instruction& instruction, Warp& warp, unsigned lane, uint64_t barrier) {
  const Registers registers = warp.registers();
  const uint32_t width = bytesOf(store.element);
  const bool reduces = store.reduction != BulkReduction::None;
  const Place place(
      warp, lane, addressOf(registers, instruction, lane),
      {instruction.site, instruction.pc, instruction.bytes, width, reduces ? Strength::Atomic : Strength::Plain}, true);
  AsyncOperation operation(warp, lane, instruction, barrier);
  operation.requireInBarriersBlock(addressOf(registers, instruction, lane));
  if (place && place.region() != nullptr && place.region()->isShared) {
    std::array<char, 16> bytes{};
    std::array<Definedness, 4> blame{};
    const std::span<const Slot> values(&instruction.in[1], instruction.bytes / width);
    for (size_t i = 0; i < values.size(); ++i) {
      std::memcpy(&bytes[i * width], registers.base + values[i] + (lane * width), width);
      blame[i] = std::max(definednessOf(warp, values[i], lane), reduces ? place.definedness(0) : defined);
    }
    const auto offset = static_cast<uint64_t>(place.offset());
    if (reduces) {
      reduce(store.reduction, store.element, place.data(), {bytes.data(), width});
      operation.reduces(*place.region(), {offset, offset + width});
    } else {
      operation.writes(*place.region(), offset, {bytes.data(), instruction.bytes});
    }
    place.store(bytes.data());
    for (size_t i = 0; i < values.size(); ++i) place.spoil(i * width, width, blame[i]);
  } else if (place) {
    reportMisuse(warp, lane, instruction, "makes an asynchronous store outside shared memory");
  }
  operation.completeTransaction(instruction.bytes);
}

/// The inputs are the address, the values and the mbarrier.
void storeAsync(Registers registers, const Instruction& instruction, Mask active, Warp& warp) {
  const auto store = std::bit_cast<AsyncStore>(static_cast<uint16_t>(instruction.flags));
  const Slot barrier = instruction.in.back();
  const Mask lost = requireDefined(warp, instruction, instruction.in[0], active, "forms an address") |
                    requireDefined(warp, instruction, barrier, active, "forms an address");
  forEachLane(active & ~lost, [&](unsigned lane) {
    storeLane(store, instruction, warp, lane,
              instruction.space == Space::Shared ? genericAddress<Space::Shared>(registers, barrier, 0, lane)
                                                 : genericAddress<Space::Generic>(registers, barrier, 0, lane));
  });
}

}  // namespace

bool decodeAsyncStore(Builder& builder) {
  const ptx::Statement& statement = builder.statement();
  if ((statement.opcode != "st" && statement.opcode != "red") || !statement.has("async")) return false;
  const std::initializer_list<std::string_view> names{"add", "min", "max", "inc", "dec", "and", "or", "xor"};
  const auto reduction = static_cast<BulkReduction>(std::ranges::find(names, statement.oneOf(names)) - names.begin());
  const std::string_view type = statement.types().empty() ? "" : statement.types().back();
  const uint64_t width = ptx::typeBytes(type);
  const std::vector<ptx::Operand> values = itemsOf(builder.operand(1));
  const bool reduces = statement.opcode == "red";
  if (!statement.has("mbarrier::complete_tx::bytes") || reduces == (reduction == BulkReduction::None) ||
      (width != 4 && width != 8) || !std::has_single_bit(values.size()) || values.size() * width > 16 ||
      (reduces && (values.size() != 1 || type.find('f') != std::string_view::npos)))
    builder.unsupported();
  const Space space = spaceOf(statement);
  const uint64_t offset = inAddress(builder, builder.operand(0), space);
  for (const ptx::Operand& value : values) builder.in(value, type);
  builder.in(builder.operand(2), space == Space::Shared ? "u32" : "u64");
  using enum TensorElement;
  const AsyncStore store{reduction, (type.starts_with('s') ? std::array{S32, S64} : std::array{U32, U64})[width / 8]};
  describeAccess(builder.emit(storeAsync, std::bit_cast<uint16_t>(store)), Effect::CopiesAsync, space,
                 values.size() * width, offset);
  return true;
}

}  // namespace launchlab::sim
