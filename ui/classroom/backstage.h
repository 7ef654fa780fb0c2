#pragma once

#include <QVariant>
#include <QWidget>

namespace launchlab {

/// The object name of any widget that a presentation puts away.
inline constexpr const char* backstage = "backstage";

/// The window has this property set during a presentation.
inline constexpr const char* presentingProperty = "presenting";
inline bool isBeingPresented(const QWidget& widget) { return widget.window()->property(presentingProperty).toBool(); }

}  // namespace launchlab
