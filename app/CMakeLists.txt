# What both programs need to read arguments and print results.
add_library(launchlab_arguments STATIC arguments.cpp overrides.cpp print_result.cpp)
target_link_libraries(launchlab_arguments PUBLIC launchlab_core PRIVATE CLI11::CLI11)
target_compile_definitions(launchlab_arguments PRIVATE LAUNCHLAB_VERSION="${PROJECT_VERSION}")

file(GLOB commands CONFIGURE_DEPENDS commands/*.cpp)
add_executable(launchlab main.cpp sweep_overrides.cpp ${commands})
target_link_libraries(launchlab PRIVATE launchlab_arguments launchlab_samples)

if(LAUNCHLAB_GUI)
  add_executable(launchlab-gui gui_main.cpp)
  target_link_libraries(launchlab-gui PRIVATE launchlab_arguments launchlab_ui)
  add_dependencies(launchlab-gui launchlab)
endif()
