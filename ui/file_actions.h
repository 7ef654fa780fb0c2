#pragma once

#include <QString>

#include "ui/model/programs.h"
#include "ui/model/sweeper.h"

namespace launchlab {

class MainWindow;

/// Whether a file that is being opened is a saved sweep rather than an experiment.
bool isSweepFile(const QString& path);

/// Opening and saving, with their dialogs.
class FileActions {
 public:
  FileActions(Documents& documents, Programs& programs, Sweeper& sweeper, MainWindow* window)
      : m_documents(documents), m_programs(programs), m_sweeper(sweeper), m_window(window) {}

  /// An experiment, a sample's name or a saved sweep; asks for a file when it is empty.
  void open(const QString& pathOrName);
  /// The sources of one program, or else only the first of these files.
  void openTogether(const QStringList& paths);
  void openProgram(const ProgramSetup& setup);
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
  void saveLaunchAs(const std::string& path);
  /// False when it was not saved.
  bool saveSweepNumbered(int number);
  /// False when the user would rather not close.
  bool offerToSaveSweeps();

  Documents& m_documents;
  Programs& m_programs;
  Sweeper& m_sweeper;
  MainWindow* m_window;
};

}  // namespace launchlab
