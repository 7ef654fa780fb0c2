#pragma once

#include <string>
#include <string_view>

#include "core/experiment/data/buffer_type.h"

namespace launchlab::program::capture {

/// The lines for `rtol` and `atol`, which allow for another launch adding in another order. Empty for integers.
std::string usualTolerance(const experiment::BufferType& type);

/// The same, but tighter where the launch changed its values so little that leaving them alone would pass.
std::string toleranceBetween(const experiment::BufferType& type, std::string_view before, std::string_view after);

}  // namespace launchlab::program::capture
