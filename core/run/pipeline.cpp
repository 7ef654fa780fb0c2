#include "core/run/pipeline.h"

#include <fmt/core.h>

#include "core/base/error.h"
#include "core/base/files.h"
#include "core/launch/cuda_error.h"
#include "core/launch/experiment_fixes.h"
#include "core/run/interpret.h"

namespace launchlab {
namespace {

bool sameArguments(const std::vector<Argument>& a, const std::vector<Argument>& b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(), [](const Argument& x, const Argument& y) {
    return x.value == y.value && x.buffer == y.buffer && sameArguments(x.fields, y.fields);
  });
}

/// Whether the device would be asked for the same work.
bool sameWork(const Variant& a, const Variant& b) {
  const auto sameStep = [](const Step& x, const Step& y) {
    return x.config == y.config && x.repeat == y.repeat && sameArguments(x.arguments, y.arguments);
  };
  const auto sameLaunch = [&](const LaunchPlan& x, const LaunchPlan& y) {
    return x.kernel == y.kernel && std::equal(x.steps.begin(), x.steps.end(), y.steps.begin(), y.steps.end(), sameStep);
  };
  return a.request == b.request && std::equal(a.plan.launches.begin(), a.plan.launches.end(), b.plan.launches.begin(),
                                              b.plan.launches.end(), sameLaunch);
}

std::map<std::string, std::string> readDataFiles(const Plan& plan) {
  std::map<std::string, std::string> files;
  for (const auto& [name, path] : plan.symbols) files[path] = readFile(path);
  for (const BufferPlan& buffer : plan.buffers) {
    try {
      if (buffer.init.kind == Init::Kind::File) files[buffer.init.source] = readFile(buffer.init.source);
      if (buffer.expect.kind == Expect::Kind::File) files[buffer.expect.source] = readFile(buffer.expect.source);
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: {}", buffer.place, error.what()));
    }
  }
  return files;
}

class Pipeline {
 public:
  Pipeline(const Setup& setup, Executor& executor, const Control& control)
      : m_setup(setup), m_executor(executor), m_control(control) {}

  template <class Steps>
  Result guarded(const Steps& steps) {
    try {
      steps();
    } catch (const Interrupted& interruption) {
      noteInterruption(interruption);
    } catch (const std::exception&) {
      const Result failure = resultOfException();
      m_result.status = failure.status;
      m_result.message = failure.message;
      m_result.cudaError.reset();
    }
    m_result.device = m_setup.device;
    return std::move(m_result);
  }

  void check() {
    const Experiment experiment = m_setup.experiment();
    m_subject.plan = m_setup.plan(experiment);
    m_subject.request =
        compileRequest(experiment, m_subject.plan, loadSources(experiment), m_setup.device.architecture);
    try {
      const Program program = m_executor.compile(m_subject.request, m_control);
      m_result = judgeCompiled(m_setup, experiment, m_subject.plan, &program);
    } catch (const UnsupportedError& error) {
      // Without a compiler a launch can still be refused, though never approved.
      m_result = judgeCompiled(m_setup, experiment, m_subject.plan, nullptr);
      if (m_result.status == Status::Ok) throw;
      m_result.message = error.what();
    }
  }

  void run(const ExperimentFile& asWritten, const RunOptions& options) {
    const bool wouldCrash = hasKind(m_result.findings, "host-overrun");
    if (m_result.status == Status::Invalid || wouldCrash || !m_result.message.empty()) return;
    if (!m_setup.device.detected() && m_result.status != Status::Ok) return;  // the simulator's limits are the check's
    m_timeoutSeconds = options.timeoutSeconds;
    Job job{m_setup.file.path,
            m_setup.device,
            m_subject,
            options.partial && !m_setup.device.detected() ? std::nullopt : baseline(asWritten),
            readDataFiles(m_subject.plan),
            options};
    if (job.baseline) job.dataFiles.merge(readDataFiles(job.baseline->plan));
    Execution execution = m_executor.execute(job, m_control);
    if (execution.contextLost && !execution.failure) {
      // The baseline faulted and took the process with it.
      const std::string problem = execution.baselineProblem;
      job.baseline.reset();
      execution = m_executor.execute(job, m_control);
      execution.baselineProblem = problem;
    }
    if (execution.failure && execution.failure->stage == DeviceFailure::Stage::Load)
      refuseToLoad(execution.failure->driverError);
    interpret(m_result, std::move(execution), m_subject.plan);
  }

 private:
  [[noreturn]] void refuseToLoad(const std::string& driverError) const {
    if (driverError == "CUDA_ERROR_INVALID_PTX")
      throw InputError(fmt::format("{}: the driver cannot compile this PTX for the {}.", m_subject.request.sources.path,
                                   m_setup.device.name));
    throw UnsupportedError(
        fmt::format("The driver cannot load the compiled kernel on the {} ({}). Update the driver, or run "
                    "scripts/fetch-cuda to get an NVRTC that suits it.",
                    m_setup.device.name, runtimeErrorFor(driverError)));
  }

  [[nodiscard]] std::optional<Variant> baseline(const ExperimentFile& asWritten) const {
    const std::vector<BufferPlan>& buffers = m_subject.plan.buffers;
    const auto wantsIt = [](const BufferPlan& buffer) { return buffer.expect.kind == Expect::Kind::Baseline; };
    if (m_result.status != Status::Ok || std::none_of(buffers.begin(), buffers.end(), wantsIt)) return std::nullopt;
    const Experiment experiment = parseExperiment(asWritten);
    Variant variant{.plan = resolveBaseline(experiment, m_subject.plan, m_setup.device, m_setup.size)};
    variant.request = compileRequest(experiment, variant.plan, m_subject.request.sources, m_setup.device.architecture);
    return sameWork(variant, m_subject) ? std::nullopt : std::optional(std::move(variant));
  }

  void noteInterruption(const Interrupted& interruption) {
    m_result.cudaError.reset();
    m_result.status = interruption.timedOut ? Status::Timeout : Status::Stopped;
    if (!interruption.timedOut) {
      m_result.message = "The run was stopped before it finished.";
      return;
    }
    m_result.origin = Origin::Gpu;
    m_result.findings.insert(
        m_result.findings.begin(),
        {.kind = "timeout",
         .message = fmt::format("{} did not finish within {} s. Look for an endless loop, or a barrier or lock "
                                "that some threads never reach; or allow longer with --timeout.",
                                interruption.during.activity, m_timeoutSeconds),
         .launch = interruption.during.launch});
  }

  const Setup& m_setup;
  Executor& m_executor;
  const Control& m_control;
  Variant m_subject;
  Result m_result;
  double m_timeoutSeconds = 0;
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
