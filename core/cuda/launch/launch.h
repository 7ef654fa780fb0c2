#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/cuda/launch/occupancy.h"

namespace launchlab::cuda {

/// One launch that a program made, apart from that program. What the kernel needs is enough to check it; to execute it
/// takes its code, arguments and memory too, any of which may be unknown.
struct Launch {
  struct Allocation {
    /// What findings call it. A __device__ or __constant__ variable's is its symbol.
    std::string name;
    /// Where the program had it.
    uint64_t address = 0;
    std::string contents;
    bool isVariable = false;
    /// How many bytes at its end nothing had written, as far as the checks knew.
    uint64_t unwrittenTail = 0;

    bool operator==(const Allocation&) const = default;
  };
  using Memory = std::vector<Allocation>;

  /// Demangled, without its parameters.
  std::string kernel;
  LaunchConfig config;
  /// No registers: the launch never reached the driver, so nothing is known.
  KernelFacts facts;
  /// It has the kernel under that name. A program's launches share it.
  std::shared_ptr<const Program> code;
  /// Each parameter's bytes, with the program's own addresses.
  std::optional<std::vector<std::string>> arguments;
  /// As the kernel found it.
  std::optional<Memory> memory;

  [[nodiscard]] LaunchOnCard on(const Device& device) const { return {config, facts, &device}; }
  bool operator==(const Launch&) const = default;
};

}  // namespace launchlab::cuda
