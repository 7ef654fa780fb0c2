#include <fmt/core.h>

#include "app/commands/run_program.h"
#include "app/output.h"
#include "core/base/error.h"
#include "core/base/files.h"
#include "core/cuda/compile/scratch_folder.h"
#include "core/program/judge_program.h"
#include "core/program/simulated/simulation.h"
#include "core/program/watch/watched_program.h"
#include "core/report/program_report.h"

namespace launchlab {

int watchSimulatedCommand(const Arguments& arguments) {
  if (!arguments.watch.output.empty())
    throw InputError("--output saves what a GPU did, so it cannot go with --on sim.");
  const cuda::Device device = engine::chooseDevice({}, engine::RunOn::Simulator, arguments.device, {});
  const cuda::ScratchFolder folder;
  const bool checks = !arguments.run.unchecked;
  const program::Simulation simulation(
      {.device = device, .checks = checks, .budgetSeconds = arguments.run.timeoutSeconds}, folder.path());
  std::vector<std::string> variables = simulation.environment();
  // Whatever the command builds with nvcc can then run here too.
  variables.push_back(
      fmt::format("NVCC_APPEND_FLAGS={} -cudart shared -lineinfo -g", environmentVariable("NVCC_APPEND_FLAGS")));
  program::WatchedProgram watched(arguments.watch.command, variables, arguments.json);
  std::optional<program::WatchedProgram::Ending> ending;
  while (!ending) ending = watched.wait(std::chrono::seconds(1));

  program::ProgramRun run{.ending = program::Ending{ending->exitStatus, ending->signal}, .record = simulation.read()};
  run.result = program::judgeProgram(run, device, checks);
  if (run.record.processes == 0)
    run.result = {
        engine::Status::Unsupported,
        "Nothing called the simulator's CUDA runtime. A program must link CUDA's runtime as a shared library, "
        "which it does if it is built by this command, as in: launchlab watch --on sim -- make -B"};
  if (arguments.json)
    printOutput(report::programAsJson(run));
  else
    printRemark("\nlaunchlab: " + (run.result.program ? report::programAsText(run, false) : run.result.message + "\n"));
  return ending->exitStatus;
}

}  // namespace launchlab
