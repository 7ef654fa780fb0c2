#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/experiment/data/buffer_type.h"

namespace launchlab::program::capture {

/// A C++ type, as the host compiler laid it out. An array's is that of its elements.
struct DebugType {
  struct Pointer {
    uint64_t offset = 0;
    /// Among the types.
    size_t pointee = 0;
    bool isToConst = false;
  };

  uint64_t bytes = 0;
  /// With a uint64 for each pointer. Nothing for void, a union, bit fields and the like.
  std::optional<experiment::BufferType> layout;
  std::vector<Pointer> pointers;
  bool isPointer = false;
  /// Braces with a value for each field make one.
  bool isAggregate = true;
};

/// The types of one kernel's parameters and of the device's variables, from a program's debug information.
struct KernelTypes {
  /// The first stands for whatever is not known.
  std::vector<DebugType> all = std::vector<DebugType>(1);
  /// Both give places among them.
  std::vector<size_t> parameters;
  std::map<std::string, size_t> variables;

  [[nodiscard]] const DebugType& ofParameter(size_t position) const {
    return all[position < parameters.size() ? parameters[position] : 0];
  }
};

/// `variables` are named without their namespaces. What the file does not tell is left out.
KernelTypes readKernelTypes(const std::filesystem::path& executable, const std::string& symbol,
                            const std::vector<std::string>& variables);

}  // namespace launchlab::program::capture
