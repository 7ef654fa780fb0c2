#pragma once

#include <QObject>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "core/engine/run/executor.h"

namespace launchlab {

/// A background thread with a worker process of its own. A new task replaces one that has not yet begun.
class Lane {
 public:
  /// Runs in the background, must not throw, and returns what to do with its answer on the window's thread.
  using Task = std::function<std::function<void()>(Executor&, const Control&)>;

  explicit Lane(ProgressSink report = {});
  Lane(const Lane&) = delete;
  Lane& operator=(const Lane&) = delete;
  ~Lane();

  void start(Task task);
  /// Interrupts the latest task, which still answers.
  void stop() { m_stopLatest.request_stop(); }

 private:
  void serve(const std::stop_token& closing);

  ProgressSink m_report;
  /// Lives on the window's thread, and takes undelivered answers with it.
  QObject m_mailbox;
  std::mutex m_mutex;
  std::condition_variable_any m_wake;
  Task m_pending;
  std::stop_source m_stopLatest;
  std::jthread m_thread;
};

}  // namespace launchlab
