#include "app/commands/commands.h"
#include "app/commands/report_flag.h"
#include "app/overrides.h"
#include "core/base/error.h"
#include "core/cuda/device/environment.h"
#include "core/engine/run/single_run.h"
#include "core/engine/worker/detect_environment.h"
#include "core/engine/worker/hosts.h"
#include "core/engine/worker/worker.h"
#include "core/program/watch/trace.h"

namespace launchlab {
namespace {

engine::Result checkByHand(const Arguments& arguments, const cuda::Environment& environment,
                           const cuda::Device& device) {
  const LaunchFlags& flags = arguments.launch;
  if (!arguments.parameters.empty() || flags.index) throw InputError("--set and --launch need an experiment.");
  const LaunchConfig config{.grid = flags.grid.value_or(Dim3{1, 1, 1}),
                            .block = flags.block.value_or(Dim3{1, 1, 1}),
                            .shared = flags.shared.value_or(0),
                            .optIn = flags.optIn,
                            .carveout = flags.carveout == -1 ? std::nullopt : flags.carveout,
                            .cluster = flags.cluster,
                            .cooperative = flags.cooperative,
                            .nonPortableCluster = flags.nonPortableCluster};
  const KernelFlags& kernel = arguments.kernel;
  const cuda::KernelFacts facts{.registers = kernel.registers.value_or(0),
                                .staticShared = kernel.staticShared.value_or(0),
                                .maxThreads = kernel.launchBounds.value_or(0),
                                .parameterBytes = kernel.parameterBytes.value_or(0)};
  experiment::Check check = experiment::checkLaunch({config, facts, &device}, runtimeFrom(arguments, environment));
  if (!flags.grid)
    std::erase_if(check.findings, [](const Finding& finding) { return finding.kind == FindingKind::SmallGrid; });
  return engine::predictedResult(std::move(check), device);
}

}  // namespace

int checkCommand(const Arguments& arguments) {
  if (program::isTraceFile(arguments.experiment))
    throw InputError(arguments.experiment + ": is a trace, not an experiment. 'launchlab watch --replay' shows it.");
  engine::Worker worker;
  cuda::Environment environment = engine::detectEnvironment(worker, true);
  engine::addHosts(environment, arguments.remotes, {});
  engine::requireHosts(environment);
  if (arguments.experiment.empty()) {
    const cuda::Device device = engine::chooseDevice(environment.driver, arguments.on, arguments.device, {});
    environment = cuda::environmentFor(environment, device);
    std::optional<report::Report> report;
    if (!arguments.report.empty()) report = report::beginReport(environment, runtimeFrom(arguments, environment));
    return reportAndPrint(checkByHand(arguments, environment, device), std::move(report), arguments);
  }
  const KernelFlags& kernel = arguments.kernel;
  if (kernel.registers || kernel.staticShared || kernel.launchBounds || kernel.parameterBytes)
    throw InputError(
        "--registers, --static-shared, --launch-bounds and --param-bytes describe a kernel by hand. "
        "With an experiment, the compiler supplies them.");
  const experiment::Setup setup = setupFrom(arguments, environment);
  std::optional<report::Report> report = beginReportIfAsked(arguments, environment, setup, worker);
  return reportAndPrint(engine::checkSetup(setup, worker, {}), std::move(report), arguments);
}

}  // namespace launchlab
