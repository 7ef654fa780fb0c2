#pragma once

#include <filesystem>
#include <map>

#include "core/cuda/launch/launch.h"

namespace launchlab::program {

/// A launch as a program that ran on a GPU handed it over.
struct TakenLaunch {
  std::string symbol;
  /// Its place in the recording.
  int32_t row = 0;
  /// A fat binary, a cubin or PTX; and the program or library that held it, if any did.
  std::string code;
  std::filesystem::path owner;
  /// Where the program had Triton and CuPy keep what they compile.
  std::filesystem::path tritonCache;
  std::filesystem::path cupyCache;
  std::vector<std::string> arguments;
  cuda::Launch::Memory memory;
  /// By address: what it left in the allocations that it changed. Nothing when it was refused, or faulted.
  std::optional<std::map<uint64_t, std::string>> results;
};

/// NAME=VALUE, for each variable that makes a watched program put that launch of the kernel, from 1, in the folder.
std::vector<std::string> captureEnvironment(const std::filesystem::path& folder, const std::string& kernel,
                                            uint64_t visit);

/// Nothing when the program did not come to it. Throws an UnsupportedError when it came, and could not be taken.
std::optional<TakenLaunch> readTakenLaunch(const std::filesystem::path& folder);

}  // namespace launchlab::program
