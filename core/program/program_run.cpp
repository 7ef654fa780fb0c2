#include "core/program/program_run.h"

#include "core/base/text.h"
#include "core/cuda/compile/scratch_folder.h"
#include "core/program/capture/launch_in_source.h"
#include "core/program/confine/working_folder.h"
#include "core/program/judge_program.h"
#include "core/program/own_verdict.h"
#include "core/program/simulated/simulation.h"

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
  std::tie(run.ending, run.record) = simulate(command,
                                              {.device = request.device,
                                               .checks = request.checks,
                                               .budgetSeconds = request.timeoutSeconds,
                                               .launchToKeep = request.launchToKeep,
                                               .userFiles = run.build.userFiles},
                                              control.stop);
  run.wasConfined = !request.trusted;
  for (const auto& [name, bytes, path] : folder->writtenFiles()) run.files.push_back({name, bytes, path});
  run.scratch = folder;

  std::optional<Finding> difference;
  if (request.expectedOutput && endedByItself(run)) {
    difference = differenceFrom(*request.expectedOutput, run.ending->output);
    run.outputMatches = !difference;
  }
  run.result = judgeProgram(run, request.device, request.checks, difference);
  addSourceEdits(run, request.sources);
}

}  // namespace

ProgramRun runProgram(const ProgramRequest& request, const engine::Control& control) {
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
