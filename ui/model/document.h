#pragma once

#include <QUndoStack>

#include "core/experiment/experiment.h"

namespace launchlab {

/// An experiment's text, with undo.
class Document {
 public:
  explicit Document(const ExperimentFile& file) : m_file(file) { setSaved(file); }

  [[nodiscard]] const ExperimentFile& file() const { return m_file; }
  /// As it was opened or last saved.
  [[nodiscard]] const ExperimentFile& saved() const { return m_saved; }
  /// Nothing when that text is not a valid experiment.
  [[nodiscard]] const std::optional<Experiment>& savedExperiment() const { return m_savedExperiment; }
  [[nodiscard]] bool isModified() const { return m_file.text != m_saved.text; }
  /// Built-in samples are never written to.
  [[nodiscard]] bool isSample() const;
  /// Its indexChanged signal follows every change to the text.
  QUndoStack& history() { return m_history; }

  /// Consecutive changes with one label, such as a slider's steps, are undone together when `merges`.
  void setText(std::string text, const QString& label, bool merges = false);
  /// Takes the file as it now is on disk. The text before stays in the history.
  void reload(const ExperimentFile& file);

  void save();
  /// The text for a copy at `path`, whose relative paths still lead to the same files.
  [[nodiscard]] std::string textForCopyAt(const std::filesystem::path& path) const;

 private:
  class Change;

  void setSaved(const ExperimentFile& file);

  ExperimentFile m_file;
  ExperimentFile m_saved;
  std::optional<Experiment> m_savedExperiment;
  QUndoStack m_history;
};

}  // namespace launchlab
