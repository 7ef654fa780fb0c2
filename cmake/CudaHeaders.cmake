# Building needs only cuda.h, nvrtc.h and cuda_occupancy.h: the driver and NVRTC are loaded at run time.
set(LAUNCHLAB_CUDA_ROOT "" CACHE PATH "A CUDA toolkit, or a folder laid out like one (include/, lib/ or lib64/)")

function(launchlab_check_cuda_root result candidate)
  set(version 0)
  if(EXISTS "${candidate}/include/cuda.h" AND EXISTS "${candidate}/include/nvrtc.h"
     AND EXISTS "${candidate}/include/cuda_occupancy.h")
    file(STRINGS "${candidate}/include/cuda.h" definition REGEX "^#define CUDA_VERSION ")
    string(REGEX MATCH "[0-9]+" version "${definition}")
  endif()
  if(version GREATER_EQUAL 12000)
    set(${result} TRUE PARENT_SCOPE)
  else()
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

# .cuda comes first: it exists only where no installed toolkit would do, or because someone asked for it.
if(LAUNCHLAB_CUDA_ROOT)
  set(cuda_candidates ${LAUNCHLAB_CUDA_ROOT})
else()
  find_program(nvcc_program nvcc NO_CACHE)
  string(REGEX REPLACE "/bin/nvcc$|.*-NOTFOUND$" "" nvcc_root "${nvcc_program}")
  set(cuda_candidates ${PROJECT_SOURCE_DIR}/.cuda $ENV{CUDA_HOME} $ENV{CUDA_PATH} /usr/local/cuda ${nvcc_root}
      /usr/local/cuda-12 /usr/local/cuda-13 /opt/cuda /usr $ENV{LAUNCHLAB_CUDA})
endif()

set(cuda_root "")
foreach(candidate ${cuda_candidates})
  launchlab_check_cuda_root(usable ${candidate})
  if(usable)
    set(cuda_root ${candidate})
    break()
  endif()
endforeach()
if(NOT cuda_root)
  list(JOIN cuda_candidates ", " tried)
  message(FATAL_ERROR "The headers of CUDA 12 or newer were not found in ${tried}. "
                      "Run scripts/fetch-cuda, or set LAUNCHLAB_CUDA_ROOT.")
endif()
message(STATUS "CUDA headers: ${cuda_root}/include")

add_library(cuda_headers INTERFACE)
target_include_directories(cuda_headers SYSTEM INTERFACE ${cuda_root}/include)

# The programs look for NVRTC in ../share/launchlab/cuda, so they use the toolkit that the build chose.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/launchlab)
file(CREATE_LINK ${cuda_root} ${PROJECT_BINARY_DIR}/share/launchlab/cuda SYMBOLIC)
