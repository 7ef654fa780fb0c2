#include "app/commands/run_program.h"

#include <fmt/core.h>
#include <unistd.h>

#include "app/output.h"
#include "app/overrides.h"
#include "core/base/interrupt.h"
#include "core/base/resource_limits.h"
#include "core/engine/run/single_run.h"
#include "core/engine/worker/detect_environment.h"
#include "core/engine/worker/worker.h"
#include "core/report/program_report.h"
#include "core/report/report.h"
#include "core/report/safe_text.h"

namespace launchlab {
namespace {

/// Shows the program's output as it comes. On a terminal, a confined program's control codes do not pass.
class Echo {
 public:
  explicit Echo(bool trusted) : m_filters(!trusted && isatty(STDOUT_FILENO) != 0) {}

  void show(std::string_view piece) {
    if (piece.empty()) return;
    std::string text(piece);
    const auto steers = [](unsigned char letter) { return letter < ' ' && (letter < '\b' || letter > '\r'); };
    if (m_filters) std::ranges::replace_if(text, steers, '^');
    printOutput(text);
    m_gap = text.back() == '\n' ? "\n" : "\n\n";
  }
  [[nodiscard]] const std::string& gap() const { return m_gap; }

 private:
  bool m_filters;
  std::string m_gap;
};

Paths inputsOfProgram(const Arguments& arguments, const program::BuiltProgram& build) {
  Paths inputs = programSourcesFrom(arguments).files;
  if (!arguments.program.expectedOutput.empty()) inputs.emplace_back(arguments.program.expectedOutput);
  inputs.insert(inputs.end(), build.userFiles.begin(), build.userFiles.end());
  return inputs;
}

/// One that is refused costs neither the others nor the verdict. False if any was.
bool saveWrittenFiles(const program::ProgramRun& run, const std::filesystem::path& folder, const Paths& inputs) {
  bool savedAll = true;
  for (const program::WrittenFile& written : run.files) {
    try {
      OutputFile file = written.keptIn(folder, inputs);
      saveAndTell(file, readFile(written.path, dataLimit));
    } catch (const InputError& error) {
      printRemark(report::printable(fmt::format("launchlab: {}\n", error.what())));
      savedAll = false;
    }
  }
  return savedAll;
}

void saveProgramReport(const program::ProgramRequest& request, const program::ProgramRun& run,
                       const Arguments& arguments, const cuda::Environment& environment) {
  report::Report report = report::beginReport(environment, runtimeFrom(arguments, environment));
  report::describeProgram(report, request.sources, run);
  OutputFile file = report::reportFile(arguments.report, inputsOfProgram(arguments, run.build));
  saveAndTell(file, report::reportFileContents(report, file.path()));
}

}  // namespace

bool isAboutALaunch(const Arguments& arguments) {
  const RunFlags& run = arguments.run;
  return arguments.launch.index || changesLaunch(arguments.launch) || !arguments.draft.kernel.empty() ||
         !arguments.parameters.empty() || run.estimates || run.partial || run.coldCache || run.runs > 1 ||
         arguments.runtime != 0 || !arguments.remotes.empty() || arguments.device.find(':') != std::string::npos;
}

bool asksForWholeProgram(const Arguments& arguments) {
  return !isAboutALaunch(arguments) && !arguments.program.drafts && experiment::isSourceFile(arguments.experiment) &&
         program::isWholeProgram(programSourcesFrom(arguments));
}

cuda::Environment environmentForPrograms(const Arguments& arguments) {
  engine::Worker worker;
  return engine::detectEnvironment(worker, arguments.on == engine::RunOn::Simulator);
}

program::ProgramRun runOrDraft(const program::ProgramRequest& request, const Arguments& arguments,
                               const cuda::Environment& environment, const std::stop_token& stop) {
  program::ProgramRun run = program::runProgram(request, {.stop = stop});
  if (!program::needsDraft(run)) return run;
  Arguments drafting = arguments;
  drafting.experiment = request.sources.files[0];
  drafting.program = {.drafts = true};
  try {
    const experiment::Setup setup = setupFrom(drafting, environment);
    const engine::RunOptions options{
        .timed = !arguments.run.untimed, .checks = request.checks, .timeoutSeconds = request.timeoutSeconds};
    engine::Worker worker;
    program::takeDraft(run, engine::runSetup(setup, setup.file, options, worker, {.stop = stop}));
  } catch (const std::exception&) {
    return run;  // it has no kernel to draft, and the run's own verdict stands
  }
  return run;
}

int runProgramCommand(const Arguments& arguments) {
  const std::stop_token stop = stopOnInterrupt();
  const cuda::Environment environment = environmentForPrograms(arguments);
  program::ProgramRequest request = programRequestFrom(arguments, environment);
  const std::filesystem::path outputFolder = arguments.run.outputFolder;
  if (const std::string& expected = arguments.program.expectedOutput; !expected.empty())
    request.expectedOutput = readFile(expected, textLimit);
  if (!arguments.report.empty()) report::reportFile(arguments.report, inputsOfProgram(arguments, {}));
  // Its files have no names yet, but a folder that cannot take any is refused now.
  if (!outputFolder.empty()) std::ignore = OutputFile(outputFolder / "its files", OutputKind::ProgramFile, {});
  Echo echo(request.trusted);
  if (!arguments.json) request.onOutput = [&](std::string_view piece) { echo.show(piece); };

  const program::ProgramRun run = runOrDraft(request, arguments, environment, stop);
  const bool lostAFile =
      !outputFolder.empty() && !saveWrittenFiles(run, outputFolder, inputsOfProgram(arguments, run.build));
  if (!arguments.report.empty()) saveProgramReport(request, run, arguments, environment);
  if (arguments.json)
    printOutput(report::programAsJson(run));
  else if (run.ending || !run.result.findings.empty() || !run.result.launches.empty())
    printOutput(echo.gap() + report::programAsText(run, !outputFolder.empty()));
  else
    return printResult(run.result, false);
  return engine::exitCodeOf(lostAFile ? engine::Status::Invalid : run.result.status);
}

}  // namespace launchlab
