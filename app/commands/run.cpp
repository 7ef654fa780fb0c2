#include "app/commands/commands.h"
#include "app/commands/report_flag.h"
#include "app/commands/run_program.h"
#include "app/commands/saved_outputs.h"
#include "app/overrides.h"
#include "core/base/error.h"
#include "core/cuda/device/environment.h"
#include "core/engine/run/find_cause.h"
#include "core/engine/worker/detect_environment.h"
#include "core/engine/worker/hosts.h"
#include "core/engine/worker/worker.h"

namespace launchlab {

int runCommand(const Arguments& arguments) {
  if (arguments.program.each) return runEachCommand(arguments);
  if (asksForWholeProgram(arguments)) return runProgramCommand(arguments);
  if (!arguments.program.expectedOutput.empty())
    throw InputError("--expect goes with a program that has 'main', and is run as it is written.");
  engine::Worker worker;
  cuda::Environment environment = engine::detectEnvironment(worker, arguments.on == engine::RunOn::Simulator);
  engine::addHosts(environment, arguments.remotes, {});
  engine::requireHosts(environment);
  const ProgramCapture capture = captureFrom(arguments, environment, {});
  const experiment::Setup setup = setupFrom(capture, arguments, environment);
  environment = cuda::environmentFor(environment, setup.device);
  if (setup.device.venue() == cuda::Venue::Gpu && !environment.compilerProblem.empty())
    throw UnsupportedError(environment.compilerProblem);
  const RunFlags& flags = arguments.run;
  const engine::RunOptions options{
      .cache = flags.coldCache ? engine::CacheState::Cold : engine::CacheState::Warm,
      .timed = !flags.untimed,
      .checks = !flags.unchecked,
      .partial = flags.partial,
      .keepOutputs = !flags.outputFolder.empty(),
      .timeoutSeconds = flags.timeoutSeconds,
      .mode = flags.estimates ? engine::JobMode(engine::EstimateOnly{}) : engine::PlainRun{}};
  std::optional<report::Report> report = beginReportIfAsked(arguments, environment, setup, worker);
  std::optional<SavedOutputs> outputs;
  if (options.keepOutputs) outputs.emplace(flags.outputFolder, setup, worker);
  for (int run = 1; run < flags.runs; ++run) engine::SingleRun(setup, setup.file, options).start(worker, {});
  engine::Result result = engine::runSetup(setup, setup.file, options, worker, {});

  if (flags.findsCause && engine::lacksCause(result))
    result = engine::findCause(std::move(result), setup, setup.file, worker, {});
  if (outputs) outputs->save(result.execution);
  countProgramsFailure(result, capture, arguments);
  return reportAndPrint(result, std::move(report), arguments);
}

}  // namespace launchlab
