#pragma once

#include <cstddef>
#include <functional>

namespace launchlab::inline base {

/// The cores that this process may use.
size_t coreCount();

/// Calls `work(begin, end)` on consecutive ranges of `grain` items, on all cores. Rethrows the first exception.
void parallelFor(size_t count, size_t grain, const std::function<void(size_t, size_t)>& work);

}  // namespace launchlab::inline base
