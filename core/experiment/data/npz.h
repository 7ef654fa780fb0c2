#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace launchlab::experiment {

bool isZip(std::string_view contents);

/// Is shown the start of a large file and its whole size, and throws if the rest is not worth unpacking.
using Preview = std::function<void(std::string_view start, uint64_t bytes)>;

/// One .npy inside what numpy.savez or numpy.savez_compressed writes. `wanted` may be empty when there is only one.
/// The InputError does not name the file.
std::string npyInZip(std::string_view zip, const std::string& wanted, const Preview& preview);

}  // namespace launchlab::experiment
