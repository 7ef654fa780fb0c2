#pragma once

#include <QString>
#include <string>

#include "core/base/units.h"

namespace launchlab {

inline QString qt(const std::string& text) { return QString::fromStdString(text); }
inline QString commas(uint64_t number) { return qt(withCommas(number)); }

/// Tool tips guess whether they are rich text, so users' text is escaped and marked as such.
inline QString plainToolTip(const QString& text) {
  return text.isEmpty() ? text : "<p style='white-space:pre-wrap'>" + text.toHtmlEscaped() + "</p>";
}

/// Buttons and menus read an ampersand as a shortcut.
inline QString plainLabel(QString text) { return text.replace('&', "&&"); }

}  // namespace launchlab
