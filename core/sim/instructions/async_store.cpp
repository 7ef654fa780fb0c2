#include "core/sim/checks/in_flight.h"
#include "core/sim/checks/undefined.h"
#include "core/sim/instructions/families.h"
#include "core/sim/place.h"
#include "core/sim/ptx/module.h"

namespace launchlab::sim {
namespace {

enum class Update : uint8_t { Add, Min, Max, Increment, Decrement, And, Or, Xor, Store };

struct AsyncStore {
  Update update;
  uint8_t elementBytes;
  bool isSigned;
  bool reduces;
};

uint64_t updated(const AsyncStore& store, uint64_t old, uint64_t value) {
  const uint64_t sign = store.isSigned ? uint64_t{1} << ((store.elementBytes * 8) - 1) : 0;
  switch (store.update) {
    case Update::Add: return old + value;
    case Update::Min: return std::min(old ^ sign, value ^ sign) ^ sign;
    case Update::Max: return std::max(old ^ sign, value ^ sign) ^ sign;
    case Update::Increment: return old >= value ? 0 : old + 1;
    case Update::Decrement: return old == 0 || old > value ? value : old - 1;
    case Update::And: return old & value;
    case Update::Or: return old | value;
    case Update::Xor: return old ^ value;
    case Update::Store: break;
  }
  return value;
}

void storeLane(const AsyncStore& store, const Instruction& instruction, Warp& warp, unsigned lane, uint64_t barrier) {
  const Registers registers = warp.registers();
  const uint32_t width = store.elementBytes;
  const bool reduces = store.reduces;
  const Place place(
      warp, lane, addressOf(registers, instruction, lane),
      {instruction.site, instruction.pc, instruction.bytes, width, reduces ? Strength::Atomic : Strength::Plain}, true);
  AsyncOperation operation(warp, lane, instruction, barrier);
  if (place && place.region() != nullptr && place.region()->isShared) {
    std::array<char, 16> bytes{};
    std::array<Definedness, 4> blame{};
    const std::span<const Slot> values(&instruction.in[1], instruction.bytes / width);
    for (size_t i = 0; i < values.size(); ++i) {
      uint64_t old = 0;
      uint64_t value = 0;
      std::memcpy(&old, place.data() + (i * width), width);
      std::memcpy(&value, registers.base + values[i] + (lane * width), width);
      value = updated(store, old, value);
      std::memcpy(&bytes[i * width], &value, width);
      blame[i] = std::max(definednessOf(warp, values[i], lane), reduces ? place.definedness(0) : defined);
    }
    const auto offset = static_cast<uint64_t>(place.offset());
    if (reduces)
      operation.reduces(*place.region(), {offset, offset + width});
    else
      operation.writes(*place.region(), offset, {bytes.data(), instruction.bytes});
    place.store(bytes.data());
    for (size_t i = 0; i < values.size(); ++i) place.spoil(i * width, width, blame[i]);
  } else if (place) {
    reportMisuse(warp, lane, instruction, "makes an asynchronous store outside shared memory");
  }
  operation.completeTransaction(instruction.bytes);
}

/// The inputs are the address, the values and the mbarrier.
void storeAsync(Registers registers, const Instruction& instruction, Mask active, Warp& warp) {
  const auto store = std::bit_cast<AsyncStore>(static_cast<uint32_t>(instruction.flags));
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
  const auto update = static_cast<Update>(std::ranges::find(names, statement.oneOf(names)) - names.begin());
  const std::string_view type = statement.types().empty() ? "" : statement.types().back();
  const uint64_t width = ptx::typeBytes(type);
  const std::vector<ptx::Operand> values = itemsOf(builder.operand(1));
  const bool reduces = statement.opcode == "red";
  if (!statement.has("mbarrier::complete_tx::bytes") || reduces == (update == Update::Store) ||
      (width != 4 && width != 8) || !std::has_single_bit(values.size()) || values.size() * width > 16 ||
      (reduces && (values.size() != 1 || type.find('f') != std::string_view::npos)))
    builder.unsupported();
  const Space space = spaceOf(statement);
  const uint64_t offset = inAddress(builder, builder.operand(0), space);
  for (const ptx::Operand& value : values) builder.in(value, type);
  builder.in(builder.operand(2), space == Space::Shared ? "u32" : "u64");
  const AsyncStore store{update, static_cast<uint8_t>(width), type.starts_with('s'), reduces};
  describeAccess(builder.emit(storeAsync, std::bit_cast<uint32_t>(store)), Effect::CopiesAsync, space,
                 values.size() * width, offset);
  return true;
}

}  // namespace launchlab::sim
