#include "ui/model/trace_store.h"

#include "ui/model/replay.h"
#include "ui/model/workbench.h"

namespace launchlab {
namespace {

/// Stopping costs the worker and its data, so a replay that has only just begun may finish.
constexpr double worthStoppingAfterSeconds = 0.5;

}  // namespace

bool TraceStore::hasMapFor(const AccessQuery& query) const {
  if (!m_map || m_bench.isStale(m_map->run)) return false;
  const AccessQuery& held = m_map->query;
  if (held.launch != query.launch || held.array != query.array) return false;
  const LoggedArray* array = m_map->trace ? m_map->trace->findArray(query.array) : nullptr;
  if (array == nullptr || array->space == LoggedArray::Space::Global) return true;
  return held.block == query.block && (array->space == LoggedArray::Space::Shared || held.thread == query.thread);
}

const Traced* TraceStore::warpOf(const AccessQuery& query) const {
  for (const std::optional<Traced>* held : {&m_warp, &m_map}) {
    if (*held && !m_bench.isStale((*held)->run) && (*held)->query.launch == query.launch &&
        (*held)->query.block == query.block && (*held)->query.thread / warpSize == query.thread / warpSize)
      return &**held;
  }
  return nullptr;
}

void TraceStore::request(const AccessQuery& query) {
  if (!hasMapFor(query)) return start(query, &TraceStore::m_map);
  if (m_map->trace && warpOf(query) == nullptr)
    start({query.launch, {}, query.block, query.thread}, &TraceStore::m_warp);
}

void TraceStore::start(const AccessQuery& query, std::optional<Traced> TraceStore::* slot) {
  if (m_awaited && m_awaited->query == query && !m_bench.isStale(m_awaited->run)) return;
  const bool stops = m_awaited && m_sinceIdle.seconds() > worthStoppingAfterSeconds;
  if (stops) m_lane.stop();
  if (stops || !m_awaited) m_sinceIdle = {};
  m_awaited = {query, {.setup = m_bench.setup(), .sources = m_bench.judgement().sources.value_or(Sources{})}};

  m_lane.start([this, slot, asked = *m_awaited, number = ++m_requests](Executor& executor, const Control& control) {
    Traced answer = asked;
    answer.run = replayed(asked.run, {.mode = asked.query}, executor, control);
    if (auto trace = std::exchange(answer.run.result.execution.accessLog, {}))
      answer.trace = std::make_shared<AccessLog>(std::move(*trace));
    return [this, slot, answer, number] {
      if (number != m_requests) return;
      m_awaited.reset();
      this->*slot = answer;
      emit m_bench.traced();
    };
  });
}

void TraceStore::forget() {
  if (m_awaited) m_lane.stop();
  ++m_requests;
  m_map = m_warp = m_awaited = std::nullopt;
}

}  // namespace launchlab
