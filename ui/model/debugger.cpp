#include "ui/model/debugger.h"

#include "core/engine/debug/differences.h"
#include "ui/model/memory_replay.h"

namespace launchlab {
namespace {

constexpr double secondsToRecord = 20;

/// Gives a wrong element's finding the thread that first wrote it, and a gap's the one that wrote just before it.
void findWriter(Finding& finding, int launch, const RunRecord& record, engine::Executor& executor,
                const engine::Control& control) {
  const RunRecord mapped = replayed(record, {.mode = engine::AccessQuery{launch, finding.buffer}}, executor, control);
  const std::optional<engine::AccessLog>& log = mapped.result.execution.accessLog;
  if (finding.kind == FindingKind::UnwrittenOutput) finding.index = finding.index.value_or(1) - 1;
  const engine::Touch writer = log ? log->writers.at(finding.index.value_or(0)) : engine::Touch{};
  if (!log || !writer || writer.line >= log->lines.size()) return;
  finding.block = coordinatesOf(writer.thread() / volume(log->block), log->grid);
  finding.thread = coordinatesOf(writer.thread() % volume(log->block), log->block);
  finding.line = log->lines[writer.line].line;
}

}  // namespace

std::optional<uint32_t> recordedLine(const engine::Recording& recording, const engine::SourceLine& line) {
  for (uint32_t index = 1; index < recording.lines.size(); ++index)
    if (recording.lines[index].line == line.line && canonicalName(recording.lines[index].file) == line.file)
      return index;
  return std::nullopt;
}

bool hasAMoment(const Finding& finding) {
  if (finding.kind == FindingKind::UnwrittenOutput) return finding.index > 0;
  return (finding.thread && finding.block && finding.line) || (finding.kind == FindingKind::Mismatch && finding.index);
}

Debugger::Debugger(const Documents& documents, const LiveCheck& check, const Selection& selection)
    : m_check(check), m_selection(selection) {
  connect(&documents, &Documents::opening, this, &Debugger::forget);
}

const engine::Playback* Debugger::playback() const {
  return m_shown && m_shown->run.playback && !m_shown->run.playback->steps().empty() ? m_shown->run.playback.get()
                                                                                     : nullptr;
}

void Debugger::forget() {
  if (m_awaited) m_queue.stop();
  ++m_requests;
  m_shown = m_awaited = std::nullopt;
  m_query = {};
  m_finding.reset();
  m_visit.reset();
}

void Debugger::catchUp() {
  if (m_selection.launch() == nullptr || m_check.isOutOfDate() || m_check.isCompiling()) return;
  if (m_query.launch && m_query.launch != m_selection.launchIndex()) {
    m_query = {};
    m_finding.reset();
  }
  m_query.launch = m_selection.launchIndex();
  // After an edit the grid may be smaller, and the mistake mended.
  if (m_shown && m_shown->query == m_query && m_check.isStale(m_shown->record) && !m_awaited) {
    if (!std::ranges::equal(m_query.block, m_selection.launch()->config.grid, std::less{})) m_query.block = {};
    m_query = {m_query.launch, m_query.block};
    m_finding.reset();
  }
  const std::optional<Answer>& latest = m_awaited ? m_awaited : m_shown;
  const bool lacksWriter = m_finding && !m_finding->thread;
  if (latest && latest->query == m_query && !m_check.isStale(latest->record) && (m_awaited || !lacksWriter)) return;
  if (m_awaited) m_queue.stop();
  m_awaited = Answer{m_query, m_check.newRecord()};
  m_queue.start([this, asked = *m_awaited, finding = m_finding, lacksWriter, number = ++m_requests](
                    engine::Executor& executor, const engine::Control& control) {
    Answer answer = asked;
    std::optional<Finding> located = finding;
    if (located && lacksWriter) {
      findWriter(*located, answer.query.launch.value_or(0), answer.record, executor, control);
      answer.query.block = located->block.value_or(answer.query.block);
    }
    answer.run = engine::debugSetup(answer.record.setup, answer.query, secondsToRecord, executor, control);
    return [this, answer, located, lacksWriter, number] {
      if (number != m_requests) return;
      if (lacksWriter) m_finding = located && located->thread ? located : std::nullopt;
      take(answer);
    };
  });
}

void Debugger::take(Answer answer) {
  // A block or a stretch that is not there would leave no way back.
  const bool isEmpty = !answer.run.playback || answer.run.playback->steps().empty();
  if (isEmpty && (answer.query.block != Dim3{} || answer.query.firstStep != 0)) {
    m_query = {answer.query.launch};
    m_awaited.reset();
    return awaitOrArrive();
  }
  const engine::Playback* earlier = playback();
  m_changeOfResult.clear();
  if (answer.query.warpsBackwards && earlier != nullptr && answer.run.playback && !m_shown->query.warpsBackwards)
    m_changeOfResult = engine::describeDifference(*earlier, *answer.run.playback);
  // An edit leaves the user on the same line, where it still runs.
  if (earlier != nullptr && !m_visit && answer.query.firstStep == m_shown->query.firstStep)
    m_visit = {earlier->lineOf(m_step).file, earlier->lineOf(m_step).line, earlier->steps()[m_step].warp};
  m_query = answer.query;
  m_shown = std::move(answer);
  m_awaited.reset();
  arrive();
}

void Debugger::awaitOrArrive() {
  catchUp();
  if (m_awaited) return emit recorded();  // the earlier recording may be gone
  arrive();
}

void Debugger::arrive() {
  std::optional<engine::LineVisit> visit = m_shown ? std::exchange(m_visit, std::nullopt) : std::nullopt;
  m_step = m_lane = 0;
  m_momentOfFinding.reset();
  m_race.reset();
  if (const engine::Playback* shown = playback()) {
    if (m_finding && m_finding->block == m_shown->query.block) {
      m_momentOfFinding = momentOf(*shown, *m_finding);
      m_race = raceOf(*shown, *m_finding);
    }
    if (visit && visit->file.empty()) visit->file = m_shown->run.sources.path;
    const std::optional<engine::Moment> wanted =
        m_momentOfFinding || !visit ? m_momentOfFinding : findVisit(*shown, *visit);
    m_step = wanted ? wanted->step : 0;
    m_lane = wanted && wanted->lane ? *wanted->lane : std::countr_zero(shown->steps()[m_step].lanes);
  }
  emit recorded();
}

void Debugger::goTo(const engine::Moment& moment) {
  if (playback() == nullptr) return;
  const engine::DebugStep& step = playback()->steps()[m_step = moment.step];
  m_lane = moment.lane.value_or(m_lane);
  if (!step.isActive(m_lane)) m_lane = std::countr_zero(step.lanes);
  emit moved();
}

void Debugger::chooseBlock(const Dim3& block) {
  m_query = {m_query.launch, block};
  m_finding.reset();
  catchUp();
}

void Debugger::turnStretch(engine::Direction direction) {
  if (playback() == nullptr) return;
  const engine::Recording& recording = playback()->recording();
  m_stretches.resize(std::ranges::lower_bound(m_stretches, recording.firstStep) - m_stretches.begin());
  if (direction == engine::Direction::Forwards) m_stretches.push_back(recording.firstStep);
  m_query.firstStep = direction == engine::Direction::Forwards ? recording.firstStep + recording.steps.size()
                      : m_stretches.empty()                    ? 0
                                                               : m_stretches.back();
  catchUp();
}

void Debugger::follow(const Finding& finding) {
  m_query = {m_selection.launchIndex(), finding.block.value_or(Dim3{})};
  if (m_shown && m_check.isStale(m_shown->record)) m_shown.reset();
  if (m_awaited) m_queue.stop();
  m_awaited.reset();
  ++m_requests;
  m_finding = finding;
  awaitOrArrive();
}

void Debugger::stopAt(const Dim3& block, const engine::LineVisit& visit) {
  if (m_shown && m_check.isStale(m_shown->record)) m_shown.reset();
  m_query = {m_selection.launchIndex(), block};
  m_finding.reset();
  m_visit = visit;
  awaitOrArrive();
}

void Debugger::runWarpsBackwards(bool backwards) {
  m_query.warpsBackwards = backwards;
  catchUp();
}

}  // namespace launchlab
