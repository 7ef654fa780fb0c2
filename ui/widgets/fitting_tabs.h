#pragma once

class QTabWidget;

namespace launchlab {

/// Keeps every tab on show at any text size, by closing them up and then by making their type smaller.
void keepTabsFitting(QTabWidget& tabs);

}  // namespace launchlab
