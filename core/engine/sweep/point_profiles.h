#pragma once

#include "core/engine/sweep/ledger.h"

namespace launchlab::engine {

/// Works out why points take their time, on this machine's idle cores.
class PointProfiles {
 public:
  /// `compilers` is the sweep's own pool.
  PointProfiles(Ledger& ledger, PointRunner& runner, ExecutorPool& compilers, const ExecutorFactory& makeExecutor);

  /// Starts on the points that may win, while they are timed again.
  void anticipate();
  /// Gives the best point its profiles, or every point that has a time.
  void settle(bool ofAll);

 private:
  const std::shared_future<std::vector<Profile>>& profilesOf(size_t point);

  Ledger& m_ledger;
  PointRunner& m_runner;
  ExecutorPool& m_compilers;
  std::map<size_t, std::shared_future<std::vector<Profile>>> m_profiles;
  ExecutorPool m_pool;
};

}  // namespace launchlab::engine
