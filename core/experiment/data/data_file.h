#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/experiment/data/array.h"
#include "core/experiment/data/file_options.h"

namespace launchlab::experiment {

/// Reads .npy, .npz, images, raw binary (.bin, .raw) or numbers as text, and converts them to `type`.
/// Without a type, a .npy keeps its own and other files give bytes. With a shape, the file must hold that many values.
/// Errors name the file.
Array parseDataFile(const std::string& name, std::string_view contents, const std::optional<BufferType>& type,
                    const std::optional<Shape>& shape, const FileOptions& options = {});

/// For an array of `room` bytes, which the file need not fill.
Array parseStartOfArray(const std::string& name, std::string_view contents, const std::optional<BufferType>& type,
                        uint64_t room, const FileOptions& options);

}  // namespace launchlab::experiment
