#include "ui/widgets/buttons.h"

#include "ui/widgets/labels.h"

namespace launchlab {

QPushButton* makeButton(const QString& text, const QString& toolTip, const std::function<void()>& action) {
  QPushButton* button = named(QString(text).remove('&'), new QPushButton(text), toolTip);
  if (action) QObject::connect(button, &QPushButton::clicked, button, action);
  return button;
}

QToolButton* makeToolButton(const QString& text, const QString& name, const QString& toolTip) {
  QToolButton* button = named(name, new QToolButton, toolTip);
  button->setText(text);
  return button;
}

QPushButton* makeFormButton(const QString& text, const QString& name, const std::function<void()>& action) {
  QPushButton* button = makeButton(text, {}, action);
  if (!name.isEmpty()) button->setAccessibleName(name);
  button->setAutoDefault(false);
  return button;
}

}  // namespace launchlab
