#include "ui/model/document.h"

#include "core/base/error.h"
#include "core/base/files.h"
#include "core/base/output_file.h"
#include "core/base/resource_limits.h"
#include "core/base/text.h"
#include "core/cuda/compile/source_files.h"
#include "core/experiment/data_paths.h"
#include "ui/model/line_diff.h"
#include "ui/text.h"

namespace launchlab {
namespace {

using Texts = std::map<std::string, std::string>;

std::optional<std::string> readIfThere(const std::string& path) {
  try {
    return readFile(path, sourceLimit);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

QString nameOfFile(const std::filesystem::path& path) { return qt(path.filename()); }

}  // namespace

bool isBuiltIn(const std::filesystem::path& path) {
  return canonicalName(path).starts_with(canonicalName(resourceDirectory() / "samples") + "/");
}

void requireNotBuiltIn(const std::filesystem::path& path) {
  if (isBuiltIn(path)) throw InputError(path.string() + ": is among the built-in samples. Choose another place.");
}

class Document::Change : public QUndoCommand {
 public:
  /// One that `continues` joins the change before it, if that is `open` and has the same label and files.
  Change(Document& document, Texts after, const QString& label, bool open = false, bool continues = false)
      : QUndoCommand(label), m_document(document), m_after(std::move(after)), m_open(open), m_continues(continues) {
    for (const auto& [path, text] : m_after) m_before[path] = document.editedFile(path).text;
  }

  void redo() override { apply(m_after); }
  void undo() override { apply(m_before); }
  [[nodiscard]] int id() const override { return m_open ? 1 : -1; }

  bool mergeWith(const QUndoCommand* command) override {
    const auto* next = static_cast<const Change*>(command);
    if (!next->m_continues || next->text() != text() || keysOf(next->m_after) != keysOf(m_after)) return false;
    m_after = next->m_after;
    return true;
  }

  void amend(const Texts& texts) {
    for (const auto& [path, text] : texts) {
      m_before.try_emplace(path, m_document.editedFile(path).text);
      m_after[path] = text;
    }
    m_open = false;
    redo();
  }

 private:
  void apply(const Texts& texts) {
    for (const auto& [path, text] : texts) m_document.m_files[path].text = text;
    if (const std::string& only = texts.begin()->first;
        texts.size() == 1 && m_document.isExperiment(only) && only != m_document.m_file.path)
      m_document.m_changedOutOfSight = only;
    m_document.m_file.text = m_document.editedFile(m_document.m_file.path).text;
  }

  Document& m_document;
  Texts m_before;
  Texts m_after;
  bool m_open;
  bool m_continues;
};

Document::Document(const experiment::ExperimentFile& file) : m_ownPath(file.path), m_file(file), m_saved(file) {
  m_history.setUndoLimit(500);  // each step holds whole texts
  m_files[file.path].text = file.text;
  setSaved(file.path, file.text);
}

void Document::addLaunch(const experiment::ExperimentFile& launch) {
  if (m_launches.insert(launch.path).second || editedFile(launch.path).saved != launch.text)
    m_files[launch.path] = {launch.text, launch.text};
}

void Document::turnTo(const std::filesystem::path& experiment) {
  if (experiment != m_file.path) m_sourcePaths.clear();
  m_file = {experiment, editedFile(experiment).text};
  m_saved.path = experiment;
  parseSaved();
  endStep();
}

bool Document::isModified() const {
  return std::ranges::any_of(
      m_files, [this](const auto& entry) { return entry.second.isModified() && !m_launches.contains(entry.first); });
}

bool Document::isUntouchedDraft() const {
  return !m_draftedFrom.empty() && !showsLaunch() && !editedFile(m_ownPath).isModified();
}

bool Document::isSample() const { return isBuiltIn(m_file.path); }

void Document::redraft(const std::string& text) {
  m_file.text = m_files[m_file.path].text = text;
  setSaved(m_file.path, text);
}

void Document::setText(std::string text, const QString& label, bool merges) {
  if (text == m_file.text) return;
  const bool continues = !std::exchange(m_stepIsEnded, false) && merges;
  m_history.push(new Change(*this, {{m_file.path, std::move(text)}}, label, merges, continues));
}

void Document::setTexts(const Texts& texts, const QString& label) {
  Texts changed = texts;
  std::erase_if(changed, [this](const auto& entry) { return editedFile(entry.first).text == entry.second; });
  if (!changed.empty()) m_history.push(new Change(*this, std::move(changed), label));
}

void Document::amendStep(const Texts& texts) {
  // The stack owns its commands, and lends them only as constants.
  static_cast<Change*>(const_cast<QUndoCommand*>(m_history.command(m_history.index() - 1)))->amend(texts);
}

void Document::type(const std::string& path, std::string text) {
  constexpr int pauseMilliseconds = 1000;
  if (text == editedFile(path).text) return;
  const bool continues =
      m_sinceTyped.isValid() && !m_sinceTyped.hasExpired(pauseMilliseconds) && editedFile(path).isModified();
  m_history.push(new Change(*this, {{path, std::move(text)}}, "typing in " + nameOfFile(path), true, continues));
  m_sinceTyped.start();
}

void Document::revert() {
  Texts texts{{m_file.path, m_saved.text}};
  for (const auto& [path, edited] : modifiedFiles())
    setSaved(path, texts[path] = edited.clashing.value_or(edited.saved));
  m_notice.clear();
  setTexts(texts, "revert");
}

void Document::useSources(const cuda::Sources& sources) {
  m_sourcePaths = cuda::headerFilesOf(sources);
  std::erase(m_sourcePaths, canonicalName(sources.path));
  if (!sources.path.empty()) m_sourcePaths.insert(m_sourcePaths.begin(), canonicalName(sources.path));
  std::erase(m_sourcePaths, m_file.path.string());
  for (const std::string& path : m_sourcePaths) read(path);
}

void Document::addProgramFiles(const std::vector<std::string>& paths) {
  for (const std::string& path : paths) {
    if (isExperiment(path) || std::ranges::count(m_programPaths, path) != 0) continue;
    m_programPaths.push_back(path);
    read(path);
  }
}

void Document::read(const std::string& path) {
  if (m_files.contains(path)) return;
  const std::string text = readIfThere(path).value_or("");
  m_files[path] = {text, text};
}

std::vector<std::string> Document::paths() const {
  std::vector<std::string> all = m_programPaths;
  const auto add = [&](const std::string& path) {
    if (std::ranges::count(all, path) == 0) all.push_back(path);
  };
  for (const std::string& path : m_sourcePaths) add(path);
  for (const auto& [path, other] : m_files)
    if (other.isModified() && !isExperiment(path)) add(path);
  all.push_back(m_file.path);
  return all;
}

EditedFiles Document::modifiedFiles() const {
  EditedFiles modified;
  for (const auto& entry : m_files)
    if (entry.second.isModified() && !m_launches.contains(entry.first)) modified.insert(entry);
  return modified;
}

experiment::UnsavedFiles Document::unsavedSources() const {
  experiment::UnsavedFiles unsaved;
  for (const auto& [path, source] : m_files)
    if (source.isModified() && !isExperiment(path)) unsaved[path] = source.text;
  return unsaved;
}

experiment::UnsavedFiles Document::sourceTexts() const {
  experiment::UnsavedFiles texts;
  for (const std::string& path : paths())
    if (path != m_file.path) texts[path] = editedFile(path).text;
  return texts;
}

void Document::setSaved(const std::string& path, const std::string& text) {
  m_files[path].saved = text;
  m_files[path].clashing.reset();
  if (path == m_file.path) parseSaved();
}

void Document::parseSaved() {
  m_saved.text = editedFile(m_file.path).saved;
  try {
    m_savedExperiment = experiment::parseExperiment(m_saved);
  } catch (const InputError&) {
    m_savedExperiment.reset();
  }
}

void Document::followDisk() {
  for (const std::string& path : keysOf(m_files))
    if (const auto onDisk = m_launches.contains(path) ? std::nullopt : readIfThere(path)) follow(path, *onDisk);
}

void Document::follow(const std::string& path, const std::string& onDisk) {
  EditedFile& edited = m_files[path];
  if (path == m_ownPath) m_draftedFrom.clear();
  if (onDisk == edited.saved) return edited.clashing.reset();
  if (onDisk == edited.clashing) return;
  const MergedText merged = mergeLines(edited.saved, edited.text, onDisk);
  if (merged.clashes) {
    edited.clashing = onDisk;
    return;
  }
  if (merged.text != onDisk)
    m_notice = "Another program changed " + nameOfFile(path) + ". Its changes were merged with yours.";
  setSaved(path, onDisk);
  setTexts({{path, merged.text}}, "reload from disk");
}

void Document::settleClash(const std::string& path, Keep keep) {
  const EditedFile before = editedFile(path);
  if (!before.clashing) return;
  setSaved(path, *before.clashing);
  if (keep == Keep::Both)
    return setTexts({{path, mergeLines(before.saved, before.text, *before.clashing).text}}, "keep both versions");
  setTexts({{path, *before.clashing}}, "use the version on disk");
  if (keep == Keep::Mine) setTexts({{path, before.text}}, "keep my version");
}

void Document::adopt(const EditedFiles& files, const QString& label) {
  Texts texts;
  for (const auto& [path, adopted] : files) {
    m_files.try_emplace(path, EditedFile{readIfThere(path).value_or(adopted.saved)});
    setSaved(path, adopted.saved);
    texts[path] = adopted.text;
  }
  setTexts(texts, label);
  followDisk();
}

void Document::write(const std::string& path) {
  if (isBuiltIn(path)) throw InputError(path + ": is part of a built-in sample, and is never written to.");
  writeFileAtomically(path, editedFile(path).text);
  setSaved(path, editedFile(path).text);
}

void Document::saveSources() {
  for (const std::string& path : keysOf(unsavedSources())) write(path);
  m_notice.clear();
}

void Document::save() {
  saveSources();
  if (std::error_code ignored; editedFile(m_ownPath).isModified() || !std::filesystem::exists(m_ownPath, ignored))
    write(m_ownPath);
  m_draftedFrom.clear();
}

std::string Document::textForCopyAt(const std::filesystem::path& path) const {
  const auto moved = [&](const std::filesystem::path& target) {
    return experiment::tomlString(pathFrom(path.parent_path(), target).string());
  };
  const experiment::Experiment experiment = experiment::parseExperiment(m_file);
  Edits edits = sourcePathEdits(experiment, moved);
  if (!experiment.story.empty()) edits.push_back({{}, "story", moved(experiment.story)});
  for (Edit& edit : experiment::dataFileEdits(m_file, moved)) edits.push_back(std::move(edit));
  return experiment::withEdits(m_file.text, edits);
}

}  // namespace launchlab
