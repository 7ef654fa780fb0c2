#include "ui/menus.h"

#include <QActionGroup>
#include <QApplication>
#include <QClipboard>
#include <QMenuBar>
#include <QMessageBox>

#include "ui/classroom/classroom.h"
#include "ui/form/experiment_form.h"
#include "ui/main_window.h"
#include "ui/panels/hosts_dialog.h"
#include "ui/panels/run_bar.h"
#include "ui/panes.h"
#include "ui/report/window_report.h"
#include "ui/theme.h"
#include "ui/views/sweep/sweep_dialog.h"

namespace launchlab {
namespace {

constexpr const char* helpText =
    R"(<p><b>1.</b> Choose a sample on the left. Those with a cross fail; their story says why. Or drop
your own .cu files on the window: <b>Run</b> builds and runs a program that has <i>main</i>, and a click on one of its
launches puts that in the controls.</p>
<p><b>2.</b> Change the block, grid or shared memory. The indicators judge the launch as you type. A field in italics
follows a formula; typing over it detaches it, and <i>auto</i> restores it. Up and Down step a field, and Page Up and
Page Down double and halve it.</p>
<p><b>3.</b> Press <b>Run</b>, even on a launch that will fail. A button under a finding applies its fix, and Ctrl+Z
undoes anything.</p>
<p><b>4.</b> Press <b>Sweep</b> to try many configurations and find the fastest. Click a point to load it.</p>
<p><b>5.</b> <b>Step to it</b>, under a finding, stops the kernel there. F8 steps on, and F7 back.</p>
<p>In a plot, hover for values, scroll to zoom, drag to pan, double-click to reset and right-click to export.</p>)";

void addFileMenus(MainWindow& window) {
  FileActions& files = window.files();
  QMenu* file = window.menuBar()->addMenu("&File");
  file->addAction("&Open…", QKeySequence::Open, &window, [&] { files.open({}); });
  file->addAction("&Save", QKeySequence::Save, &window, [&] { files.save(); });
  file->addAction("Save &as…", Qt::CTRL | Qt::SHIFT | Qt::Key_S, &window, [&] { files.saveAs(); });
  file->addSeparator();
  QAction* saveSweep = file->addAction("Save or export the s&weep…", &window, [&] { files.saveSweep(); });
  file->addAction("&Compare with a saved sweep…", &window, [&] { files.overlaySweep({}); });
  QObject::connect(file, &QMenu::aboutToShow, saveSweep,
                   [&window, saveSweep] { saveSweep->setEnabled(window.bench().sweeper.shown() != nullptr); });
  file->addSeparator();
  addReportActions(window, *file);
  file->addSeparator();
  file->addAction("&Quit", Qt::CTRL | Qt::Key_Q, &window, &QWidget::close);

  QMenu* edit = window.menuBar()->addMenu("&Edit");
  edit->addAction(window.bench().documents.history().createUndoAction(&window));
  edit->actions().back()->setShortcut(QKeySequence::Undo);
  edit->addAction(window.bench().documents.history().createRedoAction(&window));
  edit->actions().back()->setShortcuts({Qt::CTRL | Qt::SHIFT | Qt::Key_Z, Qt::CTRL | Qt::Key_Y});
  edit->addAction("Re&vert to the file", &window, [&] { files.revert(); });
  edit->addSeparator();
  // A field that has the focus takes the key first.
  edit->addAction("&Paste a fragment…", QKeySequence::Paste, &window,
                  [&] { window.paste(QApplication::clipboard()->text()); });
  edit->addAction("&Last fragment and your cards…", Qt::CTRL | Qt::SHIFT | Qt::Key_V, &window,
                  [&] { window.paste({}); });
  edit->addSeparator();
  edit->addAction("Edit &buffers and arguments…", Qt::CTRL | Qt::Key_B, &window,
                  [&] { showExperimentForm(window.bench().subject(), &window); });
}

void addProgramActions(Programs& programs, QMenu& menu) {
  QAction* back = menu.addAction("&Back to the whole program", Qt::ALT | Qt::Key_Left, &programs, &Programs::showWhole);
  QAction* trust = menu.addAction("&Trust this program, and run it unconfined", &programs, [&programs](bool trusted) {
    ProgramSetup setup = *programs.setup();
    setup.trusted = trusted;
    programs.change(setup);
  });
  trust->setCheckable(true);
  QObject::connect(&menu, &QMenu::aboutToShow, trust, [&programs, back, trust] {
    back->setEnabled(programs.scope() > Programs::Scope::Whole);
    trust->setEnabled(programs.setup() != nullptr);
    trust->setChecked(trust->isEnabled() && programs.setup()->trusted);
  });
  QObject::connect(&menu, &QMenu::aboutToHide, back, [back] { back->setEnabled(true); });  // for its keys
}

void addRunMenu(MainWindow& window) {
  Workbench& bench = window.bench();
  QMenu* run = window.menuBar()->addMenu("&Run");
  run->addActions({window.runBar().runAction(), window.runBar().sweepAction(), window.runBar().stopAction()});
  run->addSeparator();
  addProgramActions(bench.programs, *run);
  run->addSeparator();
  run->addAction("Sweep s&ettings…", Qt::SHIFT | Qt::Key_F6, &window,
                 [&] { showSweepSettings(bench.documents, bench.sweeper, &window); });
  QAction* resume = run->addAction("Res&ume the sweep", &bench.sweeper, &Sweeper::resume);
  QObject::connect(run, &QMenu::aboutToShow, resume,
                   [&bench, resume] { resume->setEnabled(bench.sweeper.canResume()); });
  run->addSeparator();
  run->addAction("Add a GPU &host…", &window, [&] { showHostsDialog(bench.hosts, bench.machine, &window); });
  run->addSeparator();
  run->addAction("Time with a &cold cache", &window,
                 [&](bool cold) { bench.runner.setCache(cold ? engine::CacheState::Cold : engine::CacheState::Warm); })
      ->setCheckable(true);
  auto* runtimes = new QActionGroup(run);
  for (const int major : {12, 13}) {
    QAction* action = run->addAction(QString("Name errors as CUDA %1 does").arg(major), &window,
                                     [&bench, major] { bench.machine.setRuntime(major); });
    action->setCheckable(true);
    runtimes->addAction(action);
    QObject::connect(run, &QMenu::aboutToShow, action,
                     [&bench, action, major] { action->setChecked(bench.machine.runtime() == major); });
  }
}

void addViewMenu(MainWindow& window) {
  QMenu* view = window.menuBar()->addMenu("&View");
  const QMap<QString, QKeySequence> letters{{"Data", Qt::CTRL | Qt::SHIFT | Qt::Key_D},
                                            {"Debug", Qt::CTRL | Qt::Key_D}};
  for (int key = Qt::Key_1; const QString& name : window.viewNames())
    view->addAction(name, letters.value(name, Qt::CTRL | static_cast<Qt::Key>(key++)), &window,
                    [&window, name] { window.showView(name); });
  view->addAction("Program", Qt::CTRL | Qt::Key_9, &window, [&window] { window.showView("Program"); });
  view->addSeparator();
  window.panes().addActionsTo(view->addMenu("Pa&nes"));
  window.classroom().addActionsTo(view);
  view->addSeparator();
  view->addAction("Switch light and &dark", Qt::CTRL | Qt::Key_T, &window, [] { applyTheme(!isDarkTheme()); });
  view->addAction("&Larger text", &window, [&] { window.setZoom(window.zoom() + 1); })
      ->setShortcuts({Qt::CTRL | Qt::Key_Plus, Qt::CTRL | Qt::Key_Equal});
  view->addAction("&Smaller text", Qt::CTRL | Qt::Key_Minus, &window, [&] { window.setZoom(window.zoom() - 1); });
  view->addAction("&Normal text", Qt::CTRL | Qt::Key_0, &window, [&] { window.setZoom(0); });
}

}  // namespace

void addMenus(MainWindow& window) {
  addFileMenus(window);
  addRunMenu(window);
  addViewMenu(window);
  QMenu* help = window.menuBar()->addMenu("&Help");
  help->addAction("&How it works", QKeySequence::HelpContents, &window,
                  [&] { QMessageBox::about(&window, "How it works", helpText); });
  help->addAction("&About", &window, [&] {
    QMessageBox::about(
        &window, "About launchlab",
        "launchlab explores CUDA launch configurations.\nIt is free software under the GNU GPL, version 3 or later.");
  });
}

}  // namespace launchlab
