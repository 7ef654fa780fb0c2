#include "ui/main_window.h"

#include <QApplication>
#include <QBuffer>
#include <QCloseEvent>
#include <QFile>
#include <QMimeData>
#include <QScreen>
#include <QSettings>
#include <QTabWidget>

#include "core/engine/run/input_files.h"
#include "core/experiment/sample_index.h"
#include "ui/classroom/classroom.h"
#include "ui/classroom/story_pane.h"
#include "ui/guide.h"
#include "ui/menus.h"
#include "ui/panels/launch_pane.h"
#include "ui/panels/library_panel.h"
#include "ui/panels/notice_bar.h"
#include "ui/panels/program_bar.h"
#include "ui/panels/program_pane.h"
#include "ui/panels/run_bar.h"
#include "ui/panels/verdict_panel.h"
#include "ui/panes.h"
#include "ui/paste/paste_dialog.h"
#include "ui/text.h"
#include "ui/views/correctness_view.h"
#include "ui/views/data/data_view.h"
#include "ui/views/debug/debug_view.h"
#include "ui/views/grid/grid_view.h"
#include "ui/views/host/host_view.h"
#include "ui/views/limits_view.h"
#include "ui/views/memory/memory_view.h"
#include "ui/views/occupancy_view.h"
#include "ui/views/program/program_view.h"
#include "ui/views/source/source_view.h"
#include "ui/views/timing_view.h"
#include "ui/widgets/fitting_tabs.h"
#include "ui/widgets/layouts.h"

namespace launchlab {
namespace {

QSettings storedSettings() { return QSettings("launchlab", "window"); }

/// Its input may be private, and trust lasts only until the window closes, so neither is stored.
void storeSetup(QSettings& settings, const ProgramSetup& setup) {
  const auto store = [&](const char* key, const auto& words) {
    QStringList list;
    for (const auto& word : words) list << qt(word);
    settings.setValue(key, list);
  };
  store("sources", setup.files);
  store("includes", setup.includeFolders);
  store("options", setup.options);
  store("arguments", setup.arguments);
}

ProgramSetup storedSetup(const QSettings& settings) {
  ProgramSetup setup;
  const auto restore = [&](const char* key, auto& words) {
    for (const QString& word : settings.value(key).toStringList()) words.emplace_back(word.toStdString());
  };
  restore("sources", setup.files);
  restore("includes", setup.includeFolders);
  restore("options", setup.options);
  restore("arguments", setup.arguments);
  std::erase_if(setup.files, [](const std::filesystem::path& file) { return !QFile::exists(qt(file)); });
  return setup;
}

/// An editor proposes a move, which would take the lines out of the user's program.
bool acceptText(QDropEvent& drop) {
  drop.setDropAction(Qt::CopyAction);
  drop.setAccepted(drop.mimeData()->hasText());
  return drop.isAccepted();
}

}  // namespace

MainWindow::MainWindow()
    : m_files(m_bench.documents, m_bench.programs, m_bench.sweeper, this),
      m_runBar(new RunBar(m_bench)),
      m_library(new LibraryPanel(m_bench.documents, m_bench.verdict)),
      m_verdictPanel(new VerdictPanel(m_bench.subject(), m_bench.runs, m_bench.runner, m_bench.sweeper)),
      m_memoryView(new MemoryView(m_bench.subject(), m_bench.runs, m_bench.replay)),
      m_programView(new ProgramView(m_bench.subject())),
      m_views(named("Views", new QTabWidget)) {
  const Subject subject = m_bench.subject();
  m_views->addTab(new LimitsView(subject, m_bench.machine), "Limits");
  m_views->addTab(new GridView(subject), "Grid");
  m_views->addTab(new OccupancyView(subject), "Occupancy");
  m_views->addTab(new HostView(subject), "Host");
  m_views->addTab(new TimingView(subject, m_bench.runs, m_bench.sweeper, m_files), "Timing");
  m_views->addTab(new CorrectnessView(subject, m_bench.runs), "Correctness");
  m_views->addTab(m_memoryView, "Memory");
  m_views->addTab(new SourceView(subject, m_bench.runs, m_files, SourceView::Shape::Whole), "Source");
  m_views->addTab(new DataView(subject, m_bench.viewer), "Data");
  m_views->addTab(new DebugView(subject, m_bench.debugger), "Debug");
  m_programView->setParent(m_views);
  m_programView->hide();
  keepTabsFitting(*m_views);
  m_views->setMinimumHeight(240);  // wrapped labels overstate their needs, which would push the window off the screen

  setCentralWidget(m_views);
  setContentsMargins(4, 0, 4, 4);
  resize(1280, 720);
  QWidget* verdict = layOut(new QWidget, makeColumn({new NoticeBar(m_bench.documents, m_bench.check, m_bench.drafter),
                                                     new ProgramBar(m_bench),
                                                     {m_verdictPanel, 1}},
                                                    0));
  m_panes = new Panes(*this, m_library, new LaunchPane(subject),
                      new SourceView(subject, m_bench.runs, m_files, SourceView::Shape::Beside), verdict);
  addToolBar(m_runBar);
  m_classroom = new Classroom(*this);
  m_story =
      storyOrProgram(subject, m_bench.drafter, new StoryPane(m_classroom->player(), subject, StoryPane::Shape::Column));
  m_library->addStory(m_story);
  addMenus(*this);
  setAcceptDrops(true);
  setWindowTitle("launchlab");
  suitPanes();

  connect(m_library, &LibraryPanel::chosen, this, [this](const QString& path) { m_files.open(path); });
  connect(&m_bench.verdict, &CurrentVerdict::changed, this, &MainWindow::updateTitle);
  connect(&m_bench.verdict, &CurrentVerdict::changed, this, &MainWindow::offerProgramView);
  connect(&m_bench.runs, &Runs::finished, this, [this] { frontView().catchUp(); });
  connect(m_views, &QTabWidget::currentChanged, this, &MainWindow::suitPanes);
  m_guide = new Guide(m_bench, *this);
}

MainWindow::~MainWindow() {
  m_views->disconnect(this);
  // The panels refer to the workbench, so they go before it.
  delete m_panes;
  delete takeCentralWidget();
  delete m_classroom;
  delete m_runBar;
}

void MainWindow::suitPanes() { m_panes->suit({currentView(), m_classroom->isPresenting(), !m_story->isHidden()}); }

void MainWindow::fitScreen() {
  const int titleBar = 2 * fontMetrics().height();
  resize(size().boundedTo(screen()->availableSize() - QSize(0, titleBar)));
}

void MainWindow::restoreSettings() {
  const QSettings settings = storedSettings();
  m_remembers = true;
  m_bench.keeper.startJournal();
  m_bench.hosts.restore();
  applyTheme(settings.value("dark", isDarkTheme()).toBool());
  restoreGeometry(settings.value("geometry").toByteArray());
  m_panes->restore(settings);
  setZoom(settings.value("zoom").toInt());
  for (const QString& path : settings.value("files").toStringList())
    if (QFile::exists(path)) m_library->addUserFile(path);
}

void MainWindow::resume() {
  const QSettings settings = storedSettings();
  QString last = m_bench.keeper.lastInterrupted();
  if (last.isEmpty() && m_remembers) last = settings.value("experiment").toString();
  if (!QFile::exists(last) || last == qt(experiment::welcomeExperiment())) {
    m_files.open(qt(experiment::welcomeExperiment()));
    const Document* welcome = m_bench.documents.current();
    return welcome != nullptr && welcome->isModified() ? showView("Source") : m_classroom->player().goTo(0);
  }
  if (last == settings.value("sources").toStringList().value(0))
    m_files.openProgram(storedSetup(settings));
  else
    m_files.open(last);
  Document* document = m_bench.documents.current();
  if (document == nullptr) return;
  if (document->isModified()) return showView("Source");  // recovered
  if (document->isSample() && settings.contains("edited") && last == settings.value("experiment"))
    document->setText(settings.value("edited").toString().toStdString(), "last time's changes");
  showView(settings.value("view").toString());
  // The user's own kernel may be what made them close the window, so it waits for Run.
  if (document->isSample() && m_bench.check.prediction().status == engine::Status::Ok) m_bench.runs.run();
}

void MainWindow::closeEvent(QCloseEvent* event) {
  m_classroom->prepareToClose();
  if (!m_files.confirmClosing()) return event->ignore();
  if (!m_remembers) return;
  m_bench.keeper.endJournal();
  QSettings settings = storedSettings();
  settings.setValue("dark", isDarkTheme());
  settings.setValue("zoom", m_zoom);
  settings.setValue("geometry", saveGeometry());
  m_panes->store(settings);
  settings.setValue("files", m_library->userFiles());
  settings.setValue("view", currentView());
  const Document* document = m_bench.documents.current();
  if (document == nullptr) return;
  settings.setValue("experiment", qt(document->origin()));
  storeSetup(settings, m_bench.programs.setup() != nullptr ? *m_bench.programs.setup() : ProgramSetup{});
  settings.remove("edited");
  if (document->isSample() && document->isModified()) settings.setValue("edited", qt(document->file().text));
}

void MainWindow::changeEvent(QEvent* event) {
  if (event->type() == QEvent::ActivationChange && isActiveWindow()) m_bench.documents.reloadFromDisk();
  QMainWindow::changeEvent(event);
}

void MainWindow::paste(const QString& text) {
  if (m_pasteDialog == nullptr) m_pasteDialog = new PasteDialog(*this);
  m_pasteDialog->openWith(text);
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
  if (event->mimeData()->urls().value(0).isLocalFile()) return event->acceptProposedAction();
  acceptText(*event);
}

void MainWindow::dropEvent(QDropEvent* event) {
  QStringList files;
  for (const QUrl& url : event->mimeData()->urls())
    if (url.isLocalFile()) files << url.toLocalFile();
  if (!files.isEmpty()) return m_files.openTogether(files);
  if (acceptText(*event)) paste(event->mimeData()->text());
}

QStringList MainWindow::viewNames() const {
  QStringList names;
  for (int i = 0; i < m_views->count(); ++i) names << m_views->tabText(i);
  return names;
}

void MainWindow::showView(const QString& name) {
  for (int i = 0; i < m_views->count(); ++i) {
    auto* timing = dynamic_cast<TimingView*>(m_views->widget(i));
    if (m_views->tabText(i).compare(name, Qt::CaseInsensitive) == 0 || (timing != nullptr && timing->turnTo(name)))
      m_views->setCurrentIndex(i);
  }
}

QString MainWindow::currentView() const { return m_views->tabText(m_views->currentIndex()); }

View& MainWindow::frontView() const { return *static_cast<View*>(m_views->currentWidget()); }

void MainWindow::offerProgramView() {
  const bool isWanted = m_bench.programs.setup() != nullptr;
  if (isWanted == (m_views->widget(0) == m_programView)) return;
  if (isWanted)
    m_views->insertTab(0, m_programView, "Program");
  else
    m_views->removeTab(0);
  QEvent refit(QEvent::FontChange);
  QCoreApplication::sendEvent(m_views, &refit);
}

void MainWindow::showExperiment(bool shown) {
  if (m_story->isHidden() != shown) return;
  m_story->setVisible(shown);
  suitPanes();
  m_runBar->showCard(shown);
  updateTitle();
}

void MainWindow::settle() {
  // Drawing a view can change the room that it has.
  for (int quietPasses = 0; quietPasses < 2;) {
    frontView().catchUp();
    QCoreApplication::processEvents(m_bench.isBusy() ? QEventLoop::WaitForMoreEvents : QEventLoop::AllEvents);
    quietPasses = m_bench.isBusy() || m_classroom->player().isSettingUp() ? 0 : quietPasses + 1;
  }
}

void MainWindow::updateTitle() {
  const Document* document = m_bench.documents.current();
  if (document == nullptr) return;
  if (m_story->isHidden()) return setWindowTitle("Trace – launchlab");
  if (m_bench.verdict.hidesDiagnosis()) return setWindowTitle("launchlab");
  const std::optional<experiment::Experiment>& experiment = m_bench.check.experiment();
  const Programs::Scope scope = m_bench.programs.scope();
  if (scope == Programs::Scope::Whole || scope == Programs::Scope::Launch)
    return setWindowTitle(qt(m_bench.programs.setup()->files.front().filename()) +
                          (document->isModified() ? " (edited)" : "") + " – launchlab");
  const char* state = document->draftedFrom().empty() ? "" : " (draft)";
  setWindowTitle(qt(experiment ? experiment->title : document->file().path.filename().string()) +
                 (document->isModified() ? " (edited)" : state) + " – launchlab");
}

void MainWindow::setZoom(int steps) {
  m_zoom = std::clamp(steps, -3, m_classroom->isPresenting() ? 20 : 10);
  applyTextZoom(m_zoom);
  // Each level of layout asks its parent for room through an event.
  for (int level = 0; level < 4; ++level) QCoreApplication::sendPostedEvents();
  m_panes->shareRoom();
  m_runBar->refresh();
}

std::string MainWindow::screenshot() {
  settle();
  QBuffer picture;
  grab().save(&picture, "PNG");
  return picture.data().toStdString();
}

Paths MainWindow::inputs() const {
  Paths all;
  for (const Document* document : m_bench.documents.all()) {
    std::ranges::move(engine::inputsOf({.file = document->file(), .unsaved = document->unsavedSources()}),
                      std::back_inserter(all));
    std::ranges::move(engine::inputsOf({.file = document->saved()}), std::back_inserter(all));
    for (const auto& [path, text] : document->sourceTexts()) all.emplace_back(path);
  }
  return all;
}

}  // namespace launchlab
