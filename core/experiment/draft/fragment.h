#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/experiment/draft/memory_call.h"

namespace launchlab::experiment {

/// Values for names that a fragment does not define: one number, or the axes of a dim3.
using GivenValues = std::map<std::string, std::vector<int64_t>>;

struct FragmentValue {
  /// Nothing when it depends on a name that the fragment does not define.
  std::optional<uint64_t> value;
  /// Its formula.
  std::string written;
};

struct FragmentLaunch {
  std::string kernel;
  std::array<FragmentValue, 3> grid;
  std::array<FragmentValue, 3> block;
  FragmentValue shared;
  bool optIn = false;
  std::vector<std::string> unknownNames;
};

struct Fragment {
  std::vector<FragmentLaunch> launches;
  std::vector<MemoryCall> memoryCalls;
};

/// Reads a few lines of host code, with or without functions around them.
Fragment readFragment(std::string_view code, const GivenValues& given);

}  // namespace launchlab::experiment
