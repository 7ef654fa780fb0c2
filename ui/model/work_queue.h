#pragma once

#include <QThreadPool>

#include "core/engine/worker/worker.h"

namespace launchlab {

/// A background thread with a worker process of its own. A new task replaces one that has not yet begun.
class WorkQueue {
 public:
  /// Runs in the background, must not throw, and returns what to do with its answer on the window's thread.
  using Task = std::function<std::function<void()>(engine::Executor&, const engine::Control&)>;

  explicit WorkQueue(engine::ProgressSink report = {});
  ~WorkQueue();

  void start(Task task);
  /// Interrupts the latest task, which still answers.
  void stop() { m_stopLatest.request_stop(); }
  /// For a task that has news before it ends: does `action` on the window's thread.
  void post(std::function<void()> action) {
    QMetaObject::invokeMethod(&m_pool, std::move(action), Qt::QueuedConnection);
  }

 private:
  engine::ProgressSink m_report;
  engine::Worker m_worker;
  std::stop_source m_stopLatest;
  std::stop_source m_closing;
  /// Lives on the window's thread, and takes undelivered answers with it.
  QThreadPool m_pool;
};

}  // namespace launchlab
