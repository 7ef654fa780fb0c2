#pragma once

#include <QTableView>

#include "ui/views/data/data_charts.h"

namespace launchlab {

/// A buffer's numbers in its shape, with the wrong ones marked. One dimension is wrapped into short rows.
class NumbersModel : public QAbstractTableModel {
 public:
  using QAbstractTableModel::QAbstractTableModel;

  void display(const DataSlice& slice);
  [[nodiscard]] uint64_t cellAt(const QModelIndex& index) const { return (index.row() * m_perRow) + index.column(); }
  [[nodiscard]] QModelIndex indexOf(uint64_t cell) const;

  [[nodiscard]] int rowCount(const QModelIndex& parent = {}) const override;
  [[nodiscard]] int columnCount(const QModelIndex& parent = {}) const override;
  [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;
  [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

 private:
  DataSlice m_slice;
  uint64_t m_count = 0;
  uint64_t m_perRow = 1;
  bool m_hasRows = false;
};

}  // namespace launchlab
