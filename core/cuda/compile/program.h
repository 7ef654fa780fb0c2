#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/base/dim3.h"
#include "core/base/element_type.h"
#include "core/cuda/source/code_target.h"

namespace launchlab::cuda {

/// What a kernel needs from a launch. Zero means none, or not known.
struct KernelFacts {
  uint64_t registers = 0;
  uint64_t staticShared = 0;
  /// From __launch_bounds__.
  uint64_t maxThreads = 0;
  uint64_t parameterBytes = 0;
  uint64_t barriers = 1;
  uint64_t spillBytes = 0;
  /// From __cluster_dims__.
  std::optional<Dim3> requiredCluster;
  /// It was compiled for another architecture, so its register count can warn but not reject.
  bool registersEstimated = false;
  /// A thread's stack, with those of the functions that it calls.
  uint64_t localBytes = 0;
  /// From .reqntid.
  std::optional<Dim3> requiredBlock;
  /// From the third number of __launch_bounds__.
  uint64_t maxClusterBlocks = 0;
  /// An empty __cluster_dims__() leaves the size to the launch.
  bool needsCluster = false;
  /// With __block_size__, a launch gives a number of clusters and a block of 1.
  bool gridCountsClusters = false;
  /// What the compiler options or a PTX file ask for. Empty when the card decides.
  CodeTargets builtFor;

  bool operator==(const KernelFacts&) const = default;
};

struct KernelParameter {
  enum class Kind : uint8_t { Pointer, Arithmetic, Bfloat16, Record };
  Kind kind = Kind::Arithmetic;
  /// As C++ writes it.
  std::string typeName;
  uint64_t bytes = 0;
  /// Its own type, or what it points to where that is a plain number.
  std::optional<ElementType> element;
  /// False only for a pointer to const.
  bool mayWrite = true;
  /// The compiler's sizeof of what it points to; zero when that is not known.
  uint64_t pointeeBytes = 0;
  /// Of one that Triton adds, which needs no argument: the bytes to give it for each block.
  std::optional<uint64_t> scratchBytes;
};

struct Kernel {
  /// Its name in the PTX.
  std::string symbol;
  KernelFacts facts;
  std::vector<KernelParameter> parameters;
};

struct DeviceVariable {
  std::string symbol;
  uint64_t bytes = 0;
  std::optional<ElementType> element;
  /// As C++ writes it, for a variable that the experiment names.
  std::string typeName;
};

struct Diagnostic {
  std::string file;
  int line = 0;
  bool isError = false;
  std::string message;
};

struct Program {
  /// Why it did not compile, with the place; empty when it did.
  std::string failure;
  std::string log;
  std::vector<Diagnostic> diagnostics;
  int architecture = 0;
  /// "NVRTC 13.0"; empty for a .ptx source.
  std::string compiler;
  /// The source, and then the user's own headers.
  std::vector<std::string> sourceFiles;
  std::string ptx;
  /// Empty for a .ptx source, which the driver compiles.
  std::string cubin;
  /// By the names that the experiment uses.
  std::map<std::string, Kernel> kernels;
  std::map<std::string, DeviceVariable> variables;
  /// The __device__ variables that code mentions, which a repeat must restore.
  std::vector<DeviceVariable> mutableVariables;
  /// Its host code names cudaLimitStackSize, so the default limit may not be the one that it runs under.
  bool setsStackLimit = false;
  /// The same for cudaLimitMallocHeapSize and cudaLimitDevRuntimePendingLaunchCount.
  bool setsHeapLimit = false;
  bool setsPendingLimit = false;
};

}  // namespace launchlab::cuda
