#include "core/engine/estimate/wait_times.h"

#include "core/sim/cluster.h"
#include "core/sim/instructions/families.h"

namespace launchlab::engine::estimate {

uint64_t WaitTimes::barrierOf(sim::Warp& warp, const sim::Instruction& instruction, sim::Mask lanes) {
  return instruction.bytes == 0 ? clusterBarrier
                                : sim::addressOf(warp.registers(), instruction, std::countr_zero(lanes));
}

void WaitTimes::holdUntil(sim::Warp& warp, uint64_t barrier, const Time& time) {
  Time& completion = timeOf(warp, barrier, 0);
  completion = later(completion, time);
}

Time WaitTimes::lastCompletion(sim::Warp& warp, uint64_t barrier) { return timeOf(warp, barrier, 1); }

Time& WaitTimes::timeOf(sim::Warp& warp, uint64_t barrier, uint32_t phasesBack) {
  const sim::Mbarrier* state = barrier != clusterBarrier ? sim::mbarrierAt(warp, barrier) : nullptr;
  const uint32_t phase = state != nullptr ? state->phase : sim::clusterOf(*warp.block).phase;
  return m_times[sim::address::withoutRank(barrier)][(phase - phasesBack) % 2];
}

}  // namespace launchlab::engine::estimate
