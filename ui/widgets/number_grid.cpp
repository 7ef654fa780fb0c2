#include "ui/widgets/number_grid.h"

#include <QHeaderView>

#include "ui/text.h"

namespace launchlab {

QString shortNumber(const std::string& text) {
  bool isNumber = false;
  const double number = qt(text).toDouble(&isNumber);
  return isNumber && text.find('.') != std::string::npos ? QString::number(number, 'g', 4) : qt(text);
}

void makeGridOfNumbers(QTableView& table) {
  table.setEditTriggers(QAbstractItemView::NoEditTriggers);
  table.setSelectionMode(QAbstractItemView::NoSelection);
  table.setWordWrap(false);
  table.setCornerButtonEnabled(false);
  table.setTabKeyNavigation(false);
  table.setHorizontalScrollMode(QAbstractItemView::ScrollPerPixel);
  for (QHeaderView* header : {table.horizontalHeader(), table.verticalHeader()}) {
    header->setSectionResizeMode(QHeaderView::Fixed);
    header->setMinimumSectionSize(4);
    header->setHighlightSections(false);
  }
}

void fitCells(QTableView& table, int letters) {
  const QFontMetrics metrics = table.fontMetrics();
  for (const auto& [header, size] :
       {std::pair{table.horizontalHeader(), (metrics.horizontalAdvance('0') * letters) + 10},
        {table.verticalHeader(), metrics.height() + 4}})
    if (header->defaultSectionSize() != size) header->setDefaultSectionSize(size);
}

}  // namespace launchlab
