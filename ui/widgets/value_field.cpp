#include "ui/widgets/value_field.h"

#include <QKeyEvent>
#include <QRegularExpression>
#include <QScopedValueRollback>

#include "core/base/text.h"
#include "ui/text.h"

namespace launchlab {
namespace {

/// Commas count only between thousands, so that "32,8" is never read as 328.
std::optional<int64_t> typedInteger(const QString& text) {
  static const QRegularExpression thousands(R"(,(?=\d{3}(,|$)))");
  return parseNumber<int64_t>(text.trimmed().remove(thousands).toStdString());
}

}  // namespace

ValueField::ValueField(const QString& name) {
  setAccessibleName(name);
  setAlignment(Qt::AlignRight);
  connect(this, &QLineEdit::textEdited, this, [this](const QString& typed) {
    const QScopedValueRollback typing(m_typing, true);
    const auto real = std::holds_alternative<double>(m_value) ? parseNumber<double>(typed.toStdString()) : std::nullopt;
    if (real)
      emit entered(experiment::formatScalar(*real));
    else if (const auto integer = typedInteger(typed))
      emit entered(std::to_string(*integer));
  });
  connect(this, &QLineEdit::editingFinished, this, [this] {
    const bool isNumber =
        typedInteger(text()) || (std::holds_alternative<double>(m_value) && parseNumber<double>(text().toStdString()));
    const std::string formula = isModified() && !isNumber ? text().trimmed().toStdString() : "";
    // What was typed stays in sight until the experiment accepts it.
    setModified(false);
    if (!formula.empty()) emit entered(formula);
    if (text().isEmpty() || typedInteger(text()) == experiment::numberOf(m_value)) showValue();
  });
}

void ValueField::display(const experiment::Scalar& value, const experiment::Formula& formula) {
  setToolTip(plainToolTip(accessibleName() + (formula.literal ? "" : " = " + qt(formula.text()))));
  if (font().italic() == formula.literal.has_value()) {
    QFont style;
    style.setItalic(!formula.literal);
    setFont(style);
  }
  const bool same = value == m_value;
  m_value = value;
  if (!m_typing && !(same && isModified())) showValue();
}

void ValueField::showValue() {
  const auto* integer = std::get_if<int64_t>(&m_value);
  const QString shown =
      integer != nullptr && *integer >= 0 && !hasFocus() ? commas(*integer) : qt(experiment::formatScalar(m_value));
  if (shown != text()) setText(shown);
  setModified(false);
}

void ValueField::keyPressEvent(QKeyEvent* event) {
  const auto* current = std::get_if<int64_t>(&m_value);
  const int64_t value = current != nullptr ? std::clamp(*current, INT64_MIN / 2, INT64_MAX / 2) : 0;
  const std::map<int, int64_t> steps{{Qt::Key_Up, value + 1},
                                     {Qt::Key_Down, value == 0 ? 0 : value - 1},
                                     {Qt::Key_PageUp, value == 0 ? 1 : value * 2},
                                     {Qt::Key_PageDown, value / 2}};
  if (const auto step = steps.find(event->key()); current != nullptr && step != steps.end())
    emit entered(std::to_string(step->second));
  else
    QLineEdit::keyPressEvent(event);
}

bool ValueField::event(QEvent* event) {
  // Commas would get in the way of editing.
  if (event->type() == QEvent::FocusIn && typedInteger(text())) setText(text().remove(','));
  // Undo belongs to the experiment, not to one field's text.
  if (event->type() == QEvent::ShortcutOverride) {
    const auto* key = static_cast<QKeyEvent*>(event);
    if (key->matches(QKeySequence::Undo) || key->matches(QKeySequence::Redo)) return false;
  }
  return QLineEdit::event(event);
}

QSize ValueField::minimumSizeHint() const {
  return {fontMetrics().horizontalAdvance("65,535") + 12, QLineEdit::minimumSizeHint().height()};
}

}  // namespace launchlab
