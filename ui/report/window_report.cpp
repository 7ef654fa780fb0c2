#include "ui/report/window_report.h"

#include <QApplication>
#include <QClipboard>
#include <QDeadlineTimer>
#include <QFileInfo>
#include <QMenu>
#include <QProgressDialog>
#include <QTimer>
#include <QToolButton>

#include "core/cuda/compile/source_files.h"
#include "ui/main_window.h"
#include "ui/model/sweeper.h"
#include "ui/model/trace_store.h"
#include "ui/panels/run_bar.h"
#include "ui/report/view_pictures.h"
#include "ui/text.h"
#include "ui/widgets/dialogs.h"
#include "ui/widgets/labels.h"

namespace launchlab {
namespace {

constexpr int millisecondsBeforeProgress = 400;
constexpr int millisecondsOfNotice = 5000;

void addSweep(const Sweeper& sweeper, Report& report) {
  if (sweeper.shown() == nullptr) return;
  report.sweep = sweeper.shown()->result;
  if (!sweeper.canLoad())
    report.sweepCaveat = "This sweep is of another experiment: " + report.sweep->title + ".";
  else if (const std::string changed = sweeper.whatChanged(); !changed.empty())
    report.sweepCaveat = "Stale: " + changed + " changed since this sweep.";
}

Report reportOf(const Workbench& bench) {
  const Judgement& judgement = bench.judgement();
  Report report = beginReport(bench.environment(), bench.setup());
  report.result = bench.verdict();
  if (judgement.sources && !judgement.experiment->recorded)
    report.sources = compiledPartOf(*judgement.sources, judgement.program.get());
  if (judgement.program) report.compiler = judgement.program->compiler;
  if (const RunRecord* run = bench.latestRun(); run != nullptr && bench.isStale(*run))
    report.notes.emplace_back(
        "The settings, the source or the baseline have changed since the last run, so its verdict is left out.");
  if (judgement.compiling && !report.result.runRequested)
    report.notes.emplace_back(
        "The kernel was still compiling, so its registers and static shared memory were not judged.");
  if (bench.diagnosisHidden()) report.notes.emplace_back("The diagnosis is hidden, so any findings are left out.");
  if (bench.isRunning()) report.notes.emplace_back("A run or a sweep was still under way.");
  if (!bench.diagnosisHidden()) addSweep(bench.sweeper(), report);  // its text says why each point failed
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
    progress.setLabelText(window.bench().judgement().compiling ? "Compiling the kernel…" : "Simulating…");
    if (quietly.hasExpired()) progress.show();
    QCoreApplication::processEvents(
        QEventLoop::WaitForMoreEvents |
        (progress.isVisible() ? QEventLoop::AllEvents : QEventLoop::ExcludeUserInputEvents));
  }
}

Report finishedReport(MainWindow& window, ReportFormat format) {
  const Workbench& bench = window.bench();
  const bool hasPictures = format == ReportFormat::Html;
  waitFor(window, [&] {
    if (bench.judgement().compiling || bench.isChecking()) return true;
    // One replay's answer may lead a view to ask for another.
    if (hasPictures && !bench.traces().isBusy()) wakeViews(window);
    return hasPictures && bench.traces().isBusy();
  });
  Report report = reportOf(bench);
  if (hasPictures) addViewPictures(window, report);
  return report;
}

/// For a few seconds, under the Report button.
void showNotice(MainWindow& window, const QString& text) {
  delete window.findChild<QLabel*>("report-notice");
  QLabel* notice = makeLabel(text);
  notice->setParent(&window);
  notice->setObjectName("report-notice");
  notice->setAccessibleName("Report notice");
  notice->setAttribute(Qt::WA_TransparentForMouseEvents);
  notice->setAutoFillBackground(true);
  notice->setBackgroundRole(QPalette::Highlight);
  notice->setMargin(10);
  notice->setWordWrap(false);
  notice->adjustSize();
  notice->move(std::max(0, window.width() - notice->width() - 8), window.runBar().geometry().bottom() + 2);
  notice->show();
  QTimer::singleShot(millisecondsOfNotice, notice, &QObject::deleteLater);
}

void askToExport(MainWindow& window) {
  const Document& document = *window.bench().document();
  const std::filesystem::path& path = document.file().path;
  const QString suggestion = document.isSample() ? qt(path.parent_path().filename()) + "-" + qt(path.stem())
                                                 : qt(path.parent_path() / path.stem());
  const QStringList filters{"A page with plots (*.html)", "Text for a forum (*.txt)"};
  QString filter = filters[0];
  const QString typed = askWhereToSave(&window, "Export a report", suggestion + ".html", filters, {}, &filter);
  if (typed.isEmpty()) return;
  const QString name = reportFormatOf(typed.toStdString()) ? typed : typed + (filter == filters[1] ? ".txt" : ".html");
  const std::string file = name.toStdString();
  bool saved = false;
  attempt(&window, "The report was not saved", [&] {
    saved =
        saveIfAgreed(&window, reportFile(file, window.inputs()), [&] { return windowReportContents(window, file); });
  });
  if (saved)
    showNotice(window, "Saved as " + QFileInfo(name).fileName() + ", in " + QFileInfo(name).absolutePath() + ".");
}

void copyForForum(MainWindow& window) {
  const QString text = qt(reportForForum(finishedReport(window, ReportFormat::Forum)));
  QApplication::clipboard()->setText(text);
  showNotice(window, "Copied a report of " + qt(counted(text.count('\n'), "line")) + ". Paste it into your post.");
}

}  // namespace

void addReportActions(MainWindow& window, QMenu& menu) {
  const QList<QAction*> actions{
      menu.addAction("&Export a report…", Qt::CTRL | Qt::Key_E, &window, [&] { askToExport(window); }),
      menu.addAction("Copy a report for a &forum", Qt::CTRL | Qt::SHIFT | Qt::Key_E, &window,
                     [&] { copyForForum(window); })};
  auto* button = new QToolButton;
  button->setText(" Report  ");
  button->setAccessibleName("Report");
  button->setToolTip("Export a page with the findings and plots, or copy text for a forum post");
  button->setFocusPolicy(Qt::TabFocus);
  button->setPopupMode(QToolButton::InstantPopup);
  button->setMenu(new QMenu(button));
  button->menu()->addActions(actions);
  window.runBar().addWidget(button);
  button->setAutoRaise(false);

  const auto enable = [&window, actions] {
    for (QAction* action : actions) action->setEnabled(window.bench().document() != nullptr);
  };
  enable();
  QObject::connect(&window.bench(), &Workbench::opened, button, enable);
}

std::string windowReportContents(MainWindow& window, const std::filesystem::path& path) {
  return reportFileContents(finishedReport(window, requireReportFormat(path)), path);
}

}  // namespace launchlab
