#include "ui/model/lane.h"

#include "core/engine/worker/worker.h"

namespace launchlab {

Lane::Lane(ProgressSink report)
    : m_report(std::move(report)), m_thread([this](const std::stop_token& closing) { serve(closing); }) {}

Lane::~Lane() = default;

void Lane::start(Task task) {
  const std::lock_guard lock(m_mutex);
  m_pending = std::move(task);
  m_stopLatest = {};
  m_wake.notify_one();
}

void Lane::serve(const std::stop_token& closing) {
  const auto deliver = [this](std::function<void()> answer) {
    QMetaObject::invokeMethod(&m_mailbox, std::move(answer), Qt::QueuedConnection);
  };
  const auto report = [&](const Progress& progress) {
    if (m_report) deliver([this, progress] { m_report(progress); });
  };
  Worker worker;
  while (true) {
    std::unique_lock lock(m_mutex);
    if (!m_wake.wait(lock, closing, [this] { return m_pending != nullptr; }) || closing.stop_requested()) return;
    const Task task = std::exchange(m_pending, nullptr);
    std::stop_source stop = m_stopLatest;
    lock.unlock();
    const std::stop_callback onClosing(closing, [&] { stop.request_stop(); });
    deliver(task(worker, {report, stop.get_token()}));
  }
}

}  // namespace launchlab
