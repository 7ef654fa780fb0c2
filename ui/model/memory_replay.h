#pragma once

#include "core/base/stopwatch.h"
#include "ui/model/live_check.h"

namespace launchlab {

/// Runs the record's setup on the simulator, untimed and at the small size, whichever card it is for. It gives up after
/// 20 s.
RunRecord replayed(RunRecord record, engine::RunOptions options, engine::Executor& executor,
                   const engine::Control& control);

struct Replay {
  engine::AccessQuery query;
  /// What was simulated, and what it found.
  RunRecord run;
  /// Taken out of the run's execution. Null when the launch was not reached.
  std::shared_ptr<const engine::AccessLog> log;
};

/// Replays the open experiment on a simulator of its own, to learn who touches what.
class MemoryReplay : public QObject {
  Q_OBJECT

 public:
  MemoryReplay(const Documents& documents, const LiveCheck& check);

  /// Has whatever the query lacks simulated, once the changes of this moment are over. False when it lacks nothing.
  bool request(const engine::AccessQuery& query);
  /// Drops a request that has not been started.
  void withdraw() { m_soon.stop(); }
  void forget();

  /// The latest, which may be for an earlier query; null before the first.
  [[nodiscard]] const Replay* map() const { return m_map ? &*m_map : nullptr; }
  /// Null unless the latest is of this launch, in the experiment as it stands.
  [[nodiscard]] const Replay* mapOf(int launch) const { return isOf(m_map, launch) ? &*m_map : nullptr; }
  [[nodiscard]] bool hasMapFor(const engine::AccessQuery& query) const;
  /// Null unless it is for this query's warp, and the experiment as it stands.
  [[nodiscard]] const Replay* warpOf(const engine::AccessQuery& query) const;
  [[nodiscard]] bool isBusy() const { return m_soon.isActive() || m_awaited; }

 signals:
  void answered();

 private:
  [[nodiscard]] bool isOf(const std::optional<Replay>& replay, int launch) const;
  void start();

  const LiveCheck& m_check;
  std::optional<Replay> m_map;
  std::optional<Replay> m_warp;
  std::optional<Replay> m_awaited;
  engine::AccessQuery m_wanted;
  int m_requests = 0;
  Stopwatch m_sinceIdle;
  Delay m_soon{0, [this] { start(); }};
  WorkQueue m_queue;
};

}  // namespace launchlab
