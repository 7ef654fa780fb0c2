#include <fmt/core.h>

#include <QApplication>
#include <QIcon>

#include "app/output.h"
#include "app/overrides.h"
#include "core/base/error.h"
#include "core/base/files.h"
#include "core/engine/run/placement.h"
#include "core/experiment/sample_index.h"
#include "core/program/watch/trace.h"
#include "core/report/program_report.h"
#include "core/report/report.h"
#include "ui/classroom/classroom.h"
#include "ui/guide.h"
#include "ui/main_window.h"
#include "ui/report/window_report.h"
#include "ui/text.h"
#include "ui/theme.h"
#include "ui/trace_opening.h"

namespace launchlab {
namespace {

constexpr const char* fallbackPicture = "launchlab.png";

/// Qt aborts when it cannot reach a display, unless it has another platform to fall back on.
void allowNoDisplay() {
  if (!environmentVariable("QT_QPA_PLATFORM").empty()) return;
  QByteArray platforms;
  if (!environmentVariable("DISPLAY").empty()) platforms += "xcb;";
  if (!environmentVariable("WAYLAND_DISPLAY").empty()) platforms += "wayland;";
  qputenv("QT_QPA_PLATFORM", platforms + "offscreen");
}

void printQtMessage(QtMsgType /*type*/, const QMessageLogContext& /*context*/, const QString& message) {
  if (!message.contains("propagateSizeHints") && !message.contains("XDG_RUNTIME_DIR"))
    printRemark(fmt::format("{}\n", message.toStdString()));
}

void goToStep(StoryPlayer& player, int step) {
  player.goTo(step - 1);
  if (!player.problem().isEmpty()) throw InputError(player.problem().toStdString());
  if (step > player.stepCount())
    throw InputError(
        fmt::format("--step: there is no step {}; this experiment's story has {}.", step, player.stepCount()));
}

/// Unlike the remembered hosts, these are waited for, since other flags may name their GPUs.
void connectAsAsked(MainWindow& window, const std::vector<std::string>& names) {
  if (names.empty()) return;
  Workbench& bench = window.bench();
  GpuHosts& hosts = bench.hosts;
  for (const std::string& name : names) hosts.connectTo(name);
  for (const std::string& name : names)
    while (hosts.isConnecting(name) && window.isVisible())
      QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
  for (const cuda::RemoteHost& host : bench.machine.environment().hosts)
    if (!host.problem.empty() && std::count(names.begin(), names.end(), host.name) != 0)
      throw UnsupportedError(host.problem);
  const std::vector<cuda::Device>& gpus = bench.machine.environment().driver.gpus;
  const auto first = std::find_if(gpus.begin(), gpus.end(),
                                  [&](const cuda::Device& gpu) { return gpu.host.empty() || gpu.host == names[0]; });
  if (first != gpus.end()) bench.machine.chooseDevice(*first);
}

ProgramSetup programSetupFrom(const Arguments& arguments) {
  ProgramSetup setup{.files = {arguments.experiment},
                     .options = arguments.draft.compilerOptions,
                     .arguments = arguments.program.arguments,
                     .trusted = arguments.program.trusted};
  setup.files.insert(setup.files.end(), arguments.program.moreSources.begin(), arguments.program.moreSources.end());
  for (const std::string& folder : arguments.draft.includeFolders)
    setup.includeFolders.push_back(std::filesystem::absolute(folder));
  return setup;
}

void openAsAsked(MainWindow& window, Arguments arguments) {
  Workbench& bench = window.bench();
  if (arguments.runtime != 0) bench.machine.setRuntime(arguments.runtime);
  const bool namesDevice = !arguments.device.empty() || arguments.on != engine::RunOn::Auto;
  const bool changesSetup = !arguments.parameters.empty() || changesLaunch(arguments.launch) || arguments.launch.index;
  if (arguments.experiment.empty() && !namesDevice && !changesSetup && !arguments.window.sweep) {
    window.resume();
  } else {
    if (arguments.experiment.empty()) arguments.experiment = experiment::openingSample;
    if (program::isTraceFile(arguments.experiment)) {
      openTrace(window, arguments.experiment);
      arguments.experiment = bench.documents.current()->file().path;
    } else if (isSweepFile(qt(arguments.experiment))) {
      bench.sweeper.open(arguments.experiment);
      arguments.experiment = bench.documents.current()->file().path;
    } else if (experiment::isSourceFile(arguments.experiment)) {
      bench.programs.open(programSetupFrom(arguments), arguments.draft.kernel);
      // Flags that change a launch change the draft, so that is what Run should run.
      if (arguments.program.drafts || changesSetup) bench.programs.showDraft();
      arguments.experiment = bench.documents.current()->origin();
    } else {
      bench.documents.open(experiment::loadExperiment(arguments.experiment));
    }
    // A file with mistakes still opens, and shows them, unless flags need to read it.
    if (bench.programs.scope() == Programs::Scope::Whole) {
      if (namesDevice)
        bench.machine.chooseDevice(
            engine::chooseDevice(bench.machine.environment().driver, arguments.on, arguments.device, {}));
    } else if (namesDevice || changesSetup) {
      arguments.program.drafts = true;
      const experiment::Setup setup = setupFrom(arguments, bench.machine.environment());
      if (namesDevice) bench.machine.chooseDevice(setup.device);
      bench.documents.edit(setup.edits, "the command line's changes");
      bench.selection.chooseLaunch(arguments.launch.index);
    }
  }
  if (arguments.runtime != 0) bench.machine.setRuntime(arguments.runtime);  // a GPU on another host brings its own
  if (arguments.window.step != 0) goToStep(window.classroom().player(), arguments.window.step);
  if (!arguments.window.view.empty()) window.showView(qt(arguments.window.view));
}

void startAsAsked(Workbench& bench, const WindowFlags& flags) {
  const bool sweepRunsIt = flags.sweep && bench.programs.scope() == Programs::Scope::Whole;
  if (flags.run && !sweepRunsIt) bench.run();
  if (!flags.sweep) return;
  if (!bench.runner.isRunning()) return bench.sweep();
  QObject::connect(&bench.runs, &Runs::finished, &bench.sweeper, &Sweeper::start, Qt::SingleShotConnection);
}

void printVerdict(const Workbench& bench, const engine::Result& result, bool asJson) {
  if (!asJson || bench.programRuns.standingResult() == nullptr) {
    printResult(result, asJson);
    return;
  }
  program::ProgramRun run = *bench.programRuns.latestRun();
  run.result = result;
  printOutput(report::programAsJson(run));
}

/// Returns the exit status.
int finishUnattended(MainWindow& window, const Arguments& arguments, bool printsResult) {
  std::optional<OutputFile> picture;
  std::optional<OutputFile> report;
  if (!arguments.window.screenshot.empty())
    picture.emplace(arguments.window.screenshot, OutputKind::Png, window.inputs());
  if (!arguments.report.empty()) report = report::reportFile(arguments.report, window.inputs());
  startAsAsked(window.bench(), arguments.window);
  window.settle();
  if (const std::string problem = window.bench().programRuns.question(); !problem.empty())
    throw UnsupportedError("The program cannot be confined, so it was not run. " + problem +
                           " If you trust it, add --trust.");
  const engine::Result result = window.bench().verdict.whole();
  if (picture) saveAndTell(*picture, window.screenshot());
  if (const std::string& problem = window.bench().sweeper.problem(); !problem.empty()) throw InputError(problem);
  if (report) saveAndTell(*report, windowReportContents(window, report->path()));
  // A draft is of one source, so its failure says nothing of a program that has several.
  const Programs& programs = window.bench().programs;
  const bool isOfAPart = programs.scope() == Programs::Scope::Whole && programs.setup()->files.size() > 1 &&
                         window.bench().programRuns.standingResult() == nullptr;
  const bool isInvalid = result.status == engine::Status::Invalid && !isOfAPart;
  if (printsResult || arguments.json || isInvalid) printVerdict(window.bench(), result, arguments.json);
  if (printsResult)
    printRemark(fmt::format("A picture of the window is in {}.\n",
                            std::filesystem::absolute(arguments.window.screenshot).string()));
  return isInvalid ? engine::exitCodeOf(result.status) : 0;
}

int runWindow(Arguments arguments, char** argv) {
  const bool platformChosen = !environmentVariable("QT_QPA_PLATFORM").empty();
  allowNoDisplay();
  qInstallMessageHandler(printQtMessage);
  int ownArguments = 1;
  const QApplication application(ownArguments, argv);
  const bool asksForFile = !arguments.window.screenshot.empty() || !arguments.report.empty();
  const bool noDisplay = !platformChosen && QApplication::platformName().contains("offscreen") && !asksForFile;
  const bool attended = !asksForFile && !noDisplay;
  if (noDisplay) {
    printRemark(fmt::format("There is no display, so launchlab runs {} and saves a picture of the window instead.\n",
                            arguments.experiment.empty() ? experiment::openingSample : arguments.experiment));
    arguments.window.screenshot = fallbackPicture;
    if (arguments.experiment.empty()) arguments.experiment = experiment::openingSample;
    arguments.program.drafts |= !arguments.window.run && !arguments.window.sweep;  // opening runs no host code
    arguments.window.run = !arguments.window.sweep && !isSweepFile(qt(arguments.experiment)) &&
                           !program::isTraceFile(arguments.experiment);
  }
  const WindowFlags& flags = arguments.window;
  QApplication::setDesktopFileName("launchlab");
  QApplication::setWindowIcon(QIcon(qt(resourceDirectory() / "launchlab.png")));
  prepareFonts();
  applyTheme(attended && isDarkTheme());
  MainWindow window;
  if (attended) window.restoreSettings();
  if (!flags.theme.empty()) applyTheme(flags.theme == "dark");
  if (attended) window.fitScreen();
  if (flags.width != 0) window.resize(flags.width, flags.height);
  if (!flags.view.empty() && !attended) window.guide().keepView();
  window.bench().verdict.hideDiagnosis(flags.hidesDiagnosis);
  window.show();
  if (flags.presents) window.classroom().present(true, flags.width == 0 && attended);

  bool detected = false;
  window.bench().machine.detect([&] { detected = true; });
  while (!detected) QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
  connectAsAsked(window, arguments.remotes);
  if (!window.isVisible()) return 0;
  openAsAsked(window, arguments);
  if (!attended) return finishUnattended(window, arguments, noDisplay);
  startAsAsked(window.bench(), flags);
  return QApplication::exec();
}

}  // namespace
}  // namespace launchlab

int main(int argc, char** argv) {
  using namespace launchlab;
  const std::vector<std::string> words(argv + 1, argv + argc);
  surviveFileSizeLimit();
  try {
    const std::optional<Arguments> arguments = parseArguments(words);
    return arguments ? exitCodeAfterOutput(runWindow(*arguments, argv)) : 0;
  } catch (const std::exception&) {
    return printResult(engine::resultOfException(), std::count(words.begin(), words.end(), "--json") != 0);
  }
}
