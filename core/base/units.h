#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "core/base/dim3.h"

namespace launchlab::inline base {

/// "110,082"
std::string withCommas(uint64_t number);
/// "1 block", "1,024 blocks"
std::string counted(uint64_t number, std::string_view noun);
/// "38.9 MiB"
std::string formatBytes(uint64_t bytes);
/// "12.3 µs", "4.56 ms"
std::string formatTime(double microseconds);
/// "64 × 32"
std::string formatDim(const Dim3& size);
/// "256" or "dim3(64, 32)"
std::string dimAsCode(const Dim3& size);

}  // namespace launchlab::inline base
