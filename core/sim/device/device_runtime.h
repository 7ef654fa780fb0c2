#pragma once

#include <optional>
#include <string>

#include "core/base/launch_config.h"
#include "core/sim/code.h"

namespace launchlab::sim {

class KernelRun;

/// What a kernel's calls of the CUDA runtime need to know of the card, and who hears of the grids that it launches.
class DeviceRuntime {
 public:
  struct Fit {
    /// The rule that the launch breaks, as a sentence; empty when there is none.
    std::string refusal;
    uint64_t blocksPerSm = 0;
    uint64_t blocksResident = 0;
  };
  /// The start of cudaFuncAttributes.
  struct KernelAttributes {
    uint64_t sharedBytes = 0, constantBytes = 0, localBytes = 0;
    uint32_t mostThreads = 0, registers = 0, ptxVersion = 0, binaryVersion = 0;
  };
  /// A child grid, copy or fill. They are numbered from 1 as they are launched.
  struct Child {
    uint32_t number = 0;
    /// The one before it in its stream, or zero.
    uint32_t previous = 0;
    bool isTail = false;
    /// Of a copy or a fill.
    uint64_t bytes = 0;
  };

  virtual ~DeviceRuntime() = default;

  virtual Fit fit(const Code& kernel, const LaunchConfig& config) = 0;
  virtual KernelAttributes attributesOf(const Code& kernel) = 0;
  /// Of the launches that are incomplete at one time.
  virtual uint64_t pendingLimit() = 0;
  /// As cudaDeviceGetAttribute and cudaDeviceGetLimit answer; nothing where they refuse.
  virtual std::optional<int> attribute(int number) = 0;
  virtual std::optional<uint64_t> limit(int number) = 0;
  /// As cudaGetErrorName or cudaGetErrorString does.
  virtual std::string errorText(int error, bool isName) = 0;

  /// These nest: a child completes after all that it has launched. The run is null for a copy or a fill.
  virtual void childBegins(const Child& /*child*/, KernelRun* /*run*/) {}
  virtual void childHasRun(const KernelRun* /*run*/) {}
  virtual void childCompletes() {}
};

/// "sum_rows"
std::string kernelName(const Code& kernel);

}  // namespace launchlab::sim
