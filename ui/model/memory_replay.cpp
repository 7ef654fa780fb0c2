#include "ui/model/memory_replay.h"

#include "core/engine/run/single_run.h"

namespace launchlab {
namespace {

/// Stopping costs the worker and its data, so a replay that has only just begun may finish.
constexpr double worthStoppingAfterSeconds = 0.5;

}  // namespace

RunRecord replayed(RunRecord record, engine::RunOptions options, engine::Executor& executor,
                   const engine::Control& control) {
  experiment::Setup simulated = record.setup;
  simulated.device.ordinal = -1;
  options.timed = false;
  options.timeoutSeconds = 20;
  record.result = engine::runSetup(simulated, simulated.file, options, executor, control);
  return record;
}

MemoryReplay::MemoryReplay(const Documents& documents, const LiveCheck& check) : m_check(check) {
  connect(&documents, &Documents::opening, this, &MemoryReplay::forget);
}

bool MemoryReplay::isOf(const std::optional<Replay>& replay, int launch) const {
  return replay && replay->query.launch == launch && !m_check.isStale(replay->run);
}

bool MemoryReplay::hasMapFor(const engine::AccessQuery& query) const {
  if (!isOf(m_map, query.launch) || m_map->query.array != query.array) return false;
  const engine::AccessQuery& held = m_map->query;
  const engine::LoggedArray* array = m_map->log ? m_map->log->findArray(query.array) : nullptr;
  if (array == nullptr || array->space == engine::LoggedArray::Space::Global) return true;
  return held.block == query.block &&
         (array->space == engine::LoggedArray::Space::Shared || held.thread == query.thread);
}

const Replay* MemoryReplay::warpOf(const engine::AccessQuery& query) const {
  for (const std::optional<Replay>* held : {&m_warp, &m_map}) {
    if (isOf(*held, query.launch) && (*held)->query.block == query.block &&
        (*held)->query.thread / warpSize == query.thread / warpSize)
      return &**held;
  }
  return nullptr;
}

bool MemoryReplay::request(const engine::AccessQuery& query) {
  withdraw();
  if (hasMapFor(query) && (!m_map->log || warpOf(query) != nullptr)) return false;
  m_wanted = query;
  m_soon.start();
  return true;
}

void MemoryReplay::start() {
  engine::AccessQuery query = m_wanted;
  const bool hasMap = hasMapFor(query);
  if (hasMap) query.array.clear();
  if (isOf(m_awaited, query.launch) && m_awaited->query == query) return;
  const bool stops = m_awaited && m_sinceIdle.seconds() > worthStoppingAfterSeconds;
  if (stops) m_queue.stop();
  if (stops || !m_awaited) m_sinceIdle = {};
  m_awaited = {query, m_check.newRecord()};

  m_queue.start([this, hasMap, asked = *m_awaited, number = ++m_requests](engine::Executor& executor,
                                                                          const engine::Control& control) {
    Replay answer = asked;
    answer.run = replayed(asked.run, {.mode = asked.query}, executor, control);
    if (auto log = std::exchange(answer.run.result.execution.accessLog, {}))
      answer.log = std::make_shared<engine::AccessLog>(std::move(*log));
    return [this, hasMap, answer, number] {
      if (number != m_requests) return;
      m_awaited.reset();
      (hasMap ? m_warp : m_map) = answer;
      emit answered();
    };
  });
}

void MemoryReplay::forget() {
  withdraw();
  if (m_awaited) m_queue.stop();
  ++m_requests;
  m_map = m_warp = m_awaited = std::nullopt;
}

}  // namespace launchlab
