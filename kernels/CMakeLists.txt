file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(launchlab_samples STATIC ${sources})
target_link_libraries(launchlab_samples PUBLIC launchlab_experiment)

file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_BINARY_DIR}/share/launchlab/samples SYMBOLIC)
launchlab_compile_by_folder(launchlab_samples kernels/)
