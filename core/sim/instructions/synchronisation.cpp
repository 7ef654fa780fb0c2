#include <fmt/core.h>

#include "core/base/text.h"
#include "core/sim/checks/ordering.h"
#include "core/sim/cluster.h"
#include "core/sim/instructions/families.h"

namespace launchlab::sim {
namespace {

/// They change only how fast it runs. A launch ends before the next begins, whatever griddepcontrol allows.
constexpr std::string_view hints = "prefetch prefetchu applypriority discard pmevent griddepcontrol setmaxnreg";

void fence(Registers /*registers*/, const Instruction& instruction, Mask active, Warp& warp) {
  noteFence(warp, active, instruction.scope);
}

/// It orders nothing between threads.
void fenceProxy(Registers /*registers*/, const Instruction& /*instruction*/, Mask /*active*/, Warp& warp) {
  memberOf(*warp.block).proxyFence = tick(*warp.machine);
}

void decodeFence(Builder& builder) {
  const ptx::Statement& statement = builder.statement();
  if (!statement.oneOf({"async", "async::generic"}).empty() && !statement.has("global"))
    builder.emit(fenceProxy).effect = Effect::Orders;
  // These order only their own narrow kind of access.
  builder.emit(statement.oneOf({"async", "mbarrier_init", "alias"}).empty() ? fence : doNothing).effect =
      Effect::Orders;
}

void trap(Registers /*registers*/, const Instruction& instruction, Mask active, Warp& warp) {
  const unsigned lane = std::countr_zero(active);
  warp.machine->fault = "CUDA_ERROR_LAUNCH_FAILED";
  warp.machine->reporter.report(Problem::Trap, warp, lane, instruction.site, instruction.site, [&](Finding& finding) {
    finding.message =
        fmt::format("The kernel was aborted by {}. A grid-wide sync does that unless the launch is cooperative.",
                    threadName(warp, warp.block->number, warp.threadOf(lane)));
  });
}

/// A policy is opaque, and only ever given to an access as a hint.
void decodeCachePolicy(Builder& builder) {
  builder.out(builder.operand(0), "b64");
  builder.emit(doNothing);
}

void decodeBarrier(Builder& builder) {
  const ptx::Statement& statement = builder.statement();
  if (statement.has("warp")) {
    builder.in(builder.operand(0), "b32");
    Instruction& instruction = builder.emit(doNothing);
    instruction.flow = Flow::WarpSync;
    instruction.effect = Effect::Orders;
    instruction.members = instruction.in[0];
    return;
  }
  const size_t reduces = statement.has("red") ? 1 : 0;
  const bool counted = statement.operands.size() > 1 + (2 * reduces);
  uint64_t flags = statement.has("arrive") ? ArriveOnly : 0;
  if (!counted) flags |= WholeBlock;
  if (!counted && (statement.opcode == "bar" || statement.has("aligned"))) flags |= SamePlace;
  builder.in(builder.operand(reduces), "u32");
  builder.in(counted ? builder.operand(reduces + 1) : literal(0), "u32");
  if (reduces != 0) {
    if (statement.has("popc")) flags |= CountsTrue;
    if (statement.has("and")) flags |= AllTrue;
    builder.in(statement.operands.back(), "pred");
    builder.out(builder.operand(0), statement.has("popc") ? "u32" : "pred");
  }
  builder.emit(doNothing, flags).flow = Flow::BlockBarrier;
}

}  // namespace

bool decodeSynchronisation(Builder& builder) {
  const ptx::Statement& statement = builder.statement();
  const std::string_view opcode = statement.opcode;
  // A releasing access is a fence and then the access, which its own family decodes.
  if (!statement.oneOf({"release", "acq_rel"}).empty() && (opcode == "st" || opcode == "atom" || opcode == "red"))
    builder.emit(fence).effect = Effect::Orders;
  if (opcode == "bar" || opcode == "barrier")
    decodeBarrier(builder);
  else if (opcode == "membar" || opcode == "fence")
    decodeFence(builder);
  else if (opcode == "createpolicy")
    decodeCachePolicy(builder);
  else if (isListed(opcode, hints))
    builder.emit(doNothing);
  else if (opcode == "trap" || opcode == "brkpt")
    builder.emit(trap).flow = Flow::Exit;
  else
    return false;
  return true;
}

}  // namespace launchlab::sim
