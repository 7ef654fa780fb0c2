#pragma once

#include <string>
#include <vector>

#include "core/experiment/data/array.h"

namespace launchlab::experiment {

/// What an output should hold.
struct Expected {
  Array values;
  /// One flag for each number when only a subset is known: 0, 1 or `unlessDifferent`. Empty when all are.
  std::vector<uint8_t> checked;
  /// States that subset: "16 of 256 candidate series, chosen at random".
  std::string subset;
  /// How far rounding alone was seen to move a value; zero when that was not tried.
  double noise = 0;
  /// The baseline gave one value throughout, and read these, which nobody set. Empty otherwise.
  std::string unsetInputs;

  /// The baseline left the number as it was. Doing likewise agrees with it, and changing it is no error.
  static constexpr uint8_t unlessDifferent = 2;
  static constexpr const char* whereTheBaselineWrote = "only the elements that the baseline wrote";
};

}  // namespace launchlab::experiment
