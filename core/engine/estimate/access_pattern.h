#pragma once

#include <cstdint>
#include <span>

#include "core/base/memory_units.h"

/// The shape of the addresses that a warp's lanes use in one access.
namespace launchlab::estimate {

inline constexpr uint32_t lineBytes = 128;

void sortIfNeeded(std::span<uint64_t> addresses);

/// The most words that any one bank is asked for. The addresses are sorted.
unsigned deepestBank(std::span<const uint64_t> addresses, uint32_t bytes, bool countsRepeats);

/// The most lanes that share one address.
unsigned mostRepeats(std::span<const uint64_t> sorted);

/// More than `span` bytes apart and at no fixed stride, so that no other block is likely to want the same lines soon.
bool isScattered(std::span<const uint64_t> addresses, double span);

}  // namespace launchlab::estimate
