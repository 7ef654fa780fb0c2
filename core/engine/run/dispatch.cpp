#include "core/engine/run/dispatch.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/error.h"
#include "core/cuda/launch/cuda_error.h"
#include "core/engine/run/input_files.h"
#include "core/engine/run/interpret.h"

namespace launchlab::engine {
namespace {

[[noreturn]] void refuseToLoad(const Job& job, const std::string& driverError) {
  if (driverError == "CUDA_ERROR_INVALID_PTX")
    throw InputError(fmt::format("{}: the driver cannot compile this PTX for the {}.", job.subject.request.sources.path,
                                 job.device.name));
  throw UnsupportedError(
      fmt::format("The driver cannot load the compiled kernel on the {} ({}). Update the driver, or run "
                  "'launchlab fetch-cuda' to get an NVRTC that suits it.",
                  job.device.name, cuda::runtimeErrorFor(driverError)));
}

void noteTimeout(Result& result, const Progress& during, double seconds) {
  result.cudaError.reset();
  result.status = Status::Timeout;
  result.origin = Origin::Gpu;
  result.findings.insert(
      result.findings.begin(),
      {.kind = FindingKind::Timeout,
       .message = fmt::format("{} did not finish within {} s. Look for an endless loop, or a barrier or lock "
                              "that some threads never reach; or allow longer with --timeout.",
                              during.activity, seconds),
       .launch = during.launch});
}

/// A baseline that faults or hangs takes the worker with it, so the subject then runs alone.
Execution executeDespiteBaseline(Job& job, Executor& executor, const Control& control) {
  std::string problem;
  try {
    Execution execution = executor.execute(job, control);
    if (!execution.contextLost || execution.failure || execution.baselineProblem.empty()) return execution;
    problem = execution.baselineProblem;
  } catch (const Interrupted& interruption) {
    if (!interruption.timedOut || !interruption.during.inBaseline) throw;
    problem = "it does not finish in time";
  }
  job.baseline.reset();
  Execution execution = executor.execute(job, control);
  execution.baselineProblem = problem;
  return execution;
}

}  // namespace

bool sameWork(const Variant& a, const Variant& b) {
  const auto sameLaunch = [](const experiment::LaunchPlan& x, const experiment::LaunchPlan& y) {
    return x.kernel == y.kernel && x.steps == y.steps;
  };
  return a.request == b.request && std::ranges::equal(a.plan.launches, b.plan.launches, sameLaunch);
}

void DataFileCache::attachTo(Job& job) {
  const std::lock_guard lock(m_mutex);
  const auto attach = [&](const Variant& variant) {
    job.dataFiles.merge(readDataFiles(variant.plan, m_known));
    m_known.insert(job.dataFiles.begin(), job.dataFiles.end());
  };
  attach(job.subject);
  if (job.baseline) attach(*job.baseline);
}

void dispatch(Job& job, Result& result, Executor& executor, const Control& control) {
  if (hasKind(result.findings, FindingKind::Architecture)) return;  // the program would have no code to load
  try {
    Execution execution = executeDespiteBaseline(job, executor, control);
    if (execution.failure && execution.failure->stage == DeviceFailure::Stage::Load)
      refuseToLoad(job, execution.failure->driverError);
    interpret(result, std::move(execution), job.subject.plan);
  } catch (const Interrupted& interruption) {
    if (!interruption.timedOut) throw;
    noteTimeout(result, interruption.during, job.options.timeoutSeconds);
  }
}

}  // namespace launchlab::engine
