#include "ui/model/runner.h"

#include "core/engine/run/result.h"
#include "core/engine/worker/detect_environment.h"

namespace launchlab {

void Runner::setActivity(const std::string& activity) {
  m_activity = activity;
  emit activityChanged();
}

void Runner::detect(std::function<void(const cuda::Environment&)> then) {
  m_detecting = true;
  setActivity("Looking for GPUs");
  m_queue.start([this, then = std::move(then)](engine::Executor& executor, const engine::Control& control) {
    cuda::Environment found;
    try {
      found = engine::detectEnvironment(executor, true, control);
    } catch (const std::exception&) {
      found.driver.problem = engine::resultOfException().message;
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
  m_queue.start([this, task = std::move(task)](engine::Executor& executor, const engine::Control& control) {
    return [this, answer = task(executor, control)] {
      m_running = false;
      answer();
      if (!m_running) emit runningChanged(false);  // an answer can lead to more work
    };
  });
  emit runningChanged(true);
}

}  // namespace launchlab
