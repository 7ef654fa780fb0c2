#include "ui/model/drafter.h"

#include <QRegularExpression>

#include "core/base/error.h"
#include "core/base/files.h"
#include "core/experiment/restructure.h"
#include "ui/text.h"

namespace launchlab {
namespace fs = std::filesystem;
namespace {

/// The experiment may have mistakes, and still be this program's.
bool namesSource(const fs::path& experiment, const fs::path& program) {
  try {
    const std::string source = experiment::readWritten(readFile(experiment))["source"].text;
    return canonicalName(experiment.parent_path() / source) == program;
  } catch (const InputError&) {
    return false;
  }
}

/// PROG.toml, or the next name that is neither another file's nor another program's draft.
fs::path experimentFor(const fs::path& program, const std::vector<Document*>& open) {
  for (int number = 1;; ++number) {
    fs::path path = program.parent_path() / program.stem();
    path += number == 1 ? ".toml" : "-" + std::to_string(number) + ".toml";
    std::error_code ignored;
    const auto holdsPath = [&](const Document* other) {
      return other->ownPath() == path && other->draftedFrom() != program;
    };
    if (fs::exists(fs::symlink_status(path, ignored)) ? namesSource(path, program)
                                                      : std::none_of(open.begin(), open.end(), holdsPath))
      return path;
  }
}

bool makesLaunches(const experiment::UnsavedFiles& sources) {
  static const QRegularExpression chevrons(R"(<<\s*<)");
  return std::any_of(sources.begin(), sources.end(),
                     [](const auto& source) { return qt(source.second).contains(chevrons); });
}

std::string firstDraft(const fs::path& source, const experiment::DraftOptions& options, bool isWhole) {
  try {
    return experiment::draftExperiment(source, options).file.text;
  } catch (const InputError&) {
    if (!isWhole || !options.kernel.empty()) throw;
    return "format = 1\nsource = " + experiment::tomlString(source.filename().string()) + "\n";
  }
}

}  // namespace

Drafter::Drafter(Documents& documents, const LiveCheck& check) : m_documents(documents), m_check(check) {
  connect(&check, &LiveCheck::checked, this, &Drafter::noticeChanges);
}

void Drafter::open(const fs::path& program, experiment::DraftOptions options, bool isWhole) {
  const fs::path source = canonicalName(program);
  options.output = experimentFor(source, m_documents.all());
  std::error_code ignored;
  const bool isSaved = fs::exists(options.output, ignored);
  const bool hasWishes = !options.kernel.empty() || !options.includeFolders.empty() || !options.compilerOptions.empty();
  const std::string text = isSaved && !hasWishes ? "" : firstDraft(source, options, isWhole);
  m_documents.open({options.output, isSaved ? readFile(options.output) : text});

  Document& document = *m_documents.current();
  Followed& followed = m_followed[&document];
  const QString name = qt(options.output.filename());
  if (!text.empty()) followed.basisOf[text] = {options, text};
  if (!isSaved && document.draftedFrom().empty()) {
    document.setDraftedFrom(source);
    followed.basis = {options, document.saved().text};
    followed.sources.clear();  // recovered edits may have changed them
  } else if (hasWishes) {
    document.setText(text, "draft afresh");
    document.setNotice("This is a fresh draft. Undo brings back " + name + " as it was.");
  } else if (isSaved && document.notice().isEmpty()) {
    followed.offersAfresh = true;
  }
  m_documents.announce();
}

std::string Drafter::draft(experiment::DraftOptions options, experiment::UnsavedFiles sources) const {
  const Document& document = *m_documents.current();
  const fs::path& path = document.file().path;
  options.output = path;
  options.unsaved = std::move(sources);
  const fs::path source = document.draftedFrom().empty()
                              ? path.parent_path() / experiment::readWritten(document.file().text)["source"].text
                              : document.draftedFrom();
  return experiment::draftExperiment(source, options).file.text;
}

experiment::DraftOptions Drafter::optionsInUse() const {
  const std::optional<experiment::Experiment>& experiment = m_check.experiment();
  if (!experiment) return {};
  return {.includeFolders = experiment->includeFolders, .compilerOptions = experiment->compilerOptions};
}

void Drafter::useOptions(const experiment::DraftOptions& options) {
  const Document& document = *m_documents.current();
  if (document.draftedFrom().empty() || document.showsLaunch()) return;
  experiment::DraftOptions& used = m_followed[&document].basis.options;
  if (used.includeFolders == options.includeFolders && used.compilerOptions == options.compilerOptions) return;
  used.includeFolders = options.includeFolders;
  used.compilerOptions = options.compilerOptions;
  m_pause.start();
}

void Drafter::catchUp() {
  if (m_pause.isActive()) readSource();
}

std::string Drafter::reading(experiment::UnsavedFiles sources) const {
  const auto followed = m_followed.find(m_documents.current());
  const bool hasBasis = followed != m_followed.end() && !followed->second.basis.text.empty();
  return draft(hasBasis ? followed->second.basis.options : optionsInUse(), std::move(sources));
}

void Drafter::expect(const std::string& text, const std::string& reading) {
  Followed& followed = m_followed[m_documents.current()];
  if (followed.basis.text.empty()) followed.basis = {optionsInUse(), this->reading(followed.sources)};
  followed.basisOf[m_documents.current()->file().text] = followed.basis;
  followed.basisOf[text] = {followed.basis.options, reading};
}

void Drafter::draftFor(const std::string& kernel) {
  Document& document = *m_documents.current();
  Followed& followed = m_followed[&document];
  followed.offersAfresh = false;
  try {
    experiment::DraftOptions options = optionsInUse();
    options.kernel = kernel;
    const std::string text = draft(options, document.unsavedSources());
    if (!document.isUntouchedDraft() && text != document.file().text)
      document.setNotice("This is a fresh draft. Undo brings back the experiment as it was.");
    followed.basisOf[document.file().text] = followed.basis;
    followed.basisOf[text] = {options, text};
    document.setText(text, kernel.empty() ? "draft for the whole program" : "draft for " + qt(kernel));
  } catch (const InputError& error) {
    document.setNotice("Nothing was drafted. " + qt(error.what()));
  }
  m_documents.announce();
}

void Drafter::noticeChanges() {
  Document* document = m_documents.current();
  if (document->isSample() || document->showsLaunch()) return;
  Followed& followed = m_followed[document];
  const std::string text = document->file().text;
  if (const auto known = followed.basisOf.find(text); known != followed.basisOf.end()) {
    if (known->second.options.kernel != followed.basis.options.kernel) followed.sources.clear();
    followed.basis = known->second;
    if (!document->draftedFrom().empty() && text == followed.basis.text) document->redraft(text);
  }
  const bool isBehind = document->isUntouchedDraft() && !followed.latest.empty() && followed.latest != text;
  if (document->sourceTexts() == followed.sources && !isBehind) return;
  if (followed.sources.empty() || isBehind || document->unsavedSources().empty())
    readSource();
  else
    m_pause.start();
}

void Drafter::readSource() {
  m_pause.stop();
  Document& document = *m_documents.current();
  if (document.isSample() || document.showsLaunch()) return;
  Followed& followed = m_followed[&document];
  const experiment::UnsavedFiles before = std::exchange(followed.sources, document.sourceTexts());
  followed.latest.clear();
  if (followed.basis.text.empty() && (before.empty() || !makesLaunches(followed.sources))) return;
  try {
    if (followed.basis.text.empty()) {
      experiment::DraftOptions options = optionsInUse();
      const experiment::Written launches = experiment::readWritten(document.file().text)["launch"];
      const std::string kernel = launches["0"]["kernel"].text;
      if (launches.children.size() == 1 &&
          experiment::readWritten(draft(options, before))["launch"].children.size() > 1)
        options.kernel = kernel.substr(0, kernel.find('<'));
      followed.basis = {options, draft(options, before)};
    }
    followed.latest = draft(followed.basis.options, followed.sources);
  } catch (const InputError&) {
    return;  // half-typed code keeps the experiment that it had, and the compiler says what is wrong
  }
  if (document.isUntouchedDraft()) {
    followed.basis.text = followed.latest;
    followed.basisOf[followed.latest] = followed.basis;
    document.redraft(followed.latest);
  }
  m_documents.announce();
}

std::string Drafter::textReadAgain(const Followed& followed) const {
  const experiment::ExperimentFile& file = m_documents.current()->file();
  if (followed.latest.empty() || followed.latest == followed.basis.text) return file.text;
  try {
    const std::string text = experiment::withChangesBetween(file.text, followed.basis.text, followed.latest);
    if (text != file.text) experiment::resolve(experiment::parseExperiment({file.path, text}), m_check.setup().device);
    return text;
  } catch (const InputError&) {
    return followed.latest;  // the user's edits do not go with the new launch
  }
}

Drafter::Offer Drafter::offer() const {
  const auto followed = m_followed.find(m_documents.current());
  if (followed == m_followed.end() || m_documents.current()->showsLaunch()) return Offer::Nothing;
  if (textReadAgain(followed->second) != m_documents.current()->file().text) return Offer::ReadAgain;
  return followed->second.offersAfresh ? Offer::DraftAfresh : Offer::Nothing;
}

void Drafter::acceptOffer() {
  if (offer() == Offer::DraftAfresh) return draftFor({});
  Document& document = *m_documents.current();
  Followed& followed = m_followed[&document];
  const std::string text = textReadAgain(followed);
  followed.offersAfresh = false;
  followed.basisOf[document.file().text] = followed.basis;
  followed.basisOf[text] = {followed.basis.options, followed.latest};
  document.setText(text, "read the launch from the source");
}

void Drafter::declineOffer() {
  Followed& followed = m_followed[m_documents.current()];
  followed.offersAfresh = false;
  if (followed.latest.empty() || followed.latest == followed.basis.text) return;
  followed.basis.text = followed.latest;
  followed.basisOf.erase(m_documents.current()->file().text);
}

}  // namespace launchlab
