#pragma once

#include <QAbstractTableModel>
#include <QTableView>

#include "ui/model/debugger.h"
#include "ui/widgets/buttons.h"
#include "ui/widgets/choosers.h"
#include "ui/widgets/labels.h"

namespace launchlab {

/// An array's numbers before a step, in its declared shape, with what the step's line reads and writes.
class ArrayModel : public QAbstractTableModel {
 public:
  using QAbstractTableModel::QAbstractTableModel;

  /// The debugger has a playback.
  void display(const Debugger& debugger, size_t array);
  /// Invalid for one that is not kept.
  [[nodiscard]] QModelIndex cellOf(uint64_t element) const;
  [[nodiscard]] uint64_t elementAt(const QModelIndex& cell) const;
  /// What the chosen lane does to it, such as "reads As[2][5]". It may be outside the array.
  struct OwnUse {
    uint64_t element = 0;
    bool writes = false;
  };
  [[nodiscard]] const std::vector<OwnUse>& ownUses() const { return m_own; }
  [[nodiscard]] int letters() const;

  [[nodiscard]] int rowCount(const QModelIndex& parent = {}) const override { return parent.isValid() ? 0 : m_rows; }
  [[nodiscard]] int columnCount(const QModelIndex& parent = {}) const override {
    return parent.isValid() ? 0 : m_columns;
  }
  [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;
  [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

 private:
  void noteUses(const Debugger& debugger, size_t array);
  [[nodiscard]] int fields() const { return static_cast<int>(m_array->type.fields.size()); }

  std::shared_ptr<const engine::Playback> m_playback;
  const engine::DebugArray* m_array = nullptr;
  engine::ArrayValues m_values;
  uint64_t m_perRow = 1;
  int m_rows = 0;
  int m_columns = 0;
  /// By element: whether the line writes it.
  std::map<uint64_t, bool> m_used;
  std::vector<OwnUse> m_own;
};

/// Shows the array that the line uses, until the user chooses one.
class ArrayPane : public QWidget {
 public:
  explicit ArrayPane(Debugger& debugger);

  /// After a new recording.
  void listArrays();
  void display();
  /// The array, and the element of it that was last clicked.
  [[nodiscard]] std::optional<std::pair<size_t, uint64_t>> chosenElement() const;
  /// Adds the array and the element that the chosen lane uses, if it uses the one shown.
  void describeUse(Spot& spot) const;

 private:
  [[nodiscard]] size_t arrayOfTheLine() const;

  Debugger& m_debugger;
  QComboBox* m_arrays = makeNarrowChooser("Array", 14);
  QLabel* m_uses = named("The line's accesses", makeLabel());
  QTableView* m_table = named("Array's values", new QTableView);
  ArrayModel* m_model = new ArrayModel(this);
  bool m_isChosenByUser = false;
  std::optional<std::pair<size_t, uint64_t>> m_element;
};

}  // namespace launchlab
