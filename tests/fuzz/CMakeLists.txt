foreach(name data source experiment ptx worker)
  file(CONFIGURE OUTPUT ${name}_entry.cpp CONTENT [[
#include "tests/fuzz/targets.h"
extern "C" int LLVMFuzzerTestOneInput(const char* bytes, size_t size) {
  launchlab::fuzz::@name@({bytes, size});
  return 0;
}
]] @ONLY)
  add_executable(fuzz-${name} ${CMAKE_CURRENT_BINARY_DIR}/${name}_entry.cpp ${name}_target.cpp)
  if(name STREQUAL ptx)
    target_link_libraries(fuzz-${name} PRIVATE launchlab_sim)
  else()
    target_link_libraries(fuzz-${name} PRIVATE launchlab_report tomlplusplus::tomlplusplus)
  endif()
  target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
endforeach()
