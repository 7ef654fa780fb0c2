#include "ui/model/runner.h"

#include "core/engine/run/result.h"
#include "core/engine/worker/detect_environment.h"

namespace launchlab {

void Runner::setActivity(const std::string& activity) {
  m_activity = activity;
  emit activityChanged();
}

void Runner::detect(std::function<void(const Environment&)> then) {
  m_detecting = true;
  setActivity("Looking for GPUs");
  m_queue.start([this, then = std::move(then)](Executor& executor, const Control& control) {
    Environment found;
    try {
      found = detectEnvironment(executor, true, control);
    } catch (const std::exception&) {
      found.driver.problem = resultOfException().message;
    }
    return [this, found, then] {
      m_detecting = false;
      then(found);
    };
  });
}

void Runner::start(WorkQueue::Task task) {
  m_running = true;
  m_activity = "Starting";
  m_queue.start([this, task = std::move(task)](Executor& executor, const Control& control) {
    return [this, answer = task(executor, control)] {
      m_running = false;
      answer();
      if (!m_running) emit runningChanged(false);  // an answer can lead to more work
    };
  });
  emit runningChanged(true);
}

}  // namespace launchlab
