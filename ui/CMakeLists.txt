find_package(Qt6 REQUIRED COMPONENTS Widgets PrintSupport)
find_package(QCustomPlotQt6 REQUIRED)
find_library(QSCINTILLA_LIBRARY qscintilla2_qt6 REQUIRED)
find_library(GIT2_LIBRARY git2 REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.h)
add_library(launchlab_ui STATIC ${sources})
set_target_properties(launchlab_ui PROPERTIES AUTOMOC ON)
target_link_libraries(launchlab_ui
  PUBLIC launchlab_report Qt6::Widgets
  PRIVATE tomlplusplus::tomlplusplus Qt6::PrintSupport QCustomPlotQt6::QCustomPlotQt6 ${QSCINTILLA_LIBRARY}
          ${GIT2_LIBRARY})
launchlab_compile_by_folder(launchlab_ui "ui/views/(debug|data)/" ui/views/ "ui/(plots|report|widgets|panels|paste)/" ui/)
