#include "core/engine/worker/message_contents.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/base/error.h"
#include "core/base/memory_units.h"
#include "core/engine/run/job_json.h"

namespace launchlab::engine {
namespace {

void requireSound(bool isSound, std::string_view part) {
  if (!isSound) throw UnsupportedError(fmt::format("A damaged message arrived on the worker's channel ({}).", part));
}

template <class Value>
Value valueAs(const Wire& json) {
  try {
    return json.get<Value>();
  } catch (const Wire::exception&) {
    throw UnsupportedError("A damaged message arrived on the worker's channel (a part is missing or of another type).");
  }
}

bool isAmount(double value) { return std::isfinite(value) && value >= 0; }
bool isElementType(const std::optional<ElementType>& type) { return type <= ElementType::BFloat16; }

/// The ceilings are far above any card, and low enough for the rules to multiply them and count through them.
void requireSound(const cuda::Device& gpu) {
  const cuda::Limits& limits = gpu.limits;
  const auto within = [](uint64_t least, uint64_t most, std::initializer_list<uint64_t> values) {
    return std::ranges::all_of(values, [&](uint64_t value) { return value >= least && value <= most; });
  };
  requireSound(gpu.detected() && within(10, 9999, {static_cast<uint64_t>(gpu.architecture)}) &&
                   within(1, 1 << 14, {gpu.sms, limits.blocksPerSm, limits.registersPerThread}) &&
                   isAmount(gpu.bandwidthGbPerSecond) && isAmount(gpu.clockMhz),
               "a GPU's description");
  requireSound(within(warpSize, 1 << 14, {limits.threadsPerBlock, limits.threadsPerSm}) &&
                   within(1, 1 << 14, {limits.block[0], limits.block[1], limits.block[2]}) &&
                   within(1, 1 << 14, {limits.registerUnit, limits.warpGranularity, limits.sharedUnit}) &&
                   within(1, INT64_MAX, {limits.grid[0], limits.grid[1], limits.grid[2]}) &&
                   within(1, 1 << 26, {limits.registersPerSm, limits.registersPerBlock, limits.sharedPerSm}) &&
                   within(0, 1 << 26, {limits.sharedPerBlock, limits.sharedPerBlockOptIn, limits.sharedReserved}) &&
                   within(0, 1 << 10, {limits.clusterBlocks}),
               "a GPU's limits");
}

void requireSound(const cuda::Kernel& kernel) {
  const cuda::KernelFacts& facts = kernel.facts;
  requireSound(facts.registers <= 1 << 16 && facts.barriers <= 1 << 16, "a kernel's needs");
  for (const cuda::KernelParameter& parameter : kernel.parameters)
    requireSound(parameter.kind <= cuda::KernelParameter::Kind::Record && isElementType(parameter.element),
                 "a kernel's parameter");
}

void requireSound(const OutputReport& output, const experiment::Plan& plan) {
  const experiment::BufferPlan* buffer = plan.findBuffer(output.buffer);
  requireSound(buffer != nullptr && buffer->type == output.type && buffer->shape == output.shape, "an output's buffer");
  requireSound(!output.launchAlone || plan.findLaunch(*output.launchAlone) != nullptr, "an output's launch");
  const experiment::Comparison& comparison = output.comparison;
  const uint64_t elements = experiment::elementCount(output.shape);
  const auto isElement = [&](const experiment::ComparedElement& element) {
    return element.index < elements && element.state <= experiment::ElementState::Unwritten;
  };
  const bool leavesSome = comparison.unwritten != 0 || !comparison.map.unwritten.empty();
  requireSound(std::max({comparison.right, comparison.wrong, comparison.unwritten, comparison.unchecked}) <= elements &&
                   (!leavesSome || std::max(comparison.firstUnwritten, comparison.lastUnwritten) < elements) &&
                   (!comparison.firstWrong || isElement(*comparison.firstWrong)) &&
                   std::ranges::all_of(comparison.worst, isElement) &&
                   std::ranges::all_of(comparison.samples, isElement) &&
                   comparison.errorsByDecade.size() == experiment::Comparison::decades &&
                   comparison.wrongByDecade.size() == experiment::Comparison::decades,
               "an output's comparison");
}

void requireSound(const AccessLog& log) {
  for (const LoggedArray& array : log.arrays)
    requireSound(array.space <= LoggedArray::Space::Local && array.elementBytes != 0, "a logged array");
  for (const WarpAccess& access : log.accesses)
    requireSound(access.array < log.arrays.size() && access.line < log.lines.size() && access.bytes >= 1 &&
                     access.bytes <= widestAccess,
                 "a logged access");
}

void requireSoundLaunches(const Execution& execution, const Job& job) {
  const auto isLaunch = [&](const std::optional<int>& index) {
    return !index || job.subject.plan.findLaunch(*index) != nullptr;
  };
  if (const std::optional<DeviceFailure>& failure = execution.failure) {
    const bool faulted = failure->stage == DeviceFailure::Stage::Kernel && job.venue == cuda::Venue::Gpu;
    requireSound(
        failure->stage <= DeviceFailure::Stage::Kernel && isLaunch(failure->launch) && (failure->launch || !faulted),
        "a failure");
  }
  for (const auto& [index, timing] : execution.timings) {
    const experiment::Spread& spread = timing.spread;
    const std::array times{spread.least, spread.lowerQuartile, spread.median, spread.upperQuartile, spread.most};
    requireSound(isLaunch(index) && timing.cache <= CacheState::Cold &&
                     std::ranges::all_of(times, [](double time) { return std::isfinite(time); }),
                 "a timing");
  }
  for (const auto& [index, estimate] : execution.estimates)
    requireSound(isLaunch(index) && isLaunch(estimate.profile.launch) &&
                     estimate.profile.arithmetic <= GpuPart::Tensor && estimate.profile.part <= GpuPart::Tensor,
                 "an estimate");
  for (const Finding& finding : execution.observed.findings)
    requireSound(isLaunch(finding.launch) && finding.severity <= Severity::Advice && finding.kind <= lastFindingKind,
                 "a finding");
}

}  // namespace

cuda::Environment environmentIn(const Message& answer) {
  auto environment = valueAs<cuda::Environment>(answer.body);
  for (const cuda::Device& gpu : environment.driver.gpus) requireSound(gpu);
  return environment;
}

cuda::Program programIn(const Message& answer, const cuda::CompileRequest& request) {
  auto program = valueAs<cuda::Program>(answer.body);
  for (const auto& [name, kernel] : program.kernels) requireSound(kernel);
  for (const auto& [name, variable] : program.variables) requireSound(isElementType(variable.element), "a variable");
  if (!program.failure.empty()) return program;
  for (const std::string& name : request.kernels) requireSound(program.kernels.contains(name), "a kernel is missing");
  return program;
}

Execution executionIn(Message answer, const Job& job) {
  auto execution = valueAs<Execution>(answer.body);
  const std::vector<std::string*> bulk = bulkOf(execution);
  requireSound(bulk.size() == answer.attachments.size() && (!execution.accessLog || job.options.is<AccessQuery>()),
               "its attachments");
  // A recording is too large to check, so it is taken only from this machine's own worker.
  requireSound(!execution.recording || (job.options.is<DebugQuery>() && job.device.host.empty()), "a recording");
  for (size_t part = 0; part < bulk.size(); ++part) *bulk[part] = std::move(answer.attachments[part]);

  requireSoundLaunches(execution, job);
  for (const OutputReport& output : execution.outputs) requireSound(output, job.subject.plan);
  if (execution.accessLog) requireSound(*execution.accessLog);
  // These become the names of files.
  for (const auto& [name, contents] : execution.keptOutputs)
    requireSound(job.subject.plan.findBuffer(name) != nullptr, "a saved output");
  return execution;
}

Progress progressIn(const Message& message) { return valueAs<Progress>(message.body); }
std::string textIn(const Message& message) { return valueAs<std::string>(message.body); }
Job jobIn(const Message& request) { return valueAs<Job>(request.body); }

}  // namespace launchlab::engine
