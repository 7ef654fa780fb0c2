#include "core/engine/sweep/executor_pool.h"

namespace launchlab::engine {

ExecutorPool::~ExecutorPool() {
  // The queue goes first, or an interrupted thread would start a worker for its next task.
  std::unique_lock lock(m_mutex);
  m_tasks.clear();
  lock.unlock();
  for (std::jthread& thread : m_threads) thread.request_stop();
}

size_t ExecutorPool::backlog() const {
  const std::lock_guard lock(m_mutex);
  return m_tasks.size();
}

void ExecutorPool::enqueue(Task task) {
  const std::lock_guard lock(m_mutex);
  m_tasks.push_back(std::move(task));
  if (m_tasks.size() > m_idle && m_threads.size() < m_size)
    m_threads.emplace_back([this](const std::stop_token& closing) { serve(closing); });
  m_wake.notify_one();
}

void ExecutorPool::serve(const std::stop_token& closing) {
  const std::unique_ptr<Executor> executor = m_makeExecutor();
  while (true) {
    std::unique_lock lock(m_mutex);
    ++m_idle;
    if (!m_wake.wait(lock, closing, [this] { return !m_tasks.empty(); })) return;
    --m_idle;
    const Task task = std::move(m_tasks.front());
    m_tasks.pop_front();
    lock.unlock();
    task(*executor, {{}, closing});
  }
}

ExecutorFactory simulatorsOf(cuda::Device device, const ExecutorFactory& makeExecutor) {
  device.ordinal = -1;
  return [device, makeExecutor] {
    std::unique_ptr<Executor> executor = makeExecutor();
    executor->aimAt(device);
    return executor;
  };
}

}  // namespace launchlab::engine
