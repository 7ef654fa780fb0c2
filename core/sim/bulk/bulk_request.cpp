#include "core/sim/bulk/bulk_request.h"

#include <cstring>

#include "core/sim/place.h"

namespace launchlab::sim {

BulkRequest::BulkRequest(Warp& asker, const Instruction& by, unsigned asLane)
    : warp(asker), instruction(by), lane(asLane), form(BulkForm::of(by)) {
  const Registers registers = warp.registers();
  const auto word = [&](size_t input) { return registers.lanes<uint32_t>(instruction.in[input])[lane]; };
  tile = address::genericOfShared(word(BulkForm::Tile));
  far = registers.lanes<uint64_t>(instruction.in[BulkForm::Far])[lane];
  if (form.way == BulkForm::Way::Across) far = address::genericOfShared(far);
  size = word(BulkForm::Size);
  barrier = address::genericOfShared(word(BulkForm::Barrier));
  blocks = word(BulkForm::Blocks) & UINT16_MAX;
  size_t input = BulkForm::Coordinates;
  for (uint32_t axis = 0; axis < form.rank; ++axis) corner.at[axis] = static_cast<int32_t>(word(input++));
  for (uint32_t axis = 0; input < instruction.in.size(); ++axis) corner.offsets[axis] = word(input++);
}

BulkLayout peekAtLayout(const BulkRequest& request) {
  if (request.form.rank == 0) return layoutOf(request.far, std::min(request.size, address::largestSharedArray));
  PackedTensorMap packed;
  const Region* region = request.warp.machine->memory.near(request.far);
  if (region == nullptr || !region->holds(request.far, sizeof packed)) return {};
  std::memcpy(packed.words.data(), &region->data[request.far - region->address], sizeof packed);
  const TensorMap map = TensorMap::of(packed);
  return faultOf(map) ? BulkLayout{} : layoutOf(map, request.corner, request.stores());
}

Mask lanesWithDistinctCopies(Warp& warp, const Instruction& instruction, Mask lanes) {
  const BulkForm form = BulkForm::of(instruction);
  if (form.way != BulkForm::Way::Out || form.reduction != BulkReduction::None) return lanes;
  const auto askedBy = [&](unsigned lane) {
    const BulkRequest request(warp, instruction, lane);
    return std::tuple{request.tile, request.far, request.size, request.corner.at};
  };
  const unsigned first = std::countr_zero(lanes);
  forEachLane(lanes & (lanes - 1), [&](unsigned lane) { lanes &= ~(Mask{askedBy(lane) == askedBy(first)} << lane); });
  return lanes;
}

}  // namespace launchlab::sim
