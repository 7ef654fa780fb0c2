#pragma once

namespace launchlab {

class MainWindow;

void addMenus(MainWindow& window);

}  // namespace launchlab
