#pragma once

#include <vector>

#include "core/sim/bulk/tensor_map.h"

namespace launchlab::sim {

/// Bytes that lie together both in memory and in what a bulk copy carries.
struct BulkRow {
  /// A generic address.
  uint64_t address = 0;
  /// Its place among the bytes carried.
  uint32_t at = 0;
  uint32_t bytes = 0;
  /// A store that the tensor's edge clips still writes its last 16 bytes whole. So many are past the edge.
  uint32_t spill = 0;
};

/// Where the bytes of one bulk copy lie. One of its sides is always a tile in shared memory.
struct BulkLayout {
  /// All that it carries, those outside a tensor included.
  uint64_t bytes = 0;
  /// On the other side. They leave out what is outside a tensor.
  std::vector<BulkRow> rows;
  /// In the tile: a row's size, how far apart rows are, and the bits of an address that the swizzle flips.
  uint32_t rowBytes = 0;
  uint32_t pitch = 0;
  uint32_t swizzled = 0;

  /// It covers its tile with no gaps, whatever the swizzle does.
  [[nodiscard]] bool isSolid() const {
    return pitch == rowBytes && (swizzled == 0 || bytes % (swizzled + TensorMap::pieceBytes) == 0);
  }
  [[nodiscard]] uint64_t swizzle(uint64_t address) const { return address ^ ((address >> 3) & swizzled); }
};

/// The coordinates of a box's first element, and for im2col how far the filter moves each pixel.
struct BoxCorner {
  std::array<int32_t, TensorMap::mostAxes> at{};
  std::array<uint16_t, 3> offsets{};
};

BulkLayout layoutOf(uint64_t address, uint32_t bytes);
/// The map must break no rule. A box that no shared memory could hold gets no rows.
BulkLayout layoutOf(const TensorMap& map, const BoxCorner& corner, bool stores);

}  // namespace launchlab::sim
