#pragma once

#include "core/experiment/data/file_layout.h"

namespace launchlab::experiment {

/// Numbers as UTF-8 text, in whichever usual dialect gives the count that is needed. Where two dialects give that
/// count and differ, it throws. The InputError does not name the file.
Array parseTextFile(std::string_view text, const Destination& destination);

}  // namespace launchlab::experiment
