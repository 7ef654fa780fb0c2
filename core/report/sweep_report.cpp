#include "core/report/text_report.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <map>

#include "core/base/text.h"
#include "core/base/units.h"
#include "core/report/profile_report.h"
#include "core/report/wrapping.h"

namespace launchlab::report {
namespace {

constexpr size_t rowsShown = 12;
/// A compiler's log can run to pages; the saved sweep has all of it.
constexpr size_t reasonLinesShown = 4;

std::string originAsText(const engine::SweepResult& sweep) {
  const engine::SweepOrigin& origin = sweep.origin;
  std::vector<std::string> details;
  if (!origin.driver.empty()) details.push_back("driver " + origin.driver);
  if (!origin.compiler.empty()) details.push_back(origin.compiler);
  if (!origin.estimated) details.emplace_back(origin.cache == engine::CacheState::Warm ? "warm cache" : "cold cache");
  std::vector<std::string> size;
  for (const auto& [name, value] : sweep.parameters) size.push_back(name + " = " + experiment::formatScalar(value));
  return wrapped(fmt::format("Times are {} {}{}, at the {} size{}.{}",
                             origin.estimated ? "estimated, not measured, for" : "measured on", origin.device,
                             details.empty() ? "" : " (" + joined(details, ", ") + ")",
                             origin.simulatorSize ? "simulator's" : "full",
                             size.empty() ? "" : ": " + joined(size, ", "), engine::describeTimedLaunches(sweep)));
}

std::string progressAsText(const engine::SweepResult& sweep) {
  const char* state =
      std::array{"Running", "Stopped", "Out of budget", "Finished"}.at(static_cast<size_t>(sweep.state));
  const std::string tried =
      sweep.state == engine::SweepState::Finished
          ? counted(sweep.points.size(), "point")
          : fmt::format("{} of {}", withCommas(sweep.points.size()), counted(sweep.pointsInSpace, "point"));
  std::string text = fmt::format("{}: {} in {}.", state, tried, formatTime(sweep.seconds * 1e6));

  std::array<uint64_t, 3> byVerified{};
  for (const engine::SweepPoint& point : sweep.points)
    if (point.status == engine::Status::Ok) ++byVerified.at(static_cast<size_t>(point.verified));
  const auto [none, subset, full] = byVerified;
  std::vector<std::string> parts;
  const bool isIndependent = sweep.baseline.empty();
  if (full != 0)
    parts.push_back(withCommas(full) + (isIndependent ? " verified in full" : " the same as " + sweep.baseline));
  if (subset != 0)
    parts.push_back(withCommas(subset) +
                    (isIndependent ? " verified on a subset" : " the same as " + sweep.baseline + " on a subset"));
  if (none != 0) parts.push_back(withCommas(none) + " not verified");
  if (!parts.empty()) text += fmt::format(" {} ok: {}.", withCommas(none + subset + full), joined(parts, ", "));
  if (sweep.checks == engine::Checks::Off) text += " The checks for races and unwritten reads were off.";
  if (sweep.checks == engine::Checks::Spread) text += " The simulator checked a spread of the best point's blocks.";
  return wrapped(text);
}

/// A point names the GPU that its time is from, which for a leader is no longer the one that tried it first.
std::string gpusAsText(const engine::SweepResult& sweep) {
  std::map<std::string, uint64_t> counts;
  std::string leadersGpu;
  for (const engine::SweepPoint& point : sweep.points) {
    if (point.gpu.empty()) continue;
    if (point.retimed)
      leadersGpu = point.gpu;
    else
      ++counts[point.gpu];
  }
  std::vector<std::string> shares;
  shares.reserve(counts.size());
  for (const auto& [gpu, points] : counts) shares.push_back(fmt::format("{} on {}", withCommas(points), gpu));
  std::vector<std::string> sentences;
  if (!leadersGpu.empty()) sentences.push_back(fmt::format("The leaders were timed again on {}.", leadersGpu));
  if (!shares.empty())
    sentences.push_back(
        fmt::format("{} by GPU: {}.", leadersGpu.empty() ? "Points" : "Other points", joined(shares, ", ")));
  return sentences.empty() ? "" : wrapped(joined(sentences, " "));
}

/// The best comes first: timing the leaders again can leave another with a lower figure.
std::vector<const engine::SweepPoint*> fastestPoints(const engine::SweepResult& sweep) {
  const engine::SweepPoint* best = sweep.best ? &sweep.points.at(*sweep.best) : nullptr;
  std::vector<const engine::SweepPoint*> points;
  for (const engine::SweepPoint& point : sweep.points)
    if (point.status == engine::Status::Ok && point.microseconds) points.push_back(&point);
  const size_t shown = std::min(rowsShown, points.size());
  std::ranges::partial_sort(
      points, points.begin() + static_cast<ptrdiff_t>(shown), {},
      [&](const engine::SweepPoint* point) { return std::tuple(point != best, *point->microseconds, point); });
  points.resize(shown);
  return points;
}

class Table {
 public:
  using Cell = std::function<std::string(const engine::SweepPoint&)>;

  explicit Table(const std::vector<const engine::SweepPoint*>& points) : m_points(points), m_lines(points.size() + 1) {}

  /// Whether it fits on the page; otherwise it is left out, as is a column with nothing in it.
  bool add(const std::string& title, const Cell& cellOf) {
    std::vector<std::string> cells{title};
    for (const engine::SweepPoint* point : m_points) cells.push_back(cellOf(*point));
    if (std::all_of(cells.begin() + 1, cells.end(), std::mem_fn(&std::string::empty))) return true;
    const size_t width = 2 + widthOf(std::ranges::max(cells, {}, widthOf));
    if (widthOf(m_lines[0]) + width > pageWidth) return false;
    for (size_t row = 0; row < cells.size(); ++row) m_lines[row].append(width - widthOf(cells[row]), ' ') += cells[row];
    return true;
  }

  [[nodiscard]] std::string text() const {
    std::string text;
    for (const std::string& line : m_lines) text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
    return text;
  }

 private:
  const std::vector<const engine::SweepPoint*>& m_points;
  std::vector<std::string> m_lines;
};

std::string fastestAsText(const engine::SweepResult& sweep) {
  const std::vector<const engine::SweepPoint*> points = fastestPoints(sweep);
  if (points.empty()) return "";
  const auto mark = [&](const engine::SweepPoint& point) -> std::string {
    if (sweep.best && &point == &sweep.points[*sweep.best]) return "best";
    return point.tiesWithBest ? "tie" : "";
  };
  const auto time = [](const engine::SweepPoint& point) { return formatTime(*point.microseconds); };

  Table table(points);
  bool fits = table.add("", mark);
  for (size_t axis = 0; axis < sweep.axes.size(); ++axis)
    fits = fits && table.add(sweep.axes[axis].name, [&](const engine::SweepPoint& point) {
      return experiment::formatScalar(point.values.at(axis));
    });
  if (!fits || !table.add(engine::timingOf(sweep.origin), time)) {
    std::string list = fmt::format("\n{:>17}\n", engine::timingOf(sweep.origin));
    for (const engine::SweepPoint* point : points)
      list += wrapped(
          fmt::format("{:>4}  {:>9}  {}", mark(*point), time(*point), engine::describePoint(sweep.axes, *point)), 2,
          17);
    return list;
  }
  if (const double fastest = *points[0]->microseconds; fastest > 0)
    table.add("vs best", [&](const engine::SweepPoint& point) {
      return &point == points[0] ? "" : fmt::format("{:+.1f}%", (*point.microseconds / fastest - 1) * 100);
    });
  table.add("verified", [&](const engine::SweepPoint& point) { return engine::howVerified(sweep, point); });
  table.add("spills",
            [](const engine::SweepPoint& point) { return point.spillBytes != 0 ? formatBytes(point.spillBytes) : ""; });
  table.add(sweep.origin.estimated ? "bottleneck" : "estimated limit", [](const engine::SweepPoint& point) {
    const engine::Profile* profile = costliestProfile(point.profiles);
    return profile != nullptr && point.bottleneck.empty() ? profile->bottleneck : point.bottleneck;
  });
  table.add("occupancy", [](const engine::SweepPoint& point) {
    return point.occupancy > 0 ? fmt::format("{:.0f}%", point.occupancy * 100) : "";
  });
  table.add("registers",
            [](const engine::SweepPoint& point) { return point.registers != 0 ? withCommas(point.registers) : ""; });
  table.add("worth trying", [](const engine::SweepPoint& point) {
    const engine::Profile* profile = costliestProfile(point.profiles);
    return profile != nullptr && profile->suggestion ? profile->suggestion->kind : "";
  });
  table.add("GPU", [](const engine::SweepPoint& point) { return point.gpu; });
  return '\n' + table.text();
}

std::string failuresAsText(const engine::SweepResult& sweep) {
  std::string text;
  uint64_t failed = 0;
  for (const engine::FailureGroup& group : engine::failuresOf(sweep)) {
    const engine::SweepPoint& example = sweep.points[group.example];
    failed += group.count;
    text += wrapped(fmt::format("{} {}{}{} {}", withCommas(group.count), engine::nameOf(group.status),
                                group.kind.empty() ? "" : " [" + group.kind + "]", group.count == 1 ? ":" : ", such as",
                                engine::describePoint(sweep.axes, example)),
                    2, 2);
    if (trimmed(example.reason).empty()) continue;
    std::vector<std::string_view> lines = split(trimmed(example.reason), '\n');
    if (lines.size() > reasonLinesShown) {
      lines.resize(reasonLinesShown);
      lines.emplace_back("…");
    }
    for (const std::string_view line : lines) text += wrapped(line, 6);
  }
  return failed == 0 ? "" : fmt::format("\n{} failed:\n{}", counted(failed, "point"), text);
}

}  // namespace

std::string sweepAsText(const engine::SweepResult& sweep) {
  std::string text =
      wrapped(fmt::format("{}: {}", engine::nameOf(engine::sweepStatus(sweep)), engine::sweepHeadline(sweep)));
  text +=
      originAsText(sweep) + progressAsText(sweep) + gpusAsText(sweep) + fastestAsText(sweep) + failuresAsText(sweep);
  if (!sweep.warnings.empty()) text += '\n';
  for (const std::string& warning : sweep.warnings) text += wrapped("warning: " + warning, 0, 2);
  if (const engine::Profile* profile = sweep.best ? costliestProfile(sweep.points[*sweep.best].profiles) : nullptr)
    text += "\nAt the best point:\n" +
            profileAsText(*profile, engine::measuredLaunchTime(sweep.origin, sweep.points[*sweep.best]));
  if (sweep.best && !sweep.bestCode.empty()) {
    text += "\nThe best launch:\n";
    for (const std::string_view line : split(trimmed(sweep.bestCode), '\n'))
      text += line.empty() ? "\n" : fmt::format("  {}\n", line);
  }
  return text;
}

}  // namespace launchlab::report
