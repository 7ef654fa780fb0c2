#include "ui/widgets/layouts.h"

#include <QScrollArea>
#include <memory>

namespace launchlab {
namespace {

QBoxLayout* filled(QBoxLayout* box, Cells cells, int spacing) {
  box->setSpacing(spacing);
  addCells(box, cells);
  return box;
}

}  // namespace

Cell::Cell(QWidget* widget, int stretch, Qt::Alignment alignment)
    : addTo([=](QBoxLayout& box) { box.addWidget(widget, stretch, alignment); }) {}

Cell::Cell(QLayout* layout, int stretch) : addTo([=](QBoxLayout& box) { box.addLayout(layout, stretch); }) {}

Cell spring() {
  return Cell([](QBoxLayout& box) { box.addStretch(); });
}

Cell spacing(int pixels) {
  return Cell([=](QBoxLayout& box) { box.addSpacing(pixels); });
}

void addCells(QBoxLayout* box, Cells cells) {
  for (const Cell& cell : cells) cell.addTo(*box);
}

QBoxLayout* makeRow(Cells cells, int spacing) { return filled(new QHBoxLayout, cells, spacing); }
QBoxLayout* makeColumn(Cells cells, int spacing) { return filled(new QVBoxLayout, cells, spacing); }

QWidget* layOut(QWidget* widget, QLayout* layout, const QMargins& margins) {
  widget->setLayout(layout);
  layout->setContentsMargins(margins);
  return widget;
}

void scrollOver(QScrollArea* area, QLayout* layout) {
  auto* content = new QWidget;
  content->setLayout(layout);
  area->setWidget(content);
  area->setWidgetResizable(true);
}

void clearLayout(QLayout* layout) {
  while (const std::unique_ptr<QLayoutItem> item{layout->takeAt(0)}) {
    if (item->layout() != nullptr) clearLayout(item->layout());
    if (item->widget() == nullptr) continue;
    item->widget()->hide();
    item->widget()->deleteLater();
  }
}

}  // namespace launchlab
