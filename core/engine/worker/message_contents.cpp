#include "core/engine/worker/message_contents.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "core/base/error.h"
#include "core/base/memory_units.h"
#include "core/engine/run/job_json.h"

namespace launchlab {
namespace {

void requireSound(bool isSound, std::string_view part) {
  if (!isSound) throw UnsupportedError(fmt::format("A damaged message arrived on the worker's channel ({}).", part));
}

/// The library would cast any float to an integer member, which is undefined when it does not fit.
void requireFloatsInPlace(const nlohmann::json& json, std::string_view key, bool isJob) {
  static const std::set<std::string_view> inAny{
      "bandwidthGbPerSecond", "clockMhz",         "least",    "lowerQuartile", "median", "upperQuartile", "most",
      "microseconds",         "warpInstructions", "relative", "absolute",      "got",    "want",          "error"};
  static const std::set<std::string_view> inJobs{"value", "values", "low",  "high",          "scale",
                                                 "rtol",  "atol",   "best", "timeoutSeconds"};
  if (json.is_number_float())
    requireSound(inAny.contains(key) || (isJob && inJobs.contains(key)), "a float for an integer");
  if (!json.is_structured()) return;
  for (auto item = json.begin(); item != json.end(); ++item) {
    const std::string_view inner = json.is_array() ? key : std::string_view(item.key());
    // A plan's parameters have the user's names, and may all be floats.
    if (!(isJob && key == "parameters" && json.is_object() && item->is_number()))
      requireFloatsInPlace(*item, inner, isJob);
  }
}

template <class Value>
Value valueAs(const nlohmann::json& json) {
  requireFloatsInPlace(json, {}, std::is_same_v<Value, Job>);
  try {
    return json.get<Value>();
  } catch (const nlohmann::json::exception&) {
    throw UnsupportedError("A damaged message arrived on the worker's channel (a part is missing or of another type).");
  }
}

bool isAmount(double value) { return std::isfinite(value) && value >= 0; }
bool isElementType(const std::optional<ElementType>& type) { return type <= ElementType::BFloat16; }

/// The ceilings are far above any card, and low enough for the rules to multiply them and count through them.
void requireSound(const Device& gpu) {
  const Limits& limits = gpu.limits;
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

void requireSound(const Kernel& kernel) {
  const KernelFacts& facts = kernel.facts;
  requireSound(facts.registers <= 1 << 16 && facts.barriers <= 1 << 16, "a kernel's needs");
  for (const KernelParameter& parameter : kernel.parameters)
    requireSound(parameter.kind <= KernelParameter::Kind::Record && isElementType(parameter.element),
                 "a kernel's parameter");
}

void requireSound(const OutputReport& output, const Plan& plan) {
  const BufferPlan* buffer = plan.findBuffer(output.buffer);
  requireSound(buffer != nullptr && buffer->type == output.type && buffer->shape == output.shape, "an output's buffer");
  requireSound(!output.launchAlone || plan.findLaunch(*output.launchAlone) != nullptr, "an output's launch");
  const Comparison& comparison = output.comparison;
  const uint64_t elements = elementCount(output.shape);
  const auto isElement = [&](const ComparedElement& element) {
    return element.index < elements && element.verdict <= Verdict::Unwritten;
  };
  const bool leavesSome = comparison.unwritten != 0 || !comparison.map.unwritten.empty();
  requireSound(std::max({comparison.right, comparison.wrong, comparison.unwritten, comparison.unchecked}) <= elements &&
                   (!leavesSome || std::max(comparison.firstUnwritten, comparison.lastUnwritten) < elements) &&
                   (!comparison.firstWrong || isElement(*comparison.firstWrong)) &&
                   std::ranges::all_of(comparison.worst, isElement) &&
                   std::ranges::all_of(comparison.samples, isElement) &&
                   comparison.errorsByDecade.size() == Comparison::decades,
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
    const bool faulted = failure->stage == DeviceFailure::Stage::Kernel && job.venue == Venue::Gpu;
    requireSound(
        failure->stage <= DeviceFailure::Stage::Kernel && isLaunch(failure->launch) && (failure->launch || !faulted),
        "a failure");
  }
  for (const auto& [index, timing] : execution.timings) {
    const Spread& spread = timing.spread;
    const std::array times{spread.least, spread.lowerQuartile, spread.median, spread.upperQuartile, spread.most};
    requireSound(isLaunch(index) && timing.cache <= CacheState::Cold &&
                     std::ranges::all_of(times, [](double time) { return std::isfinite(time); }),
                 "a timing");
  }
  for (const auto& [index, estimate] : execution.estimates) requireSound(isLaunch(index), "an estimate");
  for (const Finding& finding : execution.observed.findings)
    requireSound(isLaunch(finding.launch) && finding.severity <= Severity::Advice && finding.kind <= lastFindingKind,
                 "a finding");
}

}  // namespace

Environment environmentIn(const Message& answer) {
  const auto part = [&](const char* key) { return answer.body.contains(key) ? answer.body[key] : nlohmann::json(); };
  Environment environment{valueAs<GpuReport>(part("driver")), valueAs<int>(part("nvrtc")),
                          valueAs<std::string>(part("compiler_problem"))};
  for (const Device& gpu : environment.driver.gpus) requireSound(gpu);
  return environment;
}

Program programIn(const Message& answer, const CompileRequest& request) {
  auto program = valueAs<Program>(answer.body);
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

}  // namespace launchlab
