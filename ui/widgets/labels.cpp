#include "ui/widgets/labels.h"

#include <QLayout>
#include <QRegularExpression>

#include "ui/text.h"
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

QString proseMarkup(const QString& sentence) {
  static const QRegularExpression code("`([^`]+)`");
  return plainToolTip(sentence).replace(
      code, "<span style=\"font-family:'" + codeFont().family() + "',monospace\">\\1</span>");
}

void setProse(QLabel& label, const QString& sentence) {
  const bool hasCode = sentence.count('`') > 1;
  label.setTextFormat(hasCode ? Qt::RichText : Qt::PlainText);
  label.setText(hasCode ? proseMarkup(sentence) : sentence);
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
