#pragma once

#include "core/engine/sweep/gpu_crew.h"
#include "core/engine/sweep/search.h"
#include "core/engine/sweep/space.h"

namespace launchlab::engine {

/// Takes points from a search, prepares them ahead, has them timed or estimated, and enters them in the ledger.
class PointLoop {
 public:
  /// Without a crew, the pool estimates.
  PointLoop(const SweepSpace& space, const SweepOptions& options, PointRunner& runner, Ledger& ledger,
            ExecutorPool& pool, GpuCrew* crew)
      : m_space(space), m_options(options), m_runner(runner), m_ledger(ledger), m_pool(pool), m_crew(crew) {}

  /// False when the budget ran out first.
  bool run(Search& search, experiment::ProblemSize size);

 private:
  struct Pending {
    uint64_t number;
    PreparedPoint point;
    /// Valid when the pool estimates it.
    std::shared_future<PointOutcome> estimate;
  };

  [[nodiscard]] size_t gpus() const { return m_crew != nullptr ? m_crew->size() : 1; }
  [[nodiscard]] bool wantsMoreAhead() const;
  [[nodiscard]] bool isOutOfTime() const;
  [[nodiscard]] std::string activity() const;
  void prepareAhead(Search& search, experiment::ProblemSize size);
  void warmUpOnce();
  PointOutcome outcomeOf(const Pending& pending);
  void enter(Search& search, uint64_t number, const PointOutcome& outcome);
  void tryNext(Search& search);
  bool tryAll(Search& search, experiment::ProblemSize size);

  const SweepSpace& m_space;
  const SweepOptions& m_options;
  PointRunner& m_runner;
  Ledger& m_ledger;
  ExecutorPool& m_pool;
  GpuCrew* m_crew;
  bool m_isWarm = false;
  std::deque<Pending> m_pending;
  uint64_t m_tried = 0;
  bool m_exhausted = false;
};

}  // namespace launchlab::engine
