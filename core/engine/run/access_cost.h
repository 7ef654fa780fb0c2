#pragma once

#include <map>
#include <set>

#include "core/base/memory_units.h"
#include "core/engine/run/access_log.h"

namespace launchlab::engine {

/// The sectors of global memory that an access moves, each with a bit for every byte of it that is used.
std::map<int64_t, uint32_t> sectorsOf(const WarpAccess& access);

/// The distinct words of shared memory that each bank must serve.
std::array<std::set<int64_t>, bankCount> wordsByBank(const WarpAccess& access);

/// How many times over the slowest bank is needed; 1 when there is no conflict.
uint64_t conflictDegree(const WarpAccess& access);

/// Whether a lane goes outside the array, or is not aligned.
bool isFaulty(const WarpAccess& access, size_t lane, const LoggedArray& array);

/// "32 lanes, and no bank conflict."
std::string describeAccess(const WarpAccess& access, const LoggedArray& array);

}  // namespace launchlab::engine
