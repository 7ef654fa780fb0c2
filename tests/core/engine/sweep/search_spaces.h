#pragma once

#include <algorithm>
#include <cmath>
#include <deque>
#include <numeric>

#include "core/base/files.h"
#include "core/base/random.h"
#include "core/base/text.h"
#include "core/engine/sweep/search.h"

namespace launchlab::test {
using namespace experiment;
using namespace engine;

/// A space whose times are known.
struct KnownSpace {
  std::vector<SweepAxis> axes;
  /// By point; nothing where it fails.
  std::vector<std::optional<double>> times;

  [[nodiscard]] double goal() const {
    double best = HUGE_VAL;
    for (const auto& time : times) best = std::min(best, time.value_or(HUGE_VAL));
    return 1.05 * best;
  }
};

inline SweepAxis countingAxis(int64_t count, int64_t step = 1) {
  SweepAxis axis{"axis"};
  for (int64_t i = 1; i <= count; ++i) axis.values.emplace_back(i * step);
  return axis;
}

inline uint64_t combinationsOf(const std::vector<SweepAxis>& axes) {
  uint64_t count = 1;
  for (const SweepAxis& axis : axes) count *= axis.values.size();
  return count;
}

inline std::vector<double> valuesAt(const std::vector<SweepAxis>& axes, uint64_t point) {
  std::vector<double> values(axes.size());
  for (size_t axis = axes.size(); axis-- > 0; point /= axes[axis].values.size())
    values[axis] = static_cast<double>(std::get<int64_t>(axes[axis].values[point % axes[axis].values.size()]));
  return values;
}

/// Its rows are in the points' order, and its last column is the time.
inline KnownSpace recordedSpace(const std::filesystem::path& csv) {
  const std::string text = readFile(csv);
  const std::vector<std::string_view> lines = split(trimmed(text), '\n');
  KnownSpace space{std::vector<SweepAxis>(split(lines[0], ',').size() - 1)};
  for (size_t line = 1; line < lines.size(); ++line) {
    const std::vector<std::string_view> cells = split(lines[line], ',');
    for (size_t axis = 0; axis < space.axes.size(); ++axis) {
      std::vector<Scalar>& values = space.axes[axis].values;
      const Scalar value = parseNumber<int64_t>(cells[axis]).value();
      if (std::ranges::find(values, value) == values.end()) values.push_back(value);
    }
    space.times.push_back(parseNumber<double>(trimmed(cells.back())));
  }
  return space;
}

/// Each time is off by up to `noise` of itself.
inline KnownSpace madeSpace(const std::vector<SweepAxis>& axes, double noise,
                            const std::function<std::optional<double>(const std::vector<double>&)>& timeOf) {
  KnownSpace space{axes};
  SplitMix64 random;
  for (uint64_t point = 0; point < combinationsOf(axes); ++point) {
    space.times.push_back(timeOf(valuesAt(axes, point)));
    if (space.times.back()) *space.times.back() *= 1 + (noise * random.uniform());
  }
  return space;
}

inline double logDistance(double value, double ideal) { return std::abs(std::log2(value / ideal)); }

/// One least time inside the space, and two axes that do not matter.
inline KnownSpace bowlSpace() {
  return madeSpace({countingAxis(32, 32), countingAxis(4), countingAxis(16), countingAxis(8), countingAxis(3)}, 0.02,
                   [](const auto& v) {
                     return 10 + std::pow(logDistance(v[0], 192), 2) + (3 * logDistance(v[2], 11)) +
                            (2 * logDistance(v[3], 2));
                   });
}

/// Larger tiles are faster until they fail, as when registers run out.
inline KnownSpace cliffSpace() {
  return madeSpace({countingAxis(16), countingAxis(16), countingAxis(12, 32)}, 0.02, [](const auto& v) {
    const double time = 1 + (20 / v[0]) + (20 / v[1]) + logDistance(v[2], 128);
    return v[0] * v[1] * v[2] > 12'000 ? std::nullopt : std::optional(time);
  });
}

/// Two valleys, of which the wider is the slower, and a cost for each odd value.
inline KnownSpace ruggedSpace() {
  return madeSpace({countingAxis(24), countingAxis(24), countingAxis(6)}, 0.05, [](const auto& v) {
    const double wide = 12 + logDistance(v[0], 3) + logDistance(v[1], 4);
    const double narrow = 10 + (6 * logDistance(v[0], 16)) + (6 * logDistance(v[1], 12));
    return std::min(wide, narrow) + std::fmod(v[0], 2) + logDistance(v[2], 4);
  });
}

/// How many points are proposed by the time that one within 5% of the best is recorded, those under way included.
inline size_t guidedPointsToGoal(const KnownSpace& space, uint64_t seed, size_t outstanding) {
  const auto search = makeGuidedSearch(space.axes, [](uint64_t) { return true; }, seed);
  const double goal = space.goal();
  std::deque<uint64_t> underWay;
  for (size_t proposed = 0;; underWay.pop_front()) {
    for (std::optional<uint64_t> point; underWay.size() < outstanding && (point = search->propose()); ++proposed)
      underWay.push_back(*point);
    const std::optional<double> time = space.times.at(underWay.at(0));
    if (time && *time <= goal) return proposed;
    search->record(underWay.front(), time);
  }
}

/// Exact: the fewest points, drawn without replacement, that reach the goal at least half of the time.
inline size_t randomMedianToGoal(const KnownSpace& space) {
  const auto good = static_cast<double>(
      std::ranges::count_if(space.times, [goal = space.goal()](const auto& time) { return time && *time <= goal; }));
  size_t points = 0;
  for (double missing = 1; missing > 0.5 + 1e-9; ++points)
    missing *= 1 - (good / static_cast<double>(space.times.size() - points));
  return points;
}

/// Of an even number of seeds, the upper of the middle two.
inline size_t guidedMedianToGoal(const KnownSpace& space, size_t seeds, size_t outstanding = 1) {
  std::vector<size_t> counts;
  for (uint64_t seed = 1; seed <= seeds; ++seed) counts.push_back(guidedPointsToGoal(space, seed, outstanding));
  std::ranges::sort(counts);
  return counts[seeds / 2];
}

}  // namespace launchlab::test
