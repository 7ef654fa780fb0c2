#pragma once

#include <QMainWindow>

#include "ui/file_actions.h"
#include "ui/model/workbench.h"
#include "ui/widgets/dialogs.h"

class QTabWidget;

namespace launchlab {

class Classroom;
class Guide;
class LibraryPanel;
class MemoryView;
class Panes;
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
  Panes& panes() { return *m_panes; }
  Guide& guide() { return *m_guide; }
  Classroom& classroom() { return *m_classroom; }

  /// The theme, text size, geometry and list of files from last time. From now on, closing stores them again.
  void restoreSettings();
  /// Shrinks a window that would not fit its screen with a title bar.
  void fitScreen();
  /// Where the user left off, or else the welcome. Runs it if it is a sample that will launch.
  void resume();
  /// Says what it recognises in the text, or in the last when this is empty.
  void paste(const QString& text);

  [[nodiscard]] QStringList viewNames() const;
  /// By its name, in any case.
  void showView(const QString& name);
  [[nodiscard]] QString currentView() const;
  /// While a trace's row has no launch, all that speaks of the open experiment is put away, since that is another.
  void showExperiment(bool shown);
  [[nodiscard]] View& frontView() const;
  /// After a change to the view in front or the presentation.
  void suitPanes();

  /// Returns once all work has ended and the view is drawn.
  void settle();
  [[nodiscard]] int zoom() const { return m_zoom; }
  void setZoom(int steps);
  /// As a PNG, once all work has ended.
  std::string screenshot();
  [[nodiscard]] Paths inputs() const override;

 protected:
  void closeEvent(QCloseEvent* event) override;
  void changeEvent(QEvent* event) override;
  void dragEnterEvent(QDragEnterEvent* event) override;
  void dropEvent(QDropEvent* event) override;

 private:
  void updateTitle();
  /// The Program view is a tab, the first, only while a whole program is open.
  void offerProgramView();

  Workbench m_bench;
  FileActions m_files;
  RunBar* m_runBar;
  LibraryPanel* m_library;
  VerdictPanel* m_verdictPanel;
  MemoryView* m_memoryView;
  View* m_programView;
  QTabWidget* m_views;
  Panes* m_panes = nullptr;
  QWidget* m_story = nullptr;
  PasteDialog* m_pasteDialog = nullptr;
  Guide* m_guide = nullptr;
  Classroom* m_classroom = nullptr;
  int m_zoom = 0;
  bool m_remembers = false;
};

}  // namespace launchlab
