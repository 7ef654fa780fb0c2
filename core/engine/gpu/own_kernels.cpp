#include "core/engine/gpu/own_kernels.h"

#include "core/cuda/compile/compiler.h"

namespace launchlab::engine {
namespace {

constexpr std::string_view gateSource =
#include "gate.cu.inc"
    ;
constexpr std::string_view compareSource =
#include "compare.cu.inc"
    ;

cuda::Program compileOwn(const std::string& file, std::string_view source, const char* kernel, int architecture) {
  return cuda::compileProgram(
      {.sources = {file, std::string(source)}, .architecture = architecture, .kernels = {kernel}});
}

}  // namespace

cuda::Program compileGate(int architecture) { return compileOwn("gate.cu", gateSource, gateKernel, architecture); }

cuda::Program compileCompare(int architecture) {
  return compileOwn("compare.cu", compareSource, compareKernel, architecture);
}

}  // namespace launchlab::engine
