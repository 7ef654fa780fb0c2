#include "core/sim/instructions/lane_moves.h"
#include "core/sim/side_by_side/block_claims.h"

/// Loads of one word are the commonest instructions of all. These call nothing but, at their end, the load's own
/// handler.
namespace launchlab::sim {
namespace {

void loadAsUsual(Registers registers, const Instruction& instruction, Mask active, Warp& warp) {
  warp.machine->code.instructions[instruction.pc].run(registers, instruction, active, warp);
}

template <Space Where>
void loadAsBefore(Registers registers, const Instruction& instruction, Mask active, Warp& warp) {
  const Claimed claimed = warp.machine->claims->claimAsBefore<Where>(registers, instruction, active, warp);
  if (!claimed) return loadAsUsual(registers, instruction, active, warp);
  forgetLoads(warp, instruction, active);
  gather<uint32_t>(registers.lanes<uint32_t>(instruction.out[0]), claimed.data, *claimed.footprint, allLanes);
}

void loadAgain(Registers registers, const Instruction& instruction, Mask active, Warp& warp) {
  const Claimed claimed = active == allLanes ? warp.machine->claims->claimAgain(instruction, warp) : Claimed{};
  if (!claimed) return loadAsUsual(registers, instruction, active, warp);
  gather<uint32_t>(registers.lanes<uint32_t>(instruction.out[0]), claimed.data, *claimed.footprint, allLanes);
}

}  // namespace

Handler handlerWithClaims(const Instruction& instruction) {
  if (!instruction.isLoadOrStore || instruction.effect != Effect::Loads || instruction.bytes != 4 ||
      instruction.out.size() != 1 || instruction.flags != 0 || instruction.afterChecks != nullptr)
    return instruction.run;
  if (instruction.reusesFootprint) return vectorised<loadAgain>();
  return instruction.space == Space::Shared ? vectorised<loadAsBefore<Space::Shared>>()
                                            : vectorised<loadAsBefore<Space::Generic>>();
}

}  // namespace launchlab::sim
