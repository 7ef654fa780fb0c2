#include "core/report/comparison.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/base/error.h"
#include "core/report/profile_report.h"

namespace launchlab::report {
namespace {

/// Of the longer time.
constexpr double leastChangeOfALine = 0.005;

void requireComparable(const ComparedSide& a, const ComparedSide& b) {
  const auto refuse = [&](std::string_view ofA, std::string_view ofB) {
    throw InputError(
        fmt::format("{} is {}, and {} is {}, so their times cannot be compared.", a.name, ofA, b.name, ofB));
  };
  const auto requireSame = [&](bool ComparedSide::* member, const char* yes, const char* no) {
    if (a.*member != b.*member) refuse(a.*member ? yes : no, b.*member ? yes : no);
  };
  requireSame(&ComparedSide::isSweep, "a sweep", "a run");
  requireSame(&ComparedSide::isEstimated, "an estimate", "a measurement");
  if (a.device != b.device) refuse("for the " + a.device, "for the " + b.device);
  requireSame(&ComparedSide::isAtSimulatorSize, "for the [simulator] size", "for the full size");
  requireSame(&ComparedSide::hasColdCache, "for a cold cache", "for a warm cache");
  for (const ComparedSide* side : {&a, &b})
    if (side->isEstimated &&
        std::ranges::any_of(side->launches, [](const auto& launch) { return launch.profile.isRough; }))
      throw InputError(side->name + ": only a part of its work could be estimated, so its time does not count.");
}

std::vector<Comparison::Difference> differencesOf(const ComparedSide& a, const ComparedSide& b) {
  std::vector<Comparison::Difference> all;
  std::map<std::string, size_t> places;
  const auto entryFor = [&](const std::string& what) -> Comparison::Difference& {
    if (places.emplace(what, all.size()).second) all.push_back({what});
    return all[places[what]];
  };
  for (const auto& [what, value] : a.facts) entryFor(what).a = value;
  for (const auto& [what, value] : b.facts) entryFor(what).b = value;
  std::erase_if(all, [](const Comparison::Difference& difference) { return difference.a == difference.b; });
  return all;
}

/// Each is in `a`. A line that several launches run counts once.
std::vector<Comparison::Line> linesOf(const ComparedSide& side) {
  std::vector<Comparison::Line> lines;
  std::map<std::pair<std::string, int>, size_t> places;
  for (const auto& [profile, microseconds] : side.launches) {
    for (const engine::CostlyLine& line : profile.lines) {
      const auto [place, isNew] = places.emplace(std::pair(line.file, line.line), lines.size());
      if (isNew) lines.push_back({line.code, {shortPlace(line.file, line.line), 0, line.cause}});
      lines[place->second].a.microseconds += line.share * microseconds;
    }
  }
  return lines;
}

/// A line is known by its text, since edits above it move it, or else by its place, since it may be the edit.
std::vector<Comparison::Line> matchedLines(const ComparedSide& a, const ComparedSide& b) {
  std::vector<Comparison::Line> lines = linesOf(a);
  std::vector<Comparison::Line> unmatched = linesOf(b);
  for (const auto& [byCode, byPlace] : {std::pair(true, true), std::pair(true, false), std::pair(false, true)}) {
    std::erase_if(unmatched, [&, byCode = byCode, byPlace = byPlace](const Comparison::Line& other) {
      const auto same = std::ranges::find_if(lines, [&](const Comparison::Line& line) {
        return line.b.place.empty() && (!byCode || (!line.code.empty() && line.code == other.code)) &&
               (!byPlace || line.a.place == other.a.place);
      });
      if (same != lines.end()) *same = {other.code, same->a, other.a};
      return same != lines.end();
    });
  }
  for (const Comparison::Line& other : unmatched) lines.push_back({other.code, {}, other.a});
  return lines;
}

}  // namespace

Comparison compare(ComparedSide a, ComparedSide b) {
  requireComparable(a, b);
  Comparison comparison{.differences = differencesOf(a, b)};
  if (!a.isEstimated)
    comparison.noiseMicroseconds =
        engine::noiseBetween(a.time.microseconds, a.time.spread, b.time.microseconds, b.time.spread);
  if (!a.launches.empty() && !b.launches.empty()) comparison.lines = matchedLines(a, b);
  const double leastChange = leastChangeOfALine * std::max(a.time.microseconds, b.time.microseconds);
  std::erase_if(comparison.lines, [&](const Comparison::Line& line) { return std::abs(line.change()) <= leastChange; });
  std::ranges::stable_sort(comparison.lines, std::greater(),
                           [](const Comparison::Line& line) { return std::abs(line.change()); });
  for (const auto& [values, time] : a.points)
    if (const auto other = b.points.find(values);
        other != b.points.end() && time.microseconds > 0 && other->second.microseconds > 0)
      comparison.points.push_back({values, time.microseconds, other->second.microseconds});
  std::ranges::stable_sort(comparison.points, std::greater(),
                           [](const Comparison::Point& point) { return std::abs(std::log(point.b / point.a)); });
  comparison.a = std::move(a);
  comparison.b = std::move(b);
  return comparison;
}

}  // namespace launchlab::report
