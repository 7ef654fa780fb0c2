#include "core/engine/sweep/sweep.h"

#include <fmt/format.h>
#include <unistd.h>

#include "app/commands/commands.h"
#include "app/commands/sweep_outputs.h"
#include "app/output.h"
#include "app/overrides.h"
#include "app/sweep_gpu_flags.h"
#include "app/sweep_overrides.h"
#include "core/base/error.h"
#include "core/base/interrupt.h"
#include "core/base/shell_word.h"
#include "core/cuda/device/environment.h"
#include "core/engine/run/input_files.h"
#include "core/engine/sweep/provenance.h"
#include "core/engine/sweep/summary.h"
#include "core/engine/sweep/sweep_file.h"
#include "core/engine/worker/detect_environment.h"
#include "core/engine/worker/worker.h"
#include "core/program/capture/captured_experiment.h"
#include "core/report/text_report.h"

namespace launchlab {
namespace {

namespace fs = std::filesystem;

/// A saved sweep must outlast the cache, so a program's launch is saved beside it.
void keepBesideJournal(experiment::ExperimentFile& captured, const std::string& journal) {
  if (!engine::isJsonName(journal)) return;
  const program::SavedCapture saved =
      program::saveCaptured(captured, fs::path(journal).replace_extension(".launch.toml"));
  captured = saved.file;
  printRemark(fmt::format("launchlab: The launch is saved as {}, which the sweep names.{}\n", captured.path.string(),
                          saved.kept.empty() ? "" : " The earlier one is kept as " + saved.kept.string() + "."));
}

engine::SweepRequest requestFromExperiment(Arguments arguments, const cuda::Environment& environment,
                                           const std::stop_token& stop) {
  engine::SweepRequest request{.setup = setupFrom(arguments, environment, stop), .environment = environment};
  if (program::isCapturedExperiment(request.setup.file.path)) {
    arguments.launch.index.reset();
    keepBesideJournal(request.setup.file, journalAmong(arguments.sweep.outputs));
  }
  request.asWritten = request.setup.file;
  request.options.launch = arguments.launch.index;
  request.options.cache = arguments.run.coldCache ? engine::CacheState::Cold : engine::CacheState::Warm;
  applySweepFlags(arguments, request.setup);
  return request;
}

engine::SweepRequest requestFromSavedSweep(const Arguments& arguments, const cuda::Environment& environment,
                                           engine::SweepResult saved) {
  if (!arguments.parameters.empty() || !arguments.sweep.axes.empty() || changesLaunch(arguments.launch))
    throw InputError(arguments.experiment + ": a saved sweep resumes as it was. To change it, sweep its experiment.");
  if (arguments.run.coldCache && saved.origin.cache != engine::CacheState::Cold)
    throw InputError(arguments.experiment + ": it was measured with a warm cache, and resumes as it was.");
  engine::SweepRequest request{.environment = environment, .earlier = std::move(saved)};
  const engine::SweepResult& earlier = *request.earlier;
  request.asWritten = engine::experimentNamedBy(earlier);
  request.setup.file = {request.asWritten.path, earlier.experimentText};
  request.setup.device =
      engine::chooseDevice(environment.driver, earlier.origin.estimated ? engine::RunOn::Simulator : engine::RunOn::Gpu,
                           arguments.device.empty() ? earlier.origin.device : arguments.device, {});
  request.setup.runtime = runtimeFrom(arguments, cuda::environmentFor(environment, request.setup.device));
  request.options.launch = earlier.launch;
  request.options.cache = earlier.origin.cache;
  return request;
}

engine::SweepRequest requestFrom(Arguments arguments, const cuda::Environment& environment,
                                 std::optional<engine::SweepResult> saved, const std::stop_token& stop) {
  const std::vector<cuda::Device> gpus = gpusFromFlags(arguments, environment, saved ? saved->origin.device : "");
  if (!gpus.empty()) arguments.device = gpus[0].id();
  engine::SweepRequest request = saved ? requestFromSavedSweep(arguments, environment, std::move(*saved))
                                       : requestFromExperiment(arguments, environment, stop);
  if (!gpus.empty()) request.otherGpus.assign(gpus.begin() + 1, gpus.end());
  return request;
}

/// A saved sweep's own copy of the experiment may name other files than the experiment does by now.
Paths inputsOfSweep(const engine::SweepRequest& request) {
  Paths inputs = engine::inputsOf(request.setup);
  std::ranges::move(engine::inputsOf({.file = request.asWritten}), std::back_inserter(inputs));
  return inputs;
}

/// What `--json` prints is a saved sweep too, so its path starts where standard output goes, if that is a file.
fs::path folderOfStandardOutput() {
  std::error_code ignored;
  return fs::is_regular_file("/proc/self/fd/1", ignored) ? fs::canonical("/proc/self/fd/1", ignored).parent_path()
                                                         : ".";
}

}  // namespace

int sweepCommand(const Arguments& arguments) {
  const std::stop_token stop = stopOnInterrupt();
  const SweepFlags& flags = arguments.sweep;
  engine::Worker worker;
  cuda::Environment environment = engine::detectEnvironment(worker, arguments.on == engine::RunOn::Simulator);
  try {
    addSweepHosts(arguments, environment, {.stop = stop});
  } catch (const engine::Interrupted&) {
    throw UnsupportedError("The sweep was stopped while it connected to its hosts.");
  }

  if (engine::kindOfSweepFile(arguments.experiment) != OutputKind::Sweep)
    throw InputError(arguments.experiment +
                     ": an export cannot be resumed. Give the experiment, or the sweep's own .json.");
  std::string resumed = engine::isJsonName(arguments.experiment) ? arguments.experiment : "";
  engine::SweepRequest request = requestFrom(
      arguments, environment, resumed.empty() ? std::nullopt : std::optional(engine::openSweep(resumed)), stop);
  std::vector<std::string> names = flags.outputs;
  if (!resumed.empty() && journalAmong(names).empty()) names.push_back(resumed);
  const std::string journal = journalAmong(names);
  if (flags.resumes && journal.empty()) throw InputError("--resume needs the sweep's file, as --output FILE.json.");
  if (flags.resumes && resumed.empty() && fs::exists(journal)) {
    resumed = journal;
    request.earlier = engine::loadSweep(resumed);
  }
  SweepOutputs outputs(names, inputsOfSweep(request), resumed);

  engine::SweepOptions& options = request.options;
  options.timeoutSeconds = flags.timeoutSeconds;
  options.budgetPoints = flags.budgetPoints;
  options.budgetSeconds = flags.budgetSeconds;
  options.seed = flags.seed;
  options.checks = !arguments.run.unchecked;
  options.verifyAll = flags.verifiesAll;
  options.profilesAll = flags.profilesAll;

  const bool showsProgress = isatty(STDERR_FILENO) != 0;
  const auto show = [&](const engine::Progress& progress) {
    if (showsProgress) printRemark(fmt::format("\r\033[K{}", progress.activity));
  };
  const auto keep = [&](const engine::SweepResult& sofar) { outputs.saveProgress(sofar); };
  const engine::SweepResult result =
      engine::runSweep(request, worker, [] { return std::make_unique<engine::Worker>(); }, {show, stop}, keep);
  show({});

  const bool saved = outputs.saveResult(result, request.setup.file.path);
  printOutput(arguments.json ? engine::sweepAsJson(result, folderOfStandardOutput()) : report::sweepAsText(result));
  if (result.state == engine::SweepState::Stopped && !outputs.resumable().empty())
    printRemark(fmt::format("To resume: launchlab sweep {}{}\n", asShellWord(outputs.resumable().string()),
                            gpuFlagsAsText(arguments)));
  return engine::exitCodeOf(saved ? engine::sweepStatus(result) : engine::Status::Invalid);
}

}  // namespace launchlab
