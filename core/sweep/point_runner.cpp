#include "core/sweep/point_runner.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "core/base/error.h"
#include "core/compile/recorded_kernel.h"
#include "core/launch/launch_code.h"
#include "core/run/dispatch.h"
#include "core/sweep/edits.h"
#include "core/sweep/losses.h"
#include "core/worker/lost.h"

namespace launchlab {
namespace {

constexpr size_t mostProgramsKept = 1024;

/// An executor starts another worker on its next call, so work is blamed only once it has ended several.
template <class Work>
auto despiteLosses(const Work& work) {
  for (int killed = 1;; ++killed) {
    try {
      return work();
    } catch (const WorkerLost&) {
      if (killed == mostWorkersKilled) throw;
    }
  }
}

void noteFailure(SweepPoint& row, const Result& result) {
  row.status = result.status;
  row.reason = result.message;
  const auto error = std::find_if(result.findings.begin(), result.findings.end(),
                                  [](const Finding& finding) { return finding.isError(); });
  if (error == result.findings.end()) return;
  row.kind = error->kind;
  row.reason = error->message;
}

void noteLaunch(SweepPoint& row, const CheckedLaunch& launch) {
  row.kernel = launch.kernel;
  row.grid = launch.config.grid;
  row.block = launch.config.block;
  row.shared = launch.config.shared;
  row.registers = launch.facts.registers;
  row.occupancy = launch.occupancy.fraction;
}

void noteTimes(PointOutcome& outcome, const Execution& execution) {
  SweepPoint& row = outcome.row;
  for (const auto& [launch, timing] : execution.timings) {
    const auto launches = static_cast<double>(timing.launches);
    row.microseconds = row.microseconds.value_or(0) + (timing.spread.median * launches);
    row.lowerQuartile += timing.spread.lowerQuartile * launches;
    row.upperQuartile += timing.spread.upperQuartile * launches;
    row.samples = timing.spread.count;
  }
  double longest = -1;
  for (const auto& [launch, estimate] : execution.estimates) {
    const double total = estimate.microseconds * static_cast<double>(estimate.launches);
    row.microseconds = row.microseconds.value_or(0) + total;
    outcome.warpInstructions += estimate.warpInstructions;
    if (total > longest) row.bottleneck = estimate.bottleneck;
    longest = std::max(longest, total);
  }
}

std::string nameOfBaseline(const Plan& plan) {
  std::string name = "baseline";
  for (const auto& [parameter, value] : plan.parameters) name += fmt::format(" {}={}", parameter, formatScalar(value));
  return name;
}

bool expectsMoreThanTheBaseline(const Plan& plan) {
  return std::any_of(plan.buffers.begin(), plan.buffers.end(), [](const BufferPlan& buffer) {
    return buffer.expect.kind != Expect::Kind::Nothing && buffer.expect.kind != Expect::Kind::Baseline;
  });
}

}  // namespace

PointRunner::PointRunner(const SweepRequest& request, Setup setup, std::vector<SweepAxis> axes)
    : m_setup(std::move(setup)),
      m_options(request.options),
      m_axes(std::move(axes)),
      m_experiment(m_setup.experiment()),
      m_asWritten(parseExperiment(request.asWritten)),
      m_sources(loadSources(m_experiment, m_setup.unsaved)) {
  requireCode(m_sources);
}

std::shared_future<Program> PointRunner::compile(const CompileRequest& request, ExecutorPool& pool) {
  std::string key = fmt::format("{} {}", request.options, request.kernels);
  for (const RecordArgument& record : request.records)
    key += fmt::format(" {} {} {}", record.kernel, record.position, record.fields);
  if (const auto found = m_programs.find(key); found != m_programs.end()) return found->second;
  if (m_programs.size() == mostProgramsKept) {
    m_programs.erase(m_oldestPrograms.front());
    m_oldestPrograms.pop_front();
  }
  m_oldestPrograms.push_back(key);
  return m_programs[key] = pool.submit<Program>([request](Executor& executor, const Control& control) {
    return despiteLosses([&] { return executor.compile(request, control); });
  });
}

Experiment PointRunner::experimentAt(const std::vector<Scalar>& values) const {
  Edits edits = m_setup.edits;
  for (Edit& edit : pointEdits(m_setup, m_experiment, m_options.launch, m_axes, values))
    edits.push_back(std::move(edit));
  return parseExperiment(m_setup.file, edits);
}

int PointRunner::sweptLaunch(const Plan& plan) const {
  return m_options.launch && plan.findLaunch(*m_options.launch) != nullptr ? *m_options.launch : plan.mainLaunch;
}

std::string PointRunner::launchCode(const std::vector<Scalar>& values, ProblemSize size) const {
  try {
    const Plan plan = resolve(experimentAt(values), m_setup.device, size);
    return launchAsProgram(plan, sweptLaunch(plan));
  } catch (const InputError&) {
    return {};  // only a saved sweep that was edited by hand has a time for such a point
  }
}

PreparedPoint PointRunner::prepare(const std::vector<Scalar>& values, ProblemSize size, ExecutorPool& pool) {
  PreparedPoint point{{values}, size};
  try {
    const Experiment experiment = experimentAt(values);
    const Plan& plan = point.subject.plan = resolve(experiment, m_setup.device, size);
    point.launch = sweptLaunch(plan);

    Check check = checkPlan(plan, nullptr, m_setup.device, m_setup.runtime);
    noteLaunch(point.row, *check.findLaunch(point.launch));
    if (hasError(check.findings)) {
      noteFailure(point.row, predictedResult(std::move(check), m_setup.device));
      return point;
    }
    point.subject.request = compileRequest(experiment, plan, m_sources, m_setup.device.architecture);
    point.program = compile(point.subject.request, pool);
  } catch (const std::exception&) {
    noteFailure(point.row, resultOfException());
  }
  return point;
}

void PointRunner::warmUp(const PreparedPoint& point, const Device& gpu, Executor& executor, const Control& control) {
  Job job{.device = gpu, .subject = point.subject};
  {
    const std::lock_guard lock(m_mutex);
    attachDataFiles(job, m_dataFiles);
  }
  executor.prepare(job, control);
}

const Baseline& PointRunner::baseline(Executor& executor, const Control& control) {
  const std::lock_guard lock(m_choosingBaseline);
  if (!m_baseline) m_baseline = chooseBaseline(m_setup, m_asWritten, m_sources, executor, control);
  return *m_baseline;
}

Result PointRunner::execute(const Device& device, const PreparedPoint& point, const RunOptions& options,
                            Executor& executor, const Control& control, PointOutcome& outcome) {
  const Program& program = point.program.get();
  if (!program.failure.empty())
    return {.status = Status::Invalid, .message = program.failure, .findings = findingsOfFailedCompile(program)};
  Check check = checkPlan(point.subject.plan, &program, device, m_setup.runtime);
  noteLaunch(outcome.row, *check.findLaunch(point.launch));
  Result result = predictedResult(std::move(check), device);
  if (result.status != Status::Ok) return result;

  Job job{.identity = m_setup.file.path, .device = device, .subject = point.subject, .options = options};
  job.subject.program = program;
  if (!options.estimateOnly) job.baseline = baselineFor(point.subject, baseline(executor, control), device, point.size);
  if (job.baseline) {
    outcome.baseline = nameOfBaseline(job.baseline->plan);
    outcome.isBaseline = sameWork(*job.baseline, point.subject);
  }
  {
    const std::lock_guard lock(m_mutex);
    m_compiler = program.compiler;
    if (m_failedBaselines.contains(outcome.baseline)) job.baseline.reset();
    attachDataFiles(job, m_dataFiles);
  }
  outcome.launched = true;
  dispatch(std::move(job), result, executor, control);
  if (const std::string& problem = result.execution.baselineProblem; !problem.empty()) {
    const std::lock_guard lock(m_mutex);
    m_failedBaselines[outcome.baseline] = problem;
  }
  return result;
}

PointOutcome PointRunner::run(const PreparedPoint& point, const RunOptions& options, Executor& executor,
                              const Control& control) {
  try {
    return despiteLosses([&] { return runOn(m_setup.device, point, options, executor, control); });
  } catch (const WorkerLost&) {
    PointOutcome outcome{point.row};
    noteFailure(outcome.row, resultOfException());
    return outcome;
  }
}

std::shared_future<PointOutcome> PointRunner::runIn(ExecutorPool& pool, PreparedPoint point, RunOptions options) {
  return pool.submit<PointOutcome>(
      [this, point = std::move(point), options = std::move(options)](Executor& executor, const Control& control) {
        return run(point, options, executor, control);
      });
}

PointOutcome PointRunner::runOn(const Device& device, const PreparedPoint& point, RunOptions options,
                                Executor& executor, const Control& control) {
  PointOutcome outcome{point.row};
  if (!point.program.valid()) return outcome;
  options.cache = m_options.cache;
  Result result;
  try {
    result = execute(device, point, options, executor, control, outcome);
  } catch (const WorkerLost&) {
    throw;
  } catch (const NoWorkerLeft&) {
    throw;
  } catch (const Interrupted&) {
    throw;
  } catch (const std::exception&) {
    result = resultOfException();
  }
  if (result.status != Status::Ok) {
    noteFailure(outcome.row, result);
    return outcome;
  }
  noteTimes(outcome, result.execution);
  if (!std::isfinite(outcome.row.microseconds.value_or(0))) outcome.row.microseconds.reset();
  outcome.row.verified = result.verified;
  if (outcome.isBaseline)
    outcome.row.verified = expectsMoreThanTheBaseline(point.subject.plan) ? Verified::Subset : Verified::None;
  return outcome;
}

std::string PointRunner::compiler() const {
  const std::lock_guard lock(m_mutex);
  return m_compiler;
}

std::string PointRunner::baselineProblem() const {
  const std::lock_guard lock(m_mutex);
  return m_failedBaselines.empty() ? "" : m_failedBaselines.begin()->second;
}

}  // namespace launchlab
