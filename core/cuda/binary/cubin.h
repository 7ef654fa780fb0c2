#pragma once

#include <map>
#include <string>

#include "core/cuda/compile/program.h"

namespace launchlab::cuda {

/// What a cubin says of itself. What cannot be read is left out.
struct CubinContents {
  int architecture = 0;
  /// By symbol. Spills are not told.
  std::map<std::string, KernelFacts> facts;
  /// The sizes of each kernel's parameters, and of each __device__ or __constant__ variable.
  std::map<std::string, std::vector<uint64_t>> parameterBytes;
  std::map<std::string, uint64_t> variableBytes;
};

CubinContents readCubin(std::string cubin);

class ElfImage;
/// Zero for what is no cubin.
int architectureOf(const ElfImage& cubin);

}  // namespace launchlab::cuda
