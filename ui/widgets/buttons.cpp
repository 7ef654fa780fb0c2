#include "ui/widgets/buttons.h"

namespace launchlab {

QPushButton* makeButton(const QString& text, const QString& toolTip) {
  auto* button = new QPushButton(text);
  button->setAccessibleName(QString(text).remove('&'));
  button->setToolTip(toolTip);
  return button;
}

QPushButton* makeFormButton(const QString& text, const QString& name, const std::function<void()>& action) {
  QPushButton* button = makeButton(text);
  if (!name.isEmpty()) button->setAccessibleName(name);
  button->setAutoDefault(false);
  QObject::connect(button, &QPushButton::clicked, button, action);
  return button;
}

}  // namespace launchlab
