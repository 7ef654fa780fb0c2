# What both programs need to read arguments and print results.
add_library(launchlab_arguments STATIC arguments.cpp captured_setup.cpp command_help.cpp output.cpp overrides.cpp)
target_link_libraries(launchlab_arguments PUBLIC launchlab_report PRIVATE CLI11::CLI11)
target_compile_options(launchlab_arguments PRIVATE ${LAUNCHLAB_RARELY_RUN})
launchlab_compile_by_folder(launchlab_arguments app/)

file(GLOB commands CONFIGURE_DEPENDS commands/*.cpp)
add_executable(launchlab main.cpp sweep_gpu_flags.cpp sweep_overrides.cpp ${commands})
launchlab_compile_by_folder(launchlab app/)
target_compile_options(launchlab PRIVATE ${LAUNCHLAB_RARELY_RUN})
target_link_libraries(launchlab PRIVATE launchlab_arguments launchlab_samples)
add_custom_command(TARGET launchlab POST_BUILD COMMAND launchlab --man-page > ${PROJECT_BINARY_DIR}/launchlab.1)

if(LAUNCHLAB_GUI)
  add_executable(launchlab-gui gui_main.cpp)
  target_link_libraries(launchlab-gui PRIVATE launchlab_arguments launchlab_ui)
  add_dependencies(launchlab-gui launchlab)
endif()

# Loaded into other people's programs, so it needs nothing of theirs but libc, and shows them one symbol.
file(GLOB inject CONFIGURE_DEPENDS inject/*.cpp)
add_library(launchlab-inject MODULE ${inject})
target_include_directories(launchlab-inject PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(launchlab-inject PRIVATE cuda_headers Threads::Threads ${CMAKE_DL_LIBS})
target_compile_options(launchlab-inject PRIVATE -fno-sanitize=all)
target_link_options(launchlab-inject PRIVATE -fno-sanitize=all -static-libstdc++ -static-libgcc
  LINKER:--gc-sections,-z,nodelete,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/inject/exports.map)
set_target_properties(launchlab-inject PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/launchlab)
add_dependencies(launchlab launchlab-inject launchlab-runtime)
