#include "core/engine/sweep/gpu_crew.h"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "core/base/error.h"
#include "core/engine/sweep/summary.h"

namespace launchlab::engine {
namespace {

/// For a worker that always starts and never finishes a point. It leaves room for a run of points that kill any worker.
constexpr int mostLossesInARow = 16;
constexpr std::chrono::milliseconds crewPoll{10};

PointOutcome killerOfWorkers(const PreparedPoint& point, const std::string& lastLoss) {
  PointOutcome outcome{point.row};
  outcome.row.status = Status::Unsupported;
  outcome.row.reason = fmt::format("{} workers were lost while they ran it. {}", mostWorkersKilled, lastLoss);
  return outcome;
}

}  // namespace

GpuCrew::GpuCrew(const std::vector<cuda::Device>& gpus, Executor& executor, const ExecutorFactory& makeExecutor,
                 PointRunner& runner, Ledger& ledger)
    : m_runner(runner), m_ledger(ledger), m_namesGpus(gpus.size() > 1 || !gpusOf(ledger.result()).empty()) {
  for (const cuda::Device& gpu : gpus) {
    Station& station = m_stations.emplace_back(Station{gpu, &executor});
    if (m_stations.size() > 1) {
      station.owned = makeExecutor();
      station.executor = station.owned.get();
    }
    station.executor->aimAt(gpu);
  }
}

size_t GpuCrew::remaining() const {
  const std::lock_guard lock(m_mutex);
  return std::ranges::count(m_stations, false, &Station::isGone);
}

void GpuCrew::connect(Station& station, const Control& control) {
  m_gate.pass(station.gpu.host, control, [&] {
    m_runner.pipeline().warmUp(m_firstPoint.value().candidate, station.gpu, *station.executor, control);
  });
}

PointOutcome GpuCrew::runOn(Station& station, const PreparedPoint& point, const RunOptions& options,
                            const Control& control) {
  PointOutcome outcome = m_runner.runOn(station.gpu, point, options, *station.executor, control);
  if (!outcome.launched) return outcome;
  // A GPU that has broken down would refuse the others' whole queue in no time.
  if (size() > 1 && outcome.row.status == Status::Unsupported) connect(station, control);
  if (m_namesGpus) outcome.row.gpu = station.gpu.id();
  station.losses = 0;
  return outcome;
}

bool GpuCrew::restart(Station& station, const std::string& cause, const Control& control) {
  bool isBack = false;
  ++station.losses;
  for (int tries = 0; tries < mostRestarts && !isBack && station.losses < mostLossesInARow; ++tries) {
    try {
      connect(station, control);
      isBack = true;
    } catch (const UnsupportedError&) {
      continue;  // the first cause says what happened
    } catch (const Interrupted&) {
      // The others finished the points first, and the loss is still worth telling.
      const std::lock_guard lock(m_mutex);
      m_notices.push_back(station.gpu.id() + " was lost. " + cause);
      throw;
    }
  }
  const std::lock_guard lock(m_mutex);
  // A host takes all its GPUs with it, and its cause need be told only once.
  const bool isTold = !station.gpu.host.empty() && std::ranges::any_of(m_stations, [&](const Station& other) {
    return other.isGone && other.gpu.host == station.gpu.host;
  });
  station.isGone = !isBack;
  if (!isBack)
    m_notices.push_back(station.gpu.id() + (isTold ? " was lost too." : " was lost. " + cause));
  else if (!std::exchange(station.wasRestarted, true))
    m_notices.push_back(fmt::format("The worker of {} was lost, and was started again.", station.gpu.id()));
  m_work.notify_all();
  m_news.notify_one();
  return isBack;
}

void GpuCrew::passOnNotices() {
  const std::lock_guard lock(m_mutex);
  for (std::string& notice : std::exchange(m_notices, {})) m_ledger.warn(std::move(notice));
}

void GpuCrew::warmUp(const PreparedPoint& point) {
  m_firstPoint = point;
  try {
    connect(m_stations.front(), m_ledger.quietControl());
  } catch (const WorkerLost& loss) {
    restart(m_stations.front(), loss.what(), m_ledger.quietControl());
    passOnNotices();
  }
}

void GpuCrew::prefer(const std::string& gpu) {
  const auto merit = [&](const Station& station) {
    return std::tuple(!station.isGone, station.losses == 0, station.gpu.id() == gpu);
  };
  m_preferred = std::ranges::max_element(m_stations, {}, merit) - m_stations.begin();
}

PointOutcome GpuCrew::time(const PreparedPoint& point, const RunOptions& options) {
  const Control control = m_ledger.quietControl();
  if (!m_firstPoint && point.program.valid()) m_firstPoint = point;
  for (int killed = 0;;) {
    if (m_stations[m_preferred].isGone) {
      const auto other = std::ranges::find(m_stations, false, &Station::isGone);
      if (other == m_stations.end()) throw NoWorkerLeft("");
      m_preferred = other - m_stations.begin();
    }
    try {
      return runOn(m_stations[m_preferred], point, options, control);
    } catch (const UnsupportedError& loss) {
      killed += restart(m_stations[m_preferred], loss.what(), control) ? 1 : 0;
      passOnNotices();
      if (killed == mostWorkersKilled) return killerOfWorkers(point, loss.what());
    }
  }
}

void GpuCrew::share(uint64_t number, PreparedPoint point, double timeoutSeconds) {
  if (!point.program.valid()) return finish(number, {point.row});
  if (!m_firstPoint) m_firstPoint = point;
  if (m_threads.empty())
    for (Station& station : m_stations)
      m_threads.emplace_back([this, &station](const std::stop_token& closing) { serve(station, {{}, closing}); });
  const std::lock_guard lock(m_mutex);
  m_queue.push_back(std::make_shared<Task>(Task{number, std::move(point), timeoutSeconds}));
  m_work.notify_all();
}

void GpuCrew::finish(uint64_t number, PointOutcome outcome) {
  const std::lock_guard lock(m_mutex);
  m_timed.push_back({number, std::move(outcome)});
  m_news.notify_one();
}

std::shared_ptr<GpuCrew::Task> GpuCrew::take(const Station& station, const Control& control) {
  // A point goes back to a GPU that lost it only when no other is left, so that one bad GPU cannot condemn it.
  const auto suits = [&](const std::shared_ptr<Task>& task) {
    const auto hasTried = [&](const Station& other) { return other.isGone || task->lostOn.contains(&other); };
    return !hasTried(station) || std::ranges::all_of(m_stations, hasTried);
  };
  std::unique_lock lock(m_mutex);
  while (true) {
    m_work.wait(lock, control.stop, [&] { return std::ranges::any_of(m_queue, suits); });
    if (control.stop.stop_requested()) throw Interrupted(false, {});
    const auto found = std::ranges::find_if(m_queue, suits);
    std::shared_ptr<Task> task = std::move(*found);
    m_queue.erase(found);
    if (task->killed < mostWorkersKilled) return task;
    m_timed.push_back({task->number, killerOfWorkers(task->point, task->lastLoss)});
  }
}

void GpuCrew::attempt(Station& station, const std::shared_ptr<Task>& task, const Control& control) {
  while (task->point.program.wait_for(crewPoll) != std::future_status::ready)
    if (control.stop.stop_requested()) throw Interrupted(false, {});
  try {
    const RunOptions options{.timeoutSeconds = task->timeoutSeconds, .mode = Trial{m_bestTime}};
    finish(task->number, runOn(station, task->point, options, control));
  } catch (const UnsupportedError& loss) {
    // The others need not wait to hear whether this worker comes back. Only if it does can the point be to blame.
    std::unique_lock lock(m_mutex);
    task->lostOn.insert(&station);
    task->lastLoss = loss.what();
    m_queue.push_front(task);
    m_work.notify_all();
    lock.unlock();
    if (!restart(station, loss.what(), control)) return;
    lock.lock();
    ++task->killed;
  }
}

void GpuCrew::serve(Station& station, const Control& control) {
  try {
    try {
      connect(station, control);
    } catch (const UnsupportedError& loss) {
      restart(station, loss.what(), control);
    }
    while (!station.isGone) attempt(station, take(station, control), control);
  } catch (const Interrupted&) {
    return;
  } catch (...) {
    const std::lock_guard lock(m_mutex);
    m_failure = std::current_exception();
  }
}

std::vector<GpuCrew::Timed> GpuCrew::collect() {
  m_bestTime = m_ledger.bestTime();
  passOnNotices();
  std::unique_lock lock(m_mutex);
  if (m_timed.empty()) m_news.wait_for(lock, crewPoll);
  if (!m_timed.empty()) return std::exchange(m_timed, {});
  if (m_failure) std::rethrow_exception(m_failure);
  if (std::ranges::all_of(m_stations, &Station::isGone)) throw NoWorkerLeft("");
  return {};
}

void GpuCrew::endThreads() {
  for (std::jthread& thread : m_threads) thread.request_stop();
  m_threads.clear();
}

std::vector<GpuCrew::Timed> GpuCrew::stopSharing() {
  endThreads();
  m_queue.clear();
  passOnNotices();
  return std::exchange(m_timed, {});
}

}  // namespace launchlab::engine
