#pragma once

#include <QAbstractTableModel>
#include <QTableView>

#include "ui/model/debugger.h"

namespace launchlab {

/// A row for each variable and a column for each lane. The chosen lane's value stands beside the name.
class VariablesModel : public QAbstractTableModel {
 public:
  using QAbstractTableModel::QAbstractTableModel;

  /// The debugger has a playback.
  void display(const Debugger& debugger);
  /// Of the longest value, within a limit.
  [[nodiscard]] int letters() const;
  /// Of the first guilty variable, or else of the last that has changed; -1 if there is neither.
  [[nodiscard]] int rowOfInterest() const;

  [[nodiscard]] int rowCount(const QModelIndex& parent = {}) const override {
    return parent.isValid() ? 0 : static_cast<int>(m_rows.size());
  }
  [[nodiscard]] int columnCount(const QModelIndex& parent = {}) const override {
    return parent.isValid() ? 0 : warpSize;
  }
  [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;
  [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

 private:
  [[nodiscard]] QString textAt(int row, uint32_t lane) const;
  [[nodiscard]] bool isGuilty(int row) const;

  std::shared_ptr<const engine::Playback> m_playback;
  std::vector<engine::VariableValues> m_rows;
  std::vector<const engine::DebugVariable*> m_guilty;
  engine::DebugStep m_step;
  uint32_t m_lane = 0;
};

class VariablesTable : public QTableView {
 public:
  explicit VariablesTable(Debugger& debugger);

  void display();

 private:
  Debugger& m_debugger;
  VariablesModel* m_model = new VariablesModel(this);
};

}  // namespace launchlab
