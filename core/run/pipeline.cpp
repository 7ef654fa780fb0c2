#include "core/run/pipeline.h"

#include <utility>

#include "core/base/error.h"
#include "core/compile/recorded_kernel.h"
#include "core/launch/experiment_fixes.h"
#include "core/launch/grid_coverage.h"
#include "core/launch/host_rules.h"
#include "core/run/baseline.h"
#include "core/run/dispatch.h"
#include "core/run/estimate_size.h"
#include "core/run/interpret.h"

namespace launchlab {
namespace {

class Pipeline {
 public:
  Pipeline(const Setup& setup, Executor& executor, const Control& control)
      : m_setup(setup), m_executor(executor), m_control(control) {}

  template <class Steps>
  Result guarded(const Steps& steps) {
    try {
      steps();
    } catch (const Interrupted&) {
      fail({Status::Stopped, "The run was stopped before it finished."});
    } catch (const std::exception&) {
      fail(resultOfException());
    }
    m_result.device = m_setup.device;
    return std::move(m_result);
  }

  void check() {
    m_experiment = m_setup.experiment();
    m_subject.plan = m_setup.plan(m_experiment);
    m_subject.request = compileRequest(m_experiment, m_subject.plan, loadSources(m_experiment, m_setup.unsaved),
                                       m_setup.device.architecture);
    m_executor.aimAt(m_setup.device);
    try {
      m_program = m_executor.compile(m_subject.request, m_control);
      m_result = judgeCompiled(m_setup, m_experiment, m_subject.plan, &m_program);
    } catch (const UnsupportedError& error) {
      // Without a compiler a launch can still be refused, though never approved.
      m_result = judgeCompiled(m_setup, m_experiment, m_subject.plan, nullptr);
      if (m_result.status == Status::Ok) throw;
      m_result.message = error.what();
    }
  }

  void run(const ExperimentFile& asWritten, const RunOptions& options) {
    requireCode(m_subject.request.sources);
    const bool wouldCrash = hasKind(m_result.findings, "host-overrun") || hasKind(m_result.findings, "host-pointer");
    const bool simulated = !m_setup.device.detected();
    if (m_result.status == Status::Invalid || wouldCrash || !m_result.message.empty()) return;
    if (simulated && m_result.status != Status::Ok) return;  // the simulator's limits are the check's
    if (options.estimateOnly) return estimateAlone(options);

    Job job{.identity = m_setup.file.path, .device = m_setup.device, .subject = m_subject, .options = options};
    Baseline baseline;
    if (m_result.status == Status::Ok && !((options.partial || options.trace) && simulated)) {
      baseline = chooseBaseline(m_setup, parseExperiment(asWritten), m_subject.request.sources, m_executor, m_control);
      job.baseline = baselineFor(m_subject, baseline, m_setup.device, m_setup.size);
    }
    if (job.baseline && sameWork(*job.baseline, m_subject)) job.baseline.reset();
    if (job.baseline && leavesWorkUndone(baseline.experiment, job.baseline->plan)) {
      job.baseline.reset();
      m_result.findings.push_back(
          {"baseline", Severity::Advice,
           "As written, the experiment has a short grid or upload, so this was not compared with it."});
    }
    attachDataFiles(job, m_dataFiles);
    dispatchDoubtingBaseline(std::move(job), baseline);
    explainBaseline(baseline, m_subject.plan, m_result.findings);
    if (simulated && options.timed && m_result.status == Status::Ok) addEstimate(options);
  }

 private:
  void fail(const Result& failure) {
    m_result.status = failure.status;
    m_result.message = failure.message;
    m_result.cudaError.reset();
  }

  /// A GPU lets small overruns and races pass, so a baseline that it ran is looked into before it convicts.
  void dispatchDoubtingBaseline(Job job, const Baseline& baseline) {
    const Result predicted = m_result;
    dispatch(job, m_result, m_executor, m_control);
    if (!job.baseline || !job.device.detected() || !hasKind(m_result.findings, "mismatch")) return;
    const std::string flaw = simulatedFlaw(baseline, m_setup, m_executor, m_control);
    if (flaw.empty()) return;
    job.baseline.reset();
    m_result = predicted;
    dispatch(std::move(job), m_result, m_executor, m_control);
    m_result.findings.push_back(unusableBaseline(flaw));
    sortBySeverity(m_result.findings);
  }

  /// Comparing with such a baseline would blame its fix.
  [[nodiscard]] bool leavesWorkUndone(const Experiment& experiment, const Plan& plan) const {
    return hasKind(hostFindings(plan, m_setup.device), "copy-size") ||
           !gridsRoundedDown(experiment, plan, m_program).empty();
  }

  Result estimateAt(ProblemSize size, RunOptions options) {
    Variant variant{.plan = resolve(m_experiment, m_setup.device, size)};
    variant.request =
        compileRequest(m_experiment, variant.plan, m_subject.request.sources, m_setup.device.architecture);
    const Program program = m_executor.compile(variant.request, m_control);
    Setup sized = m_setup;
    sized.size = size;
    Result result = judgeCompiled(sized, m_experiment, variant.plan, &program);
    result.estimatedSize = size;
    if (result.status != Status::Ok) return result;
    options.estimateOnly = true;
    Job job{.identity = m_setup.file.path, .device = m_setup.device, .subject = std::move(variant), .options = options};
    attachDataFiles(job, m_dataFiles);
    dispatch(std::move(job), result, m_executor, m_control);
    return result;
  }

  Result estimate(const RunOptions& options) {
    std::optional<Result> full;
    const ProblemSize size = sizeToEstimateAt(m_experiment, options, [&](const RunOptions& quickly) {
      full = estimateAt(ProblemSize::Full, quickly);
      return !full->execution.estimates.empty();
    });
    return full && size == ProblemSize::Full ? std::move(*full) : estimateAt(size, options);
  }

  void estimateAlone(const RunOptions& options) {
    m_result = estimate(options);
    if (m_result.status != Status::Ok) return;
    m_result.status = Status::Partial;
    m_result.message = "Only a few blocks were simulated, for the estimate, so no output was verified.";
  }

  void addEstimate(const RunOptions& options) {
    try {
      Result estimated = estimate(options);
      m_result.execution.estimates = std::move(estimated.execution.estimates);
      m_result.estimatedSize = estimated.estimatedSize;
    } catch (const std::exception&) {
      return;  // the run's verdict stands without an estimate, even after Stop
    }
  }

  const Setup& m_setup;
  Executor& m_executor;
  const Control& m_control;
  Experiment m_experiment;
  Variant m_subject;
  Program m_program;
  DataFiles m_dataFiles;
  Result m_result;
};

}  // namespace

Result judgeCompiled(const Setup& setup, const Experiment& experiment, const Plan& plan, const Program* program) {
  if (program != nullptr && !program->failure.empty())
    return {.status = Status::Invalid,
            .message = program->failure,
            .device = setup.device,
            .findings = findingsOfFailedCompile(*program)};
  return predictedResult(checkExperiment(setup, experiment, plan, program), setup.device);
}

Result checkSetup(const Setup& setup, Executor& executor, const Control& control) {
  Pipeline pipeline(setup, executor, control);
  return pipeline.guarded([&] { pipeline.check(); });
}

Result runSetup(const Setup& setup, const ExperimentFile& asWritten, const RunOptions& options, Executor& executor,
                const Control& control) {
  Pipeline pipeline(setup, executor, control);
  Result result = pipeline.guarded([&] {
    pipeline.check();
    pipeline.run(asWritten, options);
  });
  result.runRequested = true;
  return result;
}

}  // namespace launchlab
