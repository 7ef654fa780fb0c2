#pragma once

#include <map>

#include "core/engine/sweep/sweep_result.h"

namespace launchlab::engine {

/// "running", "stopped", "out-of-budget" or "finished"
const char* nameOf(SweepState state);
/// "measured" or "estimated"
const char* timingOf(const SweepOrigin& origin);
/// "full" or "simulator"
const char* sizeOf(const SweepOrigin& origin);

/// How many points each GPU timed, by its id. It is empty unless the sweep was shared among several.
std::map<std::string, uint64_t> gpusOf(const SweepResult& sweep);

/// The points that failed in one way.
struct FailureGroup {
  Status status = Status::Invalid;
  std::string kind;
  uint64_t count = 0;
  /// The first of them. Indexes the sweep's points.
  size_t example = 0;
};

/// Commonest first.
std::vector<FailureGroup> failuresOf(const SweepResult& sweep);

/// Ok when there is a best point. With none: stopped if it was, or else the status of the commonest failure.
Status sweepStatus(const SweepResult& sweep);

/// One sentence: the best point, its time and its ties, or why there is none.
std::string sweepHeadline(const SweepResult& sweep);

/// " The best time is the sum of 2 launches: a (launch 0), b (launch 1)." Empty for one launch.
std::string describeTimedLaunches(const SweepResult& sweep);

/// "reference" or "baseline" when it was compared in full, or else "in part" or "no". Empty for a point that failed.
std::string howVerified(const SweepResult& sweep, const SweepPoint& point);
/// "block.x = 64, tile = 4"
std::string describePoint(const std::vector<SweepAxis>& axes, const SweepPoint& point);

}  // namespace launchlab::engine
