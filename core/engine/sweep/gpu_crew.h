#pragma once

#include <atomic>
#include <set>

#include "core/engine/sweep/connection_gate.h"
#include "core/engine/sweep/ledger.h"

namespace launchlab::engine {

/// A sweep's GPUs, each with one worker. A worker that is lost is started again or given up, and its point is tried
/// again. Only the sweep's thread may call it, and any call may throw a NoWorkerLeft.
class GpuCrew {
 public:
  struct Timed {
    uint64_t number = 0;
    PointOutcome outcome;
  };

  /// The first GPU uses `executor`.
  GpuCrew(const std::vector<cuda::Device>& gpus, Executor& executor, const ExecutorFactory& makeExecutor,
          PointRunner& runner, Ledger& ledger);
  GpuCrew(const GpuCrew&) = delete;
  GpuCrew& operator=(const GpuCrew&) = delete;
  ~GpuCrew() { endThreads(); }

  [[nodiscard]] size_t size() const { return m_stations.size(); }
  [[nodiscard]] size_t remaining() const;

  /// Starts the one GPU of a crew of one, and makes this point's data.
  void warmUp(const PreparedPoint& point);
  /// Times a point on this thread, and on the same GPU each time for as long as that lasts. Not while points are
  /// shared.
  PointOutcome time(const PreparedPoint& point, const RunOptions& options);
  /// Has time() use this GPU, unless it has finished no point since it was last lost.
  void prefer(const std::string& gpu);

  /// Adds a point to the queue that a thread for each GPU takes from.
  void share(uint64_t number, PreparedPoint point, double timeoutSeconds);
  /// The shared points that have been timed since the last call. It waits a moment for one.
  std::vector<Timed> collect();
  /// Ends the threads, drops what they have not finished, and returns what they have.
  std::vector<Timed> stopSharing();

 private:
  struct Station {
    cuda::Device gpu;
    Executor* executor = nullptr;
    std::unique_ptr<Executor> owned;
    /// Since it last finished a point.
    int losses = 0;
    bool wasRestarted = false;
    bool isGone = false;
  };

  struct Task {
    uint64_t number = 0;
    PreparedPoint point;
    double timeoutSeconds = 0;
    std::set<const Station*> lostOn;
    int killed = 0;
    std::string lastLoss;
  };

  void connect(Station& station, const Control& control);
  PointOutcome runOn(Station& station, const PreparedPoint& point, const RunOptions& options, const Control& control);
  /// False when it is given up instead.
  bool restart(Station& station, const std::string& cause, const Control& control);
  void serve(Station& station, const Control& control);
  void attempt(Station& station, const std::shared_ptr<Task>& task, const Control& control);
  std::shared_ptr<Task> take(const Station& station, const Control& control);
  void finish(uint64_t number, PointOutcome outcome);
  void endThreads();
  void passOnNotices();

  PointRunner& m_runner;
  Ledger& m_ledger;
  std::vector<Station> m_stations;
  /// Whether points say which GPU timed them.
  bool m_namesGpus;
  size_t m_preferred = 0;
  /// A worker is known to work once it has started its GPU and made this point's data.
  std::optional<PreparedPoint> m_firstPoint;
  ConnectionGate m_gate;
  std::atomic<double> m_bestTime = 0;

  mutable std::mutex m_mutex;
  std::condition_variable_any m_work;
  std::condition_variable m_news;
  std::deque<std::shared_ptr<Task>> m_queue;
  std::vector<Timed> m_timed;
  std::vector<std::string> m_notices;
  std::exception_ptr m_failure;
  std::vector<std::jthread> m_threads;
};

}  // namespace launchlab::engine
