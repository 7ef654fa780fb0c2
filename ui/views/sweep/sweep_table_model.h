#pragma once

#include <QAbstractTableModel>

#include "ui/model/sweeper.h"

namespace launchlab {

/// A row for each point. It sorts itself, and keeps its order and selection while a sweep grows.
class SweepTableModel : public QAbstractTableModel {
 public:
  using QAbstractTableModel::QAbstractTableModel;

  /// The first gives the rows, and each of the others a column of its times at the same points.
  void setLayers(std::vector<SweepRecord> layers);
  [[nodiscard]] size_t pointAt(int row) const { return m_order.at(row); }
  [[nodiscard]] int rowOf(size_t point) const;
  [[nodiscard]] int timeColumn() const { return m_layers.empty() ? 0 : static_cast<int>(sweep().axes.size()); }
  [[nodiscard]] int outcomeColumn() const { return timeColumn() + static_cast<int>(m_layers.size()); }

  /// A column that has room for this is wide enough. No row is read, since there may be many.
  [[nodiscard]] QString textToFit(int column) const;

  [[nodiscard]] int rowCount(const QModelIndex& parent = {}) const override;
  [[nodiscard]] int columnCount(const QModelIndex& parent = {}) const override;
  [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;
  [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
  void sort(int column, Qt::SortOrder order) override;

 private:
  enum class Field : uint8_t { Axis, Time, Occupancy, Registers, Spills, Outcome, Verified, Gpu };
  struct Column {
    Field field;
    /// Of the axis, or of the layer whose time it is.
    size_t index = 0;
  };

  [[nodiscard]] const engine::SweepResult& sweep() const { return *m_layers.front().result; }
  /// Nothing where the cell has no number; such rows come last.
  [[nodiscard]] std::optional<double> numberAt(size_t point, const Column& column) const;
  [[nodiscard]] QString textAt(size_t point, const Column& column) const;
  void adopt(std::vector<SweepRecord> layers);
  void arrange();
  /// Keeps persistent indices on their points, which `before` numbered as the rows do now.
  void rearrange(const engine::SweepResult& before);

  std::vector<SweepRecord> m_layers;
  std::vector<Column> m_columns;
  /// In order; empty unless the sweep was shared.
  std::vector<std::string> m_gpus;
  /// For each overlay: its time at each point.
  std::vector<std::vector<std::optional<double>>> m_otherTimes;
  std::vector<size_t> m_order;
  int m_sortColumn = -1;
  Qt::SortOrder m_sortOrder = Qt::AscendingOrder;
};

}  // namespace launchlab
