#pragma once

#include <QLabel>

#include "ui/theme.h"

namespace launchlab {

/// Gives it the name that a screen reader says, and perhaps a tool tip.
template <class Widget>
Widget* named(const QString& name, Widget* widget, const QString& toolTip = {}) {
  widget->setAccessibleName(name);
  if (!toolTip.isEmpty()) widget->setToolTip(toolTip);
  return widget;
}

enum class LabelStyle : uint8_t { Plain, Bold, Muted, Code };

/// A wrapping label that never reads its text as markup, and follows the theme and the text zoom.
QLabel* makeLabel(const QString& text = {}, LabelStyle style = LabelStyle::Plain);
/// Says what to do, in the place of content that is missing.
QLabel* makeHint();
/// Stands out from what is around it.
QLabel* makeNotice(const QString& name, int padding);

/// Each returns the label that it changes. A mark is as high as a line of text.
QLabel* selectable(QLabel* label);
QLabel* unwrapped(QLabel* label);
QLabel* showMark(QLabel* label, Mark mark);
/// With no text, it takes no room.
void setOrHide(QLabel* label, const QString& text);

/// A sentence as rich text, with what stands between backticks set as code. Nothing else in it is read as markup.
QString proseMarkup(const QString& sentence);
/// Shows it so.
void setProse(QLabel& label, const QString& sentence);

}  // namespace launchlab
