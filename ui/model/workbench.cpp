#include "ui/model/workbench.h"

#include "core/base/error.h"
#include "core/cuda/device/catalogue.h"
#include "core/cuda/device/host_environment.h"
#include "core/engine/run/find_cause.h"
#include "core/engine/run/placement.h"
#include "core/engine/worker/detect_environment.h"
#include "core/engine/worker/hosts.h"
#include "ui/model/file_keeper.h"
#include "ui/model/gpu_hosts.h"
#include "ui/model/landing.h"
#include "ui/model/sweeper.h"
#include "ui/model/symptoms.h"
#include "ui/model/trace_store.h"
#include "ui/model/trusted_file.h"

namespace launchlab {
namespace {

Plan estimatedPlan(const RunRecord& run) {
  try {
    return resolve(run.setup.experiment(), run.setup.device, run.result.estimatedSize);
  } catch (const InputError&) {
    return run.timedPlan;
  }
}

size_t countFixes(const Result& result) {
  size_t count = 0;
  for (const Finding& finding : result.findings)
    count += finding.severity != Severity::Advice ? finding.fixes.size() : 0;
  return count;
}

/// Errors are named as the compiler on the device's own machine names them.
void moveTo(Setup& setup, const Device& device, const Environment& environment) {
  const int major = device.host == setup.device.host ? 0 : environmentFor(environment, device).nvrtcMajor;
  if (major != 0) setup.runtime = major;
  setup.device = device;
}

}  // namespace

Workbench::Workbench()
    : m_chosenDevice(defaultCard()),
      m_setup{.device = defaultCard()},
      m_keeper(std::make_unique<FileKeeper>(*this)),
      m_programs([this] { judge(); }),
      m_hosts(std::make_unique<GpuHosts>(*this)),
      m_traces(std::make_unique<TraceStore>(*this)),
      m_sweeper(std::make_unique<Sweeper>(*this)),
      m_runLane([this](const Progress& progress) {
        m_activity = progress.activity;
        emit progressed();
      }) {
  connect(&m_undoGroup, &QUndoGroup::indexChanged, this, &Workbench::judge);
  m_typing.setSingleShot(true);
  m_typing.setInterval(300);
  connect(&m_typing, &QTimer::timeout, this, &Workbench::judge);
  connect(this, &Workbench::changed, this, [this] { m_symptomsAreCurrent = false; });
}

Workbench::~Workbench() { m_undoGroup.disconnect(); }

void Workbench::detect(std::function<void()> then) {
  m_detecting = true;
  m_activity = "Looking for GPUs";
  emit progressed();
  m_runLane.start([this, then = std::move(then)](Executor& executor, const Control& control) {
    Environment found;
    try {
      found = detectEnvironment(executor, true, control);
    } catch (const std::exception&) {
      found.driver.problem = resultOfException().message;
    }
    return [this, found, then] {
      const Environment before = std::exchange(m_environment, found);
      mergeHosts(m_environment, before);
      m_detecting = false;
      if (const int major = environmentFor(m_environment, device()).nvrtcMajor) m_setup.runtime = major;
      chooseDevice(launchlab::chooseDevice(m_environment.driver, RunOn::Auto, {}, {}));
      then();
      emit progressed();
    };
  });
}

void Workbench::setEnvironment(const Environment& environment) {
  m_environment = environment;
  m_programs.forgetRemoteFailures();
  const std::vector<Device>& gpus = environment.driver.gpus;
  const auto hasGone = [&](const Device& device) {
    return device.detected() && std::find(gpus.begin(), gpus.end(), device) == gpus.end();
  };
  if (hasGone(m_chosenDevice)) m_chosenDevice = launchlab::chooseDevice(environment.driver, RunOn::Auto, {}, {});
  if (hasGone(device())) moveTo(m_setup, m_chosenDevice, environment);
  judge();
}

void Workbench::chooseDevice(const Device& device) {
  m_chosenDevice = device;
  tryDevice(device);
}

void Workbench::tryDevice(const Device& device) {
  moveTo(m_setup, device, m_environment);
  judge();
}

void Workbench::setRuntime(int major) {
  m_setup.runtime = major;
  judge();
}

void Workbench::open(const ExperimentFile& file) {
  const ExperimentFile located{std::filesystem::weakly_canonical(std::filesystem::absolute(file.path)), file.text};
  std::unique_ptr<Document>& document = m_documents[located.path];
  m_document = nullptr;  // nothing is judged until the switch is complete
  if (!document) {
    document = std::make_unique<Document>(located);
    m_undoGroup.addStack(&document->history());
  } else {
    document->followDisk();
  }
  m_keeper->recover(*document);
  m_undoGroup.setActiveStack(&document->history());
  m_document = document.get();
  m_judgement = {};
  m_launchIndex = -1;
  Device wanted = m_chosenDevice;
  try {
    if (const std::string card = parseExperiment(m_document->file()).device; !card.empty())
      wanted = launchlab::chooseDevice(m_environment.driver, RunOn::Auto, {}, card);
  } catch (const InputError&) {
    wanted = m_chosenDevice;  // the judgement reports what is wrong with the file
  }
  tryDevice(wanted);
  emit opened();
}

std::vector<Document*> Workbench::documents() const {
  std::vector<Document*> all;
  all.reserve(m_documents.size());
  for (const auto& [path, document] : m_documents) all.push_back(document.get());
  return all;
}

void Workbench::edit(const Edits& edits, const QString& label, bool merges) {
  try {
    m_document->setText(withEdits(m_document->file().text, edits), label, merges);
  } catch (const InputError&) {
    judge();  // the text is not TOML, which the verdict says
  }
}

void Workbench::type(const std::string& path, std::string text) {
  m_typing.start();
  m_document->type(path, std::move(text));
}

void Workbench::reloadFromDisk() {
  if (m_document == nullptr) return;
  m_judgement.sources.reset();
  m_document->followDisk();
  judge();
}

void Workbench::judge() {
  if (m_document == nullptr) return;
  m_setup.file = m_document->file();
  if (UnsavedFiles unsaved = m_document->unsavedSources(); unsaved != m_setup.unsaved) {
    m_setup.unsaved = std::move(unsaved);
    m_judgement.sources.reset();
  }
  m_judgement.update(m_setup, m_environment.driver.gpus, *m_document, m_programs, !m_typing.isActive());
  const std::optional<Plan>& plan = m_judgement.plan;
  if (plan && plan->findLaunch(m_launchIndex) == nullptr) m_launchIndex = plan->mainLaunch;
  tryFixesInBackground();
  emit changed();
}

void Workbench::tryFixesInBackground() {
  const int number = ++m_judgements;
  if (!m_judgement.program || countFixes(m_judgement.prediction) == 0) return;
  m_fixesOnTrial = number;
  m_fixLane.start([this, number, setup = m_setup](Executor& executor, const Control& control) {
    return [this, number, tried = checkSetup(setup, executor, control)] {
      if (m_fixesOnTrial == number) m_fixesOnTrial.reset();
      Result& prediction = m_judgement.prediction;
      if (number != m_judgements || tried.status != prediction.status || countFixes(tried) == countFixes(prediction))
        return;
      prediction = tried;
      emit changed();
    };
  });
}

void Workbench::chooseLaunch(int index) {
  m_launchIndex = index;
  emit changed();
}

const CheckedLaunch* Workbench::launch() const {
  for (const CheckedLaunch& launch : m_judgement.prediction.launches)
    if (launch.index == m_launchIndex) return &launch;
  return nullptr;
}

void Workbench::run() { runWith(m_options); }

void Workbench::runPartially() { runWith({.partial = true}); }

bool Workbench::prepareToRun() {
  if (m_running || m_detecting || m_document == nullptr) return false;
  m_document->endStep();
  reloadFromDisk();
  return m_judgement.prediction.status != Status::Invalid;
}

void Workbench::runWith(const RunOptions& options) {
  if (!prepareToRun()) return;
  const auto run = std::make_shared<SingleRun>(m_setup, trustedFile(*m_document, m_setup.file), options);
  startRun(false, [run](Executor& executor, const Control& control) { return run->start(executor, control); }, run);
}

void Workbench::findCause() {
  if (m_running || !lacksCause(diagnosis())) return;
  startRun(true, [result = diagnosis(), setup = m_setup, asWritten = trustedFile(*m_document, m_setup.file)](
                     Executor& executor, const Control& control) {
    return launchlab::findCause(result, setup, asWritten, executor, control);
  });
}

void Workbench::occupy(Lane::Task task) {
  // What kept the last run from its end, such as a host that was down, may have passed.
  if (const RunRecord* run = latestRun(); run != nullptr && run->result.status == Status::Unsupported)
    m_supersededRun = run->number;
  m_checkLane.stop();
  m_running = true;
  m_activity = "Starting";
  emit progressed();
  emit changed();
  m_runLane.start([this, task = std::move(task)](Executor& executor, const Control& control) {
    return [this, answer = task(executor, control)] {
      m_running = false;
      answer();
      if (m_programs.forgetRemoteFailures()) judge();
      emit progressed();
      emit changed();
    };
  });
}

void Workbench::startRun(bool revises, std::function<Result(Executor&, const Control&)> work,
                         const std::shared_ptr<SingleRun>& run) {
  const RunRecord record{.number = revises ? latestRun()->number : 0,
                         .setup = m_setup,
                         .sources = *m_judgement.sources,
                         .title = m_judgement.experiment->title,
                         .timedPlan = *m_judgement.plan,
                         .savedText = m_document->saved().text};
  occupy([this, record, run, work = std::move(work)](Executor& executor, const Control& control) {
    RunRecord finished = record;
    finished.result = work(executor, control);
    if (!finished.result.execution.estimates.empty()) finished.timedPlan = estimatedPlan(finished);
    return [this, finished, run] {
      m_runs.add(finished);
      if (run && finished.result.checks == Checks::Pending) checkInBackground(run, m_runs.records().back());
      emit changed();
      emit runFinished();
    };
  });
}

void Workbench::checkInBackground(const std::shared_ptr<SingleRun>& run, RunRecord record) {
  m_runBeingChecked = record.number;
  m_checkLane.start([this, run, record = std::move(record)](Executor& executor, const Control& control) {
    RunRecord checked = record;
    checked.result = run->finish(record.result, executor, control);
    return [this, checked] {
      if (m_runBeingChecked == checked.number) m_runBeingChecked.reset();
      m_runs.add(checked);
      emit changed();
      const RunRecord* latest = latestRun();
      if (checked.result.status != Status::Ok && !m_running && latest != nullptr && latest->number == checked.number)
        emit runFinished();
    };
  });
}

const RunRecord* Workbench::latestRun() const { return m_runs.latestOf(m_setup.file.path); }

bool Workbench::isStale(const RunRecord& run) const {
  // Save makes what was saved the baseline.
  const bool restsOnBaseline =
      run.result.reference == Reference::Baseline || hasKind(run.result.findings, FindingKind::Baseline);
  if (restsOnBaseline && (run.setup.unsaved != m_setup.unsaved || run.savedText != m_document->saved().text))
    return true;
  return run.setup.file.text != m_setup.file.text || run.setup.device != device() || run.setup.runtime != runtime() ||
         run.sources != m_judgement.sources;
}

const Result& Workbench::verdict() const {
  if (!m_diagnosisHidden) return diagnosis();
  if (!std::exchange(m_symptomsAreCurrent, true)) m_symptoms = symptomsOf(diagnosis());
  return m_symptoms;
}

void Workbench::hideDiagnosis(bool hidden) {
  if (std::exchange(m_diagnosisHidden, hidden) == hidden) return;
  if (m_document != nullptr) emit changed();
  emit diagnosisSwitched();
}

const Result& Workbench::diagnosis() const {
  const RunRecord* run = latestRun();
  return run != nullptr && !isStale(*run) && run->number != m_supersededRun ? run->result : m_judgement.prediction;
}

bool Workbench::isBusy() const {
  return m_detecting || m_running || isChecking() || m_fixesOnTrial || m_judgement.compiling || m_traces->isBusy();
}

void Workbench::chooseFinding(const Finding& finding, const QString& view) {
  // NOLINTNEXTLINE(performance-unnecessary-copy-initialization)
  const Finding chosen = finding;  // choosing the launch may replace the original
  if (const std::optional<Plan>& plan = m_judgement.plan)
    if (const std::optional<int> launch = launchOfFinding(chosen, *plan);
        launch && launch != m_launchIndex && plan->findLaunch(*launch) != nullptr)
      chooseLaunch(*launch);
  emit findingChosen(chosen, view);
}

void Workbench::setPinned(int run, bool pinned) {
  m_runs.setPinned(run, pinned);
  emit changed();
}

void Workbench::forgetEarlierRuns() {
  m_runs.forgetEarlier(m_setup.file.path);
  emit changed();
}

}  // namespace launchlab
