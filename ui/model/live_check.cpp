#include "ui/model/live_check.h"

#include "core/engine/run/single_run.h"
#include "core/experiment/recorded.h"

namespace launchlab {
namespace {

size_t countFixes(const engine::Result& result) {
  size_t count = 0;
  for (const Finding& finding : result.findings)
    count += finding.severity != Severity::Advice ? finding.fixes.size() : 0;
  return count;
}

}  // namespace

LiveCheck::LiveCheck(Documents& documents, const Machine& machine) : m_documents(documents), m_machine(machine) {
  connect(&documents, &Documents::opening, this, [this] {
    m_experiment.reset();
    m_plan.reset();
    m_sources.reset();
  });
  connect(&documents, &Documents::reloading, this, [this] { m_sources.reset(); });
  connect(&documents, &Documents::changed, this, &LiveCheck::update);
  connect(&documents, &Documents::typingPaused, this, &LiveCheck::update);
  connect(&machine, &Machine::hostsChanged, this, [this] { m_programs.forgetRemoteFailures(); });
  connect(&machine, &Machine::changed, this, &LiveCheck::update);
}

void LiveCheck::update() {
  Document* document = m_documents.current();
  if (document == nullptr) return;
  experiment::UnsavedFiles unsaved = document->unsavedSources();
  if (unsaved != m_setup.unsaved) m_sources.reset();
  m_setup = {document->file(), {}, m_machine.device(), m_machine.runtime(), std::move(unsaved)};
  m_program.reset();
  m_compiling = false;
  m_outOfDate = true;
  try {
    predict(*document);
  } catch (const std::exception&) {
    m_prediction = engine::resultOfException();
  }
  tryFixes();
  emit checked();
}

void LiveCheck::predict(Document& document) {
  experiment::Experiment parsed = m_setup.experiment();
  if (!parsed.device.empty()) cuda::findDevice(parsed.device, m_machine.environment().driver.gpus);
  m_plan = m_setup.plan(parsed);
  if (m_experiment && m_experiment->includeFolders != parsed.includeFolders) m_sources.reset();
  m_experiment = std::move(parsed);
  m_outOfDate = false;

  if (!m_sources || m_sources->path != m_experiment->source) {
    m_sources = experiment::loadSources(*m_experiment, m_setup.unsaved);
    document.useSources(*m_sources);
  }
  const cuda::CompileRequest request =
      experiment::compileRequest(*m_experiment, *m_plan, *m_sources, m_setup.device.architecture);
  if (const std::optional<cuda::Program> recorded = experiment::recordedProgram(*m_experiment, request))
    m_program = std::make_shared<cuda::Program>(*recorded);
  const ProgramStore::Entry* entry = m_program ? nullptr : m_programs.find(m_setup.device, request);
  if (entry != nullptr) m_program = entry->program;
  m_compiling = entry == nullptr && !m_program;
  if (m_compiling && !m_documents.isBeingTyped()) m_programs.compile(m_setup.device, request);

  m_prediction = engine::predictCompiled(m_setup, *m_experiment, *m_plan, m_program.get());
  if (m_compiling || m_program) return;
  m_prediction.message = entry->problem;
  if (m_prediction.status == engine::Status::Ok) m_prediction.status = engine::Status::Unsupported;
}

void LiveCheck::tryFixes() {
  const int number = ++m_predictions;
  if (!m_program || countFixes(m_prediction) == 0) return;
  m_fixesOnTrial = number;
  m_fixTrials.start([this, number, setup = m_setup](engine::Executor& executor, const engine::Control& control) {
    return [this, number, tried = engine::checkSetup(setup, executor, control)] {
      if (m_fixesOnTrial == number) m_fixesOnTrial.reset();
      if (number != m_predictions || tried.status != m_prediction.status ||
          countFixes(tried) == countFixes(m_prediction))
        return;
      m_prediction = tried;
      emit checked();
    };
  });
}

void LiveCheck::retryRemoteCompiles() {
  if (m_programs.forgetRemoteFailures()) update();
}

bool LiveCheck::prepareToRun() {
  if (m_documents.current() == nullptr) return false;
  m_documents.current()->endStep();
  m_documents.reloadFromDisk();
  return m_prediction.status != engine::Status::Invalid;
}

RunRecord LiveCheck::newRecord() const {
  return {.setup = m_setup,
          .sources = m_sources.value_or(cuda::Sources{}),
          .title = m_experiment->title,
          .timedPlan = *m_plan,
          .savedText = m_documents.current()->saved().text};
}

bool LiveCheck::isStale(const RunRecord& run) const {
  // Save makes what was saved the baseline.
  const bool restsOnBaseline =
      run.result.reference == engine::Reference::Baseline || hasKind(run.result.findings, FindingKind::Baseline);
  if (restsOnBaseline && (run.setup.unsaved != m_setup.unsaved || run.savedText != m_documents.current()->saved().text))
    return true;
  return run.setup.file.text != m_setup.file.text || run.setup.device != m_setup.device ||
         run.setup.runtime != m_setup.runtime || run.sources != m_sources;
}

}  // namespace launchlab
