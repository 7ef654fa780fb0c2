#include "ui/model/program_runs.h"

#include "ui/model/line_diff.h"

namespace launchlab {

ProgramRuns::ProgramRuns(Documents& documents, Programs& programs, Runs& runs, Runner& runner)
    : m_documents(documents), m_programs(programs), m_runs(runs), m_runner(runner) {
  connect(&runs, &Runs::changed, this, &ProgramRuns::takeDraftsResult);
}

void ProgramRuns::run(std::function<void()> then) {
  if (!m_runner.isIdle() || m_programs.setup() == nullptr) return;
  Document& document = *m_documents.current();
  document.endStep();
  m_documents.reloadFromDisk();
  program::ProgramRequest request = m_programs.request();
  m_askedAbout = !request.trusted && program::confinementProblem() ? &document : nullptr;
  if (m_askedAbout != nullptr) {
    m_afterAnswer = std::move(then);
    return emit changed();
  }

  const auto output = std::make_shared<OutputTail>();
  m_records[&document] = {++m_count, request, document.sourceTexts(), document.file().text, output};
  request.onOutput = [this, output, &runner = m_runner](std::string_view bytes) {
    if (output->add(bytes)) runner.post([this] { emit printed(); });
  };
  m_runner.start([this, &document, request = std::move(request), then = std::move(then)](
                     engine::Executor& /*executor*/, const engine::Control& control) {
    return [this, &document, then, run = std::make_shared<program::ProgramRun>(program::runProgram(request, control))] {
      keep(document, run, then);
    };
  });
  emit changed();
}

void ProgramRuns::keep(Document& document, std::shared_ptr<const program::ProgramRun> run,
                       const std::function<void()>& then) {
  ProgramRecord& record = m_records.at(&document);
  for (const std::string& file : run->build.userFiles) {
    const std::string path = canonicalName(file);
    document.addProgramFiles({path});
    record.texts.try_emplace(path, document.editedFile(path).saved);
  }
  record.run = std::move(run);
  if (&document != m_documents.current()) return;
  m_documents.announce();
  emit changed();
  emit finished();
  if (standingResult() == nullptr || record.run->result.status == engine::Status::Stopped) return;
  if (then) return then();
  if (program::needsDraft(*record.run)) m_runs.run();
}

void ProgramRuns::takeDraftsResult() {
  if (standingResult() == nullptr || m_runs.standingResult() == nullptr) return;
  ProgramRecord& record = m_records.at(m_documents.current());
  if (!program::needsDraft(*record.run)) return;
  program::ProgramRun both = *record.run;
  program::takeDraft(both, *m_runs.standingResult());
  record.fromDraft = both.result.launches.empty() ? std::nullopt : std::optional(std::move(both.result));
}

const ProgramRecord* ProgramRuns::latest() const {
  const auto found = m_records.find(m_documents.current());
  return found != m_records.end() ? &found->second : nullptr;
}

const program::ProgramRun* ProgramRuns::latestRun() const {
  return latest() != nullptr ? latest()->run.get() : nullptr;
}

bool ProgramRuns::haveFilesChanged() const {
  return latest() != nullptr && std::ranges::any_of(latest()->texts, [this](const auto& file) {
           return m_documents.current()->editedFile(file.first).text != file.second;
         });
}

bool ProgramRuns::isStale() const {
  if (latest() == nullptr) return false;
  const program::ProgramRequest now = m_programs.request();
  const auto partsOf = [](const program::ProgramRequest& request) {
    const program::ProgramSources& sources = request.sources;
    return std::tie(sources.files, sources.includeFolders, sources.options, request.arguments, request.input.text,
                    request.device);
  };
  return partsOf(now) != partsOf(latest()->request) || haveFilesChanged();
}

const engine::Result* ProgramRuns::standingResult() const {
  if (m_programs.scope() != Programs::Scope::Whole || latestRun() == nullptr || isStale()) return nullptr;
  // Once the controls are moved, the verdict is about what they say.
  const Document& document = *m_documents.current();
  const bool isDraftAsItWas = document.file().text == latest()->draft;
  if (latest()->fromDraft) return isDraftAsItWas ? &*latest()->fromDraft : nullptr;
  return isDraftAsItWas || document.isUntouchedDraft() ? &latestRun()->result : nullptr;
}

int ProgramRuns::lineNow(const engine::SourceLine& place) const {
  const auto asRun = latest()->texts.find(canonicalName(place.file));
  if (asRun == latest()->texts.end()) return 0;
  return LineMap(asRun->second, m_documents.current()->editedFile(asRun->first).text)(place.line);
}

std::string ProgramRuns::question() const {
  const bool waits = m_askedAbout == m_documents.current() && m_programs.scope() == Programs::Scope::Whole &&
                     !m_programs.setup()->trusted;
  return waits ? program::confinementProblem().value_or("") : "";
}

void ProgramRuns::answer(bool trusts) {
  if (question().empty()) return;
  m_askedAbout = nullptr;
  const std::function<void()> then = std::exchange(m_afterAnswer, {});
  if (trusts) {
    ProgramSetup setup = *m_programs.setup();
    setup.trusted = true;
    m_programs.change(setup);
    return run(then);
  }
  if (m_programs.lacksDraft()) return emit changed();
  m_programs.showDraft();
  m_runs.run();
}

}  // namespace launchlab
