#include "core/run/runner.h"

#include <fmt/core.h>

#include "core/base/error.h"
#include "core/base/files.h"
#include "core/base/text.h"
#include "core/compile/compiler.h"
#include "core/data/npy.h"
#include "core/launch/arguments.h"
#include "core/launch/cuda_error.h"
#include "core/run/job_json.h"
#include "core/run/measure.h"

namespace launchlab {
namespace {

Program compileVariant(const Variant& variant) {
  Program program = compileProgram(variant.request);
  if (!program.failure.empty()) throw InputError(program.failure);
  for (const LaunchPlan& launch : variant.plan.launches)
    checkArguments(variant.plan, launch, program.kernels.at(launch.kernel));
  return program;
}

std::string sourceOfTruth(const Expect& expect) {
  if (expect.kind == Expect::Kind::Reference) return "the CPU reference";
  return expect.kind == Expect::Kind::Baseline ? "the baseline"
                                               : std::filesystem::path(expect.source).filename().string();
}

std::set<std::string> comparedBuffers(const Plan& plan) {
  std::set<std::string> names;
  for (const BufferPlan& buffer : plan.buffers)
    if (buffer.expect.kind != Expect::Kind::Nothing) names.insert(buffer.name);
  return names;
}

bool allPassed(const std::vector<OutputReport>& outputs) {
  return std::all_of(outputs.begin(), outputs.end(),
                     [](const OutputReport& output) { return output.comparison.passed(); });
}

void describeLaunch(Timing& timing, const Plan& plan, const LaunchPlan& launch) {
  timing.launches = 0;
  for (const Step& step : launch.steps) timing.launches += step.repeat;
  std::set<std::string> buffers;
  for (const Argument& argument : launch.steps.front().arguments) {
    buffers.insert(argument.buffer);
    for (const Argument& field : argument.fields) buffers.insert(field.buffer);
  }
  for (const std::string& name : buffers)
    if (const BufferPlan* buffer = plan.findBuffer(name)) timing.argumentBytes += buffer->bytes();
}

}  // namespace

/// Compares what a run left on the device with what was expected.
class Runner::Verifier {
 public:
  Verifier(const Plan& plan, StagedRun& run, Outputs expected)
      : m_plan(plan), m_run(run), m_expected(std::move(expected)) {}

  /// May run the launches again, to tell a narrow element that equals the poison from one that was never written.
  std::vector<OutputReport> verifyFirstPass(Transfer& download) {
    const std::map<std::string, Array> first = downloadAll(download);
    const bool ambiguous = std::any_of(first.begin(), first.end(), [&](const auto& output) {
      return sizeOf(output.second.type()) < 4 && m_run.isPoisoned(output.first) && containsPoison(output.second);
    });
    if (!ambiguous) return compareAll(first, {});
    m_run.restoreInputs();
    m_run.poisonOutputs(true);
    m_run.launchAll();
    Transfer ignored;
    return compareAll(first, downloadAll(ignored));
  }

  std::vector<OutputReport> verifyRepeat() {
    Transfer ignored;
    return compareAll(downloadAll(ignored), {});
  }

 private:
  std::map<std::string, Array> downloadAll(Transfer& tally) {
    std::map<std::string, Array> outputs;
    for (const auto& [name, expected] : m_expected) outputs[name] = m_run.download(*m_plan.findBuffer(name), tally);
    return outputs;
  }

  [[nodiscard]] std::vector<OutputReport> compareAll(const std::map<std::string, Array>& outputs,
                                                     const std::map<std::string, Array>& secondRun) const {
    std::vector<OutputReport> reports;
    for (const BufferPlan& buffer : m_plan.buffers) {
      if (!m_expected.contains(buffer.name)) continue;
      const Expected& expected = *m_expected.at(buffer.name);
      const Tolerance tolerance{buffer.expect.rtol, buffer.expect.atol};
      const Poisoning poisoning{m_run.isPoisoned(buffer.name),
                                secondRun.empty() ? nullptr : &secondRun.at(buffer.name)};
      reports.push_back({buffer.name, buffer.type, buffer.shape, tolerance, sourceOfTruth(buffer.expect),
                         expected.subset, compare(outputs.at(buffer.name), expected, tolerance, poisoning)});
    }
    return reports;
  }

  const Plan& m_plan;
  StagedRun& m_run;
  Outputs m_expected;
};

Execution Runner::execute(const Job& job, Backend& backend, const ProgressSink& report) {
  const Plan& plan = job.subject.plan;
  if (std::exchange(m_identity, job.identity) != job.identity) m_leftovers.clear();
  m_data.use(plan, job.dataFiles);
  report({"Compiling"});
  const Program program = compileVariant(job.subject);

  Execution execution;
  if (job.baseline) runBaseline(job, backend, report, execution);
  if (execution.contextLost) return execution;
  StagedRun run(backend, plan, program, report);
  try {
    runSubject(job, run, backend, report, execution);
    m_data.forgetUnused();
  } catch (const DeviceError& error) {
    execution.failure = run.failure(error);
    execution.contextLost = job.device.detected() && execution.failure->stage == DeviceFailure::Stage::Kernel;
    execution.observed = backend.takeObservations({});
    execution.printed += backend.takePrinted();
  }
  return execution;
}

void Runner::runBaseline(const Job& job, Backend& backend, const ProgressSink& report, Execution& execution) {
  // Generators see the subject's parameters, so those are part of what the baseline was given.
  const std::vector<BufferPlan>& buffers = job.baseline->plan.buffers;
  const bool generated = std::any_of(buffers.begin(), buffers.end(), [](const BufferPlan& buffer) {
    return buffer.init.kind == Init::Kind::Generator;
  });
  const std::string key = contentHash(
      toBinary({*job.baseline, job.device, job.dataFiles, generated ? job.subject.plan.parameters : Parameters{}}));
  if (key == m_baselineKey) return;
  m_baselineKey.clear();
  m_baseline.clear();

  const Program program = compileVariant(*job.baseline);
  StagedRun run(backend, job.baseline->plan, program, [&](Progress progress) {
    progress.activity = "Baseline: " + progress.activity;
    report(progress);
  });
  try {
    run.stage(m_data, {});
    run.launchAll();
    Transfer ignored;
    for (const BufferPlan& buffer : buffers)
      if (buffer.expect.kind == Expect::Kind::Baseline)
        m_baseline[buffer.name] = std::make_shared<Expected>(whereWritten(run.download(buffer, ignored)));
    m_baselineKey = key;
  } catch (const DeviceError& error) {
    execution.baselineProblem = fmt::format("it fails with \"{}\"", errorWording(runtimeErrorFor(error.what())));
    execution.contextLost = job.device.detected() && run.failure(error).stage == DeviceFailure::Stage::Kernel;
    m_baseline.clear();
  }
  backend.takePrinted();
}

Runner::Outputs Runner::expectedOutputs(const Job& job, const ProgressSink& report, Execution& execution) {
  Outputs outputs;
  for (const BufferPlan& buffer : job.subject.plan.buffers) {
    if (buffer.expect.kind == Expect::Kind::Nothing) continue;
    if (buffer.expect.kind != Expect::Kind::Baseline) {
      report({fmt::format("Working out what '{}' should hold", buffer.name)});
      outputs[buffer.name] = m_data.expected(buffer);
    } else if (const auto found = m_baseline.find(buffer.name); job.baseline && found != m_baseline.end()) {
      if (found->second->values.shape() == buffer.shape && found->second->values.type() == buffer.type)
        outputs.insert(*found);
      else
        execution.baselineProblem = fmt::format("its '{}' has another shape", buffer.name);
    } else if (!buffer.init.hasContents()) {
      // With nothing to compare it with, an output can still be seen to be unwritten.
      Array blank(buffer.type, buffer.shape);
      std::vector<uint8_t> noneChecked(blank.size());
      outputs[buffer.name] = std::make_shared<Expected>(Expected{std::move(blank), std::move(noneChecked)});
    }
  }
  return outputs;
}

void Runner::runSubject(const Job& job, StagedRun& run, Backend& backend, const ProgressSink& report,
                        Execution& execution) {
  const Plan& plan = job.subject.plan;
  execution.upload = run.stage(m_data, m_leftovers);
  run.rememberInputs();
  run.launchAll();
  execution.printed = backend.takePrinted();
  execution.observed = backend.takeObservations(comparedBuffers(plan));

  if (!execution.observed.leftOut.empty()) return;

  report({"Downloading"});
  for (const BufferPlan& buffer : plan.buffers) {
    Transfer ignored;
    if (buffer.init.kind == Init::Kind::Previous) m_leftovers[buffer.name] = run.download(buffer, ignored);
    if (job.options.keepOutputs && (run.mayBeWritten(buffer.name) || buffer.expect.kind != Expect::Kind::Nothing))
      execution.keptOutputs[buffer.name] = toNpy(run.download(buffer, ignored));
  }
  Verifier verifier(plan, run, expectedOutputs(job, report, execution));
  report({"Verifying"});
  execution.outputs = verifier.verifyFirstPass(execution.download);

  if (job.options.timed && job.device.detected()) {
    std::vector<Timing> timings = measure([&] {
      report({"Timing", true});
      run.restoreInputs();
      return run.timeAll(job.options.cache);
    });
    for (size_t i = 0; i < timings.size(); ++i) {
      timings[i].cache = job.options.cache;
      describeLaunch(timings[i], plan, plan.launches[i]);
      execution.timings[plan.launches[i].index] = timings[i];
    }
    report({"Verifying"});
    if (allPassed(execution.outputs)) {
      std::vector<OutputReport> repeated = verifier.verifyRepeat();
      for (OutputReport& output : repeated) output.failedOnRepeat = !output.comparison.passed();
      if (!allPassed(repeated)) execution.outputs = std::move(repeated);
    }
  }
  backend.takePrinted();  // repeats print the same again
}

}  // namespace launchlab
