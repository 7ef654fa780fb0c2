#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "core/engine/sweep/sweep_result.h"

namespace launchlab::engine {

/// Chooses which points to try. A point's number counts through the axes' values, last axis fastest.
class Search {
 public:
  virtual ~Search() = default;

  /// A point that has been neither proposed nor recorded; nothing once there is none left. Several may be proposed
  /// before any is recorded.
  virtual std::optional<uint64_t> propose() = 0;
  /// No time means that the point failed. It need not have been proposed, as when a sweep resumes.
  virtual void record(uint64_t point, std::optional<double> microseconds) = 0;
};

using PointFilter = std::function<bool(uint64_t point)>;

/// Every allowed point, in order, but for those that are to come first.
std::unique_ptr<Search> makeFullSearch(uint64_t combinations, PointFilter allows, std::vector<uint64_t> first = {});

/// Learns from the times so far where to look next. The same seed and times give the same points.
/// Beyond 2^24 combinations, it can end before it finds points that the filter makes rarer than one in that many.
std::unique_ptr<Search> makeGuidedSearch(const std::vector<SweepAxis>& axes, PointFilter allows, uint64_t seed);

}  // namespace launchlab::engine
