#pragma once

#include <string>
#include <string_view>

#include "core/experiment/data/array.h"

namespace launchlab::experiment {

bool isNpy(std::string_view contents);
/// Any version, byte order and axis order. The InputError does not name the file.
Array parseNpy(std::string_view contents);
/// The type and shape alone, from the start of a file of `bytes`.
std::pair<BufferType, Shape> previewNpy(std::string_view start, uint64_t bytes);
std::string toNpy(const Array& array);

}  // namespace launchlab::experiment
