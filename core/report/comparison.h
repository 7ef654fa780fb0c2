#pragma once

#include "core/report/compared_side.h"

namespace launchlab::report {

/// How B differs from A.
struct Comparison {
  struct Difference {
    std::string what;
    /// Empty on a side that lacks it.
    std::string a;
    std::string b;
  };
  /// A line's estimated part of one side's time. The place is empty where it is not among that side's costliest.
  struct LineTime {
    std::string place;
    double microseconds = 0;
    std::string cause;
  };
  struct Line {
    std::string code;
    LineTime a;
    LineTime b;

    [[nodiscard]] double change() const { return b.microseconds - a.microseconds; }
  };
  struct Point {
    std::string values;
    double a = 0;
    double b = 0;
  };

  ComparedSide a;
  ComparedSide b;
  /// A difference in time up to this shows nothing.
  double noiseMicroseconds = 0;
  std::vector<Difference> differences;
  /// Both with the largest change first. The points are those that two sweeps share.
  std::vector<Line> lines;
  std::vector<Point> points;

  /// By more than that many percent, and the noise.
  [[nodiscard]] bool isSlowerBy(double percent) const {
    return b.time.microseconds - noiseMicroseconds > a.time.microseconds * (1 + (percent / 100));
  }
};

/// Throws an InputError where the times do not compare: two cards, or an estimate and a measurement.
Comparison compare(ComparedSide a, ComparedSide b);

/// One sentence: "B is 1.7 times as fast as A: 62.7 µs against 107 µs, measured on the H100."
std::string headlineOf(const Comparison& comparison);
std::string describeLineTime(const Comparison::LineTime& time, std::string_view gap = "  ");
/// "+12 µs"
std::string describeChange(const Comparison::Line& line);
/// `mostSlowdown` is in percent.
std::string comparisonAsText(const Comparison& comparison, std::optional<double> mostSlowdown);
std::string comparisonAsJson(const Comparison& comparison, std::optional<double> mostSlowdown);

}  // namespace launchlab::report
