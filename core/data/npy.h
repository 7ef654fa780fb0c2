#pragma once

#include <string>
#include <string_view>

#include "core/data/array.h"

namespace launchlab {

bool isNpy(std::string_view contents);
/// Any version, byte order and axis order. The InputError does not name the file.
Array parseNpy(std::string_view contents);
std::string toNpy(const Array& array);

}  // namespace launchlab
