#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/base/json_output.h"
#include "core/base/units.h"
#include "core/report/comparison.h"
#include "core/report/safe_text.h"
#include "core/report/wrapping.h"

namespace launchlab::report {
namespace {

constexpr size_t comparedRowsShown = 8;
constexpr size_t differencesShown = 30;

template <class Item, class Row>
std::string comparedTable(const std::string& title, std::vector<std::string> heading, const std::vector<Item>& items,
                          size_t most, const Row& rowOf) {
  if (items.empty()) return {};
  std::vector<std::vector<std::string>> rows{std::move(heading)};
  for (size_t place = 0; place < std::min(items.size(), most); ++place) rows.push_back(rowOf(items[place]));
  return fmt::format(
      "\n{}\n{}{}", title, alignedColumns(rows, 0),
      items.size() > most ? fmt::format("and {} more, which --json lists.\n", withCommas(items.size() - most)) : "");
}

Json comparedSideAsJson(const ComparedSide& side) {
  return {{"file", side.name}, {"time_us", side.time.microseconds}, {"spread_us", side.time.spread}};
}

Json lineTimeAsJson(const Comparison::LineTime& time) {
  return time.place.empty() ? Json(nullptr)
                            : Json{{"place", time.place}, {"time_us", time.microseconds}, {"cause", time.cause}};
}

const char* statusOfComparison(const Comparison& comparison, std::optional<double> mostSlowdown) {
  return mostSlowdown && comparison.isSlowerBy(*mostSlowdown) ? "slower" : "ok";
}

}  // namespace

std::string describeLineTime(const Comparison::LineTime& time, std::string_view gap) {
  if (time.place.empty()) return "-";
  return fmt::format("{}{}{}, {}", time.place, gap, formatTime(time.microseconds), time.cause);
}

std::string describeChange(const Comparison::Line& line) {
  return (line.change() < 0 ? "-" : "+") + formatTime(std::abs(line.change()));
}

std::string headlineOf(const Comparison& comparison) {
  const double a = std::max(comparison.a.time.microseconds, 1e-9);
  const double b = std::max(comparison.b.time.microseconds, 1e-9);
  std::string verdict = b > a ? fmt::format("takes {:.1f}% longer than A", (b / a - 1) * 100)
                              : fmt::format("takes {:.1f}% less time than A", (1 - b / a) * 100);
  if (b > 1.5 * a) verdict = fmt::format("takes {:.1f} times as long as A", b / a);
  if (a > 1.5 * b) verdict = fmt::format("is {:.1f} times as fast as A", a / b);
  if (std::abs(b - a) <= comparison.noiseMicroseconds)
    verdict = comparison.a.isEstimated ? "takes as long as A" : "is within the noise of A";
  return fmt::format("B{} {}{}: {} against {}, {} the {}.", comparison.a.isSweep ? "'s best point" : "", verdict,
                     comparison.a.isSweep ? "'s" : "", formatTime(b), formatTime(a),
                     comparison.a.isEstimated ? "estimated for" : "measured on", comparison.a.device);
}

std::string comparisonAsText(const Comparison& comparison, std::optional<double> mostSlowdown) {
  std::string text =
      wrapped(fmt::format("{}: {}", statusOfComparison(comparison, mostSlowdown), headlineOf(comparison)));
  text += fmt::format("A is {}, and B is {}.", comparison.a.name, comparison.b.name);
  if (!comparison.a.isEstimated) text += fmt::format(" The noise is {}.", formatTime(comparison.noiseMicroseconds));
  if (mostSlowdown) text += fmt::format(" The limit is {}% slower.", *mostSlowdown);
  const auto orDash = [](const std::string& value) { return value.empty() ? "-" : value; };
  text += "\n" + comparedTable("What differs:", {"", "A", "B"}, comparison.differences, differencesShown,
                               [&](const Comparison::Difference& one) {
                                 return std::vector{one.what, orDash(one.a), orDash(one.b)};
                               });
  text += comparedTable("The lines that account for it, as estimated:", {"Change", "A", "B"}, comparison.lines,
                        comparedRowsShown, [](const Comparison::Line& line) {
                          return std::vector{describeChange(line), describeLineTime(line.a), describeLineTime(line.b)};
                        });
  for (const ComparedSide* side : {&comparison.a, &comparison.b})
    if (side->launches.empty())
      text += fmt::format("\n{} does not say why it takes its time, so no lines are named.\n", side->name);
  text += comparedTable("The points that both have:", {"Point", "A", "B", "Change"}, comparison.points,
                        comparedRowsShown, [](const Comparison::Point& point) {
                          return std::vector{point.values, formatTime(point.a), formatTime(point.b),
                                             fmt::format("{:+.1f}%", (point.b / point.a - 1) * 100)};
                        });
  return printable(text);
}

std::string comparisonAsJson(const Comparison& comparison, std::optional<double> mostSlowdown) {
  const double a = comparison.a.time.microseconds;
  Json json{{"format", 1},
            {"status", statusOfComparison(comparison, mostSlowdown)},
            {"message", headlineOf(comparison)},
            {"device", comparison.a.device},
            {"timing", comparison.a.isEstimated ? "estimated" : "measured"},
            {"a", comparedSideAsJson(comparison.a)},
            {"b", comparedSideAsJson(comparison.b)},
            {"slowdown_percent", a > 0 ? Json((comparison.b.time.microseconds / a - 1) * 100) : Json(nullptr)},
            {"noise_us", comparison.noiseMicroseconds},
            {"differences", Json::array()},
            {"lines", Json::array()},
            {"points", Json::array()}};
  for (const auto& [what, ofA, ofB] : comparison.differences)
    json["differences"].push_back({{"what", what}, {"a", orNull(ofA)}, {"b", orNull(ofB)}});
  for (const Comparison::Line& line : comparison.lines)
    json["lines"].push_back({{"code", line.code},
                             {"estimated_change_us", line.change()},
                             {"a", lineTimeAsJson(line.a)},
                             {"b", lineTimeAsJson(line.b)}});
  for (const auto& [values, ofA, ofB] : comparison.points)
    json["points"].push_back({{"values", values}, {"a_us", ofA}, {"b_us", ofB}});
  return dump(json);
}

}  // namespace launchlab::report
