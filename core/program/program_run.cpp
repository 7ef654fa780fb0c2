#include "core/program/program_run.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/cuda/compile/scratch_folder.h"
#include "core/cuda/source/clean_source.h"
#include "core/engine/estimate/profiler.h"
#include "core/program/capture/launch_in_source.h"
#include "core/program/confine/working_folder.h"
#include "core/program/gpu/second_opinion.h"
#include "core/program/judge_program.h"
#include "core/program/own_verdict.h"
#include "core/program/simulated/simulation.h"
#include "core/program/tried_fixes.h"

namespace launchlab::program {
namespace {

/// Long enough that the kernels' budget runs out first, where they are what takes the time.
double secondsInAll(double timeoutSeconds) { return timeoutSeconds == 0 ? 0 : (timeoutSeconds * 1.5) + 1; }

std::filesystem::path ownFolderOf(const ProgramRequest& request) {
  return std::filesystem::absolute(request.sources.files.at(0)).parent_path();
}

ConfinedCommand commandFor(const ProgramRequest& request, const BuiltProgram& build) {
  ConfinedCommand command{.words = {build.executable},
                          .readable = build.libraryFolders,
                          .trusted = request.trusted,
                          .limits = {.seconds = secondsInAll(request.timeoutSeconds)},
                          .input = request.input,
                          .onOutput = request.onOutput};
  command.words.insert(command.words.end(), request.arguments.begin(), request.arguments.end());
  command.readable.push_back(build.executable);
  // The stand-in runtime reads the calls that it judges.
  command.readable.insert(command.readable.end(), build.userFiles.begin(), build.userFiles.end());
  return command;
}

std::pair<Ending, DeviceRecord> simulate(ConfinedCommand command, SimulationSettings settings,
                                         const std::stop_token& stop) {
  const cuda::ScratchFolder recordFolder;
  const Simulation simulation(std::move(settings), recordFolder.path());
  std::ranges::copy(simulation.environment(), std::back_inserter(command.variables));
  std::ranges::copy(Simulation::runtimeFiles(), std::back_inserter(command.readable));
  command.writable.push_back(recordFolder.path());
  Ending ending = runConfined(command, stop);
  return {std::move(ending), simulation.read()};
}

void tell(const engine::Control& control, std::string activity) {
  if (control.report) control.report({std::move(activity)});
}

/// Runs it again on the simulator, with the same input. That is always confined, so that nothing is done twice.
SimulatedReach checkBesideGpu(GpuRun& onGpu, const ProgramRequest& request, const BuiltProgram& build,
                              const std::stop_token& stop) {
  constexpr double budgetSeconds = 3;
  if (!request.checks) return {engine::Checks::Off};
  if (onGpu.ending.limit != Ending::Limit::None) return {.note = "It did not end by itself."};
  if (!onGpu.ending.inputIsWhole) return {.note = "Its input is too long to give it again."};
  WorkingFolder folder(ownFolderOf(request), request.arguments);
  ConfinedCommand command = commandFor(request, build);
  command.trusted = false;
  command.limits.seconds = (onGpu.ending.seconds * 2) + (budgetSeconds * 3);
  command.input = {onGpu.ending.input};
  command.onOutput = {};
  folder.lendTo(command);
  SimulationSettings settings{request.device, true, budgetSeconds, true, {}, build.userFiles, request.sources.unsaved};
  settings.device.ordinal = -1;
  try {
    auto [ending, record] = simulate(command, settings, stop);
    return takeSecondOpinion(onGpu, ending, std::move(record));
  } catch (const UnsupportedError& error) {
    return {.note = error.what()};
  }
}

/// Only from the user's own files, since the program writes the record that names them.
void quoteCostlyLines(ProgramRun& run, const ProgramSources& sources) {
  cuda::Sources texts;
  try {
    for (auto& [launch, estimate] : run.result.execution.estimates) {
      for (const engine::CostlyLine& line : estimate.profile.lines)
        if (!texts.headers.contains(line.file) && std::ranges::count(run.build.userFiles, line.file) != 0)
          texts.headers[line.file] = cuda::source::cleanSource(experiment::readSource(line.file, sources.unsaved));
      engine::estimate::quoteLines(estimate.profile, texts);
    }
  } catch (const InputError&) {
    return;  // it was removed meanwhile
  }
}

void buildAndRun(ProgramRun& run, const ProgramRequest& request, const engine::Control& control) {
  tell(control, "Building the program");
  run.build = buildProgram(request.sources, request.device, request.trusted, control.stop);
  if (!run.build.failure.empty()) {
    run.result = {.status = engine::Status::Invalid, .message = run.build.failure, .findings = run.build.findings};
    run.result.program = {.headline = "The program does not build"};
    return;
  }

  tell(control, "Running the program");
  const auto folder = std::make_shared<WorkingFolder>(ownFolderOf(request), request.arguments);
  ConfinedCommand command = commandFor(request, run.build);
  folder->lendTo(command);
  std::optional<SimulatedReach> reach;
  if (request.device.venue() == cuda::Venue::Gpu) {
    GpuRun onGpu = runOnGpu(command, run.build, request.device, control.stop);
    tell(control, "Checking it on the simulator");
    reach = checkBesideGpu(onGpu, request, run.build, control.stop);
    if (!onGpu.unwatched.empty()) run.build.notes.push_back("It ran unwatched. " + onGpu.unwatched);
    run.ending = std::move(onGpu.ending);
    run.record = std::move(onGpu.record);
  } else {
    const SimulationSettings settings{request.device,       request.checks,      request.timeoutSeconds, false,
                                      request.launchToKeep, run.build.userFiles, request.sources.unsaved};
    std::tie(run.ending, run.record) = simulate(command, settings, control.stop);
  }
  run.wasConfined = !request.trusted;
  for (const auto& [name, bytes, path] : folder->writtenFiles()) run.files.push_back({name, bytes, path});
  run.scratch = folder;

  std::optional<Finding> difference;
  if (request.expectedOutput && endedByItself(run)) {
    difference = differenceFrom(*request.expectedOutput, run.ending->output);
    run.outputMatches = !difference;
  }
  run.result = judgeProgram(run, request.device, request.checks, difference);
  if (reach) std::tie(run.result.checks, run.result.checksNote) = std::pair(reach->checks, reach->note);
  if (!request.launchToKeep) tryLaunchFixes(run, request, control);
  addSourceEdits(run, request.sources);
  quoteCostlyLines(run, request.sources);
}

}  // namespace

bool WrittenFile::isHidden() const { return contains("/" + name, "/."); }

OutputFile WrittenFile::keptIn(const std::filesystem::path& folder, const Paths& inputs) const {
  if (isHidden())
    throw InputError(name + ": it is not kept, since a hidden file can hold a shell's or a repository's settings. " +
                     "Have the program give it a name that does not start with a dot.");
  return {folder / name, OutputKind::ProgramFile, inputs};
}

ProgramRun runProgram(const ProgramRequest& request, const engine::Control& control) {
  if (!request.device.host.empty()) {
    ProgramRequest here = request;
    here.device.ordinal = -1;
    here.device.host.clear();
    return runProgram(here, control);
  }
  ProgramRun run;
  try {
    buildAndRun(run, request, control);
  } catch (const engine::Interrupted&) {
    run.result = {.status = engine::Status::Stopped};
  } catch (const std::exception&) {
    run.result = engine::resultOfException();
  }
  run.result.device = request.device;
  run.result.runRequested = true;
  return run;
}

}  // namespace launchlab::program
