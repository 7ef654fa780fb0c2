#include "core/engine/sweep/summary.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

#include "core/base/text.h"
#include "core/base/units.h"

namespace launchlab::engine {
namespace {

/// Of equally common ones, the first in precedence.
std::optional<std::pair<Status, uint64_t>> commonestFailure(const SweepResult& sweep) {
  std::map<Status, uint64_t> counts;
  for (const SweepPoint& point : sweep.points)
    if (point.status != Status::Ok) ++counts[point.status];
  if (counts.empty()) return std::nullopt;
  return *std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; });
}

const char* whatHappened(Status status) {
  switch (status) {
    case Status::Invalid: return "could not be compiled or worked out";
    case Status::Unsupported: return "could not be run by launchlab";
    case Status::Stopped: return "did not run to the end";
    case Status::Rejected: return "could not launch";
    case Status::Fault: return "faulted";
    case Status::Timeout: return "timed out";
    case Status::WrongResult: return "gave wrong or differing output";
    case Status::Hazard: return "failed a check";
    default: return "gave no verdict";
  }
}

std::string whyNoBest(const SweepResult& sweep) {
  const auto failure = commonestFailure(sweep);
  const std::string detail = failure ? fmt::format(": {} of {} {}", withCommas(failure->second),
                                                   counted(sweep.points.size(), "point"), whatHappened(failure->first))
                                     : "";
  switch (sweep.state) {
    case SweepState::Running: return fmt::format("There is no best point yet{}.", detail);
    case SweepState::Stopped: return fmt::format("The sweep was stopped before it found a best point{}.", detail);
    case SweepState::OutOfBudget: return fmt::format("The budget ran out before a point passed{}.", detail);
    default: return sweep.points.empty() ? "There was no point to try." : fmt::format("No point passed{}.", detail);
  }
}

}  // namespace

const char* nameOf(SweepState state) {
  return std::array{"running", "stopped", "out-of-budget", "finished"}.at(static_cast<size_t>(state));
}

const char* timingOf(const SweepOrigin& origin) { return origin.estimated ? "estimated" : "measured"; }

const char* sizeOf(const SweepOrigin& origin) { return origin.simulatorSize ? "simulator" : "full"; }

std::map<std::string, uint64_t> gpusOf(const SweepResult& sweep) {
  std::map<std::string, uint64_t> counts;
  for (const SweepPoint& point : sweep.points)
    if (!point.gpu.empty()) ++counts[point.gpu];
  return counts;
}

std::vector<FailureGroup> failuresOf(const SweepResult& sweep) {
  std::vector<FailureGroup> groups;
  std::map<std::pair<Status, std::string_view>, size_t> places;
  for (size_t index = 0; index < sweep.points.size(); ++index) {
    const SweepPoint& point = sweep.points[index];
    if (point.status == Status::Ok) continue;
    const auto [place, isNew] = places.try_emplace({point.status, point.kind}, groups.size());
    if (isNew) groups.push_back({.status = point.status, .kind = point.kind, .example = index});
    ++groups[place->second].count;
  }
  std::ranges::stable_sort(groups, std::greater{}, &FailureGroup::count);
  return groups;
}

Status sweepStatus(const SweepResult& sweep) {
  if (sweep.best) return Status::Ok;
  if (sweep.state == SweepState::Stopped) return Status::Stopped;
  if (const auto failure = commonestFailure(sweep)) return failure->first;
  return sweep.state == SweepState::Finished ? Status::Invalid : Status::Stopped;
}

std::string sweepHeadline(const SweepResult& sweep) {
  if (!sweep.best) return whyNoBest(sweep);
  const SweepPoint& best = sweep.points.at(*sweep.best);
  const char* scope = std::array{" so far", " so far", " found", ""}.at(static_cast<size_t>(sweep.state));
  std::string text = fmt::format("The best point{} is {}", scope, describePoint(sweep.axes, best));
  if (best.microseconds)
    text += fmt::format(", {} at {}{}", timingOf(sweep.origin), formatTime(*best.microseconds),
                        sweep.origin.simulatorSize ? " for the simulator's size" : "");
  const auto ties = std::ranges::count_if(
      sweep.points, [&](const SweepPoint& point) { return point.tiesWithBest && &point != &best; });
  if (ties != 0)
    text += fmt::format("; {} {} with it{}", counted(ties, "other"), ties == 1 ? "ties" : "tie",
                        sweep.origin.estimated ? "" : " within noise");
  return text + ".";
}

std::string describeTimedLaunches(const SweepResult& sweep) {
  constexpr size_t mostNamed = 6;
  uint64_t total = 0;
  std::vector<std::string> names;
  for (const TimedLaunch& launch : sweep.timedLaunches) {
    total += launch.repeat;
    if (names.size() < mostNamed)
      names.push_back(fmt::format("{} (launch {}{})", launch.kernel, launch.index,
                                  launch.repeat > 1 ? ", " + withCommas(launch.repeat) + " times" : ""));
  }
  if (sweep.timedLaunches.size() > mostNamed) names.emplace_back("and others");
  return total > 1
             ? fmt::format(" The best time is the sum of {} launches: {}.", withCommas(total), joined(names, ", "))
             : "";
}

std::string howVerified(const SweepResult& sweep, const SweepPoint& point) {
  if (point.status != Status::Ok) return {};
  if (point.verified == Verified::None) return "no";
  if (point.verified == Verified::Subset) return "in part";
  return sweep.baseline.empty() ? "reference" : "baseline";
}

std::string describePoint(const std::vector<SweepAxis>& axes, const SweepPoint& point) {
  std::vector<std::string> parts;
  for (size_t axis = 0; axis < std::min(axes.size(), point.values.size()); ++axis)
    parts.push_back(fmt::format("{} = {}", axes[axis].name, experiment::formatScalar(point.values[axis])));
  return parts.empty() ? "the experiment as it stands" : joined(parts, ", ");
}

}  // namespace launchlab::engine
