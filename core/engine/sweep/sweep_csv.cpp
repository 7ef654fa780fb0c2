#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <span>

#include "core/base/csv.h"
#include "core/base/text.h"
#include "core/engine/sweep/summary.h"
#include "core/engine/sweep/sweep_file.h"

namespace launchlab::engine {
namespace {

struct Row {
  const SweepOrigin& origin;
  const SweepPoint& point;
  bool best;
};

struct Column {
  std::string_view name;
  std::string (*cell)(const Row&);
};

std::string textCell(const std::string& text) { return text.empty() ? "" : csvText(text); }
std::string flagCell(bool flag) { return flag ? "1" : "0"; }
std::string numberCell(bool known, auto number) { return known ? fmt::format("{}", number) : ""; }
std::string dimCell(const Dim3& size) {
  return size == Dim3{} ? "" : fmt::format("{}x{}x{}", size[0], size[1], size[2]);
}

/// Released columns keep their names and order; new ones go last.
constexpr std::array columns = std::to_array<Column>({
    {"status", [](const Row& row) -> std::string { return nameOf(row.point.status); }},
    {"time_us",
     [](const Row& row) { return numberCell(row.point.microseconds.has_value(), row.point.microseconds.value_or(0)); }},
    {"timing", [](const Row& row) -> std::string { return timingOf(row.origin); }},
    {"verified", [](const Row& row) -> std::string { return nameOf(row.point.verified); }},
    {"bottleneck", [](const Row& row) { return textCell(row.point.bottleneck); }},
    {"occupancy", [](const Row& row) { return numberCell(!row.point.kernel.empty(), row.point.occupancy); }},
    {"registers", [](const Row& row) { return numberCell(row.point.registers != 0, row.point.registers); }},
    {"reason", [](const Row& row) { return textCell(row.point.reason); }},
    {"kind", [](const Row& row) { return textCell(row.point.kind); }},
    {"best", [](const Row& row) { return flagCell(row.best); }},
    {"ties_with_best", [](const Row& row) { return flagCell(row.point.tiesWithBest); }},
    {"retimed", [](const Row& row) { return flagCell(row.point.retimed); }},
    {"lower_quartile_us", [](const Row& row) { return numberCell(row.point.samples != 0, row.point.lowerQuartile); }},
    {"upper_quartile_us", [](const Row& row) { return numberCell(row.point.samples != 0, row.point.upperQuartile); }},
    {"samples", [](const Row& row) { return numberCell(row.point.samples != 0, row.point.samples); }},
    {"kernel", [](const Row& row) { return textCell(row.point.kernel); }},
    {"launch_grid", [](const Row& row) { return dimCell(row.point.grid); }},
    {"launch_block", [](const Row& row) { return dimCell(row.point.block); }},
    {"launch_shared", [](const Row& row) { return numberCell(!row.point.kernel.empty(), row.point.shared); }},
    {"device", [](const Row& row) { return textCell(row.origin.device); }},
    {"size", [](const Row& row) -> std::string { return sizeOf(row.origin); }},
    {"gpu", [](const Row& row) { return textCell(row.point.gpu); }},
    {"spill_bytes", [](const Row& row) { return numberCell(row.point.registers != 0, row.point.spillBytes); }},
});

std::string header(const std::vector<SweepAxis>& axes, std::span<const Column> shown) {
  const auto plain = [](char letter) { return isNameLetter(letter) || letter == '.'; };
  std::string line;
  for (const SweepAxis& axis : axes)
    line += (std::ranges::all_of(axis.name, plain) ? axis.name : csvText(axis.name)) + ',';
  for (const Column& column : shown) {
    // Readers look columns up by name, so a parameter called "samples" must not be shadowed.
    if (std::ranges::find(axes, column.name, &SweepAxis::name) != axes.end()) line += "point.";
    line.append(column.name) += ',';
  }
  line.back() = '\n';
  return line;
}

}  // namespace

std::string sweepAsCsv(const SweepResult& sweep) {
  std::vector shown(columns.begin(), columns.end());
  if (gpusOf(sweep).empty()) std::erase_if(shown, [](const Column& column) { return column.name == "gpu"; });
  std::string text = header(sweep.axes, shown);
  for (size_t index = 0; index < sweep.points.size(); ++index) {
    const Row row{sweep.origin, sweep.points[index], sweep.best == index};
    for (const experiment::Scalar& value : row.point.values) text.append(experiment::formatScalar(value)) += ',';
    for (const Column& column : shown) text.append(column.cell(row)) += ',';
    text.back() = '\n';
  }
  return text;
}

}  // namespace launchlab::engine
