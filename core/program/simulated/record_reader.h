#pragma once

#include <filesystem>

#include "core/program/device_record.h"

namespace launchlab::program {

/// The program could write anything there. What is damaged is left out, and no place names a file but `userFiles`,
/// where there are any.
DeviceRecord readRecord(const std::filesystem::path& folder, const std::vector<std::string>& userFiles);

}  // namespace launchlab::program
