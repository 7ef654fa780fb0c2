#include "ui/views/sweep/sweep_table_model.h"

#include <QFont>
#include <numeric>

#include "core/base/text.h"
#include "core/base/units.h"
#include "core/engine/sweep/summary.h"
#include "ui/text.h"
#include "ui/theme.h"
#include "ui/views/sweep/sweep_scene.h"
#include "ui/views/sweep/sweep_words.h"

namespace launchlab {
namespace {

/// The other sweep's time at each point. It has none unless it swept the same axes.
std::vector<std::optional<double>> timesAtPointsOf(const engine::SweepResult& sweep, const engine::SweepResult& other) {
  std::vector<std::optional<double>> times(sweep.points.size());
  std::vector<size_t> theirAxes;
  for (const engine::SweepAxis& axis : sweep.axes)
    if (const auto index = axisIndex(other, axis.name)) theirAxes.push_back(*index);
  if (theirAxes.size() != sweep.axes.size() || theirAxes.size() != other.axes.size()) return times;
  std::map<std::vector<experiment::Scalar>, std::optional<double>> theirs;
  std::vector<experiment::Scalar> values(theirAxes.size());
  for (const engine::SweepPoint& point : other.points) {
    for (size_t axis = 0; axis < values.size(); ++axis) values[axis] = point.values[theirAxes[axis]];
    theirs[values] = point.microseconds;
  }
  for (size_t i = 0; i < times.size(); ++i)
    if (const auto found = theirs.find(sweep.points[i].values); found != theirs.end()) times[i] = found->second;
  return times;
}

Mark markOf(const engine::SweepResult& sweep, const engine::SweepPoint& point) {
  if (!point.microseconds) return Mark::Bad;
  if (point.verified == engine::Verified::None) return Mark::None;
  return sweep.baseline.empty() ? Mark::Good : Mark::Same;
}

bool hasSpills(const engine::SweepResult& sweep) {
  return std::ranges::any_of(sweep.points, [](const engine::SweepPoint& point) { return point.spillBytes != 0; });
}

/// Where a point is now. A sweep usually only adds points, but need not keep their order.
size_t follow(const engine::SweepResult& before, size_t point, const engine::SweepResult& after) {
  if (point >= before.points.size() || before.points[point].values == after.points[point].values) return point;
  for (size_t i = 0; i < after.points.size(); ++i)
    if (after.points[i].values == before.points[point].values) return i;
  return point;
}

}  // namespace

void SweepTableModel::adopt(std::vector<SweepRecord> layers) {
  m_layers = std::move(layers);
  m_columns.clear();
  m_otherTimes.clear();
  for (size_t axis = 0; axis < sweep().axes.size(); ++axis) m_columns.push_back({Field::Axis, axis});
  for (size_t layer = 0; layer < m_layers.size(); ++layer) {
    m_columns.push_back({Field::Time, layer});
    if (layer > 0) m_otherTimes.push_back(timesAtPointsOf(sweep(), *m_layers[layer].result));
  }
  m_columns.insert(m_columns.end(), {{Field::Outcome}, {Field::Verified}, {Field::Occupancy}, {Field::Registers}});
  if (hasSpills(sweep())) m_columns.push_back({Field::Spills});
  m_gpus = keysOf(engine::gpusOf(sweep()));
  if (!m_gpus.empty()) m_columns.push_back({Field::Gpu});
}

void SweepTableModel::setLayers(std::vector<SweepRecord> layers) {
  if (std::ranges::equal(layers, m_layers, {}, &SweepRecord::result, &SweepRecord::result)) return;
  const size_t rows = layers.front().result->points.size();
  const bool grows = std::ranges::equal(layers, m_layers, {}, &SweepRecord::number, &SweepRecord::number) &&
                     layers.front().result->axes == sweep().axes && rows >= m_order.size() &&
                     engine::gpusOf(*layers.front().result).empty() == m_gpus.empty() &&
                     hasSpills(*layers.front().result) == hasSpills(sweep());
  if (!grows) {
    beginResetModel();
    adopt(std::move(layers));
    m_order.resize(rows);
    arrange();
    return endResetModel();
  }
  const std::shared_ptr<const engine::SweepResult> before = m_layers.front().result;
  adopt(std::move(layers));
  if (rows > m_order.size()) {
    beginInsertRows({}, rowCount(), static_cast<int>(rows) - 1);
    while (m_order.size() < rows) m_order.push_back(m_order.size());
    endInsertRows();
  }
  rearrange(*before);
  if (rows > 0) emit dataChanged(index(0, 0), index(rowCount() - 1, columnCount() - 1));
}

void SweepTableModel::arrange() {
  std::iota(m_order.begin(), m_order.end(), 0);
  if (m_sortColumn < 0 || m_sortColumn >= columnCount()) return;
  const double sign = m_sortOrder == Qt::AscendingOrder ? 1 : -1;
  std::vector<double> keys;
  keys.reserve(m_order.size());
  for (const size_t point : m_order) {
    const std::optional<double> number = numberAt(point, m_columns[m_sortColumn]);
    keys.push_back(number ? sign * *number : std::numeric_limits<double>::infinity());
  }
  std::stable_sort(m_order.begin(), m_order.end(), [&](size_t a, size_t b) { return keys[a] < keys[b]; });
}

void SweepTableModel::rearrange(const engine::SweepResult& before) {
  emit layoutAboutToBeChanged({}, VerticalSortHint);
  const std::vector<size_t> orderBefore = m_order;
  arrange();
  const QModelIndexList held = persistentIndexList();
  QModelIndexList moved;
  for (const QModelIndex& cell : held)
    moved << index(rowOf(follow(before, orderBefore[cell.row()], sweep())), cell.column());
  changePersistentIndexList(held, moved);
  emit layoutChanged({}, VerticalSortHint);
}

void SweepTableModel::sort(int column, Qt::SortOrder order) {
  m_sortColumn = column;
  m_sortOrder = order;
  if (!m_layers.empty()) rearrange(sweep());
}

int SweepTableModel::rowOf(size_t point) const {
  return static_cast<int>(std::find(m_order.begin(), m_order.end(), point) - m_order.begin());
}

QString SweepTableModel::textToFit(int column) const {
  switch (m_columns[column].field) {
    case Field::Axis: return "000000";
    case Field::Time: return "≈ 0.000 ms";
    case Field::Outcome: return "✓  Cannot launch";
    case Field::Verified: return "reference";
    case Field::Spills: return "000 bytes";
    case Field::Gpu: return qt(std::ranges::max(m_gpus, {}, &std::string::size));
    default: return "100%";
  }
}

int SweepTableModel::rowCount(const QModelIndex& parent) const {
  return parent.isValid() ? 0 : static_cast<int>(m_order.size());
}

int SweepTableModel::columnCount(const QModelIndex& parent) const {
  return parent.isValid() ? 0 : static_cast<int>(m_columns.size());
}

std::optional<double> SweepTableModel::numberAt(size_t point, const Column& column) const {
  const engine::SweepPoint& tried = sweep().points[point];
  switch (column.field) {
    case Field::Axis: return static_cast<double>(experiment::numberOf(tried.values[column.index]));
    case Field::Time: return column.index == 0 ? tried.microseconds : m_otherTimes[column.index - 1][point];
    case Field::Occupancy: return tried.occupancy > 0 ? std::optional(tried.occupancy) : std::nullopt;
    case Field::Registers: return tried.registers > 0 ? std::optional<double>(tried.registers) : std::nullopt;
    case Field::Spills: return tried.spillBytes > 0 ? std::optional<double>(tried.spillBytes) : std::nullopt;
    case Field::Verified:
      return tried.status == engine::Status::Ok ? std::optional<double>(-static_cast<int>(tried.verified))
                                                : std::nullopt;
    case Field::Gpu:
      if (tried.gpu.empty()) return std::nullopt;
      return static_cast<double>(std::ranges::lower_bound(m_gpus, tried.gpu) - m_gpus.begin());
    case Field::Outcome: break;
  }
  // The best, its ties, the rest, and then each kind of failure together.
  if (!tried.microseconds) return 3 + static_cast<int>(tried.status);
  return sweep().best == point ? 0 : (tried.tiesWithBest ? 1 : 2);
}

QString SweepTableModel::textAt(size_t point, const Column& column) const {
  const std::optional<double> number = numberAt(point, column);
  if (!number) return "–";
  switch (column.field) {
    case Field::Axis: return qt(experiment::formatScalar(sweep().points[point].values[column.index]));
    case Field::Time: return timeText(*number, m_layers[column.index].result->origin.estimated);
    case Field::Occupancy: return QString::number(qRound(*number * 100)) + "%";
    case Field::Registers: return QString::number(*number);
    case Field::Spills: return qt(formatBytes(sweep().points[point].spillBytes));
    case Field::Verified: return qt(engine::howVerified(sweep(), sweep().points[point]));
    case Field::Gpu: return qt(sweep().points[point].gpu);
    case Field::Outcome: break;
  }
  return outcomeOf(sweep(), point).section('\n', 0, 0);
}

QVariant SweepTableModel::data(const QModelIndex& index, int role) const {
  if (!index.isValid()) return {};
  const size_t point = m_order[index.row()];
  const Column& column = m_columns[index.column()];
  if (role == Qt::DisplayRole) return textAt(point, column);
  if (role == Qt::ToolTipRole) return plainToolTip(pointNote(sweep(), point));
  const bool isWords = column.field >= Field::Outcome;
  if (role == Qt::TextAlignmentRole) return (Qt::AlignVCenter | (isWords ? Qt::AlignLeft : Qt::AlignRight)).toInt();
  if (role == Qt::DecorationRole && column.field == Field::Outcome)
    return markIcon(markOf(sweep(), sweep().points[point]));
  if (role == Qt::ForegroundRole && !sweep().points[point].microseconds) return colors().bad;
  if (role != Qt::FontRole || sweep().best != point) return {};
  QFont bold;
  bold.setBold(true);
  return bold;
}

QVariant SweepTableModel::headerData(int section, Qt::Orientation orientation, int role) const {
  if (orientation != Qt::Horizontal || section < 0 || section >= columnCount()) return {};
  const Column& column = m_columns[section];
  if (role == Qt::TextAlignmentRole) return (Qt::AlignVCenter | Qt::AlignLeft).toInt();
  if (role != Qt::DisplayRole) return {};
  switch (column.field) {
    case Field::Axis: return qt(sweep().axes[column.index].name);
    case Field::Occupancy: return "Occupancy";
    case Field::Registers: return "Registers";
    case Field::Spills: return "Spills";
    case Field::Verified: return "Verified";
    case Field::Outcome: return "Result";
    case Field::Gpu: return "GPU";
    case Field::Time: break;
  }
  if (column.index > 0) return qt(m_layers[column.index].label);
  return sweep().origin.estimated ? "Estimate" : "Time";
}

}  // namespace launchlab
