cmake_minimum_required(VERSION 3.25)
project(launchlab VERSION 0.1.0 LANGUAGES CXX)

option(LAUNCHLAB_GUI "Build the window (needs Qt 6)" ON)
option(LAUNCHLAB_TESTS "Build the tests and benchmarks" ON)
option(LAUNCHLAB_BY_FOLDER "Compile each folder as one unit, which is much faster from cold" ON)
option(LAUNCHLAB_FUZZ "Build the fuzzers (needs Clang; see scripts/fuzz)" OFF)
option(LAUNCHLAB_WERROR "Treat compiler warnings as errors" OFF)

set(LAUNCHLAB_SANITIZE "" CACHE STRING "Sanitizers to build with: address,undefined or thread")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
# The libraries are also linked into the stand-in for CUDA's runtime, which shows programs none of their symbols.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

find_program(CCACHE ccache)
if(CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
endif()

# Fused multiply-adds would make generated data and CPU references differ between machines.
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers -ffp-contract=off -fno-semantic-interposition)
if(LAUNCHLAB_WERROR)
  add_compile_options(-Werror)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  add_compile_options(-Wno-restrict -Wno-stringop-overflow) # GCC 12 raises them falsely in std::string and {fmt}
endif()

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  add_compile_options(-Wno-subobject-linkage) # it takes the sources in a folder's unit for headers
endif()

# For code that takes a third less time to compile so, and whose speed nobody would notice.
set(LAUNCHLAB_RARELY_RUN $<$<CONFIG:Release>:-O1>)

if(LAUNCHLAB_SANITIZE)
  add_compile_options(-fsanitize=${LAUNCHLAB_SANITIZE} -fno-sanitize-recover=all -g1)
  add_link_options(-fsanitize=${LAUNCHLAB_SANITIZE})
endif()

if(LAUNCHLAB_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
endif()

include(cmake/CudaHeaders.cmake)
include(cmake/Embed.cmake)
include(cmake/FolderUnits.cmake)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(CLI11 REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc)
find_library(SIMDJSON_LIBRARY simdjson REQUIRED)
find_library(XXHASH_LIBRARY xxhash REQUIRED)
# Debian's CMake package for libzip demands its command-line tools too.
find_library(ZIP_LIBRARY zip REQUIRED)
find_library(STB_LIBRARY stb REQUIRED)
find_library(ELF_LIBRARY elf REQUIRED)
find_library(LZ4_LIBRARY lz4 REQUIRED)
find_library(ZSTD_LIBRARY zstd REQUIRED)
find_library(DW_LIBRARY dw REQUIRED)
find_library(SECCOMP_LIBRARY seccomp REQUIRED)

add_subdirectory(core)
add_subdirectory(kernels)
add_subdirectory(app)
if(LAUNCHLAB_GUI)
  add_subdirectory(ui)
endif()
include(cmake/Install.cmake)
if(LAUNCHLAB_FUZZ)
  add_subdirectory(tests/fuzz)
endif()
if(LAUNCHLAB_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
