#pragma once

#include <cstdint>
#include <optional>

namespace launchlab::runtime {

/// What the block holds at most, when the address is certainly the start of one of glibc's malloc and that is less.
std::optional<uint64_t> heapBlockShorterThan(uint64_t address, uint64_t bytes);

}  // namespace launchlab::runtime
