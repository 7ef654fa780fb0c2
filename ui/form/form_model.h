#pragma once

#include <QString>
#include <functional>

#include "core/experiment/draft/draft.h"
#include "core/experiment/written.h"
#include "ui/model/live_check.h"

namespace launchlab {

using experiment::operator/;

/// From an experiment's text to its next. Throws an InputError when it cannot be done.
using TextChange = std::function<std::string(const std::string&)>;

/// The open experiment as a form sees it: key by key, whether or not it is valid.
class FormModel {
 public:
  FormModel(Documents& documents, const LiveCheck& check) : m_documents(documents), m_check(check) {}

  /// Call it after each check.
  void update();
  /// Missing when the text is not TOML.
  [[nodiscard]] const experiment::Written& root() const { return m_root; }
  [[nodiscard]] const experiment::Written& at(const experiment::KeyPath& path) const { return m_root.at(path); }
  [[nodiscard]] std::filesystem::path folder() const;
  /// Null while the text has a mistake.
  [[nodiscard]] const experiment::Plan* plan() const;

  [[nodiscard]] const std::vector<experiment::ListedKernel>& kernels() const { return m_kernels; }
  /// Null when the launch names no kernel of the source.
  [[nodiscard]] const experiment::ListedKernel* kernelOf(const experiment::KeyPath& launch) const;
  /// As they are declared; nothing when the kernel is not known.
  [[nodiscard]] std::optional<std::vector<std::string>> parametersOf(const experiment::KeyPath& launch) const;
  [[nodiscard]] bool takesStruct(const experiment::KeyPath& argument) const;

  /// The cause, when the experiment's first mistake is in this key or inside it.
  [[nodiscard]] QString problemAt(const experiment::KeyPath& path) const;
  /// The first guess about this key or one inside it; null when there is none.
  [[nodiscard]] const experiment::Written* guessAt(const experiment::KeyPath& path) const;

  /// One step in the history. Returns why it could not be made, or nothing.
  QString change(const QString& label, const TextChange& change, bool merges = false) const;
  /// Why it could not be made, or with `mustRun` what would then be wrong.
  [[nodiscard]] QString objectionTo(const TextChange& change, bool mustRun) const;
  void accept(const std::vector<std::string>& guessedKeys) const;

  /// What was typed but could not be applied, by page and field.
  std::map<std::pair<experiment::KeyPath, QString>, QString> unapplied;
  /// Values that were replaced by another kind, by key and kind, for when the user goes back to it.
  std::map<std::pair<experiment::KeyPath, int>, std::string> setAside;

 private:
  void listKernels();
  [[nodiscard]] const experiment::LaunchPlan* planOf(const experiment::KeyPath& launch) const;

  Documents& m_documents;
  const LiveCheck& m_check;
  std::string m_text;
  experiment::Written m_root;
  /// The source and its include folders, and their texts.
  std::pair<std::string, experiment::UnsavedFiles> m_listedFor;
  std::vector<experiment::ListedKernel> m_kernels;
};

/// "launch.0.grid" as a path.
experiment::KeyPath pathOfKey(const std::string& dotted);
/// In the form's words: "Grid of scale", "Contents of x".
QString describeKey(const experiment::Written& root, const experiment::KeyPath& path);

}  // namespace launchlab
