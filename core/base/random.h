#pragma once

#include <cstdint>

namespace launchlab::inline base {

/// SplitMix64: the same numbers on every machine, and any position is reachable in one step.
class SplitMix64 {
 public:
  explicit constexpr SplitMix64(uint64_t state = 1) : m_state(state) {}

  constexpr uint64_t next() {
    uint64_t z = m_state += increment;
    z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9;
    z = (z ^ (z >> 27)) * 0x94D049BB133111EB;
    return z ^ (z >> 31);
  }

  /// Uniform in [0, 1).
  constexpr double uniform() { return static_cast<double>(next() >> 11) * 0x1p-53; }

  /// The generator as it will be after `count` draws, so that threads can share one sequence.
  [[nodiscard]] constexpr SplitMix64 skipped(uint64_t count) const { return SplitMix64(m_state + (count * increment)); }

 private:
  static constexpr uint64_t increment = 0x9E3779B97F4A7C15;
  uint64_t m_state;
};

}  // namespace launchlab::inline base
