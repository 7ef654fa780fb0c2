#pragma once

#include <span>

#include "core/engine/estimate/lowered_kernel.h"

namespace launchlab::engine::estimate {

/// Prices threads' own memory: their arrays and their spilled registers. The lanes' stacks are interleaved, so a word
/// of every lane is one line. Loads may be served by L1, but every store goes on to L2.
class LocalMemory {
 public:
  LocalMemory(const LoweredKernel& kernel, const cuda::Rates& rates, double l1Bytes, double warpsPerSm);

  /// Both add to `tally`, and return the clocks until the data arrives. `addresses` are those of the active lanes.
  double access(const Operation& operation, std::span<const uint64_t> addresses, Tally& tally) const;
  double spill(const Spill& spill, Tally& tally) const;

 private:
  struct Request {
    double lines;
    double sectors;
    bool stores;
    bool isPartial;
    double missRate;
  };

  /// For a word that was last used this many of a thread's words ago.
  [[nodiscard]] double missRate(double words) const;
  double price(const Request& request, double times, Tally& tally) const;

  const cuda::Rates& m_rates;
  /// How many words of each thread fit in L1.
  double m_wordsInL1;
  double m_frameWords;
  /// The share of what reaches L2 that has to come from, or go to, memory.
  double m_lostFromL2;
};

}  // namespace launchlab::engine::estimate
