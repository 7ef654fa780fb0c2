#pragma once

#include "core/cuda/device/own_cards.h"

namespace launchlab::experiment {

struct DeviceQuery {
  /// Identical devices count once.
  std::vector<cuda::OwnCard> cards;
  /// Why a device gave no card, or a value was left out.
  std::vector<std::string> problems;
  /// The major version of the runtime that printed it; zero when it does not say.
  int runtime = 0;
};

/// Finds the output of NVIDIA's deviceQuery, of any version, anywhere in tidied text.
DeviceQuery readDeviceQuery(std::string_view text);

}  // namespace launchlab::experiment
