#pragma once

#include <QEvent>
#include <QWidget>
#include <functional>

namespace launchlab {

/// Does `action` just before the widget handles each event of that type.
void onEvent(QWidget* widget, QEvent::Type type, std::function<void()> action);
/// When the theme or the size of text changes.
void onRestyle(QWidget* widget, const std::function<void()>& action);
/// Gives each place in the widget a tool tip of its own, in plain text.
void showTips(QWidget* widget, std::function<QString(QPoint)> tipAt);

}  // namespace launchlab
