#include <cmath>

#include "ui/text.h"
#include "ui/theme.h"
#include "ui/views/sweep/sweep_charts.h"
#include "ui/views/sweep/sweep_words.h"

namespace launchlab {
namespace {

using Style = Series::Style;
using PointsByCell = std::vector<std::optional<size_t>>;

constexpr int shades = 64;
constexpr int failedShade = shades;
constexpr int untriedShade = shades + 1;

/// From yellow for fast to violet for slow. It darkens evenly, so it also reads without colour.
QList<QColor> ramp() {
  const std::array<QColor, 5> stops{0xF6E95A, 0x6CCB6E, 0x25958F, 0x3B5C94, 0x4A2270};
  QList<QColor> shaded;
  for (int shade = 0; shade < shades; ++shade) {
    const double at = shade * static_cast<double>(stops.size() - 1) / shades;
    const auto stop = static_cast<size_t>(at);
    shaded << blend(stops[stop], stops[stop + 1], at - std::floor(at));
  }
  return shaded;
}

QColor inkOn(int shade) { return shade < shades / 2 ? Qt::black : Qt::white; }

/// Lays cells over an axis's steps, several steps to a cell where there are more than a screen could show.
void divide(const Axis& axis, int& count, double& first, double& step) {
  constexpr double mostCells = 1000;
  const auto steps = static_cast<double>(axis.steps.size());
  step = std::ceil(steps / mostCells);
  first = (step - 1) / 2;
  count = static_cast<int>(std::ceil(steps / step));
}

class MapBuilder {
 public:
  MapBuilder(const SweepScene& scene, std::string across, std::string up)
      : m_scene(scene), m_across(std::move(across)), m_up(std::move(up)) {
    const std::span<const SweepRecord> own(scene.layers.data(), 1);
    m_chart.x = steppedAxis(own, m_across);
    m_chart.y = steppedAxis(own, m_up);
    m_chart.subject = QString::number(scene.layers[0].number) + m_chart.x.title + m_chart.y.title;
    divide(m_chart.x, m_map.columns, m_map.firstX, m_map.stepX);
    divide(m_chart.y, m_map.rows, m_map.firstY, m_map.stepY);
    m_captioned = m_map.columns <= 7 && m_map.rows <= 6;
    for (const SweepRecord& layer : scene.layers) m_cells.push_back(cellsOf(*layer.result));
  }

  SweepMap build() {
    shade();
    addMarks();
    m_map.hatched = m_scene.sweep().origin.estimated;
    m_map.describe = [layers = m_scene.layers, cells = m_cells, columns = m_map.columns](int column, int row) {
      QStringList notes;
      for (size_t layer = 0; layer < layers.size(); ++layer)
        if (const auto point = cells[layer][(row * columns) + column])
          notes << (layers.size() > 1 ? qt(layers[layer].label) + "\n" : "") + pointNote(*layers[layer].result, *point);
      return notes.isEmpty() ? "Not tried" : notes.join("\n\n");
    };
    m_chart.map = std::move(m_map);
    return {std::move(m_chart), std::move(m_cells[0])};
  }

 private:
  /// Nothing for a point of another sweep that is off this map.
  [[nodiscard]] std::optional<size_t> cellOf(const engine::SweepResult& sweep, size_t point) const {
    const auto place = [&](const Axis& axis, const std::string& name, double step) -> std::optional<size_t> {
      const auto index = axisIndex(sweep, name);
      if (!index) return std::nullopt;
      const experiment::Scalar& value = sweep.points[point].values[*index];
      const qsizetype at = stepOf(axis, value);
      if (axis.steps[at] != static_cast<double>(experiment::numberOf(value))) return std::nullopt;
      return at / static_cast<qsizetype>(step);
    };
    const auto column = place(m_chart.x, m_across, m_map.stepX);
    const auto row = place(m_chart.y, m_up, m_map.stepY);
    return column && row ? std::optional((*row * m_map.columns) + *column) : std::nullopt;
  }

  [[nodiscard]] PointsByCell cellsOf(const engine::SweepResult& sweep) const {
    PointsByCell cells(static_cast<size_t>(m_map.columns) * m_map.rows);
    for (size_t i = 0; i < sweep.points.size(); ++i)
      if (const auto cell = cellOf(sweep, i); cell && (!cells[*cell] || beats(sweep, i, *cells[*cell])))
        cells[*cell] = i;
    return cells;
  }

  [[nodiscard]] QPointF centreOf(size_t cell) const {
    const auto [row, column] = std::div(static_cast<int>(cell), m_map.columns);
    return {m_map.firstX + (column * m_map.stepX), m_map.firstY + (row * m_map.stepY)};
  }

  void shade() {
    const engine::SweepResult& sweep = m_scene.sweep();
    double least = std::numeric_limits<double>::max();
    double most = 0;
    for (const auto& point : m_cells[0]) {
      if (!point || !sweep.points[*point].microseconds) continue;
      least = std::min(least, *sweep.points[*point].microseconds);
      most = std::max(most, *sweep.points[*point].microseconds);
    }
    least = std::max(least, 1e-6);
    // Times that hardly differ should not look as far apart as colours can be.
    most = std::max(most, least * 1.1);
    m_map.palette = ramp() << blend(colors().bad, colors().base, 0.75) << colors().base;
    if (sweep.best) {
      const SweepScene own{{m_scene.layers[0]}, {}, m_scene.relative};
      m_map.scale = {own.timeAxis(least, most), ramp()};
      m_map.scale->axis.logarithmic = true;
      m_map.scale->axis.range = {least / own.unitOf(sweep), most / own.unitOf(sweep)};
    }
    for (size_t cell = 0; cell < m_cells[0].size(); ++cell) {
      const std::optional<size_t> point = m_cells[0][cell];
      if (!point || !sweep.points[*point].microseconds) {
        m_map.cells << (point ? failedShade : untriedShade);
        continue;
      }
      const double time = std::max(*sweep.points[*point].microseconds, least);
      const auto level = static_cast<int>(std::lround(std::log(time / least) / std::log(most / least) * (shades - 1)));
      m_map.cells << level;
      if (m_captioned)
        m_chart.captions << Caption{centreOf(cell).x(), centreOf(cell).y() - 0.22,
                                    timeText(time, sweep.origin.estimated), inkOn(level)};
    }
  }

  /// In a captioned cell, marks stand above the time, and those of other sweeps to the right.
  void mark(Series& series, std::optional<size_t> cell, bool aside = false) const {
    if (cell) series.add(centreOf(*cell).x() + (aside ? 0.3 : 0), centreOf(*cell).y() + (m_captioned ? 0.2 : 0));
  }

  void addMarks() {
    constexpr int mostCrossed = 2000;
    const engine::SweepResult& sweep = m_scene.sweep();
    Series failed{"Failed", Style::Crosses, colors().bad};
    Series ties{"Ties", Style::Best, Qt::white};
    Series best{"Best", Style::Best, 0xE69F00};
    Series loaded{"Loaded", Style::Halo, colors().text};
    for (size_t cell = 0; cell < m_cells[0].size(); ++cell) {
      const std::optional<size_t> point = m_cells[0][cell];
      if (m_map.cells[static_cast<qsizetype>(cell)] == failedShade && m_map.cells.size() <= mostCrossed)
        mark(failed, cell);
      if (point && sweep.best == point)
        mark(best, cell);
      else if (point && sweep.points[*point].tiesWithBest)
        mark(ties, cell);
    }
    if (const auto cell = m_scene.loaded ? cellOf(sweep, *m_scene.loaded) : std::nullopt) {
      mark(loaded, cell);
      if (const int level = m_map.cells[static_cast<qsizetype>(*cell)]; level < shades) loaded.color = inkOn(level);
    }
    m_chart.series << failed << ties << best << loaded;

    QList<LegendEntry>& legend = m_chart.legend;
    if (sweep.origin.estimated) legend << LegendEntry{colors().text, "estimated", "▨"};
    if (sweep.axes.size() > 2) legend << LegendEntry{colors().muted, "fastest over the other axes"};
    if (sweep.best) legend << LegendEntry{best.color, "best", "★"};
    if (!ties.x.isEmpty()) legend << LegendEntry{colors().text, "ties", "☆"};
    if (m_map.cells.contains(failedShade))
      legend << LegendEntry{failed.color, "failed", failed.x.isEmpty() ? "■" : "✕"};
    if (m_map.cells.contains(untriedShade)) legend << LegendEntry{colors().muted, "not tried", "□"};
    if (m_scene.loaded) legend << LegendEntry{colors().text, "in the controls", "◯"};
    for (size_t layer = 1; layer < m_scene.layers.size(); ++layer) {
      const engine::SweepResult& other = *m_scene.layers[layer].result;
      Series theirs{qt(m_scene.layers[layer].label), Style::Best, layerColor(layer)};
      if (other.best) mark(theirs, cellOf(other, *other.best), true);
      legend << LegendEntry{theirs.color,
                            (other.origin.estimated ? "estimated best of " : "best of ") + theirs.name +
                                (theirs.x.isEmpty() ? " is off this map" : ""),
                            "★"};
      m_chart.series << theirs;
    }
  }

  const SweepScene& m_scene;
  std::string m_across;
  std::string m_up;
  Chart m_chart;
  CellMap m_map;
  bool m_captioned = false;
  /// For each layer.
  std::vector<PointsByCell> m_cells;
};

}  // namespace

SweepMap sweepMap(const SweepScene& scene, const std::string& across, const std::string& up) {
  return MapBuilder(scene, across, up).build();
}

}  // namespace launchlab
