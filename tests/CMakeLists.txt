find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
find_package(benchmark REQUIRED)
include(GoogleTest)

file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/data ${PROJECT_BINARY_DIR}/share/launchlab/test-data SYMBOLIC)

# Stands in for the driver, so that the whole GPU path is tested where there is no GPU.
add_library(fake_driver SHARED support/fake_driver.cpp)
target_link_libraries(fake_driver PRIVATE cuda_headers)
target_include_directories(fake_driver PRIVATE ${PROJECT_SOURCE_DIR})
set_target_properties(fake_driver PROPERTIES
  OUTPUT_NAME cuda SUFFIX .so.1 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/share/launchlab/fake-driver)

# The same for CUPTI, with a program to watch. They overrun on purpose, and need glibc's own malloc.
add_library(fake_cupti SHARED support/fake_cupti/library.cpp)
target_link_libraries(fake_cupti PUBLIC cuda_headers Threads::Threads ${CMAKE_DL_LIBS})
target_include_directories(fake_cupti PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_options(fake_cupti PUBLIC -fno-sanitize=all)
target_link_options(fake_cupti PUBLIC -fno-sanitize=all)
add_executable(fake_program support/fake_cupti/program.cpp)
target_link_libraries(fake_program PRIVATE fake_cupti)
target_compile_options(fake_program PRIVATE -g1 -O0)
set(fake_cupti_folder ${PROJECT_BINARY_DIR}/share/launchlab/fake-cupti)
set_target_properties(fake_cupti PROPERTIES OUTPUT_NAME cuda SUFFIX .so.1 LIBRARY_OUTPUT_DIRECTORY ${fake_cupti_folder})
set_target_properties(fake_program PROPERTIES
  OUTPUT_NAME program BUILD_RPATH_USE_ORIGIN ON RUNTIME_OUTPUT_DIRECTORY ${fake_cupti_folder})

# Does one thing that confinement allows or forbids. A sanitizer's own needs would blur which.
add_executable(confined_program support/confined_program.cpp)
target_link_libraries(confined_program PRIVATE Threads::Threads)
target_compile_options(confined_program PRIVATE -fno-sanitize=all -O0)
target_link_options(confined_program PRIVATE -fno-sanitize=all)
set_target_properties(confined_program PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/share/launchlab)

add_library(test_support STATIC support/command.cpp support/environment.cpp)
target_link_libraries(test_support PUBLIC launchlab_base nlohmann_json::nlohmann_json GTest::gmock rapidcheck)

add_library(test_main OBJECT support/main.cpp)
target_link_libraries(test_main PUBLIC test_support)

# For the tests that start workers.
add_library(worker_support STATIC support/real_gpus.cpp support/ssh_server.cpp)
target_link_libraries(worker_support PUBLIC test_support launchlab_engine launchlab_samples)
add_dependencies(worker_support launchlab fake_driver fake_program)

function(launchlab_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 tests "" "" "FOLDERS;LINK")
  list(TRANSFORM tests_FOLDERS APPEND /*.cpp)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${tests_FOLDERS})
  add_executable(launchlab-${name}-tests ${sources})
  launchlab_compile_by_folder(launchlab-${name}-tests)
  target_link_libraries(launchlab-${name}-tests PRIVATE ${tests_LINK})
  gtest_discover_tests(launchlab-${name}-tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES PROPERTIES TIMEOUT 300)
endfunction()

# A library's tests link all of it and nothing above it, so a call up the layers fails to link. It is named only where
# the support does not bring it, since a whole archive can be linked only once.
function(launchlab_library_tests library)
  launchlab_tests(${library} FOLDERS core/${library} LINK test_main ${ARGN})
  set_target_properties(launchlab-${library}-tests PROPERTIES LINK_LIBRARY_OVERRIDE_launchlab_${library} WHOLE_ARCHIVE)
endfunction()

launchlab_library_tests(base)
launchlab_library_tests(sim launchlab_sim)
launchlab_library_tests(cuda launchlab_cuda)
launchlab_library_tests(experiment launchlab_experiment tomlplusplus::tomlplusplus)
launchlab_library_tests(engine worker_support)
launchlab_library_tests(program launchlab_program)
add_dependencies(launchlab-program-tests launchlab-runtime)
add_dependencies(launchlab-program-tests confined_program fake_program launchlab-inject)
launchlab_library_tests(report launchlab_report)
launchlab_tests(samples FOLDERS kernels LINK test_main launchlab_samples)
launchlab_tests(app FOLDERS app fuzz LINK test_main worker_support launchlab_report tomlplusplus::tomlplusplus)

foreach(case runs_a_sample runs_a_whole_program documents_and_completes_every_flag fetches_cuda)
  add_test(NAME Installed.${case} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install_test.sh ${CMAKE_COMMAND} ${PROJECT_BINARY_DIR} ${case})
  set_tests_properties(Installed.${case} PROPERTIES TIMEOUT 300 SKIP_RETURN_CODE 77)
endforeach()

if(LAUNCHLAB_GUI)
  find_package(Qt6 REQUIRED COMPONENTS Test)
  add_library(window_driver STATIC support/window_driver.cpp)
  target_link_libraries(window_driver PUBLIC worker_support launchlab_ui Qt6::Test)

  launchlab_tests(ui FOLDERS ui LINK window_driver)
  add_dependencies(launchlab-ui-tests launchlab-gui)

  add_executable(launchlab-benchmarks benchmarks/responsiveness.cpp benchmarks/sweeps.cpp)
  target_link_libraries(launchlab-benchmarks PRIVATE window_driver benchmark::benchmark)
  add_dependencies(launchlab-benchmarks launchlab-gui)
endif()
