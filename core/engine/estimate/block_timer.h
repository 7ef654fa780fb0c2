#pragma once

#include "core/engine/estimate/loop_skipper.h"
#include "core/engine/estimate/memory_model.h"
#include "core/engine/estimate/wait_times.h"

namespace launchlab::engine::estimate {

/// Thrown to stop a block that has run more instructions than it was allowed.
struct OutOfWork {};

/// Listens to one block run, and works out what it asks of an SM and how long it would take with the SM to itself.
///
/// Each value has the time at which it is ready. Between two branches an instruction may start as soon as its inputs
/// are, because ptxas moves loads up; a warp still issues one instruction at a time, and stops at each branch.
class BlockTimer final : public sim::Listener {
 public:
  BlockTimer(const LoweredKernel& kernel, const cuda::LaunchOnCard& launch, const cuda::Rates& rates,
             MemoryModel& memory, Shortcuts shortcuts, uint64_t mostInstructions);

  void beforeInstruction(sim::Warp& warp, uint32_t pc, sim::Mask lanes) override;

  /// The sum of the warps' counts, and the time at which the last of them ends.
  Tally finish();
  [[nodiscard]] const LoopSkipper& loops() const { return m_loops; }

 private:
  struct Timeline {
    /// Its clock is when the warp can issue again.
    Tally tally;
    /// When it passed its last branch.
    Time floor{};
    /// When its last store to global and to shared memory went, which later loads may not overtake.
    std::array<Time, 2> lastStore{};
    Time copiesArrive{};
    /// By slot number.
    std::vector<Time> ready;
    /// Its pipes' counts at the last barrier.
    std::array<double, pipeCount> settled{};
    bool isAtBarrier = false;
    /// The last line of the user's that it came to, which answers for a library's function.
    uint32_t site = 0;
    /// Turns of unrolled loops since it last had to branch.
    uint32_t turns = 0;
    /// The barrier of its last instruction, if that was a wait. When that ends is known only once the warp goes on.
    std::optional<uint64_t> awaited;
  };

  void issue(sim::Warp& warp, uint32_t pc, sim::Mask lanes, Timeline& timeline);
  void spill(const Operation& operation, Timeline& timeline);
  void followLoop(sim::Warp& warp, uint32_t pc, sim::Mask lanes, Timeline& timeline);
  Time accessMemory(sim::Warp& warp, uint32_t pc, sim::Mask lanes, Timeline& timeline, Time& start);
  void followSignals(sim::Warp& warp, uint32_t pc, sim::Mask lanes, Timeline& timeline);
  void endPhase(bool isLast);

  const LoweredKernel& m_kernel;
  const cuda::Rates& m_rates;
  MemoryModel& m_memory;
  LoopSkipper m_loops;
  std::vector<Timeline> m_warps;
  WaitTimes m_waits;
  uint64_t m_mostInstructions;
  double m_issueClocks;
  sim::Time m_barrierTime = 0;
  Time m_phaseStart{};
};

/// How long pipes that are busy for these times take together.
double busyTime(std::span<const double, pipeCount> pipes, double warps, const cuda::Rates& rates);
/// Of two times that overlap imperfectly.
double overlapped(double a, double b, double power);

}  // namespace launchlab::engine::estimate
