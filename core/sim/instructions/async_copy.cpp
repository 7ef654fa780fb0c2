#include "core/sim/checks/in_flight.h"
#include "core/sim/checks/traffic.h"
#include "core/sim/checks/undefined.h"
#include "core/sim/instructions/families.h"
#include "core/sim/place.h"

namespace launchlab::sim {
namespace {

/// The bytes move at once, and the race check counts the write as lasting until its wait. in[2] is how much is not
/// zeros, or with `flags` a predicate that makes it all zeros.
void copyAsync(Registers registers, const Instruction& instruction, Mask active, Warp& warp) {
  const uint32_t bytes = instruction.bytes;
  Mask lost = 0;
  for (const Slot slot : instruction.in) lost |= requireDefined(warp, instruction, slot, active, "forms an address");
  Offsets sources{};
  Offsets targets{};
  Mask reading = 0;
  forEachLane(active & ~lost, [&](unsigned lane) {
    sources[lane] = registers.lanes<uint64_t>(instruction.in[1])[lane];
    targets[lane] = addressOf(registers, instruction, lane);
    uint32_t wanted = ((registers.predicate(instruction.in[2]) >> lane) & 1) != 0 ? 0 : bytes;
    if (instruction.flags == 0) wanted = std::min(bytes, registers.lanes<uint32_t>(instruction.in[2])[lane]);
    AsyncOperation copy(warp, lane, instruction, Queue::Copies);
    std::array<char, 16> value{};
    std::array<Definedness, 4> blame{};
    if (wanted != 0) {
      reading |= 1U << lane;
      if (const Place from(warp, lane, registers.lanes<uint64_t>(instruction.in[1])[lane],
                           {instruction.site, instruction.pc, wanted, 4}, false);
          from) {
        const auto offset = static_cast<uint64_t>(from.offset());
        if (from.region() != nullptr) copy.reads(*from.region(), {offset, offset + wanted});
        std::memcpy(value.data(), from.data(), wanted);
        for (uint32_t within = 0; within < wanted; within += 4) blame[within / 4] = from.definedness(within);
      }
    }
    const Place to(warp, lane, addressOf(registers, instruction, lane), {instruction.site, instruction.pc, bytes, 4},
                   true);
    if (!to) return;
    copy.writes(*to.region(), to.offset(), {value.data(), bytes});
    to.store(value.data());
    for (uint32_t within = 0; within < bytes; within += 4) to.spoil(within, 4, blame[within / 4]);
  });
  if (!warp.machine->checks) return;
  LineCost& cost = warp.machine->costs[instruction.site];
  countSectors(cost, sources, reading, bytes);
  countBankConflicts(cost, targets, active & ~lost, bytes);
}

void commitCopies(Registers /*registers*/, const Instruction& /*instruction*/, Mask active, Warp& warp) {
  commitGroup(warp, active, Queue::Copies);
}

void waitForCopies(Registers /*registers*/, const Instruction& instruction, Mask active, Warp& warp) {
  waitForGroups(warp, active, Queue::Copies, instruction.flags);
}

void waitForAll(Registers /*registers*/, const Instruction& /*instruction*/, Mask active, Warp& warp) {
  commitGroup(warp, active, Queue::Copies);
  waitForGroups(warp, active, Queue::Copies, 0);
}

void decodeCopy(Builder& builder) {
  const ptx::Statement& statement = builder.statement();
  const uint64_t bytes = builder.operand(2).bits;
  if (bytes != 4 && bytes != 8 && bytes != 16) builder.unsupported();
  const uint64_t offset = inAddress(builder, builder.operand(0), Space::Shared);
  builder.in(builder.operand(1), "u64");
  const ptx::Operand& wanted =
      builder.operand(statement.operands.size() > (statement.has("L2::cache_hint") ? 4 : 3) ? 3 : 2);
  const bool mayIgnoreSource = builder.isPredicate(wanted);
  builder.in(wanted, mayIgnoreSource ? "pred" : "u32");
  describeAccess(builder.emit(copyAsync, mayIgnoreSource ? 1 : 0), Effect::CopiesAsync, Space::Shared, bytes, offset);
}

}  // namespace

bool decodeAsyncCopy(Builder& builder) {
  const ptx::Statement& statement = builder.statement();
  if (statement.opcode != "cp") return false;
  if (statement.has("commit_group"))
    builder.emit(commitCopies);
  else if (statement.has("wait_group"))
    builder.emit(waitForCopies, builder.operand(0).bits).effect = Effect::Orders;
  else if (statement.has("wait_all"))
    builder.emit(waitForAll).effect = Effect::Orders;
  else
    decodeCopy(builder);
  return true;
}

}  // namespace launchlab::sim
