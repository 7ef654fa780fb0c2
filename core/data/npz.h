#pragma once

#include <string>
#include <string_view>

namespace launchlab {

bool isZip(std::string_view contents);

/// One .npy inside what numpy.savez writes. `wanted` may be empty when there is only one. The InputError does not name
/// the file.
std::string_view npyInZip(std::string_view zip, const std::string& wanted);

}  // namespace launchlab
