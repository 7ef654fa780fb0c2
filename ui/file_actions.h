#pragma once

#include <QString>

#include "ui/model/drafter.h"
#include "ui/model/sweeper.h"

namespace launchlab {

class MainWindow;

/// Whether a file that is being opened is a saved sweep rather than an experiment.
bool isSweepFile(const QString& path);

/// Opening and saving, with their dialogs.
class FileActions {
 public:
  FileActions(Documents& documents, Drafter& drafter, Sweeper& sweeper, MainWindow* window)
      : m_documents(documents), m_drafter(drafter), m_sweeper(sweeper), m_window(window) {}

  /// An experiment, a sample's name or a saved sweep; asks for a file when it is empty.
  void open(QString pathOrName);
  /// Every changed file of the open experiment, or for a sample a folder of copies. False when it was not saved.
  bool save();
  void saveAs();
  void revert();
  /// Asks for a file when `path` is empty.
  void overlaySweep(QString path);
  /// Saves or exports the sweep shown.
  void saveSweep();
  /// Offers to save each of the user's changed files, and each unsaved sweep. False when they would rather not close.
  bool confirmClosing();

 private:
  bool saveOwnCopy();
  /// False when it was not saved.
  bool saveSweepNumbered(int number);
  /// False when the user would rather not close.
  bool offerToSaveSweeps();

  Documents& m_documents;
  Drafter& m_drafter;
  Sweeper& m_sweeper;
  MainWindow* m_window;
};

}  // namespace launchlab
