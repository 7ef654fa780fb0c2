#pragma once

#include "core/base/finding.h"
#include "core/engine/debug/playback.h"

/// Searches for the steps that are worth stopping at. Each gives nothing when there is none.
namespace launchlab::engine {

struct Moment {
  uint32_t step = 0;
  /// The lane that it is about, if any.
  std::optional<uint32_t> lane;

  bool operator==(const Moment&) const = default;
};

enum class Direction : uint8_t { Forwards, Backwards };

/// These stay with the warp of `from`. To step over is to pass the lines of the functions that a line calls.
std::optional<Moment> nextStep(const Playback& playback, uint32_t from, Direction direction, bool stepsOver = false);
std::optional<Moment> nextVisit(const Playback& playback, uint32_t from, uint32_t line, Direction direction);
std::optional<Moment> nextBarrier(const Playback& playback, uint32_t from, Direction direction);
std::optional<Moment> findVisit(const Playback& playback, const LineVisit& wanted);
/// The step that a warp is at, or has come to next, when another is at this one.
std::optional<Moment> sameTimeIn(const Playback& playback, uint32_t step, size_t warp);

/// These may be in any warp.
std::optional<Moment> nextWrite(const Playback& playback, uint32_t from, size_t array, uint64_t element,
                                Direction direction);
/// The line that first gives a variable or an element a NaN.
std::optional<Moment> firstNan(const Playback& playback);

/// Where a finding of the recorded block happens. For a race that is its own thread's access.
std::optional<Moment> certainMomentOf(const Playback& playback, const Finding& finding);
/// Failing that, where the debug build makes that mistake in another thread, or a missed barrier's line.
std::optional<Moment> momentOf(const Playback& playback, const Finding& finding);

/// A race within the block: two accesses with no barrier between them, in the order that they ran.
struct RacePair {
  std::array<Moment, 2> moments;
  std::array<bool, 2> writes{};
  size_t array = 0;
  uint64_t element = 0;
};
std::optional<RacePair> raceOf(const Playback& playback, const Finding& finding);

}  // namespace launchlab::engine
