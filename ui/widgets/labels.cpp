#include "ui/widgets/labels.h"

#include <QLayout>

#include "ui/theme.h"

namespace launchlab {

QLabel* makeLabel(const QString& text, LabelStyle style) {
  auto* label = new QLabel(text);
  label->setTextFormat(Qt::PlainText);
  label->setWordWrap(true);
  // Only what is set here differs from the application's font, so the size still follows it.
  QFont font;
  if (style == LabelStyle::Bold) font.setBold(true);
  if (style == LabelStyle::Code) font.setFamilies(codeFont().families());
  label->setFont(font);
  if (style == LabelStyle::Muted) label->setForegroundRole(QPalette::PlaceholderText);
  return label;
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
