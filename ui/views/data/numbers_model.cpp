#include "ui/views/data/numbers_model.h"

#include "core/base/memory_units.h"
#include "ui/text.h"
#include "ui/theme.h"
#include "ui/widgets/number_grid.h"

namespace launchlab {

void NumbersModel::display(const DataSlice& slice) {
  // A header keeps a record of each section, so rows are as long as keeps them few.
  constexpr uint64_t mostSections = 1 << 16;
  if (slice == m_slice) return;
  beginResetModel();
  m_slice = slice;
  const experiment::Shape& shape = slice.contents->shape();
  m_count = slice.contents->count();
  m_hasRows = shape.size() > 1 && shape.back() <= mostSections && m_count / shape.back() <= mostSections;
  for (m_perRow = m_hasRows ? shape.back() : 1; m_count / m_perRow > mostSections;) m_perRow *= 10;
  endResetModel();
}

QModelIndex NumbersModel::indexOf(uint64_t cell) const {
  return index(static_cast<int>(cell / m_perRow), static_cast<int>(cell % m_perRow));
}

int NumbersModel::rowCount(const QModelIndex& parent) const {
  return parent.isValid() ? 0 : static_cast<int>(ceilDiv(m_count, m_perRow));
}

int NumbersModel::columnCount(const QModelIndex& parent) const {
  return parent.isValid() ? 0 : static_cast<int>(m_perRow);
}

QVariant NumbersModel::data(const QModelIndex& index, int role) const {
  const uint64_t cell = cellAt(index);
  if (cell >= m_count) return {};
  switch (role) {
    case Qt::DisplayRole: return m_perRow == 1 ? m_slice.textAt(cell) : shortNumber(m_slice.textAt(cell).toStdString());
    case Qt::ToolTipRole: return plainToolTip(m_slice.describe(cell));
    case Qt::TextAlignmentRole: return static_cast<int>(Qt::AlignRight | Qt::AlignVCenter);
    case Qt::ForegroundRole: return m_slice.at(cell) ? QVariant() : colors().muted;
    case Qt::BackgroundRole:
      return m_slice.contents->stateOf(cell, m_slice.channel) >= experiment::ElementState::Wrong
                 ? blend(colors().bad, colors().base, 0.75)
                 : QVariant();
    default: return {};
  }
}

QVariant NumbersModel::headerData(int section, Qt::Orientation orientation, int role) const {
  if (role == Qt::ForegroundRole) return colors().muted;
  if (role != Qt::DisplayRole) return {};
  if (orientation == Qt::Horizontal)
    return m_perRow == 1 ? QString() : QString(m_hasRows ? "[%1]" : "+%1").arg(section);
  const QString subscripts = qt(experiment::formatIndex(m_slice.contents->shape(), section * m_perRow));
  return m_hasRows ? subscripts.left(subscripts.lastIndexOf('[')) : subscripts;
}

}  // namespace launchlab
