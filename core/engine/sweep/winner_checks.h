#pragma once

#include "core/engine/sweep/ledger.h"

namespace launchlab::engine {

/// Spot checks a sweep's baseline, and its best point before that is named, on this machine's idle cores.
class WinnerChecks {
 public:
  /// `compilers` is the sweep's own pool.
  WinnerChecks(Ledger& ledger, PointRunner& runner, ExecutorPool& compilers, const ExecutorFactory& makeExecutor);

  /// Starts on the baseline, and starts the workers for later.
  void begin();
  /// Starts on the points that may win, so that they are checked while they are timed again.
  void anticipate();
  /// Fails the best point, and the next, until one has no error. True when the best stayed as it was.
  bool settle();
  /// Takes back what agreement with the baseline showed, if there is an error in it.
  void judgeBaseline();

 private:
  const std::shared_future<SpotCheck>& checkOf(size_t point);

  Ledger& m_ledger;
  PointRunner& m_runner;
  ExecutorPool& m_compilers;
  std::map<size_t, std::shared_future<SpotCheck>> m_checks;
  std::shared_future<std::string> m_baselineFlaw;
  ExecutorPool m_pool;
};

}  // namespace launchlab::engine
