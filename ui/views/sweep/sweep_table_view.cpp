#include "ui/views/sweep/sweep_table_view.h"

#include <QHeaderView>
#include <numeric>

namespace launchlab {

SweepTableView::SweepTableView(const std::function<void(size_t)>& onChosen) : m_model(new SweepTableModel(this)) {
  setAccessibleName("Sweep table");
  setModel(m_model);
  setSortingEnabled(true);
  setSelectionBehavior(QAbstractItemView::SelectRows);
  setSelectionMode(QAbstractItemView::SingleSelection);
  setTabKeyNavigation(false);
  setAlternatingRowColors(true);
  setShowGrid(false);
  setWordWrap(false);
  verticalHeader()->hide();
  verticalHeader()->setMinimumSectionSize(1);

  horizontalHeader()->setHighlightSections(false);
  setHorizontalScrollMode(QAbstractItemView::ScrollPerPixel);

  const auto choose = [this, onChosen](const QModelIndex& index) { onChosen(m_model->pointAt(index.row())); };
  connect(this, &QTableView::clicked, this, choose);
  connect(this, &QTableView::activated, this, choose);
  connect(m_model, &QAbstractItemModel::modelReset, this, [this] {
    sortByColumn(m_model->timeColumn(), Qt::AscendingOrder);
    m_fitted.clear();
  });
}

void SweepTableView::display(const SweepScene& scene) {
  verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 5);
  m_model->setLayers(scene.layers);
  fitColumns();
  if (scene.loaded && !hasFocus()) selectRow(m_model->rowOf(*scene.loaded));
}

void SweepTableView::fitColumns() {
  if (m_model->columnCount() == 0) return;
  QFont bold = font();
  bold.setBold(true);  // as the best row is
  QList<int> widths;
  for (int column = 0; column < m_model->columnCount(); ++column) {
    const QString title = m_model->headerData(column, Qt::Horizontal, Qt::DisplayRole).toString();
    widths << std::max(fontMetrics().horizontalAdvance(title + "    "),
                       QFontMetrics(bold).horizontalAdvance(m_model->textToFit(column) + "  "));
  }
  widths[m_model->outcomeColumn()] +=
      std::max(0, viewport()->width() - std::accumulate(widths.begin(), widths.end(), 0));
  if (std::exchange(m_fitted, widths) == widths) return;
  for (int column = 0; column < widths.size(); ++column) setColumnWidth(column, widths[column]);
}

void SweepTableView::resizeEvent(QResizeEvent* event) {
  QTableView::resizeEvent(event);
  fitColumns();
}

}  // namespace launchlab
