#include "core/engine/simulation/access_logger.h"

#include "core/engine/run/staged_run.h"
#include "core/engine/simulation/simulated_device.h"
#include "core/sim/checks/tracer.h"

namespace launchlab {

Execution logAccesses(const Job& job, const Program& program, HostData& data, const ProgressSink& report) {
  const AccessQuery& query = std::get<AccessQuery>(job.options.mode);
  Plan plan = job.subject.plan;
  std::erase_if(plan.launches, [&](const LaunchPlan& launch) { return launch.index > query.launch; });
  sim::Tracer tracer(query, plan);
  sim::Simulator simulator(job.device, job.options, report);
  simulator.traceWith(&tracer);

  Execution execution;
  StagedRun run(simulator, plan, program, report);
  try {
    run.stage(data, {});
    run.launchAll();
  } catch (const DeviceError& error) {
    execution.failure = run.failure(error);
  } catch (const sim::Tracer::Done&) {
    return {.accessLog = tracer.take()};
  }
  execution.observed = simulator.takeObservations(plan.comparedBuffers());
  execution.accessLog = tracer.take();
  data.forgetUnused();
  return execution;
}

}  // namespace launchlab
