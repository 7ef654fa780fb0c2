#include "core/engine/sweep/point_runner.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/engine/run/fix_trials.h"
#include "core/engine/run/isolation.h"
#include "core/engine/sweep/edits.h"
#include "core/engine/sweep/idle_axes.h"
#include "core/experiment/check/grid_coverage.h"
#include "core/experiment/recorded.h"

namespace launchlab::engine {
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

void noteLaunch(SweepPoint& row, const Result& result, int index) {
  const experiment::CheckedLaunch& launch =
      *std::ranges::find(result.launches, index, &experiment::CheckedLaunch::index);
  row.kernel = launch.kernel;
  row.grid = launch.config.grid;
  row.block = launch.config.block;
  row.shared = launch.config.shared;
  row.registers = launch.facts.registers;
  row.spillBytes = launch.facts.spillBytes;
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
    row.profiles.push_back(withoutFolders(estimate.profile));
    if (total > longest) row.bottleneck = estimate.bottleneck;
    longest = std::max(longest, total);
  }
}

/// A point that does less than its work is quick, and must not win by that.
void failIfShort(Result& result, const Candidate& candidate, const cuda::Device& device) {
  const experiment::Plan& plan = candidate.full.plan;
  const auto isTheFirstCall = [&](const experiment::LaunchPlan& launch) {
    return isSameCall(launch, plan.launches.front());
  };
  if (result.isKnownRight() && !candidate.smaller) return;
  // Another kernel may see to the remainder.
  if (std::ranges::all_of(plan.launches, isTheFirstCall))
    for (Finding& finding :
         experiment::gridsRoundedDown(*candidate.experiment, plan, candidate.full.program.value(), device))
      if (finding.launch == plan.mainLaunch) result.findings.push_back(std::move(finding));
  for (Finding& finding : result.findings) {
    if (!isOneOf(finding.kind, {FindingKind::ShortGrid, FindingKind::GridRoundedDown})) continue;
    finding.severity = Severity::Error;
    result.status = Status::WrongResult;
  }
}

}  // namespace

Profile withoutFolders(Profile profile) {
  const auto shorten = [](std::string& file) { file.erase(0, file.rfind('/') + 1); };
  for (CostlyLine& line : profile.lines) shorten(line.file);
  if (profile.suggestion) shorten(profile.suggestion->file);
  return profile;
}

void noteFailure(SweepPoint& row, const Result& result) {
  row.status = result.status;
  row.reason = result.message;
  row.microseconds.reset();
  row.bottleneck.clear();
  row.profiles.clear();
  row.verified = Verified::None;
  row.retimed = row.tiesWithBest = false;
  const auto error = std::ranges::find_if(result.findings, &Finding::isError);
  if (error == result.findings.end()) return;
  row.kind = nameOf(error->kind);
  row.reason = error->message;
}

Candidate PreparedPoint::compiled() const {
  Candidate whole = candidate;
  whole.full.program = program.get();
  if (whole.smaller) whole.smaller->program = smallerProgram.get();
  return whole;
}

PointRunner::PointRunner(const SweepRequest& request, experiment::Setup setup, std::vector<SweepAxis> axes)
    : m_pipeline(std::move(setup), request.asWritten), m_options(request.options), m_axes(std::move(axes)) {
  m_pipeline.baselines().asWritten();  // a mistake in it is the sweep's, and not each point's
  if (m_pipeline.experiment().recorded) throw UnsupportedError(experiment::nothingToRun);
}

std::shared_future<cuda::Program> PointRunner::compile(const cuda::CompileRequest& request, ExecutorPool& pool) {
  std::string key = fmt::format("{} {}", request.options, request.kernels);
  for (const cuda::RecordArgument& record : request.records)
    key += fmt::format(" {} {} {}", record.kernel, record.position, record.fields);
  if (const auto found = m_programs.find(key); found != m_programs.end()) return found->second;
  if (m_programs.size() == mostProgramsKept) {
    m_programs.erase(m_oldestPrograms.front());
    m_oldestPrograms.pop_front();
  }
  m_oldestPrograms.push_back(key);
  return m_programs[key] = pool.submit<cuda::Program>([request](Executor& executor, const Control& control) {
    return despiteLosses([&] { return executor.compile(request, control); });
  });
}

Edits PointRunner::editsAt(const std::vector<experiment::Scalar>& values) const {
  return pointEdits(m_pipeline.setup(), m_pipeline.experiment(), m_options.launch, m_axes, values);
}

int PointRunner::sweptLaunch(const experiment::Plan& plan) const {
  return m_options.launch && plan.findLaunch(*m_options.launch) != nullptr ? *m_options.launch : plan.mainLaunch;
}

PreparedPoint PointRunner::prepare(const std::vector<experiment::Scalar>& values, experiment::ProblemSize size,
                                   ExecutorPool& pool) {
  PreparedPoint point{{values}};
  try {
    const Candidate& candidate = point.candidate = m_pipeline.prepare(editsAt(values), size);
    point.launch = sweptLaunch(candidate.full.plan);
    const Result predicted = m_pipeline.predict(candidate);
    noteLaunch(point.row, predicted, point.launch);
    if (predicted.status != Status::Ok) {
      noteFailure(point.row, predicted);
      return point;
    }
    if (candidate.smaller) point.smallerProgram = compile(candidate.smaller->request, pool);
    point.program = compile(candidate.full.request, pool);
  } catch (const std::exception&) {
    noteFailure(point.row, resultOfException());
  }
  return point;
}

Result PointRunner::execute(const cuda::Device& device, const PreparedPoint& point, const RunOptions& options,
                            Executor& executor, const Control& control, PointOutcome& outcome) {
  const Candidate candidate = point.compiled();
  Result result = m_pipeline.predict(candidate);
  if (result.status == Status::Invalid) return result;
  noteLaunch(outcome.row, result, point.launch);
  outcome.work = fingerprintOfWork(candidate.full.plan, &*candidate.full.program);
  if (result.status != Status::Ok) return result;
  if (const std::string problem = m_pipeline.whySmallerMisleads(candidate); !problem.empty())
    return {Status::Unsupported, problem};
  {
    const std::lock_guard lock(m_mutex);
    m_compiler = candidate.full.program->compiler;
  }
  outcome.launched = true;
  if (const auto baseline = m_pipeline.execute(candidate, device, options, result, executor, control)) {
    outcome.baseline = baseline->key;
    if (baseline->flaw.empty() && result.execution.baselineProblem.empty()) outcome.baselineName = baseline->name;
    outcome.isBaseline = baseline->isTheCandidate;
  }
  if (result.status == Status::Ok && !options.is<Trial>() && !options.is<EstimateOnly>()) {
    FixTrials(m_pipeline, candidate, options, executor, control).review(result);
    failIfShort(result, candidate, m_pipeline.setup().device);
  }
  return result;
}

PointOutcome PointRunner::run(const PreparedPoint& point, const RunOptions& options, Executor& executor,
                              const Control& control) {
  try {
    return despiteLosses([&] { return runOn(m_pipeline.setup().device, point, options, executor, control); });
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

PointOutcome PointRunner::runOn(const cuda::Device& device, const PreparedPoint& point, RunOptions options,
                                Executor& executor, const Control& control) {
  PointOutcome outcome{point.row};
  if (!point.program.valid()) {
    outcome.work = fingerprintOfWork(point.candidate.full.plan, nullptr);
    return outcome;
  }
  options.cache = m_options.cache;
  options.checks = m_options.checks;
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
    outcome.row.verified = std::ranges::any_of(point.candidate.full.plan.buffers, &experiment::Expect::isIndependent,
                                               &experiment::BufferPlan::expect)
                               ? Verified::Subset
                               : Verified::None;
  outcome.waived = std::move(result.waived);
  for (const Finding& finding : result.findings)
    if (isOneOf(finding.kind, {FindingKind::ConstantReference, FindingKind::NoisyReference}))
      outcome.caveat = finding.message;
  return outcome;
}

std::string PointRunner::compiler() const {
  const std::lock_guard lock(m_mutex);
  return m_compiler;
}

}  // namespace launchlab::engine
