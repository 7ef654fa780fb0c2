#pragma once

#include "core/base/stopwatch.h"
#include "ui/model/lane.h"
#include "ui/model/run_log.h"

namespace launchlab {

class Workbench;

struct Traced {
  AccessQuery query;
  /// What was simulated, and what it found. Its execution has given up its trace.
  RunRecord run;
  /// Null when the launch was not reached.
  std::shared_ptr<const AccessLog> trace;
};

/// Replays the open experiment on a simulator of its own, to learn who touches what.
class TraceStore {
 public:
  explicit TraceStore(Workbench& bench) : m_bench(bench) {}

  /// Starts whatever the query needs that is not at hand. The workbench announces each answer.
  void request(const AccessQuery& query);

  /// The latest of each, which may be for an earlier query; null before the first.
  [[nodiscard]] const Traced* map() const { return m_map ? &*m_map : nullptr; }
  /// Null unless it is for this query's warp, and the experiment as it stands.
  [[nodiscard]] const Traced* warpOf(const AccessQuery& query) const;
  [[nodiscard]] bool hasMapFor(const AccessQuery& query) const;
  [[nodiscard]] bool isBusy() const { return m_awaited.has_value(); }
  void forget();

 private:
  void start(const AccessQuery& query, std::optional<Traced> TraceStore::* slot);

  Workbench& m_bench;
  std::optional<Traced> m_map;
  std::optional<Traced> m_warp;
  std::optional<Traced> m_awaited;
  int m_requests = 0;
  Stopwatch m_sinceIdle;
  Lane m_lane;
};

}  // namespace launchlab
