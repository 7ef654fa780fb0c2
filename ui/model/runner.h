#pragma once

#include "ui/model/work_queue.h"

namespace launchlab {

/// Does the long work that the user waits for and can stop, one piece at a time: a run or a sweep.
class Runner : public QObject {
  Q_OBJECT

 public:
  /// Looks for GPUs. That is done here so that the first run finds its worker started.
  void detect(std::function<void(const cuda::Environment&)> then);
  void start(WorkQueue::Task task);
  void stop() { m_queue.stop(); }
  /// For a task that has news before it ends.
  void post(std::function<void()> action) { m_queue.post(std::move(action)); }

  [[nodiscard]] bool isRunning() const { return m_running; }
  [[nodiscard]] bool isIdle() const { return !m_running && !m_detecting; }
  [[nodiscard]] const std::string& activity() const { return m_activity; }
  /// What runs and sweeps are timed with.
  [[nodiscard]] engine::CacheState cache() const { return m_cache; }
  void setCache(engine::CacheState cache) { m_cache = cache; }

 signals:
  /// Work has begun, or has ended and its answer is in.
  void runningChanged(bool running);
  void activityChanged();

 private:
  void setActivity(const std::string& activity);

  bool m_detecting = false;
  bool m_running = false;
  std::string m_activity;
  engine::CacheState m_cache = engine::CacheState::Warm;
  WorkQueue m_queue{[this](const engine::Progress& progress) { setActivity(progress.activity); }};
};

}  // namespace launchlab
