#pragma once

#include <QWidget>

#include "ui/model/workbench.h"

namespace launchlab {

/// Opening and saving, with their dialogs.
class FileActions {
 public:
  FileActions(Workbench& bench, QWidget* window) : m_bench(bench), m_window(window) {}

  /// A path or a sample's name; asks for a file when it is empty.
  void open(QString pathOrName);
  void save();
  void saveAs();
  void revert();
  /// Offers to save each of the user's changed files. False when they would rather not close.
  bool confirmClosing();

 private:
  /// Shows the complaint, and returns false, if `action` has one.
  bool attempt(const QString& failure, const std::function<void()>& action);

  Workbench& m_bench;
  QWidget* m_window;
};

}  // namespace launchlab
