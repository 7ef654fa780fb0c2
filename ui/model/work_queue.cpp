#include "ui/model/work_queue.h"

namespace launchlab {

WorkQueue::WorkQueue(engine::ProgressSink report) : m_report(std::move(report)) { m_pool.setMaxThreadCount(1); }

WorkQueue::~WorkQueue() {
  m_pool.clear();
  m_closing.request_stop();
  m_pool.waitForDone();
}

void WorkQueue::start(Task task) {
  m_pool.clear();
  m_stopLatest = {};
  m_pool.start([this, task = std::move(task), stop = m_stopLatest]() mutable {
    const auto report = [&](const engine::Progress& progress) {
      if (m_report) post([this, progress] { m_report(progress); });
    };
    const std::stop_callback onClosing(m_closing.get_token(), [&] { stop.request_stop(); });
    post(task(m_worker, {report, stop.get_token()}));
  });
}

}  // namespace launchlab
