#include "ui/model/runs.h"

#include "core/base/error.h"
#include "core/engine/run/find_cause.h"
#include "ui/model/trusted_file.h"

namespace launchlab {
namespace {

experiment::Plan estimatedPlan(const RunRecord& run) {
  try {
    return experiment::resolve(run.setup.experiment(), run.setup.device, run.result.estimatedSize);
  } catch (const InputError&) {
    return run.timedPlan;
  }
}

}  // namespace

Runs::Runs(const Documents& documents, LiveCheck& check, Runner& runner)
    : m_documents(documents), m_check(check), m_runner(runner) {
  connect(&runner, &Runner::runningChanged, this, [this](bool running) {
    if (running) giveWay();
  });
}

void Runs::giveWay() {
  m_checks.stop();
  // What kept the last run from its end, such as a host that was down, may have passed.
  if (latest() == nullptr || latest()->result.status != engine::Status::Unsupported) return;
  m_superseded = latest()->number;
  emit changed();
}

void Runs::runWith(const engine::RunOptions& options) {
  if (!m_runner.isIdle() || !m_check.prepareToRun()) return;
  const experiment::Setup& setup = m_check.setup();
  const auto run = std::make_shared<engine::SingleRun>(setup, trustedFile(*m_documents.current(), setup.file), options);
  start([run](engine::Executor& executor, const engine::Control& control) { return run->start(executor, control); },
        run);
}

void Runs::findCause() {
  if (m_runner.isRunning() || standingResult() == nullptr || !engine::lacksCause(*standingResult())) return;
  const experiment::Setup& setup = m_check.setup();
  start([result = *standingResult(), setup, asWritten = trustedFile(*m_documents.current(), setup.file)](
            engine::Executor& executor,
            const engine::Control& control) { return engine::findCause(result, setup, asWritten, executor, control); },
        nullptr);
}

void Runs::start(std::function<engine::Result(engine::Executor&, const engine::Control&)> work,
                 const std::shared_ptr<engine::SingleRun>& run) {
  RunRecord record = m_check.newRecord();
  if (!run) record.number = latest()->number;
  m_runner.start(
      [this, record, run, work = std::move(work)](engine::Executor& executor, const engine::Control& control) {
        RunRecord done = record;
        done.result = work(executor, control);
        if (!done.result.execution.estimates.empty()) done.timedPlan = estimatedPlan(done);
        return [this, done, run] {
          m_log.add(done);
          if (run && done.result.checks == engine::Checks::Pending) checkInBackground(run, m_log.records().back());
          emit changed();
          emit finished();
        };
      });
}

void Runs::checkInBackground(const std::shared_ptr<engine::SingleRun>& run, RunRecord record) {
  m_beingChecked = record.number;
  m_checks.start([this, run, record = std::move(record)](engine::Executor& executor, const engine::Control& control) {
    RunRecord checked = record;
    checked.result = run->finish(record.result, executor, control);
    return [this, checked] {
      if (m_beingChecked == checked.number) m_beingChecked.reset();
      m_log.add(checked);
      emit changed();
      const bool isLatest = latest() != nullptr && latest()->number == checked.number;
      if (checked.result.status != engine::Status::Ok && !m_runner.isRunning() && isLatest) emit finished();
    };
  });
}

const engine::Result* Runs::standingResult() const {
  const RunRecord* run = latest();
  return run != nullptr && !m_check.isStale(*run) && run->number != m_superseded ? &run->result : nullptr;
}

void Runs::setPinned(int run, bool pinned) {
  m_log.setPinned(run, pinned);
  emit changed();
}

void Runs::forgetEarlier() {
  m_log.forgetEarlier(m_check.setup().file.path);
  emit changed();
}

}  // namespace launchlab
