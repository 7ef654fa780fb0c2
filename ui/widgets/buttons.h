#pragma once

#include <QPushButton>
#include <QToolButton>
#include <functional>

namespace launchlab {

/// Its text is also its accessible name.
QPushButton* makeButton(const QString& text, const QString& toolTip = {}, const std::function<void()>& action = {});
QToolButton* makeToolButton(const QString& text, const QString& name, const QString& toolTip = {});

/// A button that Enter in a field does not press. Its name is for screen readers, where its text is not enough.
QPushButton* makeFormButton(const QString& text, const QString& name, const std::function<void()>& action);

}  // namespace launchlab
