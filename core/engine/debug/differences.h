#pragma once

#include "core/engine/debug/playback.h"

namespace launchlab::engine {

/// One field of a kept element, or nothing where that was never written.
std::optional<std::string> textOfElement(const DebugArray& array, const ArrayValues& values, uint64_t kept,
                                         size_t field);
/// "As[2][5]"
std::string nameOfElement(const DebugArray& array, uint64_t element);

/// A sentence on what two recordings of one block leave differently in global memory, said of the second.
std::string describeDifference(const Playback& usual, const Playback& other);

}  // namespace launchlab::engine
