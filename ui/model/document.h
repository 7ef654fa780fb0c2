#pragma once

#include <QElapsedTimer>
#include <QUndoStack>
#include <functional>
#include <set>

#include "core/experiment/sources.h"

namespace launchlab {

/// Whether the file is part of a built-in sample. Those are never written to.
bool isBuiltIn(const std::filesystem::path& path);

/// Throws an InputError for a place among them.
void requireNotBuiltIn(const std::filesystem::path& path);

/// One file being edited. Its texts are bytes, as on disk.
struct EditedFile {
  std::string text;
  /// What the edits were made to.
  std::string saved;
  /// What is on disk now, when another program changed lines that were also edited here.
  std::optional<std::string> clashing;

  [[nodiscard]] bool isModified() const { return text != saved || clashing; }
  bool operator==(const EditedFile&) const = default;
};
/// By canonical name.
using EditedFiles = std::map<std::string, EditedFile>;

/// The texts of an experiment, its source and its headers, with one history for them all. A launch from a run of that
/// source can stand in for the experiment. It shares the sources and the history, and is never saved.
class Document {
 public:
  enum class Keep : uint8_t { Mine, Theirs, Both };

  explicit Document(const experiment::ExperimentFile& file);

  [[nodiscard]] const experiment::ExperimentFile& file() const { return m_file; }
  /// The experiment that it was opened for, also while a launch stands in for that.
  [[nodiscard]] const std::filesystem::path& ownPath() const { return m_ownPath; }
  [[nodiscard]] bool showsLaunch() const { return m_file.path != m_ownPath; }
  /// One that it has already keeps its edits.
  void addLaunch(const experiment::ExperimentFile& launch);
  /// Makes that launch, or its own experiment, the `file`.
  void turnTo(const std::filesystem::path& experiment);
  /// The experiment that Undo or Redo has just changed out of sight, if any. It is told only once.
  std::optional<std::filesystem::path> takeChangedOutOfSight() { return std::exchange(m_changedOutOfSight, {}); }
  /// As it was opened or last saved.
  [[nodiscard]] const experiment::ExperimentFile& saved() const { return m_saved; }
  /// Nothing when that text is not a valid experiment.
  [[nodiscard]] const std::optional<experiment::Experiment>& savedExperiment() const { return m_savedExperiment; }
  /// In any of its files.
  [[nodiscard]] bool isModified() const;
  /// Built-in samples are never written to.
  [[nodiscard]] bool isSample() const;
  /// The program that the experiment was drafted from, for as long as it has no file of its own; otherwise empty.
  [[nodiscard]] const std::filesystem::path& draftedFrom() const { return m_draftedFrom; }
  /// Such a draft is shown, and the user has not changed it.
  [[nodiscard]] bool isUntouchedDraft() const;
  /// The file that opens it again.
  [[nodiscard]] const std::filesystem::path& origin() const {
    return m_draftedFrom.empty() ? m_ownPath : m_draftedFrom;
  }
  void setDraftedFrom(const std::filesystem::path& program) { m_draftedFrom = program; }
  /// Gives a drafted experiment another text, which counts as unedited and is not a step in the history.
  void redraft(const std::string& text);
  /// Its indexChanged signal follows every change to a text.
  QUndoStack& history() { return m_history; }

  /// Of the experiment. Consecutive changes with one label, such as a slider's steps, are undone together when
  /// `merges`.
  void setText(std::string text, const QString& label, bool merges = false);
  /// The next such change starts a step of its own, so that Undo can come back to the present text.
  void endStep() { m_stepIsEnded = true; }
  /// Of any files, as one step.
  void setTexts(const std::map<std::string, std::string>& texts, const QString& label);
  /// As part of the latest step. The history sends no signal.
  void amendStep(const std::map<std::string, std::string>& texts);
  /// Keys typed without a pause are undone together.
  void type(const std::string& path, std::string text);
  void revert();

  /// Makes these the source files, and reads those that are new.
  void useSources(const cuda::Sources& sources);
  /// Files of the whole program, which stay among the sources whether or not the experiment uses them.
  void addProgramFiles(const std::vector<std::string>& paths);
  /// The source, its headers, any other that has edits, and last the experiment.
  [[nodiscard]] std::vector<std::string> paths() const;
  [[nodiscard]] const EditedFile& editedFile(const std::string& path) const { return m_files.at(path); }
  [[nodiscard]] EditedFiles modifiedFiles() const;
  [[nodiscard]] experiment::UnsavedFiles unsavedSources() const;
  /// Every file but the experiment, edited or not.
  [[nodiscard]] experiment::UnsavedFiles sourceTexts() const;

  /// Takes in what other programs changed, merging it with any edits. The texts before stay in the history.
  void followDisk();
  /// Ends a clash. The version that is not kept is one step back in the history.
  void settleClash(const std::string& path, Keep keep);
  /// Takes up edits that were made elsewhere, perhaps to older files.
  void adopt(const EditedFiles& files, const QString& label);
  /// What happened to the texts that the user did not do; empty when there is nothing to say.
  [[nodiscard]] const QString& notice() const { return m_notice; }
  void setNotice(const QString& notice) { m_notice = notice; }

  /// Writes every changed file. Throws an InputError.
  void save();
  /// Likewise, but not the experiment, so that a draft goes on following them.
  void saveSources();
  /// The text for a copy at `path`, whose relative paths still lead to the same files.
  [[nodiscard]] std::string textForCopyAt(const std::filesystem::path& path) const;

 private:
  class Change;

  [[nodiscard]] bool isExperiment(const std::string& path) const {
    return path == m_ownPath || m_launches.contains(path);
  }
  void read(const std::string& path);
  void write(const std::string& path);
  void setSaved(const std::string& path, const std::string& text);
  void parseSaved();
  void follow(const std::string& path, const std::string& onDisk);

  EditedFiles m_files;
  std::vector<std::string> m_sourcePaths;
  std::vector<std::string> m_programPaths;
  std::filesystem::path m_ownPath;
  std::set<std::string> m_launches;
  std::optional<std::filesystem::path> m_changedOutOfSight;
  /// The experiment as edited, in the form that the core takes.
  experiment::ExperimentFile m_file;
  experiment::ExperimentFile m_saved;
  std::optional<experiment::Experiment> m_savedExperiment;
  std::filesystem::path m_draftedFrom;
  QString m_notice;
  QElapsedTimer m_sinceTyped;
  bool m_stepIsEnded = false;
  QUndoStack m_history;
};

}  // namespace launchlab
