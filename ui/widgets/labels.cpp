#include "ui/widgets/labels.h"

#include <QRegularExpression>

#include "ui/text.h"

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

QLabel* selectable(QLabel* label) {
  label->setTextInteractionFlags(Qt::TextSelectableByMouse);
  return label;
}

QLabel* unwrapped(QLabel* label) {
  label->setWordWrap(false);
  return label;
}

QLabel* makeHint() {
  QLabel* hint = named("Hint", makeLabel({}, LabelStyle::Muted));
  hint->setAlignment(Qt::AlignCenter);
  hint->setMargin(40);
  return hint;
}

QLabel* makeNotice(const QString& name, int padding) {
  QLabel* notice = named(name, makeLabel());
  notice->setAutoFillBackground(true);
  notice->setBackgroundRole(QPalette::Highlight);
  notice->setMargin(padding);
  return notice;
}

QLabel* showMark(QLabel* label, Mark mark) {
  label->setPixmap(markIcon(mark).pixmap(label->fontMetrics().height()));
  return label;
}

void setOrHide(QLabel* label, const QString& text) {
  label->setText(text);
  label->setVisible(!text.isEmpty());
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

}  // namespace launchlab
