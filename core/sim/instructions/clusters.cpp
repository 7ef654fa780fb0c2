#include "core/sim/cluster.h"
#include "core/sim/instructions/families.h"

namespace launchlab::sim {
namespace {

void arrive(Registers /*registers*/, const Instruction& instruction, Mask active, Warp& warp) {
  arriveInCluster(warp, active, instruction, instruction.flags != 0);
}

/// As on a GPU, the block's own rank gives the address that it has anyway. A rank that the cluster lacks is a fault
/// only if the address is used.
void mapAddress(Registers registers, const Instruction& instruction, Mask active, Warp& warp) {
  constexpr uint32_t lastRank = 15;
  forEachLane(active, [&](unsigned lane) {
    const uint32_t rank = registers.lanes<uint32_t>(instruction.in[1])[lane];
    uint64_t own = address::withoutRank(registers.lanes<uint64_t>(instruction.in[0])[lane]);
    if (rank > lastRank) own &= ~uint64_t{UINT32_MAX};
    registers.lanes<uint64_t>(instruction.out[0])[lane] =
        rank == warp.block->rank ? own : address::withRank(own, std::min(rank, lastRank));
  });
}

void rankOfAddress(Registers registers, const Instruction& instruction, Mask active, Warp& warp) {
  forEachLane(active, [&](unsigned lane) {
    const uint32_t shared = registers.lanes<uint32_t>(instruction.in[0])[lane];
    registers.lanes<uint32_t>(instruction.out[0])[lane] =
        address::hasRank(shared) ? address::rankOf(shared) : warp.block->rank;
  });
}

void decodeClusterBarrier(Builder& builder) {
  const ptx::Statement& statement = builder.statement();
  if (statement.has("arrive")) {
    builder.emit(arrive, statement.has("relaxed") ? 1 : 0).effect = Effect::Signals;
    return;
  }
  if (!statement.has("wait")) builder.unsupported();
  Instruction& wait = builder.emit(waitForCluster);
  wait.effect = Effect::Orders;
  wait.flow = Flow::Wait;
}

}  // namespace

bool decodeCluster(Builder& builder) {
  const ptx::Statement& statement = builder.statement();
  if (statement.opcode == "barrier" && statement.has("cluster")) {
    decodeClusterBarrier(builder);
  } else if (statement.opcode == "mapa") {
    builder.in(builder.operand(1), "u64");
    builder.in(builder.operand(2), "u32");
    builder.out(builder.operand(0), "u64");
    builder.emit(mapAddress);
  } else if (statement.opcode == "getctarank") {
    builder.in(builder.operand(1), "u32");
    builder.out(builder.operand(0), "u32");
    builder.emit(rankOfAddress);
  } else {
    return false;
  }
  return true;
}

}  // namespace launchlab::sim
