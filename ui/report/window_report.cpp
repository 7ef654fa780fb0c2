#include "ui/report/window_report.h"

#include <QApplication>
#include <QClipboard>
#include <QDeadlineTimer>
#include <QFileInfo>
#include <QMenu>
#include <QProgressDialog>
#include <QTimer>

#include "core/cuda/compile/source_files.h"
#include "core/report/program_report.h"
#include "ui/main_window.h"
#include "ui/panels/run_bar.h"
#include "ui/report/view_pictures.h"
#include "ui/text.h"
#include "ui/views/memory/memory_view.h"
#include "ui/widgets/buttons.h"
#include "ui/widgets/dialogs.h"
#include "ui/widgets/labels.h"

namespace launchlab {
namespace {

constexpr int millisecondsBeforeProgress = 400;
constexpr int millisecondsOfNotice = 5000;

void addSweep(const Sweeper& sweeper, report::Report& report) {
  if (sweeper.shown() == nullptr) return;
  report.sweep = sweeper.shown()->result;
  if (!sweeper.canLoad())
    report.sweepCaveat = "This sweep is of another experiment: " + report.sweep->title + ".";
  else if (const std::string changed = sweeper.whatChanged(); !changed.empty())
    report.sweepCaveat = "Stale: " + changed + " changed since this sweep.";
}

report::Report reportOfProgram(const Workbench& bench) {
  report::Report report = report::beginReport(bench.machine.environment(), bench.machine.runtime());
  const bool hasRun = bench.programRuns.standingResult() != nullptr;
  const program::ProgramRun notRun;
  report::describeProgram(report, bench.programs.request().sources, hasRun ? *bench.programRuns.latestRun() : notRun);
  report.result = bench.verdict.shown();
  if (bench.verdict.hidesDiagnosis())
    report.notes.emplace_back("The diagnosis is hidden, so any findings are left out.");
  return report;
}

report::Report reportOf(const Workbench& bench) {
  report::Report report = report::beginReport(bench.machine.environment(), bench.check.setup());
  report.result = bench.verdict.shown();
  if (bench.check.sources() && !bench.check.experiment()->recorded)
    report.sources = cuda::compiledPartOf(*bench.check.sources(), bench.check.program().get());
  if (bench.check.program()) report.compiler = bench.check.program()->compiler;
  if (const RunRecord* run = bench.runs.latest(); run != nullptr && bench.check.isStale(*run))
    report.notes.emplace_back(
        "The settings, the source or the baseline have changed since the last run, so its verdict is left out.");
  if (bench.check.isCompiling() && !report.result.runRequested)
    report.notes.emplace_back(
        "The kernel was still compiling, so its registers and static shared memory were not judged.");
  if (bench.verdict.hidesDiagnosis())
    report.notes.emplace_back("The diagnosis is hidden, so any findings are left out.");
  if (bench.editor.agreement().kind == Agreement::Kind::OtherLaunch)
    report.notes.emplace_back("The program's source does not have this launch.");
  if (bench.runner.isRunning()) report.notes.emplace_back("A run or a sweep was still under way.");
  if (!bench.verdict.hidesDiagnosis()) addSweep(bench.sweeper, report);  // its text says why each point failed
  return report;
}

/// Keeps the window drawn but its controls still, until the work ends or the user would rather do without it.
void waitFor(MainWindow& window, const std::function<bool()>& isWorking) {
  if (!isWorking()) return;
  QProgressDialog progress({}, "Go on without it", 0, 0, &window);
  progress.setWindowTitle("Making the report");
  progress.setWindowModality(Qt::ApplicationModal);
  const QDeadlineTimer quietly(millisecondsBeforeProgress);
  QTimer heartbeat;
  heartbeat.start(50);
  while (!progress.wasCanceled() && isWorking()) {
    progress.setLabelText(window.bench().check.isCompiling() ? "Compiling the kernel…" : "Simulating…");
    if (quietly.hasExpired()) progress.show();
    QCoreApplication::processEvents(
        QEventLoop::WaitForMoreEvents |
        (progress.isVisible() ? QEventLoop::AllEvents : QEventLoop::ExcludeUserInputEvents));
  }
}

report::Report finishedReport(MainWindow& window, report::ReportFormat format) {
  const Workbench& bench = window.bench();
  if (bench.verdict.isOfProgram()) return reportOfProgram(bench);  // the views' pictures would be of its draft
  const bool hasPictures = format == report::ReportFormat::Html;
  waitFor(window, [&] {
    if (bench.check.isCompiling() || bench.runs.isChecking()) return true;
    return hasPictures && (bench.replay.isBusy() || window.memoryView().requestReplay());
  });
  report::Report report = reportOf(bench);
  if (hasPictures) addViewPictures(window, report);
  return report;
}

/// For a few seconds, under the Report button.
void showNotice(MainWindow& window, const QString& text) {
  delete window.findChild<QLabel*>("report-notice");
  QLabel* notice = unwrapped(makeNotice("Report notice", 10));
  notice->setText(text);
  notice->setParent(&window);
  notice->setObjectName("report-notice");
  notice->setAttribute(Qt::WA_TransparentForMouseEvents);
  notice->adjustSize();
  notice->move(std::max(0, window.width() - notice->width() - 8), window.runBar().geometry().bottom() + 2);
  notice->show();
  QTimer::singleShot(millisecondsOfNotice, notice, &QObject::deleteLater);
}

void askToExport(MainWindow& window) {
  const Document& document = *window.bench().documents.current();
  const std::filesystem::path& path = document.ownPath();
  const QString suggestion = document.isSample() ? qt(path.parent_path().filename()) + "-" + qt(path.stem())
                                                 : qt(path.parent_path() / path.stem());
  const QStringList filters{"A page with plots (*.html)", "Text for a forum (*.txt)"};
  QString filter = filters[0];
  const QString typed = askWhereToSave(&window, "Export a report", suggestion + ".html", filters, {}, &filter);
  if (typed.isEmpty()) return;
  const QString name =
      report::reportFormatOf(typed.toStdString()) ? typed : typed + (filter == filters[1] ? ".txt" : ".html");
  const std::string file = name.toStdString();
  bool saved = false;
  attempt(&window, "The report was not saved", [&] {
    saved = saveIfAgreed(&window, report::reportFile(file, window.inputs()),
                         [&] { return windowReportContents(window, file); });
  });
  if (saved)
    showNotice(window, "Saved as " + QFileInfo(name).fileName() + ", in " + QFileInfo(name).absolutePath() + ".");
}

void copyForForum(MainWindow& window) {
  const QString text = qt(report::reportForForum(finishedReport(window, report::ReportFormat::Forum)));
  QApplication::clipboard()->setText(text);
  showNotice(window, "Copied a report of " + qt(counted(text.count('\n'), "line")) + ". Paste it into your post.");
}

}  // namespace

void addReportActions(MainWindow& window, QMenu& menu) {
  const QList<QAction*> actions{
      menu.addAction("&Export a report…", Qt::CTRL | Qt::Key_E, &window, [&] { askToExport(window); }),
      menu.addAction("Copy a report for a &forum", Qt::CTRL | Qt::SHIFT | Qt::Key_E, &window,
                     [&] { copyForForum(window); })};
  QToolButton* button =
      makeToolButton(" Report  ", "Report", "Export a page with the findings and plots, or copy text for a forum post");
  button->setFocusPolicy(Qt::TabFocus);
  button->setPopupMode(QToolButton::InstantPopup);
  button->setMenu(new QMenu(button));
  button->menu()->addActions(actions);
  window.runBar().addWidget(button);
  button->setAutoRaise(false);

  const auto enable = [&window, actions] {
    for (QAction* action : actions) action->setEnabled(window.bench().documents.current() != nullptr);
  };
  enable();
  QObject::connect(&window.bench().documents, &Documents::opened, button, enable);
}

std::string windowReportContents(MainWindow& window, const std::filesystem::path& path) {
  return report::reportFileContents(finishedReport(window, report::requireReportFormat(path)), path);
}

}  // namespace launchlab
