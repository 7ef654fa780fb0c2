#include "core/sim/bulk/bulk_layout.h"

#include <algorithm>

#include "core/base/arithmetic.h"
#include "core/sim/address.h"

namespace launchlab::sim {
namespace {

using Coordinates = std::array<int64_t, TensorMap::mostAxes>;

/// Goes through a box's rows in the tile's order. With an interleave, each 16 or 32 bytes count as a row.
class BoxWalk {
 public:
  BoxWalk(const TensorMap& map, const BoxCorner& corner)
      : m_map(map), m_corner(corner), m_firstAxis(map.interleave != 0 ? 0 : 1) {
    std::ranges::copy(corner.at, m_at.begin());
  }

  [[nodiscard]] uint32_t unitsInARow() const { return m_firstAxis == 0 ? 1 : m_map.box[0]; }

  [[nodiscard]] uint64_t rows() const {
    if (m_map.isIm2col) return m_map.box[1];
    uint64_t count = 1;
    for (uint32_t axis = m_firstAxis; axis < m_map.rank; ++axis) count *= ceilDiv(boxAlong(axis), m_map.steps[axis]);
    return count;
  }

  /// The part of the present row that is in the tensor, placed from the row's start.
  [[nodiscard]] BulkRow inside() const {
    const int64_t first = std::max<int64_t>(m_at[0], 0);
    const int64_t end = std::min<int64_t>(m_at[0] + unitsInARow(), static_cast<int64_t>(m_map.sizes[0]));
    if (end <= first) return {};
    const uint32_t unit = m_map.unitBytes();
    uint64_t address = m_map.address + (first * unit);
    for (uint32_t axis = 1; axis < m_map.rank; ++axis) {
      const uint64_t at = m_at[axis] + (axis + 1 < m_map.rank ? m_corner.offsets[axis - 1] : 0);
      if (at >= m_map.sizes[axis]) return {};
      address += at * m_map.strides[axis - 1];
    }
    return {address, static_cast<uint32_t>((first - m_at[0]) * unit), static_cast<uint32_t>((end - first) * unit)};
  }

  void advance() {
    for (uint32_t axis = m_firstAxis; axis < m_map.rank; ++axis) {
      m_at[axis] += m_map.steps[axis];
      if (axis + 1 == m_map.rank || m_at[axis] < endAlong(axis)) return;
      m_at[axis] = m_map.isIm2col ? m_map.lower[axis - 1] : m_corner.at[axis];
    }
  }

 private:
  /// An interleaved copy takes one slice of the channels, whatever the box says.
  [[nodiscard]] uint32_t boxAlong(uint32_t axis) const {
    return m_map.interleave != 0 && axis + 2 == m_map.rank ? 1 : m_map.box[axis];
  }

  [[nodiscard]] int64_t endAlong(uint32_t axis) const {
    return m_map.isIm2col ? static_cast<int64_t>(m_map.sizes[axis]) + m_map.upper[axis - 1]
                          : int64_t{m_corner.at[axis]} + boxAlong(axis);
  }

  const TensorMap& m_map;
  const BoxCorner& m_corner;
  uint32_t m_firstAxis;
  Coordinates m_at{};
};

}  // namespace

BulkLayout layoutOf(uint64_t address, uint32_t bytes) {
  BulkLayout layout{.bytes = bytes, .rowBytes = bytes, .pitch = bytes};
  if (bytes != 0) layout.rows = {{address, 0, bytes}};
  return layout;
}

BulkLayout layoutOf(const TensorMap& map, const BoxCorner& corner, bool stores) {
  if (map.isIm2col && map.interleave != 0) return {};  // a copy refuses such a map
  BoxWalk walk(map, corner);
  const uint32_t rowBytes = walk.unitsInARow() * map.unitBytes();
  BulkLayout layout{.bytes = walk.rows() * rowBytes,
                    .rowBytes = rowBytes,
                    // A row that is narrower than the swizzle still takes all of its span.
                    .pitch = map.swizzle != 0 && map.interleave == 0 ? map.swizzleBytes() : rowBytes,
                    .swizzled = map.swizzleBytes() - TensorMap::pieceBytes};
  if (layout.bytes > address::largestSharedArray) return layout;
  for (uint32_t at = 0; at < layout.bytes; at += rowBytes, walk.advance()) {
    BulkRow row = walk.inside();
    if (row.bytes == 0) continue;
    row.at += at;
    if (stores) row.spill = -row.bytes % TensorMap::pieceBytes;
    BulkRow* last = layout.rows.empty() ? nullptr : &layout.rows.back();
    if (last != nullptr && last->address + last->bytes == row.address && last->at + last->bytes == row.at)
      *last = {last->address, last->at, last->bytes + row.bytes, row.spill};
    else
      layout.rows.push_back(row);
  }
  return layout;
}

}  // namespace launchlab::sim
