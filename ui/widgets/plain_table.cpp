#include "ui/widgets/plain_table.h"

#include <QHeaderView>

#include "ui/widgets/labels.h"

namespace launchlab {
namespace {

int heightOfAPlainRow(const QTreeWidget& table) { return table.fontMetrics().height() + 3; }

}  // namespace

QTreeWidget* makePlainTable(const QString& name, const QStringList& headings) {
  QTreeWidget* table = named(name, new QTreeWidget);
  table->setHeaderLabels(headings);
  table->setRootIsDecorated(false);
  table->setUniformRowHeights(true);
  table->setAlternatingRowColors(true);
  table->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
  return table;
}

QTreeWidgetItem* addPlainRow(QTreeWidget& table, const QStringList& cells) {
  return new QTreeWidgetItem(&table, cells);
}

void fitPlainTable(QTreeWidget& table, int rows) {
  table.setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  table.setFixedHeight(table.header()->sizeHint().height() + (rows * heightOfAPlainRow(table)) +
                       (2 * table.frameWidth()));
}

}  // namespace launchlab
