#pragma once

#include <condition_variable>
#include <deque>
#include <future>
#include <stdexcept>
#include <thread>

#include "core/engine/sweep/sweep.h"

namespace launchlab::engine {

/// Work that has killed this many workers, each of which could be started again, is to blame.
inline constexpr int mostWorkersKilled = 3;
/// How often a lost worker is started again, without success, before it is given up.
inline constexpr int mostRestarts = 3;

/// The sweep cannot go on, through no fault of a point.
class NoWorkerLeft : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Threads that each own an executor, and take tasks in order.
/// Destroying it interrupts the tasks that are running, and drops the rest.
class ExecutorPool {
 public:
  ExecutorPool(size_t size, ExecutorFactory makeExecutor) : m_size(size), m_makeExecutor(std::move(makeExecutor)) {}
  ExecutorPool(const ExecutorPool&) = delete;
  ExecutorPool& operator=(const ExecutorPool&) = delete;
  ~ExecutorPool();

  template <class Answer>
  std::shared_future<Answer> submit(std::function<Answer(Executor&, const Control&)> work) {
    const auto task = std::make_shared<std::packaged_task<Answer(Executor&, const Control&)>>(std::move(work));
    std::shared_future<Answer> answer = task->get_future();
    enqueue([task](Executor& executor, const Control& control) { (*task)(executor, control); });
    return answer;
  }

  [[nodiscard]] size_t size() const { return m_size; }
  /// Tasks that no thread has taken yet.
  [[nodiscard]] size_t backlog() const;

 private:
  using Task = std::function<void(Executor&, const Control&)>;

  void enqueue(Task task);
  void serve(const std::stop_token& closing);

  size_t m_size;
  ExecutorFactory m_makeExecutor;
  mutable std::mutex m_mutex;
  std::condition_variable_any m_wake;
  std::deque<Task> m_tasks;
  size_t m_idle = 0;
  std::vector<std::jthread> m_threads;
};

/// Makes executors that simulate this device, even if it is a detected one.
ExecutorFactory simulatorsOf(cuda::Device device, const ExecutorFactory& makeExecutor);

}  // namespace launchlab::engine
