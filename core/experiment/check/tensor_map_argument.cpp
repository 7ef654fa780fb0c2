#include "core/experiment/check/tensor_map_argument.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "core/base/error.h"
#include "core/base/units.h"

namespace launchlab::experiment {
namespace {

uint32_t countIn(const Argument& field) {
  return static_cast<uint32_t>(std::clamp<Number>(numberOf(field.value), 0, UINT32_MAX));
}

sim::TensorElement tensorElementOf(ElementType type) {
  using enum sim::TensorElement;
  constexpr std::array elements{U8, U8, U16, U16, S32, U32, S64, U64, F16, F32, F64, Bf16};
  return elements[static_cast<size_t>(type)];
}

}  // namespace

sim::TensorMap tensorMapOf(const Argument& argument, const Plan& plan) {
  const BufferPlan& buffer = *plan.findBuffer(argument.fields[0].buffer);
  const auto box = std::span(argument.fields).subspan(3);
  const size_t rank = buffer.shape.size();
  if (!buffer.type.isNumber() || rank > sim::TensorMap::mostAxes)
    throw InputError("a tensor map needs a buffer of plain numbers, in up to five dimensions.");
  if (box.size() != rank)
    throw InputError(
        fmt::format("its box has {}, but '{}' has {}.", counted(box.size(), "dimension"), buffer.name, rank));
  constexpr std::array<uint32_t, 4> spans{0, 32, 64, 128};
  const auto* span = std::ranges::find(spans, countIn(argument.fields[1]));
  if (span == spans.end()) throw InputError("its swizzle must be 0, 32, 64 or 128.");
  sim::TensorMap map{.rank = static_cast<uint32_t>(rank),
                     .element = tensorElementOf(buffer.type.number()),
                     .swizzle = static_cast<uint32_t>(span - spans.begin()),
                     .fill = countIn(argument.fields[2])};
  for (uint64_t axis = 0, stride = buffer.type.bytes; axis < rank; ++axis) {
    map.sizes[axis] = buffer.shape[rank - 1 - axis];
    map.box[axis] = countIn(box[rank - 1 - axis]);
    if (axis + 1 < rank) map.strides[axis] = stride *= map.sizes[axis];
  }
  if (const auto fault = faultOf(map))
    throw InputError(fmt::format("CUDA, which counts dimensions from the last, refuses this map: {}.", fault->why));
  return map;
}

}  // namespace launchlab::experiment
