#pragma once

#include <QBoxLayout>
#include <functional>

class QScrollArea;

namespace launchlab {

/// One thing in a row or a column.
struct Cell {
  Cell(QWidget* widget, int stretch = 0, Qt::Alignment alignment = {});
  Cell(QLayout* layout, int stretch = 0);
  explicit Cell(std::function<void(QBoxLayout&)> add) : addTo(std::move(add)) {}

  std::function<void(QBoxLayout&)> addTo;
};
using Cells = std::initializer_list<Cell>;

/// Takes the room that is left over.
Cell spring();
Cell spacing(int pixels);

void addCells(QBoxLayout* box, Cells cells);
/// A negative `spacing` is the enclosing layout's, or else the style's.
QBoxLayout* makeRow(Cells cells, int spacing = -1);
QBoxLayout* makeColumn(Cells cells, int spacing = -1);

/// Gives the widget its layout, by default with no margins, and returns it.
QWidget* layOut(QWidget* widget, QLayout* layout, const QMargins& margins = {});
/// Fills the area with the layout, which is as wide as it and scrolls when it is taller.
void scrollOver(QScrollArea* area, QLayout* layout);

/// Deletes a layout's widgets later, since one of them may be sending the signal that led here.
void clearLayout(QLayout* layout);

}  // namespace launchlab
