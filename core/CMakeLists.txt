# A folder here is a library, which may use only the libraries that it names.
function(launchlab_library name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp)
  add_library(launchlab_${name} STATIC ${sources})
  target_link_libraries(launchlab_${name} ${ARGN} PRIVATE nlohmann_json::nlohmann_json)
  launchlab_compile_by_folder(launchlab_${name})
endfunction()

launchlab_library(base PUBLIC fmt::fmt Threads::Threads
  PRIVATE ICU::uc ${SIMDJSON_LIBRARY} ${XXHASH_LIBRARY} ${CMAKE_DL_LIBS})
launchlab_library(sim PUBLIC launchlab_base)
launchlab_library(cuda PUBLIC launchlab_sim PRIVATE cuda_headers)
launchlab_library(experiment PUBLIC launchlab_cuda PRIVATE tomlplusplus::tomlplusplus ${ZIP_LIBRARY} ${STB_LIBRARY})
launchlab_library(engine PUBLIC launchlab_experiment PRIVATE cuda_headers tomlplusplus::tomlplusplus)
launchlab_library(program PUBLIC launchlab_engine PRIVATE cuda_headers)
launchlab_library(report PUBLIC launchlab_program)
target_include_directories(launchlab_base PUBLIC ${PROJECT_SOURCE_DIR})

launchlab_embed(launchlab_cuda cuda/*.cu ${PROJECT_SOURCE_DIR}/resources/devices/*.csv)
launchlab_embed(launchlab_engine engine/*.cu)

# The simulator's loops over lanes must vectorise, and a register is read as whatever type an instruction names.
file(GLOB_RECURSE simulator CONFIGURE_DEPENDS sim/*.cpp engine/estimate/*.cpp)
list(FILTER simulator EXCLUDE REGEX /sim/ptx/)
set_source_files_properties(${simulator} PROPERTIES COMPILE_OPTIONS "-O3;-fno-strict-aliasing;-fno-math-errno;-fno-trapping-math")

target_compile_definitions(launchlab_engine PUBLIC LAUNCHLAB_VERSION="${PROJECT_VERSION}")
