#pragma once

#include <cstdint>
#include <string>

namespace launchlab::sim {

/// What the simulator counted on one line of source.
struct LineCost {
  std::string file;
  int line = 0;
  /// PTX instructions, once for each warp, and the lanes that were active in them.
  uint64_t instructions = 0;
  uint64_t lanes = 0;
  /// 32-byte sectors of global memory, and the fewest that could hold the same bytes.
  uint64_t sectors = 0;
  uint64_t idealSectors = 0;
  /// Extra passes through shared memory.
  uint64_t bankConflicts = 0;
};

}  // namespace launchlab::sim
