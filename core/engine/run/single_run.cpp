#include "core/engine/run/single_run.h"

#include <utility>

#include "core/base/error.h"
#include "core/engine/debug/guilty_values.h"
#include "core/engine/run/fix_trials.h"
#include "core/engine/run/guess_review.h"
#include "core/engine/run/interpret.h"
#include "core/experiment/check/experiment_fixes.h"
#include "core/experiment/check/grid_coverage.h"
#include "core/experiment/recorded.h"

namespace launchlab::engine {
namespace {

constexpr double secondsForGuiltyValues = 1;
/// For the full size on the simulator, where a smaller one was meant to run and nobody set a limit.
constexpr double secondsAtTheFullSize = 10;

template <class Steps>
Result guarded(Result result, const cuda::Device& device, const Steps& steps) {
  std::optional<Result> failure;
  try {
    steps(result);
  } catch (const Interrupted&) {
    failure = {Status::Stopped, "The run was stopped before it finished."};
  } catch (const std::exception&) {
    failure = resultOfException();
  }
  if (failure) {
    result.status = failure->status;
    result.message = failure->message;
    result.cudaError.reset();
  }
  result.device = device;
  return result;
}

Result judgeWithFixes(const experiment::Setup& setup, const experiment::Experiment& experiment,
                      const experiment::Plan& plan, const cuda::Program* program) {
  if (program != nullptr && !program->failure.empty()) return resultOfFailedCompile(*program, setup.device);
  return predictedResult(experiment::checkExperiment(setup, experiment, plan, program), setup.device);
}

}  // namespace

void SingleRun::judge(Result& result, Executor& executor, const Control& control) {
  m_candidate = m_pipeline.emplace(m_setup, m_asWritten).prepare({}, experiment::ProblemSize::Full);
  const experiment::Experiment& experiment = *m_candidate.experiment;
  executor.aimAt(m_setup.device);
  try {
    Pipeline::compile(m_candidate, executor, control);
    result = judgeWithFixes(m_setup, experiment, m_candidate.full.plan, &*m_candidate.full.program);
  } catch (const UnsupportedError& error) {
    // Without a compiler a launch can still be refused, though never approved.
    result = judgeWithFixes(m_setup, experiment, m_candidate.full.plan, nullptr);
    if (result.status == Status::Ok) throw;
    result.message = error.what();
  }
}

Result SingleRun::check(Executor& executor, const Control& control) {
  return guarded({}, m_setup.device, [&](Result& result) {
    judge(result, executor, control);
    const std::optional<cuda::Program>& program = m_candidate.full.program;
    if (program && result.status != Status::Invalid && !m_candidate.experiment->recorded)
      FixTrials(*m_pipeline, m_candidate, m_options, executor, control).review(result);
    excusePredictedErrors(result, m_setup, *m_candidate.experiment, program ? &*program : nullptr);
  });
}

Result SingleRun::start(Executor& executor, const Control& control) {
  Result outcome = guarded({}, m_setup.device, [&](Result& result) {
    judge(result, executor, control);
    if (m_candidate.experiment->recorded) throw UnsupportedError(experiment::nothingToRun);
    if (result.status == Status::Invalid || !result.message.empty()) return;
    const Result predicted = result;
    run(result, executor, control);
    if (m_options.isQuery() || m_options.is<EstimateOnly>()) return;
    if (result.origin == Origin::Gpu && result.status == Status::Ok && m_options.checks) {
      result.checks = Checks::Pending;
      return;
    }
    if (result.origin == Origin::Gpu && result.status != Status::Rejected && m_options.checks)
      checkBesideGpu(result, executor, control);
    review(result, executor, control);
    if (result.origin != Origin::Simulator || !m_options.timed || result.status != Status::Ok) return;
    // The run's verdict stands without an estimate, even after Stop.
    const Result estimated =
        guarded(predicted, m_setup.device, [&](Result& own) { own = estimate(own, executor, control); });
    result.execution.estimates = estimated.execution.estimates;
    result.estimatedSize = estimated.estimatedSize;
  });
  outcome.runRequested = true;
  return outcome.checks != Checks::Pending ? withProfiles(std::move(outcome), executor, control) : outcome;
}

Result SingleRun::finish(Result result, Executor& executor, const Control& control) {
  if (result.checks != Checks::Pending) return result;
  executor.aimAt(m_setup.device);
  Result checked = guarded(result, m_setup.device, [&](Result& own) { checkBesideGpu(own, executor, control); });
  if (checked.status > Status::Stopped) {
    Result reviewed = guarded(checked, m_setup.device, [&](Result& own) { review(own, executor, control); });
    if (reviewed.status > Status::Stopped) return withProfiles(std::move(reviewed), executor, control);
    // What was found stands without the rest, unless a guess may be behind it.
    if (m_candidate.experiment->guesses.empty()) return checked;
    checked = std::move(reviewed);
  }
  result.checks = Checks::None;
  result.checksNote = checked.status == Status::Stopped ? "It was stopped first." : checked.message;
  return result;
}

Result SingleRun::withProfiles(Result result, Executor& executor, const Control& control) {
  if (result.execution.timings.empty()) return result;
  // The verdict stands without them, even after Stop.
  result.profilesBesideGpu = guarded({}, m_setup.device, [&](Result& own) {
                               own.profilesBesideGpu =
                                   m_pipeline->profile(m_candidate, m_options.cache, executor, control);
                             }).profilesBesideGpu;
  return result;
}

void SingleRun::run(Result& result, Executor& executor, const Control& control) {
  const bool simulated = m_setup.device.venue() == cuda::Venue::Simulator;
  if (hasKind(result.findings, FindingKind::HostOverrun) || hasKind(result.findings, FindingKind::HostPointer)) return;
  if (simulated && result.status != Status::Ok) return;  // the simulator's limits are the check's
  if (result.status == Status::Ok) warnOfGuessedData(result, *m_candidate.experiment);
  RunOptions options = m_options;
  if (options.is<EstimateOnly>()) {
    result = estimate(result, executor, control);
    if (result.status != Status::Ok) return;
    result.status = Status::Partial;
    result.message = "Only a few blocks were simulated, for the estimate, so no output was verified.";
    return;
  }
  if (simulated) {
    Candidate smaller = m_pipeline->prepare({}, experiment::ProblemSize::Simulator);
    smaller.full = m_candidate.full;
    Pipeline::compile(smaller, executor, control);
    // Only the full size can show that a grid is too small for it, and such a grid has little work.
    const bool prefersFull =
        !m_pipeline->whySmallerMisleads(smaller).empty() ||
        (smaller.smaller &&
         experiment::coversOnlyTheSmaller(smaller.full.plan, smaller.smaller->plan, *smaller.full.program) &&
         m_pipeline->spotCheck(m_candidate, SpotEffort::Thorough, executor, control).checks == Checks::All);
    if (!prefersFull)
      m_candidate = std::move(smaller);
    else if (options.timeoutSeconds == 0)
      options.timeoutSeconds = secondsAtTheFullSize;
  }
  m_baseline = m_pipeline->execute(m_candidate, m_setup.device, options, result, executor, control);
}

void SingleRun::checkBesideGpu(Result& result, Executor& executor, const Control& control) {
  takeSpotCheck(result, m_pipeline->checkBesideGpu(m_candidate, SpotEffort::Brief, executor, control));
  if (result.reference != Reference::Baseline || result.status != Status::Ok) return;
  const std::string flaw = m_pipeline->baselines().simulatedFlaw(m_baseline.value(), executor, control);
  if (!flaw.empty()) withdrawBaseline(result, m_candidate.full.plan, flaw);
}

void SingleRun::review(Result& result, Executor& executor, const Control& control) {
  FixTrials(*m_pipeline, m_candidate, m_options, executor, control).review(result);
  excuseErrorsOfARun(result, *m_pipeline, m_candidate, executor, control);
  addGuiltyValues(result, executor, control);
}

void SingleRun::addGuiltyValues(Result& result, Executor& executor, const Control& control) {
  cuda::Device simulated = m_setup.device;
  simulated.ordinal = -1;
  const auto overruns = [](const Finding& finding) {
    return isOneOf(finding.kind, {FindingKind::OutOfBounds, FindingKind::Misaligned}) && finding.isError() &&
           finding.block && finding.launch;
  };
  const auto first = std::ranges::find_if(result.findings, overruns);
  if (first == result.findings.end() || !simulated.host.empty() || cuda::isCompiledCode(sources().path)) return;
  const DebugQuery query{first->launch, first->block.value_or(Dim3{})};
  // The verdict stands without them, even after Stop.
  Result recorded = guarded({}, simulated, [&](Result& own) {
    m_pipeline->execute(m_candidate, simulated,
                        {.timed = false, .timeoutSeconds = secondsForGuiltyValues, .mode = query}, own, executor,
                        control);
  });
  if (!recorded.execution.recording) return;
  const Playback playback(std::move(*recorded.execution.recording));
  for (Finding& finding : result.findings)
    if (overruns(finding) && finding.launch == query.launch && finding.block == query.block)
      if (const std::string values = guiltyValuesText(playback, finding, sources()); !values.empty())
        finding.message += (finding.count > 1 ? " The first time, " : " At that moment, ") + values + ".";
}

Result SingleRun::estimate(Result predicted, Executor& executor, const Control& control) {
  const auto estimateAt = [&](experiment::ProblemSize size, RunOptions options) {
    const Candidate sized = m_pipeline->atSize(m_candidate, size, executor, control);
    Result result = predicted;
    result.estimatedSize = sized.size();
    if (!options.is<EstimateOnly>()) options.mode = EstimateOnly{};
    m_pipeline->execute(sized, m_setup.device, options, result, executor, control);
    return result;
  };
  std::optional<Result> full;
  const experiment::ProblemSize size =
      sizeToEstimateAt(*m_candidate.experiment, m_options, [&](const RunOptions& quickly) {
        full = estimateAt(experiment::ProblemSize::Full, quickly);
        return !full->execution.estimates.empty();
      });
  return full && size == experiment::ProblemSize::Full ? std::move(*full) : estimateAt(size, m_options);
}

Result predictCompiled(const experiment::Setup& setup, const experiment::Experiment& experiment,
                       const experiment::Plan& plan, const cuda::Program* program) {
  Result result = judgeWithFixes(setup, experiment, plan, program);
  excusePredictedErrors(result, setup, experiment, program);
  return result;
}

Result checkSetup(const experiment::Setup& setup, Executor& executor, const Control& control) {
  return SingleRun(setup, setup.file, {}).check(executor, control);
}

Result runSetup(const experiment::Setup& setup, const experiment::ExperimentFile& asWritten, const RunOptions& options,
                Executor& executor, const Control& control) {
  SingleRun run(setup, asWritten, options);
  return run.finish(run.start(executor, control), executor, control);
}

}  // namespace launchlab::engine
