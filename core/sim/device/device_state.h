#pragma once

#include <atomic>

#include "core/base/memory_units.h"
#include "core/sim/device/heap.h"

namespace launchlab::sim {

/// What kernels keep from one launch to the next, besides global memory.
class DeviceState {
 public:
  explicit DeviceState(GlobalMemory& memory) : heap(memory) {}

  /// A grid's clocks start after all that earlier ones have read.
  void beginGrid() { m_gridStart = roundUp(m_latestRead.load(), clockStep); }
  /// What a block's clock reads, so many cycles after it began. Several threads may ask at once.
  uint64_t timeAfter(uint64_t cycles) {
    const uint64_t now = m_gridStart + cycles;
    for (uint64_t latest = m_latestRead; latest < now && !m_latestRead.compare_exchange_weak(latest, now);) {
    }
    return now;
  }

  DeviceHeap heap;

 private:
  static constexpr uint64_t clockStep = 1 << 20;

  uint64_t m_gridStart = 0;
  std::atomic<uint64_t> m_latestRead = 0;
};

}  // namespace launchlab::sim
