#pragma once

#include <QLabel>

namespace launchlab {

enum class LabelStyle : uint8_t { Plain, Bold, Muted, Code };

/// A wrapping label that never reads its text as markup, and follows the theme and the text zoom.
QLabel* makeLabel(const QString& text = {}, LabelStyle style = LabelStyle::Plain);

/// A sentence as rich text, with what stands between backticks set as code. Nothing else in it is read as markup.
QString proseMarkup(const QString& sentence);
/// Shows it so.
void setProse(QLabel& label, const QString& sentence);

/// Deletes a layout's widgets later, since one of them may be sending the signal that led here.
void clearLayout(QLayout* layout);

}  // namespace launchlab
