#pragma once

#include "core/experiment/data/file_layout.h"

namespace launchlab::experiment {

/// PNG, JPEG, BMP, PGM or PPM, by its first bytes.
bool isImage(std::string_view contents);

/// Its pixels from the top left, as [height, width] or [height, width, channels], with the channels that the
/// destination has room for wherever that loses nothing. One of the wrong size is refused before it is decoded.
/// The InputError does not name the file.
Array parseImage(std::string_view contents, const Destination& destination);

/// Of two or more: "r", "g", "b" and so on.
std::vector<std::string> channelNames(uint64_t channels);

}  // namespace launchlab::experiment
