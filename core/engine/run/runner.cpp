#include "core/engine/run/runner.h"

#include <fmt/core.h>

#include "core/base/error.h"
#include "core/cuda/compile/compiler.h"
#include "core/engine/run/masking.h"
#include "core/engine/run/measure.h"
#include "core/engine/run/short_grid.h"
#include "core/experiment/check/arguments.h"
#include "core/experiment/data/npy.h"

namespace launchlab::engine {
namespace {

void timeLaunches(const Job& job, StagedRun& run, const ProgressSink& report, Execution& execution) {
  const experiment::Plan& plan = job.subject.plan;
  const Trial* trial = std::get_if<Trial>(&job.options.mode);
  std::vector<uint64_t> counts;
  counts.reserve(plan.launches.size());
  for (const experiment::LaunchPlan& launch : plan.launches) counts.push_back(launch.count());
  const std::vector<Timing> timings = measure(
      [&] {
        report({"Timing", true});
        run.restoreInputs();
        return run.timeAll(job.options.cache);
      },
      counts,
      [&](const experiment::Spread& totals, double seconds) {
        return trial ? trialTimedEnough(*trial, totals, seconds) : timedEnough(totals, seconds);
      });
  for (size_t i = 0; const experiment::LaunchPlan& launch : plan.launches) {
    Timing& timing = execution.timings[launch.index] = timings[i++];
    timing.cache = job.options.cache;
    timing.launches = launch.count();
  }
}

void unmask(const Job& job, const cuda::Program& program, StagedRun& run, const ExpectedOutputs& expected,
            const ProgressSink& report, Execution& execution) {
  try {
    for (OutputReport& alone : findMaskedOutputs(job, program, run, expected, report))
      *std::ranges::find(execution.outputs, alone.buffer, &OutputReport::buffer) = std::move(alone);
  } catch (const DeviceError&) {
    // A sound kernel may fault when launches before it are left out.
    execution.contextLost = job.venue == cuda::Venue::Gpu;
  }
}

bool suits(const experiment::Expected& expected, const experiment::BufferPlan& buffer) {
  return expected.values.shape() == buffer.shape && expected.values.type() == buffer.type;
}

}  // namespace

cuda::Program programOf(const Variant& variant) {
  cuda::Program program = variant.program ? *variant.program : cuda::compileProgram(variant.request);
  if (!program.failure.empty()) throw InputError(program.failure);
  for (const experiment::LaunchPlan& launch : variant.plan.launches)
    experiment::checkArguments(variant.plan, launch, program.kernels.at(launch.kernel));
  return program;
}

Execution observeLaunches(const Job& job, HostData& data, Backend& backend, const ProgressSink& report) {
  const cuda::Program program = programOf(job.subject);
  StagedRun run(backend, job.subject.plan, program, report);
  Execution execution;
  try {
    run.stage(data, {});
    run.launchAll();
  } catch (const DeviceError& error) {
    execution.failure = run.failure(error);
  }
  execution.observed = backend.takeObservations(job.subject.plan.comparedBuffers());
  return execution;
}

Execution Runner::execute(const Job& job, Backend& backend, const ProgressSink& report, ResidentMemory* resident) {
  // One point of a sweep must not see what another left.
  if (std::exchange(m_identity, job.identity) != job.identity || job.options.is<Trial>()) m_leftovers.clear();
  report({"Compiling"});
  const cuda::Program program = programOf(job.subject);
  const Bench bench{backend, report, resident};
  m_nextLeftovers = m_leftovers;
  Execution execution = attempt(job, program, bench);
  if (resident != nullptr && !execution.contextLost && !allPassed(execution.outputs) && !resident->copiesAreIntact()) {
    resident->clear();  // an earlier trial's overrun may be to blame
    execution = attempt(job, program, bench);
  }
  const bool isSound = !execution.failure && !hasError(execution.observed.findings);
  if (job.baseline && isSound && std::ranges::any_of(execution.outputs, &OutputReport::failsAgainstBaseline) &&
      m_baseline.lookCloser(job, bench, execution))
    execution = attempt(job, program, bench);
  m_leftovers = std::exchange(m_nextLeftovers, {});
  return execution;
}

Execution Runner::attempt(const Job& job, const cuda::Program& program, const Bench& bench) {
  Execution execution;
  if (job.baseline) m_baseline.follow(job, bench, execution);
  if (execution.contextLost) return execution;

  StagedRun run(bench.backend, job.subject.plan, program, bench.report, bench.resident);
  try {
    runSubject(job, program, run, bench, execution);
    m_data.forgetUnused();
  } catch (const DeviceError& error) {
    execution.failure = run.failure(error);
    execution.contextLost = job.venue == cuda::Venue::Gpu && execution.failure->stage == DeviceFailure::Stage::Kernel;
    execution.observed = bench.backend.takeObservations({});
    execution.printed += bench.backend.takePrinted();
  }
  return execution;
}

ExpectedOutputs Runner::expectedOutputs(const Job& job, const ProgressSink& report, Execution& execution) {
  ExpectedOutputs outputs;
  for (const experiment::BufferPlan& buffer : job.subject.plan.buffers) {
    if (buffer.expect.kind == experiment::Expect::Kind::Nothing) continue;
    if (buffer.expect.kind != experiment::Expect::Kind::Baseline) {
      report({fmt::format("Working out what '{}' should hold", buffer.name)});
      outputs[buffer.name] = m_data.expected(buffer);
    } else if (const auto found = m_baseline.outputs().find(buffer.name);
               job.baseline && found != m_baseline.outputs().end()) {
      if (suits(*found->second, buffer))
        outputs.insert(*found);
      else
        execution.baselineProblem = fmt::format("its '{}' has another shape", buffer.name);
    } else if (!buffer.init.hasContents()) {
      // With nothing to compare it with, an output can still be seen to be unwritten.
      outputs[buffer.name] = m_data.shared(
          fmt::format("blank {} {}", experiment::nameOf(buffer.type), experiment::formatShape(buffer.shape)), [&] {
            return experiment::Expected{
                experiment::Array(buffer.type, buffer.shape),
                std::vector<uint8_t>(experiment::elementCount(buffer.shape) * buffer.type.fields.size())};
          });
    }
  }
  return outputs;
}

void Runner::runSubject(const Job& job, const cuda::Program& program, StagedRun& run, const Bench& bench,
                        Execution& execution) {
  Backend& backend = bench.backend;
  const ProgressSink& report = bench.report;
  const experiment::Plan& plan = job.subject.plan;
  execution.upload = run.stage(m_data, m_leftovers);
  const bool isTimed = job.options.timed && job.venue == cuda::Venue::Gpu;
  const bool hasReference = job.baseline || std::ranges::any_of(plan.buffers, &experiment::Expect::isIndependent,
                                                                &experiment::BufferPlan::expect);
  const bool mayBeMasked = hasReference && plan.launches.size() > 1;
  if (isTimed || mayBeMasked || mayVerifyTwice(plan, run)) run.rememberInputs();
  run.launchAll();
  execution.printed = backend.takePrinted();
  execution.observed = backend.takeObservations(plan.comparedBuffers());

  if (!execution.observed.leftOut.empty()) return;

  report({"Downloading"});
  for (const experiment::BufferPlan& buffer : plan.buffers) {
    if (buffer.init.kind == experiment::Init::Kind::Previous) m_nextLeftovers[buffer.name] = run.download(buffer);
    if (job.options.keepOutputs &&
        (run.mayBeWritten(buffer.name) || buffer.expect.kind != experiment::Expect::Kind::Nothing))
      execution.keptOutputs[buffer.name] = experiment::toNpy(run.download(buffer));
  }
  if (!job.options.is<Trial>())
    for (Finding& finding : shortGrids(plan, run, m_data)) execution.observed.findings.push_back(std::move(finding));
  const ExpectedOutputs expected = expectedOutputs(job, report, execution);
  if (const experiment::BufferPlan* shown = plan.findBuffer(job.options.shownBuffer);
      shown != nullptr && experiment::elementCount(shown->shape) * shown->type.bytes <= mostShownBytes) {
    execution.keptOutputs[shown->name] = experiment::toNpy(run.download(*shown));
    const experiment::Expected* known = expected.contains(shown->name) ? expected.at(shown->name).get() : nullptr;
    if (known != nullptr && (known->checked.empty() || std::ranges::max(known->checked) != 0))
      execution.keptReference = experiment::toNpy(known->values);
  }
  Verifier verifier(plan, run, expected, report);
  report({"Verifying"});
  execution.outputs = verifier.verifyFirstPass(&execution.download);

  const bool isOutOfTheRace = job.options.is<Trial>() && !allPassed(execution.outputs);
  if (isTimed && !isOutOfTheRace) {
    // Another poison word shows an unwritten element whose right value happens to be the first.
    if (job.options.is<Trial>()) run.poisonOutputs(true);
    timeLaunches(job, run, report, execution);
    report({"Verifying"});
    if (allPassed(execution.outputs)) {
      std::vector<OutputReport> repeated = verifier.verifyRepeat();
      for (OutputReport& output : repeated) output.failedOnRepeat = !output.comparison.passed();
      if (!allPassed(repeated)) execution.outputs = std::move(repeated);
    }
  }
  if (mayBeMasked && allPassed(execution.outputs)) unmask(job, program, run, expected, report, execution);
  if (backend.isCutShort()) {  // in a further pass
    execution.outputs.clear();
    execution.observed.leftOut = backend.takeObservations({}).leftOut;
  }
  if (execution.contextLost) return;
  backend.takeObservations({});
  backend.takePrinted();  // repeats print the same again
}

}  // namespace launchlab::engine
