#include "core/sweep/sweep.h"

#include <fmt/format.h>
#include <unistd.h>

#include "app/commands/commands.h"
#include "app/output.h"
#include "app/overrides.h"
#include "app/sweep_gpu_flags.h"
#include "app/sweep_overrides.h"
#include "core/base/error.h"
#include "core/base/files.h"
#include "core/base/interrupt.h"
#include "core/base/shell_word.h"
#include "core/base/text.h"
#include "core/device/host_environment.h"
#include "core/report/sweep_report.h"
#include "core/run/input_files.h"
#include "core/sweep/provenance.h"
#include "core/sweep/summary.h"
#include "core/sweep/sweep_file.h"
#include "core/worker/detect_environment.h"
#include "core/worker/worker.h"

namespace launchlab {
namespace {

namespace fs = std::filesystem;

constexpr double secondsBetweenSaves = 2;

/// The file that the sweep is kept in as it goes; empty when there is none.
std::string journalOf(const std::vector<std::string>& outputs) {
  const auto found = std::ranges::find(outputs, SweepFileKind::Whole, kindOfSweepFile);
  return found != outputs.end() ? *found : "";
}

SweepRequest requestFromExperiment(const Arguments& arguments, const Environment& environment) {
  SweepRequest request{.setup = setupFrom(arguments, environment), .environment = environment};
  request.asWritten = request.setup.file;
  request.options.launch = arguments.launch.index;
  request.options.cache = arguments.run.coldCache ? CacheState::Cold : CacheState::Warm;
  applySweepFlags(arguments, request.setup);
  return request;
}

SweepRequest requestFromSavedSweep(const Arguments& arguments, const Environment& environment, SweepResult saved) {
  if (!arguments.parameters.empty() || !arguments.sweep.axes.empty() || changesLaunch(arguments.launch))
    throw InputError(arguments.experiment + ": a saved sweep resumes as it was. To change it, sweep its experiment.");
  if (arguments.run.coldCache && saved.origin.cache != CacheState::Cold)
    throw InputError(arguments.experiment + ": it was measured with a warm cache, and resumes as it was.");
  SweepRequest request{.environment = environment, .earlier = std::move(saved)};
  const SweepResult& earlier = *request.earlier;
  request.asWritten = experimentNamedBy(earlier);
  request.setup.file = {request.asWritten.path, earlier.experimentText};
  request.setup.device = chooseDevice(environment.driver, earlier.origin.estimated ? RunOn::Simulator : RunOn::Gpu,
                                      arguments.device.empty() ? earlier.origin.device : arguments.device, {});
  request.setup.runtime = runtimeFrom(arguments, environmentFor(environment, request.setup.device));
  request.options.launch = earlier.launch;
  request.options.cache = earlier.origin.cache;
  return request;
}

SweepRequest requestFrom(Arguments arguments, const Environment& environment, std::optional<SweepResult> saved) {
  const std::vector<Device> gpus = gpusFromFlags(arguments, environment, saved ? saved->origin.device : "");
  if (!gpus.empty()) arguments.device = gpus[0].id();
  SweepRequest request = saved ? requestFromSavedSweep(arguments, environment, std::move(*saved))
                               : requestFromExperiment(arguments, environment);
  if (!gpus.empty()) request.otherGpus.assign(gpus.begin() + 1, gpus.end());
  return request;
}

fs::path unusedNameBeside(const fs::path& file) {
  const std::string stem = (file.parent_path() / file.stem()).string();
  fs::path name = stem + ".sweep.json";
  for (int copy = 2; fs::exists(name); ++copy) name = fmt::format("{}.sweep-{}.json", stem, copy);
  return name;
}

}  // namespace

int sweepCommand(const Arguments& arguments) {
  const std::stop_token stop = stopOnInterrupt();
  const SweepFlags& flags = arguments.sweep;
  Worker worker;
  Environment environment = detectEnvironment(worker, arguments.on == RunOn::Simulator);
  try {
    addSweepHosts(arguments, environment, {.stop = stop});
  } catch (const Interrupted&) {
    throw UnsupportedError("The sweep was stopped while it connected to its hosts.");
  }

  std::vector<std::string> outputs = flags.outputs;
  if (kindOfSweepFile(arguments.experiment) != SweepFileKind::Whole)
    throw InputError(arguments.experiment +
                     ": an export cannot be resumed. Give the experiment, or the sweep's own .json.");
  const bool isSaved = lowerCase(arguments.experiment).ends_with(".json");
  SweepRequest request =
      requestFrom(arguments, environment, isSaved ? std::optional(loadSweep(arguments.experiment)) : std::nullopt);
  if (isSaved && journalOf(outputs).empty()) outputs.push_back(arguments.experiment);
  const std::string journal = journalOf(outputs);
  if (flags.resumes && journal.empty()) throw InputError("--resume needs the sweep's file, as --output FILE.json.");
  if (flags.resumes && !isSaved && fs::exists(journal)) request.earlier = loadSweep(journal);
  for (const std::string& output : outputs)
    if (std::error_code ignored; fs::is_directory(output, ignored) || isInputOf(request.setup, output))
      throw InputError(
          fmt::format("--output {}: that is a folder, or the experiment itself, or a file that it reads.", output));

  SweepOptions& options = request.options;
  options.timeoutSeconds = flags.timeoutSeconds;
  options.budgetPoints = flags.budgetPoints;
  options.budgetSeconds = flags.budgetSeconds;
  options.seed = flags.seed;
  options.verifyAll = flags.verifiesAll;

  const bool showsProgress = isatty(STDERR_FILENO) != 0;
  const auto show = [&](const Progress& progress) {
    if (showsProgress) printRemark(fmt::format("\r\033[K{}", progress.activity));
  };
  double nextSave = 0;
  const auto keep = [&](const SweepResult& sofar) {
    if (journal.empty() || !sofar.best || sofar.seconds < nextSave) return;
    nextSave = sofar.seconds + secondsBetweenSaves;
    saveSweep(sofar, journal);
  };
  const SweepResult result = runSweep(request, worker, [] { return std::make_unique<Worker>(); }, {show, stop}, keep);
  show({});

  const bool wasStopped = result.state == SweepState::Stopped && !result.points.empty();
  if (wasStopped && journal.empty())
    outputs.push_back(unusedNameBeside(outputs.empty() ? request.setup.file.path.filename() : fs::path(outputs[0])));
  int exitCode = exitCodeOf(sweepStatus(result));
  for (const std::string& output : outputs) {
    try {
      // A mistake in the input must not cost an earlier result.
      if (!result.points.empty() && (sweepStatus(result) != Status::Invalid || !fs::exists(output)))
        saveSweep(result, output);
    } catch (const InputError& error) {
      printRemark(fmt::format("launchlab: {}\n", error.what()));  // the result is still printed, so it is not lost
      exitCode = exitCodeOf(Status::Invalid);
    }
  }
  printOutput(arguments.json ? sweepAsJson(result) : sweepAsText(result));
  if (std::error_code ignored; wasStopped && fs::exists(journalOf(outputs), ignored))
    printRemark(
        fmt::format("To resume: launchlab sweep {}{}\n", asShellWord(journalOf(outputs)), gpuFlagsAsText(arguments)));
  return exitCode;
}

}  // namespace launchlab
