#include "ui/classroom/story_player.h"

#include <QScopedValueRollback>

#include "core/base/error.h"
#include "core/base/resource_limits.h"
#include "core/engine/run/placement.h"
#include "ui/guide.h"
#include "ui/main_window.h"
#include "ui/model/landing.h"
#include "ui/text.h"
#include "ui/views/view.h"

namespace launchlab {
namespace {

/// Blames a failure on the story's line.
template <class Action>
auto following(const experiment::StepSetting& setting, const Action& action) {
  try {
    return action();
  } catch (const std::runtime_error& error) {
    setting.fail(error.what());
  }
}

}  // namespace

StoryPlayer::StoryPlayer(MainWindow& window) : m_window(window), m_bench(window.bench()) {
  connect(&m_bench.documents, &Documents::opened, this, &StoryPlayer::followExperiment);
  connect(&m_bench.check, &LiveCheck::checked, this, &StoryPlayer::proceed, Qt::QueuedConnection);
  connect(&m_bench.runner, &Runner::runningChanged, this, &StoryPlayer::proceed, Qt::QueuedConnection);
  connect(&m_bench.verdict, &CurrentVerdict::diagnosisSwitched, this, [this] { m_hidDiagnosis = false; });
  connect(&m_bench.documents.history(), &QUndoGroup::indexChanged, this, [this] {
    if (std::exchange(m_setEditsAside, false)) emit changed();
  });
}

void StoryPlayer::followExperiment() {
  if (m_opening) return;
  abandon();
  const std::optional<experiment::Experiment>& experiment = m_bench.documents.current()->savedExperiment();
  m_file = experiment ? experiment->story : std::filesystem::path{};
  read();
  m_position = static_cast<int>(m_story.firstStepUsing(m_bench.documents.current()->file().path).value_or(0));
  m_applied = m_setEditsAside = false;
  emit changed();
}

void StoryPlayer::read() {
  m_story = {};
  m_problem.clear();
  try {
    if (hasStory()) m_story = experiment::parseStory(readFile(m_file, textLimit), m_file);
  } catch (const InputError& error) {
    m_problem = error.what();
  }
}

void StoryPlayer::reload() {
  const QString ofTheStep = stepCount() != 0 ? m_problem : "";
  read();
  if (stepCount() != 0) {
    m_problem = ofTheStep;
    m_position = std::min(m_position, stepCount() - 1);
  }
  emit changed();
}

void StoryPlayer::goTo(int step) {
  if (step < 0 || step >= stepCount()) return;
  read();
  if (step >= stepCount()) return reload();
  const bool follows = m_applied && step == m_position + 1;
  // The run or sweep under way belongs to the step that is being left.
  if (isSettingUp()) m_bench.runner.stop();
  abandon();
  m_position = step;
  m_applied = m_setEditsAside = false;
  m_window.guide().standAside(true);
  try {
    // Covering comes first and revealing last, so that no answer flashes by.
    const std::optional<bool> hidden = m_story.steps[step].hidesDiagnosis;
    if (hidden == true) switchDiagnosis(hidden);
    applyFrom(follows ? step : m_story.startOf(step));
    if (const std::optional<experiment::StepSetting>& saved = m_story.steps[step].savedSweep)
      following(*saved, [&] { m_bench.sweeper.showSaved(saved->value); });
    switchDiagnosis(hidden);
    m_applied = true;
    scheduleWork();
  } catch (const InputError& error) {
    m_problem = error.what();
    m_window.guide().standAside(false);
  }
  emit changed();
  proceed();
}

void StoryPlayer::applyFrom(size_t first) {
  const std::span steps = std::span(m_story.steps).subspan(first, m_position - first + 1);
  if (const std::optional<experiment::StepSetting>& experiment = steps[0].experiment) {
    const experiment::ExperimentFile file{
        experiment->value, following(*experiment, [&] { return readFile(experiment->value, experimentLimit); })};
    const QScopedValueRollback opening(m_opening, true);
    m_bench.documents.open(file);
  }
  const bool startsAfresh = steps[0].experiment || first == 0;
  experiment::ExperimentFile file =
      startsAfresh ? m_bench.documents.current()->saved() : m_bench.documents.current()->file();
  cuda::Device device = m_bench.machine.device();
  for (const experiment::StoryStep& step : steps) {
    if (step.device)
      device = following(*step.device, [&] {
        return engine::chooseDevice(m_bench.machine.environment().driver, engine::RunOn::Auto, step.device->value, {});
      });
    file.text = experiment::withStep(file, step, device);
  }
  if (device != m_bench.machine.device()) m_bench.machine.tryDevice(device);
  changeText(std::move(file.text), startsAfresh);
}

void StoryPlayer::changeText(std::string text, bool startsAfresh) {
  Document& document = *m_bench.documents.current();
  Touched& touched = m_touched[&document];
  if (document.file().text != touched.byStory) {
    touched.byUser = document.file().text;
    touched.hasEditsSinceStart = document.isModified();
  }
  const bool setsAside =
      startsAfresh && std::exchange(touched.hasEditsSinceStart, false) && text != document.file().text;
  touched.byStory = text;
  document.setText(std::move(text), QString("step %1 of the story").arg(m_position + 1));
  // A sample's step talks about the sample's own code. Other people's code is theirs to keep.
  std::map<std::string, std::string> originals;
  if (startsAfresh && document.isSample())
    for (const auto& [path, edited] : document.modifiedFiles())
      if (path != document.paths().back()) originals[path] = edited.saved;
  if (!originals.empty()) document.setTexts(originals, "the sample's own code");
  m_setEditsAside = setsAside || !originals.empty();
}

void StoryPlayer::putEditsBack() {
  for (const auto& [document, touched] : m_touched)
    if (document->file().text == touched.byStory && !(document->isSample() && touched.byUser == document->saved().text))
      document->setText(touched.byUser, "leave the story");
}

void StoryPlayer::switchDiagnosis(std::optional<bool> hidden) {
  const bool hiddenByUser = m_bench.verdict.hidesDiagnosis() && !m_hidDiagnosis;
  m_bench.verdict.hideDiagnosis(hidden.value_or(hiddenByUser));
  m_hidDiagnosis = m_bench.verdict.hidesDiagnosis() && !hiddenByUser;
}

void StoryPlayer::scheduleWork() {
  const experiment::StoryStep& step = m_story.steps[m_position];
  // The step may talk about an earlier one's run, which was never made if that step was skipped.
  bool needsRun = false;
  bool needsSweep = false;
  std::optional<int> launch;
  for (size_t i = m_story.startOf(m_position); std::cmp_less_equal(i, m_position); ++i) {
    const experiment::StoryStep& earlier = m_story.steps[i];
    needsRun = earlier.run || (needsRun && !earlier.changesSetup());
    needsSweep = earlier.sweep || (needsSweep && !earlier.changesSetup());
    if (earlier.launch) launch = earlier.launch;
  }
  const RunRecord* run = m_bench.runs.latest();
  const bool hasRun = run != nullptr && !m_bench.check.isStale(*run) && run->result.status != engine::Status::Stopped;
  if (step.run || (needsRun && !hasRun)) m_pending.emplace_back([this] { m_bench.runs.run(); });
  const Sweeper& sweeper = m_bench.sweeper;
  const bool hasSweep = sweeper.shown() != nullptr && sweeper.canLoad() && sweeper.whatChanged().empty();
  if (step.sweep || (needsSweep && !hasSweep)) m_pending.emplace_back([this] { m_bench.sweeper.start(); });
  m_pending.emplace_back([this, step, launch] { finish(step, launch); });
  m_window.showView(step.view.empty() && (step.sweep || step.savedSweep) ? "Timing" : qt(step.view));
}

void StoryPlayer::proceed() {
  while (isSettingUp() && !m_bench.check.isCompiling() && !m_bench.runner.isRunning()) {
    const std::function<void()> action = std::move(m_pending.front());
    m_pending.pop_front();
    action();
  }
}

void StoryPlayer::finish(const experiment::StoryStep& step, std::optional<int> launch) {
  const bool choosesView = !step.view.empty() || !step.array.empty() || step.sweep || step.savedSweep;
  Guide& guide = m_window.guide();
  guide.standAside(choosesView);
  guide.showWhatMatters();
  m_bench.selection.chooseLaunch(launch);
  if (!step.array.empty() && step.view.empty()) m_window.showView("Memory");
  if (!step.array.empty() || step.line != 0)
    m_bench.selection.point({.line = step.line, .array = step.array, .isChosen = true});
  if (step.stop) stopAt(*step.stop);
  m_window.frontView().choosePlot(qt(step.plot));
  guide.standAside(false);
  emit changed();
}

void StoryPlayer::stopAt(const experiment::StepMoment& moment) {
  if (moment.line != 0)
    return m_bench.debugger.stopAt(moment.block, {.line = moment.line, .warp = moment.warp, .visit = moment.visit});
  const engine::Result& result = m_bench.verdict.shown();
  for (const Finding& finding : result.findings)
    if (const Finding located = locatedInMemory(finding, result).value_or(finding); hasAMoment(located))
      return m_bench.selection.chooseFinding(located, "Debug");
}

void StoryPlayer::abandon() {
  if (isSettingUp()) m_window.guide().standAside(false);
  m_pending.clear();
}

}  // namespace launchlab
