# The stand-in for libcudart. Its structs and signatures are those of CUDA 13's headers.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX /runtime/system_calls/)
list(FILTER sources EXCLUDE REGEX /libraries/declared/filter.cpp)
if(EXISTS ${cuda_root}/include/cublas_v2.h)
  set(has_cublas_headers ON)
else()
  message(STATUS "There are no cuBLAS headers, so programs that use cuBLAS will need a GPU")
  list(FILTER sources EXCLUDE REGEX /libraries/blas/)
endif()
find_library(DW_LIBRARY dw REQUIRED)

add_library(launchlab-runtime SHARED ${sources})
launchlab_compile_by_folder(launchlab-runtime)
include(libraries/Declared.cmake)
target_link_libraries(launchlab-runtime PRIVATE launchlab_program cuda_headers nlohmann_json::nlohmann_json ${DW_LIBRARY})
target_compile_options(launchlab-runtime PRIVATE ${LAUNCHLAB_RARELY_RUN} -Wno-deprecated-declarations)
target_link_options(launchlab-runtime PRIVATE
  LINKER:--as-needed,--gc-sections,-Bsymbolic,-z,defs,-z,nodelete,--wrap=__cxa_atexit,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(launchlab-runtime PROPERTIES
  OUTPUT_NAME cudart SUFFIX .so.13 LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/launchlab/runtime)
# Every library in that folder is put under a simulated program.
install(TARGETS launchlab-runtime LIBRARY DESTINATION lib/launchlab/runtime)

add_library(launchlab-system-calls MODULE system_calls/buffers.cpp system_calls/process.cpp)
target_compile_options(launchlab-system-calls PRIVATE -fno-sanitize=all -U_FORTIFY_SOURCE)
target_link_options(launchlab-system-calls PRIVATE -fno-sanitize=all LINKER:--as-needed)
target_link_libraries(launchlab-system-calls PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(launchlab-system-calls PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/launchlab/runtime)
add_dependencies(launchlab-runtime launchlab-system-calls)
install(TARGETS launchlab-system-calls LIBRARY DESTINATION lib/launchlab/runtime)
