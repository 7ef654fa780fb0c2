#pragma once

#include "core/sim/bulk/bulk_elements.h"
#include "core/sim/bulk/bulk_layout.h"
#include "core/sim/instruction.h"

namespace launchlab::sim {

/// The `flags` of a bulk copy.
struct BulkForm {
  /// Into a tile from global memory or from the block's own tile, out of a tile, or only into L2.
  enum class Way : uint8_t { In, Across, Out, Prefetch };
  /// Positions in Instruction::in. The far address is that of the tensor map, where there is one.
  enum Input : uint8_t { Tile, Far, Size, Barrier, Blocks, Coordinates };

  static BulkForm of(const Instruction& instruction) { return std::bit_cast<BulkForm>(instruction.flags); }

  Way way = Way::In;
  BulkReduction reduction = BulkReduction::None;
  /// A tensor's own takes its place.
  TensorElement element = TensorElement::U32;
  /// Of coordinates, which any offsets follow; zero without a tensor map.
  uint8_t rank = 0;
  bool isIm2col = false;
  bool multicasts = false;
  uint16_t unused = 0;
};

inline bool isBulkCopy(const Instruction& instruction) {
  return instruction.effect == Effect::CopiesAsync && instruction.bytes == 0;
}

/// What one thread asks of a bulk copy. Addresses are generic.
struct BulkRequest {
  BulkRequest(Warp& asker, const Instruction& by, unsigned asLane);

  [[nodiscard]] bool stores() const { return form.way == BulkForm::Way::Out; }

  Warp& warp;
  const Instruction& instruction;
  unsigned lane;
  BulkForm form;
  uint64_t tile;
  uint64_t far;
  uint32_t size;
  uint64_t barrier;
  /// A bit for each rank that a multicast goes to.
  Mask blocks;
  BoxCorner corner;
};

/// Where a copy is about to go, with no check and no report. It has no rows if its map is bad.
BulkLayout peekAtLayout(const BulkRequest& request);

/// CUTLASS has a whole warp ask for one store, which a card makes once.
Mask lanesWithDistinctCopies(Warp& warp, const Instruction& instruction, Mask lanes);

}  // namespace launchlab::sim
