#pragma once

#include "core/engine/run/buffer_use.h"

namespace launchlab::engine {

/// A pass through some of a plan's launches, which shows what one of them does without the others' help.
struct Isolation {
  int launch = 0;
  /// Those that are left out, which may include it.
  std::set<int> skipped;
  /// Buffers that are poisoned just before it.
  std::set<std::string> cleared;
  /// A configuration to use in place of its own.
  std::optional<int> configuredAs;
};

/// A twin is the same kernel on the same arguments in another configuration, as a warm-up is. This is the pass without
/// the launch's twins, and `configuredAs` names one of them. Nothing when it has none.
std::optional<Isolation> withoutTwins(const experiment::Plan& plan, const BufferUse& use,
                                      const experiment::LaunchPlan& launch);

/// The pass in which the launch starts a buffer afresh that other kernels wrote before it. Nothing when none did, or
/// when it is not the last to write it.
std::optional<Isolation> withoutRivals(const experiment::Plan& plan, const BufferUse& use,
                                       const experiment::LaunchPlan& launch, const experiment::BufferPlan& buffer);

/// The same kernel on the same arguments, whatever the configuration.
bool isSameCall(const experiment::LaunchPlan& a, const experiment::LaunchPlan& b);

}  // namespace launchlab::engine
