#include "ui/model/source_editor.h"

#include "core/base/error.h"
#include "core/experiment/restructure.h"
#include "core/program/capture/source_edits.h"
#include "ui/model/draft_against_source.h"
#include "ui/text.h"

namespace launchlab {

SourceEditor::SourceEditor(Documents& documents, const LiveCheck& check, Drafter& drafter, const Programs& programs,
                           const ProgramLaunches& launches)
    : m_documents(documents), m_check(check), m_drafter(drafter), m_programs(programs), m_launches(launches) {
  connect(&documents, &Documents::opening, this, [this] { m_reading.reset(); });
  connect(&check, &LiveCheck::checked, this, &SourceEditor::compare);
  connect(&programs, &Programs::changed, this, [this] {
    m_reading.reset();
    compare();
  });
}

void SourceEditor::compare() {
  const Document& document = *m_documents.current();
  const bool isProgram = m_programs.setup() != nullptr;
  // Reading the source at every key would slow the editor, and a check follows each pause.
  if (isProgram && m_documents.isBeingTyped()) return;
  m_agreement = {};
  try {
    if (const ChosenLaunch* launch = m_launches.chosen(); launch != nullptr && !m_check.isOutOfDate())
      m_agreement = agreementOfLaunch(*launch);
    else if (isProgram && !m_check.isOutOfDate() && !document.isUntouchedDraft())
      m_agreement = agreementOfDraft();
  } catch (const InputError&) {
    m_reading.reset();  // nothing can be read from the source as it is, and the compiler says why
  }
  if (isProgram && m_agreement.kind == Agreement::Kind::Agrees && document.sourceTexts() == m_sourcesAfter)
    m_agreement = {Agreement::Kind::Edited, {m_made.front().file, m_made.front().line}, {m_made}};
  emit changed();
}

Agreement SourceEditor::agreementOfLaunch(const ChosenLaunch& launch) const {
  const Document& document = *m_documents.current();
  const experiment::Plan& plan = *m_check.plan();
  if (document.file().text == document.saved().text) return {};
  const experiment::LaunchPlan& wanted = *plan.findLaunch(plan.mainLaunch);
  program::SourceChange change = launch.inSource.editsFor(wanted.config(), document.sourceTexts(), plan.parameters);
  if (change.edits.empty() && change.refusal.empty()) return {};
  return {Agreement::Kind::OtherLaunch, launch.place, std::move(change), launchAsCode(wanted.kernel, wanted.config())};
}

SourceEditor::Reading SourceEditor::read(experiment::UnsavedFiles sources) const {
  experiment::Setup setup = m_check.setup();
  setup.file.text = m_drafter.reading(sources);
  return {std::move(sources), setup.file.text, setup.plan(setup.experiment())};
}

Agreement SourceEditor::agreementOfDraft() {
  const Document& document = *m_documents.current();
  const experiment::Plan& plan = *m_check.plan();
  if (m_drafter.offer() == Drafter::Offer::ReadAgain) return {};  // then it is the draft that is behind
  const experiment::UnsavedFiles now = document.sourceTexts();
  if (!m_reading || m_reading->sources != now) m_reading = read(now);
  const experiment::LaunchPlan* wanted = launchUnlike(plan, m_reading->plan);
  if (wanted == nullptr)
    return {isSameWork(plan, m_reading->plan) ? Agreement::Kind::Agrees : Agreement::Kind::OtherDraft};

  Agreement agreement{Agreement::Kind::OtherLaunch,
                      placeInDraft(m_reading->text, wanted->index, now),
                      {},
                      launchAsCode(wanted->kernel, wanted->config())};
  program::ProgramSources sources = m_programs.request().sources;
  sources.unsaved = now;
  agreement.change = draftedLaunchInSource(sources, *m_reading->plan.findLaunch(wanted->index), agreement.place)
                         .editsFor(wanted->config(), now, plan.parameters);
  return agreement;
}

experiment::UnsavedFiles SourceEditor::editedSources(const SourceEdits& edits) const {
  experiment::UnsavedFiles sources = m_documents.current()->sourceTexts();
  for (const SourceEdit& edit : edits)
    if (!sources.contains(canonicalName(edit.file)))
      throw InputError(edit.file + " is not one of the program's files.");
  for (auto& [path, text] : sources) text = program::withSourceEdits(std::move(text), path, edits);
  return sources;
}

bool SourceEditor::bringsAbout(const Reading& edited) const {
  const experiment::LaunchPlan& wanted = *launchUnlike(*m_check.plan(), m_reading->plan);
  const experiment::LaunchPlan* made = edited.plan.findLaunch(wanted.index);
  if (made == nullptr || made->steps != wanted.steps) return false;
  const auto followsSizes = [&](const Reading& reading) {
    const experiment::Experiment drafted = experiment::parseExperiment({m_check.setup().file.path, reading.text});
    return std::ranges::any_of(drafted.launches.at(wanted.index).grid,
                               [](const experiment::Formula& axis) { return !axis.names().empty(); });
  };
  const bool hasGuesses = experiment::readWritten(m_reading->text)["guessed"].exists();
  return !hasGuesses || followsSizes(edited) || !followsSizes(*m_reading);
}

std::string SourceEditor::draftAfter(const Reading& edited) const {
  const Document& document = *m_documents.current();
  experiment::Setup merged = m_check.setup();
  merged.file.text = experiment::withChangesBetween(document.file().text, m_reading->text, edited.text);
  const bool hasOwnParts =
      document.draftedFrom().empty() || experiment::readWritten(merged.file.text)["sweep"].exists();
  const experiment::Plan plan = merged.plan(merged.experiment());
  return !hasOwnParts && isSameWork(plan, edited.plan) ? edited.text : merged.file.text;
}

void SourceEditor::apply(const Fix& fix) {
  if (!fix.edits.empty()) return carryIntoSource([&] { m_documents.edit(fix.edits, qt(fix.label)); });
  try {
    change(editedSources(fix.sourceEdits), fix.sourceEdits, qt(fix.label), false);
  } catch (const InputError& error) {
    m_documents.tell("The source was not changed. " + qt(error.what()));
  }
}

void SourceEditor::carryIntoSource(const std::function<void()>& changeExperiment) {
  const std::string before = m_documents.current()->file().text;
  changeExperiment();
  editSource(m_documents.current()->file().text != before);
}

void SourceEditor::editSource(bool joinsStep) {
  if (m_agreement.kind != Agreement::Kind::OtherLaunch || m_agreement.change.edits.empty() ||
      m_documents.isBeingTyped())
    return;
  const SourceEdits edits = m_agreement.change.edits;
  try {
    experiment::UnsavedFiles texts = editedSources(edits);
    if (m_launches.chosen() == nullptr) {
      const Reading edited = read(texts);
      if (!bringsAbout(edited))
        throw InputError("The edit is not certain from the source alone. Run the program, and choose this launch.");
      const std::string draft = draftAfter(edited);
      m_drafter.expect(draft, edited.text);
      texts[m_documents.current()->file().path] = draft;
    }
    change(texts, edits, "edit the launch in the source", joinsStep);
  } catch (const InputError& error) {
    m_agreement.change = {{}, error.what()};
    emit changed();
  }
}

void SourceEditor::change(const experiment::UnsavedFiles& texts, const SourceEdits& edits, const QString& label,
                          bool joinsStep) {
  Document& document = *m_documents.current();
  m_made = edits;
  m_sourcesAfter = texts;
  m_sourcesAfter.erase(document.file().path);
  if (joinsStep)
    document.amendStep(texts);
  else
    document.setTexts(texts, label);
  m_documents.announce();
  m_drafter.catchUp();
}

}  // namespace launchlab
