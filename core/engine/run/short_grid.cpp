#include "core/engine/run/short_grid.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/arithmetic.h"
#include "core/base/units.h"
#include "core/experiment/check/grid_coverage.h"

namespace launchlab::engine {
namespace {

uint64_t threadsOf(const experiment::LaunchPlan& launch) {
  return saturatingMultiply(launch.config().grid[0], launch.config().block[0]);
}

bool mayFallShort(const experiment::LaunchPlan& launch, const experiment::BufferPlan& buffer) {
  const uint64_t elements = experiment::elementCount(buffer.shape);
  const std::vector<experiment::Argument>& arguments = launch.steps.front().arguments;
  const auto isWholeBuffer = [&](const experiment::Argument& argument) {
    return argument.buffer == buffer.name && experiment::numberOf(argument.value) == 0;
  };
  const auto isItsSize = [&](const experiment::Argument& argument) {
    return argument.kind == experiment::Argument::Kind::Value && experiment::numberOf(argument.value) == elements;
  };
  return axesUsed(launch.config().grid) == 1 && axesUsed(launch.config().block) == 1 && threadsOf(launch) < elements &&
         std::ranges::any_of(arguments, isWholeBuffer) && std::ranges::any_of(arguments, isItsSize);
}

/// One more than the index of the last element that differs. Without `before`, they all began as zero.
uint64_t endOfChanges(const experiment::Array* before, const experiment::Array& after) {
  const std::span<const char> bytes = after.bytes();
  size_t end = bytes.size();
  while (end > 0 && bytes[end - 1] == (before != nullptr ? before->bytes()[end - 1] : 0)) --end;
  return ceilDiv(end, experiment::sizeOf(after.type()));
}

/// The last few threads may have left their elements as they were. Folding an array in half is meant to stop there.
bool endsWithTheGrid(uint64_t changed, uint64_t threads, uint64_t elements) {
  return changed <= threads && threads - changed < std::min<uint64_t>(warpSize, ceilDiv(threads, 4)) &&
         changed != elements / 2 && changed != ceilDiv(elements, 2);
}

}  // namespace

Findings shortGrids(const experiment::Plan& plan, StagedRun& run, HostData& data) {
  Findings findings;
  for (const experiment::BufferPlan& buffer : plan.buffers) {
    if (buffer.expect.kind != experiment::Expect::Kind::Baseline || !buffer.init.hasContents()) continue;
    const uint64_t elements = experiment::elementCount(buffer.shape);
    std::optional<uint64_t> changed;
    for (const experiment::LaunchPlan& launch : plan.launches) {
      const auto isOfThisLaunch = [&](const Finding& finding) { return finding.launch == launch.index; };
      if (!mayFallShort(launch, buffer) || std::ranges::any_of(findings, isOfThisLaunch)) continue;
      if (!changed)
        changed = endOfChanges(needsMaking(buffer) ? data.contents(buffer).get() : nullptr, run.download(buffer));
      const uint64_t threads = threadsOf(launch);
      if (!endsWithTheGrid(*changed, threads, elements)) continue;
      findings.push_back(
          {.kind = FindingKind::ShortGrid,
           .severity = Severity::Warning,
           .message = fmt::format("{} has {} for {}, and nothing changed from {}{} on. Is its grid too small?",
                                  launch.kernel, counted(threads, "thread"), counted(elements, "element"), buffer.name,
                                  experiment::formatIndex(buffer.shape, threads)),
           .value = threads,
           .limit = elements,
           .launch = launch.index,
           .buffer = buffer.name});
    }
  }
  return findings;
}

const experiment::LaunchPlan* launchWithAThreadForEachWritten(const OutputReport& output,
                                                              const experiment::Plan& plan) {
  const uint64_t written = experiment::elementCount(output.shape) - output.comparison.map.unwritten.count();
  const auto found = std::ranges::find_if(plan.launches, [&](const experiment::LaunchPlan& launch) {
    return experiment::threadsInAll(launch) == written && output.launchAlone.value_or(launch.index) == launch.index;
  });
  return found != plan.launches.end() ? &*found : nullptr;
}

std::string asksIfGridIsTooSmall(const experiment::LaunchPlan& launch, const OutputReport& output) {
  return fmt::format(" {} has {} for {}: is its grid too small?", launch.kernel,
                     counted(experiment::threadsInAll(launch), "thread"),
                     counted(experiment::elementCount(output.shape), "element"));
}

}  // namespace launchlab::engine
