#include "core/engine/run/isolation.h"

#include <algorithm>
#include <ranges>

#include "core/experiment/check/grid_coverage.h"

namespace launchlab::engine {
namespace {

bool feeds(const BufferUse& use, const experiment::LaunchPlan& writer, const experiment::LaunchPlan& reader,
           const std::string& except = {}) {
  return std::ranges::any_of(writer.buffers(), [&](const std::string& buffer) {
    return buffer != except && use.of(writer, buffer).writes && use.of(reader, buffer).reads;
  });
}

}  // namespace

bool isSameCall(const experiment::LaunchPlan& a, const experiment::LaunchPlan& b) {
  return a.kernel == b.kernel &&
         std::ranges::equal(a.steps, b.steps, {}, &experiment::Step::arguments, &experiment::Step::arguments);
}

std::optional<Isolation> withoutTwins(const experiment::Plan& plan, const BufferUse& use,
                                      const experiment::LaunchPlan& launch) {
  Isolation pass{launch.index};
  const experiment::LaunchPlan* widest = nullptr;
  bool isNeeded = false;
  for (const experiment::LaunchPlan& other : std::views::reverse(plan.launches)) {
    if (other.index == launch.index) continue;
    if (!isSameCall(other, launch)) {
      isNeeded = isNeeded || (other.index < launch.index && feeds(use, launch, other));
      continue;
    }
    if (other.config() != launch.config() &&
        (widest == nullptr || experiment::threadsInAll(other) > experiment::threadsInAll(*widest)))
      widest = &other;
    if (!isNeeded) {
      pass.skipped.insert(other.index);
      continue;
    }
    for (const std::string& buffer : launch.buffers())
      if (const sim::ptx::MemoryUse own = use.of(launch, buffer); own.writes && !own.reads) pass.cleared.insert(buffer);
  }
  if (widest == nullptr) return std::nullopt;
  pass.configuredAs = widest->index;
  return pass;
}

std::optional<Isolation> withoutRivals(const experiment::Plan& plan, const BufferUse& use,
                                       const experiment::LaunchPlan& launch, const experiment::BufferPlan& buffer) {
  const sim::ptx::MemoryUse own = use.of(launch, buffer.name);
  if (!own.writes || launch.steps.size() != 1) return std::nullopt;
  Isolation pass{launch.index};
  bool hasRival = false;
  for (const experiment::LaunchPlan& other : plan.launches) {
    const bool writes = other.index != launch.index && use.of(other, buffer.name).writes;
    if (other.index > launch.index) {
      if (writes) return std::nullopt;
      pass.skipped.insert(other.index);
    } else if (writes) {
      hasRival = hasRival || !isSameCall(other, launch);
      // Poison would spread through a kernel that reads the buffer, so it gets the first contents instead.
      if (own.reads && feeds(use, other, launch, buffer.name)) return std::nullopt;
      if (own.reads) pass.skipped.insert(other.index);
    }
  }
  if (!own.reads) pass.cleared.insert(buffer.name);
  return hasRival ? std::optional(pass) : std::nullopt;
}

}  // namespace launchlab::engine
