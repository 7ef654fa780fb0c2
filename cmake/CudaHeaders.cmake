# Building needs only cuda.h, nvrtc.h and cuda_occupancy.h: the driver and NVRTC are loaded at run time.
set(LAUNCHLAB_CUDA_ROOT "" CACHE PATH "A CUDA toolkit, or a folder laid out like one (include/, lib/ or lib64/)")

set(cuda_root "")
foreach(candidate ${LAUNCHLAB_CUDA_ROOT} $ENV{CUDA_HOME} $ENV{CUDA_PATH} /usr/local/cuda ${PROJECT_SOURCE_DIR}/.cuda /usr)
  if(NOT cuda_root AND EXISTS ${candidate}/include/nvrtc.h AND EXISTS ${candidate}/include/cuda.h
     AND EXISTS ${candidate}/include/cuda_occupancy.h)
    set(cuda_root ${candidate})
  endif()
endforeach()
if(NOT cuda_root)
  message(FATAL_ERROR "CUDA's headers were not found. Run scripts/fetch-cuda, or set LAUNCHLAB_CUDA_ROOT.")
endif()
message(STATUS "CUDA headers: ${cuda_root}/include")

add_library(cuda_headers INTERFACE)
target_include_directories(cuda_headers SYSTEM INTERFACE ${cuda_root}/include)

# The programs look for NVRTC in ../share/launchlab/cuda, so they use the toolkit that the build chose.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/launchlab)
file(CREATE_LINK ${cuda_root} ${PROJECT_BINARY_DIR}/share/launchlab/cuda SYMBOLIC)
