#include "core/sim/instructions/families.h"
#include "core/sim/machine.h"

namespace launchlab::sim {
namespace {

void addToAddress(Registers registers, const Instruction& instruction, Mask active, Warp& /*warp*/) {
  const uint64_t* from = registers.lanes<uint64_t>(instruction.in[0]);
  auto* to = registers.lanes<uint64_t>(instruction.out[0]);
  forEachLane(active, [&](unsigned lane) { to[lane] = (from[lane] & instruction.flags) + instruction.offset; });
}

template <bool (*IsIn)(uint64_t, const Warp&)>
void testSpace(Registers registers, const Instruction& instruction, Mask active, Warp& warp) {
  Mask inside = 0;
  forEachLane(active, [&](unsigned lane) {
    inside |= Mask{IsIn(registers.lanes<uint64_t>(instruction.in[0])[lane], warp)} << lane;
  });
  setPredicate(registers, instruction.out[0], active, inside);
}

bool inCluster(uint64_t address, const Warp& /*warp*/) { return address::isShared(address); }
bool inShared(uint64_t address, const Warp& warp) {
  return address::isShared(address) && (!address::hasRank(address) || address::rankOf(address) == warp.block->rank);
}
bool inLocal(uint64_t address, const Warp& /*warp*/) { return address::isLocal(address); }
bool inGlobal(uint64_t address, const Warp& warp) {
  return address::isHeap(address) || warp.machine->memory.near(address) != nullptr;
}
bool inConstant(uint64_t address, const Warp& warp) {
  const Region* region = warp.machine->memory.near(address);
  return region != nullptr && region->readOnly;
}

}  // namespace

bool decodeSpaces(Builder& builder) {
  const ptx::Statement& statement = builder.statement();
  const bool shared = !statement.oneOf({"shared", "shared::cta", "shared::cluster"}).empty();
  if (statement.opcode == "cvta") {
    builder.in(builder.operand(1), "u64");
    builder.out(builder.operand(0), "u64");
    builder.emit(addToAddress, shared ? UINT32_MAX : UINT64_MAX).offset =
        shared && !statement.has("to") ? address::sharedTag : 0;
    return true;
  }
  if (statement.opcode != "isspacep") return false;
  Handler test = statement.has("global") ? testSpace<inGlobal> : testSpace<inConstant>;
  if (shared) test = statement.has("shared::cluster") ? testSpace<inCluster> : testSpace<inShared>;
  if (statement.has("local")) test = testSpace<inLocal>;
  builder.in(builder.operand(1), "u64");
  builder.out(builder.operand(0), "pred");
  builder.emit(test);
  return true;
}

}  // namespace launchlab::sim
