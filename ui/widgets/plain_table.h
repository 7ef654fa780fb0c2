#pragma once

#include <QTreeWidget>

namespace launchlab {

/// A list with columns that fit their text, which is never read as markup.
QTreeWidget* makePlainTable(const QString& name, const QStringList& headings);
QTreeWidgetItem* addPlainRow(QTreeWidget& table, const QStringList& cells);
/// Makes it as high as its heading and so many rows.
void fitPlainTable(QTreeWidget& table, int rows);

}  // namespace launchlab
