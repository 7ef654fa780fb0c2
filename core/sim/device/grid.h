#pragma once

#include <deque>
#include <map>
#include <memory>

#include "core/sim/device/device_runtime.h"
#include "core/sim/device/transfer.h"
#include "core/sim/shadow.h"

namespace launchlab::sim {

/// What the launching thread knew to be done when it launched a child: all before these times.
struct LaunchPoint {
  uint64_t block = 0;
  uint32_t thread = 0;
  Time own = 0;
  Time barrier = 0;
  /// For each warp of its block and each lane of its warp, where it has met any since the barrier.
  std::vector<Time> warps;
  std::vector<Time> lanes;
  /// For every thread of every grid. Flags and events are not followed, but are taken to order all before them.
  Time trusted = 0;
};

/// By stream: the latest of its children that has been waited for.
using WaitedFor = std::map<uint64_t, uint32_t>;

/// The host's launch, which is number 0, or a grid, copy or fill that a kernel has launched.
struct Grid : DeviceRuntime::Child {
  uint32_t parent = 0;
  /// Null for a copy or a fill.
  const Code* code = nullptr;
  LaunchConfig config;
  uint64_t blocksResident = 0;
  std::vector<std::string> parameters;
  std::unique_ptr<Transfer> transfer;

  uint32_t site = 0;
  LaunchPoint point;
  /// No two siblings share one unless they run in turn.
  uint64_t stream = 0;
  std::shared_ptr<const WaitedFor> waitedFor;

  /// In the order in which they run, which is that of their launches but for tail launches.
  std::vector<uint32_t> children;
  uint32_t tails = 0;
  /// How many launches are sure to be pending while it runs.
  uint64_t pending = 0;
  /// While it is incomplete: the child that is running, if any, and where that is in `children`.
  bool isOpen = false;
  uint32_t openChild = 0;
  size_t childrenBegun = 0;

  /// Whether it starts only after a sibling that was launched earlier is complete.
  [[nodiscard]] bool follows(const Grid& sibling) const {
    if (isTail || stream == sibling.stream) return true;
    return waitedFor && waitedFor->contains(sibling.stream) && waitedFor->at(sibling.stream) >= sibling.number;
  }
};

/// By number.
using Grids = std::deque<Grid>;

}  // namespace launchlab::sim
