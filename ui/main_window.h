#pragma once

#include <QMainWindow>

#include "ui/file_actions.h"
#include "ui/model/workbench.h"
#include "ui/widgets/dialogs.h"

class QSplitter;
class QTabWidget;

namespace launchlab {

class Classroom;
class Guide;
class LibraryPanel;
class MemoryView;
class PasteDialog;
class RunBar;
class VerdictPanel;
class View;

/// Arranges the panels, and remembers where the user left off.
class MainWindow : public QMainWindow, public ReadsFiles {
 public:
  MainWindow();
  ~MainWindow() override;

  Workbench& bench() { return m_bench; }
  FileActions& files() { return m_files; }
  RunBar& runBar() { return *m_runBar; }
  VerdictPanel& verdictPanel() { return *m_verdictPanel; }
  LibraryPanel& library() { return *m_library; }
  QTabWidget& views() { return *m_views; }
  MemoryView& memoryView() { return *m_memoryView; }
  Guide& guide() { return *m_guide; }
  Classroom& classroom() { return *m_classroom; }

  /// The theme, text size, geometry and list of files from last time. From now on, closing stores them again.
  void restoreSettings();
  /// Where the user left off, or else the opening sample. Runs it if it is a sample that will launch.
  void resume();
  /// Says what it recognises in the text, or in the last when this is empty.
  void paste(const QString& text);

  [[nodiscard]] QStringList viewNames() const;
  /// By its name, in any case.
  void showView(const QString& name);
  [[nodiscard]] QString currentView() const;
  /// While a trace's row has no launch, all that speaks of the open experiment is put away, since that is another.
  void showExperiment(bool shown);
  /// The views get the rest of that column.
  void setVerdictHeight(int height);

  /// Returns once all work has ended and the view is drawn.
  void settle();
  [[nodiscard]] int zoom() const { return m_zoom; }
  void setZoom(int steps);
  /// As a PNG, once all work has ended.
  std::string screenshot();
  [[nodiscard]] Paths inputs() const override;

 protected:
  void closeEvent(QCloseEvent* event) override;
  void showEvent(QShowEvent* event) override;
  void changeEvent(QEvent* event) override;
  void dragEnterEvent(QDragEnterEvent* event) override;
  void dropEvent(QDropEvent* event) override;

 private:
  [[nodiscard]] View& frontView() const;
  void updateTitle();
  /// The Program view is a tab, the first, only while a whole program is open.
  void offerProgramView();
  void shareWidth();
  /// The debugger needs the whole width, so the samples and the controls fold away while it is in front.
  void makeRoomForView();

  Workbench m_bench;
  FileActions m_files;
  RunBar* m_runBar;
  LibraryPanel* m_library;
  VerdictPanel* m_verdictPanel;
  MemoryView* m_memoryView;
  View* m_programView;
  QTabWidget* m_views;
  QSplitter* m_columns;
  QSplitter* m_results = nullptr;
  QWidget* m_story = nullptr;
  PasteDialog* m_pasteDialog = nullptr;
  Guide* m_guide = nullptr;
  Classroom* m_classroom = nullptr;
  /// Those of the columns and then of the results; empty in any other view.
  QList<int> m_sizesBeforeDebugging;
  int m_zoom = 0;
  bool m_remembers = false;
};

}  // namespace launchlab
