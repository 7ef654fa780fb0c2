#pragma once

#include <QTableView>

namespace launchlab {

/// Four digits of a fraction; other text stays as it is.
QString shortNumber(const std::string& text);
/// Read-only, with cells all of one size.
void makeGridOfNumbers(QTableView& table);
void fitCells(QTableView& table, int letters);

}  // namespace launchlab
