# A folder here is a library, which may use only the libraries that it names.
function(launchlab_library name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp)
  list(FILTER sources EXCLUDE REGEX /core/program/runtime/)
  add_library(launchlab_${name} STATIC ${sources})
  target_link_libraries(launchlab_${name} ${ARGN} PRIVATE nlohmann_json::nlohmann_json)
endfunction()

launchlab_library(base PUBLIC fmt::fmt Threads::Threads
  PRIVATE ICU::uc ${SIMDJSON_LIBRARY} ${XXHASH_LIBRARY} ${CMAKE_DL_LIBS})
launchlab_library(sim PUBLIC launchlab_base)
launchlab_library(cuda PUBLIC launchlab_sim PRIVATE cuda_headers ${ELF_LIBRARY})
launchlab_library(experiment PUBLIC launchlab_cuda PRIVATE tomlplusplus::tomlplusplus ${ZIP_LIBRARY} ${STB_LIBRARY})
launchlab_library(engine PUBLIC launchlab_experiment PRIVATE cuda_headers tomlplusplus::tomlplusplus
  ${DW_LIBRARY} ${ELF_LIBRARY})
launchlab_library(program PUBLIC launchlab_engine PRIVATE cuda_headers ${DW_LIBRARY} ${SECCOMP_LIBRARY}
  ${ELF_LIBRARY} ${LZ4_LIBRARY} ${ZSTD_LIBRARY})
launchlab_library(report PUBLIC launchlab_program)
target_include_directories(launchlab_base PUBLIC ${PROJECT_SOURCE_DIR})

launchlab_embed(launchlab_cuda cuda/*.cu ${PROJECT_SOURCE_DIR}/resources/devices/*.csv)
launchlab_embed(launchlab_engine engine/*.cu)

launchlab_compile_by_folder(launchlab_base)
launchlab_compile_by_folder(launchlab_sim "sim/(decode|ptx)/")
launchlab_compile_by_folder(launchlab_cuda cuda/)
launchlab_compile_by_folder(launchlab_experiment "experiment/(data|draft|fragment)/" experiment/)
launchlab_compile_by_folder(launchlab_engine "engine/(estimate|simulation|gpu)/" engine/debug/ engine/worker/ engine/)
launchlab_compile_by_folder(launchlab_program)
launchlab_compile_by_folder(launchlab_report)

# The simulator's loops over lanes must vectorise, and a register is read as whatever type an instruction names.
target_compile_options(launchlab_sim PRIVATE -O3 -fno-math-errno -fno-trapping-math)
foreach(library sim engine)
  target_compile_options(launchlab_${library} PRIVATE -fno-strict-aliasing)
endforeach()
# A large unit would use up the compiler's budget for inlining, which the handlers of instructions depend on.
file(GLOB handlers CONFIGURE_DEPENDS sim/instructions/*.cpp)
set_source_files_properties(${handlers} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
foreach(library program report)
  target_compile_options(launchlab_${library} PRIVATE ${LAUNCHLAB_RARELY_RUN})
endforeach()

target_compile_definitions(launchlab_engine PUBLIC LAUNCHLAB_VERSION="${PROJECT_VERSION}")

# The stand-in runtime answers as CUDA 13, whose headers a fetched CUDA 12 has in a folder of their own.
file(STRINGS ${cuda_root}/include/cuda.h is_cuda_13 REGEX "^#define CUDA_VERSION 13")
if(is_cuda_13)
  add_subdirectory(program/runtime)
elseif(EXISTS ${cuda_root}/simulator/include)
  set(cuda_root ${cuda_root}/simulator)
  add_subdirectory(program/runtime)
  get_directory_property(stand_ins DIRECTORY program/runtime BUILDSYSTEM_TARGETS)
  foreach(stand_in ${stand_ins})
    target_include_directories(${stand_in} SYSTEM BEFORE PRIVATE ${cuda_root}/include)
  endforeach()
else()
  message(WARNING "Without CUDA 13's headers, whole programs will not run on the simulator. Run scripts/fetch-cuda.")
  add_custom_target(launchlab-runtime)
endif()
