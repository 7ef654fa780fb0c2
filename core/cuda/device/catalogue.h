#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "core/cuda/device/device.h"

namespace launchlab::cuda {

/// Oldest first.
const std::vector<Device>& catalogueCards();

/// One device for each compute capability, named like "sm_86". Its size is that of a typical card.
const std::vector<Device>& catalogueArchitectures();

/// The newest known architecture that is not newer than this one.
const Device& nearestArchitecture(int architecture);

/// The card that is judged when there is no GPU and none was named.
const Device& defaultCard();

/// Takes "gpu0", "sm_86", the name that nvidia-smi prints, or enough of a name's words to tell one card.
Device findDevice(std::string_view name, std::span<const Device> detected);

bool isSameModel(const Device& a, const Device& b);

}  // namespace launchlab::cuda
