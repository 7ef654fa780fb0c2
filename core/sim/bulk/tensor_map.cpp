#include "core/sim/bulk/tensor_map.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/arithmetic.h"
#include "core/base/float_format.h"
#include "core/base/units.h"

namespace launchlab::sim {
namespace {

/// Part of one word of a packed map.
struct MapBits {
  uint32_t word;
  uint32_t shift = 0;
  uint32_t width = 32;

  [[nodiscard]] uint32_t in(const PackedTensorMap& map) const { return (map.words[word] >> shift) & lowBits(width); }
  [[nodiscard]] int32_t signedIn(const PackedTensorMap& map) const {
    return static_cast<int32_t>(in(map) << (32 - width)) >> (32 - width);
  }
  void set(PackedTensorMap& map, uint64_t value) const {
    map.words[word] = (map.words[word] & ~(lowBits(width) << shift)) | ((value & lowBits(width)) << shift);
  }
};

constexpr MapBits addressLow{0}, addressHigh{1}, im2colBit{2, 0, 1}, rankBits{2, 4, 3}, elementBits{2, 7, 4},
    interleaveBits{2, 11, 2}, swizzleBits{2, 13, 2}, fillBit{2, 15, 1}, tf32Bit{2, 16, 1}, promotionBits{2, 17, 2},
    pixelBits{15, 0, 10}, boxBytesBits{16}, patternBytesBits{18};
constexpr MapBits strideLow(uint32_t axis) { return {3 + axis}; }
constexpr MapBits strideHigh(uint32_t axis) { return {7, 4 * axis, 4}; }
constexpr MapBits sizeBits(uint32_t axis) { return {8 + axis}; }
constexpr MapBits stepBits(uint32_t axis) { return {13, 3 * axis, 3}; }
constexpr MapBits boxBits(uint32_t axis) { return axis == 0 ? MapBits{13, 24, 8} : MapBits{14, 8 * (axis - 1), 8}; }
constexpr MapBits cornerBits(uint32_t rank, uint32_t axis, bool isUpper) {
  const uint32_t width = 16 / (rank - 2);
  return {14, (isUpper ? 16 : 0) + (axis * width), width};
}

/// The two kinds of tf32 are those of f32 with a further bit.
constexpr uint32_t tf32Distance =
    static_cast<uint32_t>(TensorElement::Tf32) - static_cast<uint32_t>(TensorElement::F32);

/// The driver rounds down, where the copy itself rounds up.
uint64_t boxBytesByDriver(const TensorMap& map) {
  if (map.isIm2col) return uint64_t{map.box[0]} * map.box[1] * bytesOf(map.element);
  uint64_t bytes = bytesOf(map.element);
  for (uint32_t axis = 0; axis < map.rank; ++axis) bytes *= map.box[axis] / map.steps[axis];
  return bytes;
}

using MaybeFault = std::optional<TensorMapFault>;

MaybeFault outOfRange(const std::string& name, uint64_t value, uint64_t least, uint64_t most, const char* fix) {
  if (value >= least && value <= most) return {};
  return {{fmt::format("{} is {}, and must be from {} to {}", name, withCommas(value), least, withCommas(most)), fix}};
}

uint32_t alignmentOf(const TensorMap& map) { return map.interleave == 2 ? 32 : 16; }

MaybeFault faultOfKinds(const TensorMap& map) {
  if (auto fault = outOfRange("tensorRank", map.rank, map.isIm2col || map.interleave != 0 ? 3 : 1, TensorMap::mostAxes,
                              "Give the number of the tensor's dimensions"))
    return fault;
  for (const auto& [name, isKnown] : {std::pair("tensorDataType", map.element != TensorElement::Other),
                                      {"interleave", map.interleave <= 2},
                                      {"swizzle", map.swizzle <= 3},
                                      {"l2Promotion", map.promotion <= 3},
                                      {"oobFill", map.fill <= 1}})
    if (!isKnown) return {{fmt::format("{} is none that this card has", name), "Use one of the values in cuda.h"}};
  if (map.fill != 0 && map.element < TensorElement::F16)
    return {
        {"oobFill asks for NaN, but the elements are integers", "Use CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE, for zeros"}};
  return {};
}

MaybeFault faultOfTensor(const TensorMap& map) {
  const uint32_t alignment = alignmentOf(map);
  if (auto fault = faultOfAddress(map)) return fault;
  for (uint32_t axis = 0; axis < map.rank; ++axis)
    if (auto fault = outOfRange(fmt::format("globalDim[{}]", axis), map.sizes[axis], 1, uint64_t{1} << 32,
                                "Give a size in elements for each dimension, the innermost first"))
      return fault;
  for (uint32_t axis = 0; axis + 1 < map.rank; ++axis) {
    const uint64_t stride = map.strides[axis];
    if (stride % alignment == 0 && stride >> 40 == 0) continue;
    const char* fix = "Pad each row of the tensor to such a size";
    if (stride >> 40 != 0 || (axis == 0 && stride <= bytesOf(map.element)))
      fix = "Give one stride fewer than the dimensions: the first is from one row to the next";
    else if (axis == 0 && stride < map.sizes[0] * bytesOf(map.element))
      fix = "Give strides in bytes, not in elements";
    return {{fmt::format("globalStrides[{}] is {}, and must be a multiple of {} below 2^40", axis,
                         counted(stride, "byte"), alignment),
             fix}};
  }
  return {};
}

MaybeFault faultOfCorners(const TensorMap& map) {
  for (uint32_t axis = 0; axis + 2 < map.rank; ++axis) {
    const int32_t limit = 1 << (cornerBits(map.rank, axis, false).width - 1);
    for (const auto& [name, corner] : {std::pair("Lower", map.lower[axis]), {"Upper", map.upper[axis]}})
      if (corner < -limit || corner >= limit)
        return {{fmt::format("pixelBox{}Corner[{}] is {}, and with {} dimensions must be from {} to {}", name, axis,
                             corner, map.rank, -limit, limit - 1),
                 "Use less padding, or a smaller filter"}};
    if (static_cast<int64_t>(map.sizes[axis + 1]) + map.upper[axis] <= map.lower[axis])
      return {{fmt::format("corners of {} and {} leave none of the {} of dimension {}", map.lower[axis],
                           map.upper[axis], counted(map.sizes[axis + 1], "pixel"), axis + 1),
               "Make the lower corner -padding, and the upper one padding - (filter - 1)"}};
  }
  return outOfRange("pixelsPerColumn", map.box[1], 1, 1024, "Move the pixels in several copies");
}

MaybeFault faultOfBox(const TensorMap& map, uint64_t sharedPerSm) {
  const auto boxName = [&](uint32_t axis) {
    return map.isIm2col ? "channelsPerPixel" : fmt::format("boxDim[{}]", axis);
  };
  for (uint32_t axis = 0; axis < map.rank; ++axis) {
    if (auto fault = outOfRange(boxName(axis), map.box[map.isIm2col ? 0 : axis], 1, 256,
                                "Give the box in elements, and move a larger tile in several copies"))
      return fault;
    if (auto fault = outOfRange(fmt::format("elementStrides[{}]", axis), map.steps[axis], 1, 8,
                                "Give 1 for each dimension, unless elements are to be skipped"))
      return fault;
  }
  const uint32_t width = bytesOf(map.element);
  const std::string row =
      fmt::format("a row of the box takes {} ({} is {}, in elements of {})", counted(map.box[0] * width, "byte"),
                  boxName(0), map.box[0], counted(width, "byte"));
  if (map.box[0] * width % TensorMap::pieceBytes != 0)
    return {{row + ", which is no multiple of 16",
             fmt::format("Make it {}", roundUp(map.box[0], TensorMap::pieceBytes / width))}};
  if (map.interleave == 0 && map.swizzle != 0 && map.box[0] * width > map.swizzleBytes())
    return {{fmt::format("{}, but the swizzle spans only {}", row, map.swizzleBytes()),
             fmt::format("Make it {}, and move a wider tile in several copies", map.swizzleBytes() / width)}};
  if (MaybeFault fault = map.isIm2col ? faultOfCorners(map) : std::nullopt) return fault;
  if (boxBytesByDriver(map) <= sharedPerSm) return {};
  return {{fmt::format("the box takes {}, but an SM has {} of shared memory", counted(boxBytesByDriver(map), "byte"),
                       withCommas(sharedPerSm)),
           "Use a smaller box"}};
}

}  // namespace

void PackedTensorMap::replace(Field field, uint32_t axis, uint64_t value) {
  switch (field) {
    case Field::Address: addressLow.set(*this, value); return addressHigh.set(*this, value >> 32);
    case Field::Rank: return rankBits.set(*this, value);
    case Field::Box: return boxBits(axis).set(*this, value - 1);
    case Field::Size: return sizeBits(axis).set(*this, value - 1);
    case Field::Stride: strideLow(axis).set(*this, value >> 4); return strideHigh(axis).set(*this, value >> 36);
    case Field::Step: return stepBits(axis).set(*this, value - 1);
    case Field::Element:
      tf32Bit.set(*this, value >= static_cast<uint32_t>(TensorElement::Tf32) ? 1 : 0);
      return elementBits.set(*this, value - (uint64_t{tf32Bit.in(*this)} * tf32Distance));
    case Field::Interleave: return interleaveBits.set(*this, value);
    case Field::Swizzle: return swizzleBits.set(*this, value);
    case Field::Fill: return fillBit.set(*this, value);
  }
}

TensorMap TensorMap::of(const PackedTensorMap& packed) {
  const uint32_t element = elementBits.in(packed) + (tf32Bit.in(packed)*tf32Distance);
  TensorMap map{.address = addressLow.in(packed) | (uint64_t{addressHigh.in(packed)} << 32),
                .rank = rankBits.in(packed) + 1,
                .element = static_cast<TensorElement>(std::min(element, static_cast<uint32_t>(TensorElement::Other))),
                .interleave = interleaveBits.in(packed),
                .swizzle = swizzleBits.in(packed),
                .promotion = promotionBits.in(packed),
                .fill = fillBit.in(packed),
                .isIm2col = im2colBit.in(packed) != 0};
  for (uint32_t axis = 0; axis < mostAxes; ++axis) {
    map.sizes[axis] = uint64_t{sizeBits(axis).in(packed)} + 1;
    map.box[axis] = boxBits(axis).in(packed) + 1;
    map.steps[axis] = stepBits(axis).in(packed) + 1;
    if (axis + 1 < mostAxes)
      map.strides[axis] = (strideLow(axis).in(packed) | (uint64_t{strideHigh(axis).in(packed)} << 32)) << 4;
  }
  if (!map.isIm2col || map.rank > mostAxes) return map;
  map.box[1] = pixelBits.in(packed) + 1;
  for (uint32_t axis = 0; axis + 2 < map.rank; ++axis) {
    map.lower[axis] = cornerBits(map.rank, axis, false).signedIn(packed);
    map.upper[axis] = cornerBits(map.rank, axis, true).signedIn(packed);
  }
  return map;
}

PackedTensorMap TensorMap::packed() const {
  using Field = PackedTensorMap::Field;
  PackedTensorMap map;
  map.replace(Field::Address, 0, address);
  map.replace(Field::Rank, 0, rank - 1);
  map.replace(Field::Element, 0, static_cast<uint32_t>(element));
  map.replace(Field::Interleave, 0, interleave);
  map.replace(Field::Swizzle, 0, swizzle);
  map.replace(Field::Fill, 0, fill);
  promotionBits.set(map, promotion);
  boxBytesBits.set(map, boxBytesByDriver(*this));
  patternBytesBits.set(map, swizzle != 0 ? 8 * swizzleBytes() : pieceBytes);
  for (uint32_t axis = 0; axis < rank; ++axis) {
    map.replace(Field::Size, axis, sizes[axis]);
    map.replace(Field::Step, axis, steps[axis]);
    if (axis == 0 || !isIm2col) map.replace(Field::Box, axis, box[axis]);
    if (axis + 1 < rank) map.replace(Field::Stride, axis, strides[axis]);
  }
  if (!isIm2col) return map;
  im2colBit.set(map, 1);
  pixelBits.set(map, box[1] - 1);
  for (uint32_t axis = 0; axis + 2 < rank; ++axis) {
    cornerBits(rank, axis, false).set(map, lower[axis]);
    cornerBits(rank, axis, true).set(map, upper[axis]);
  }
  return map;
}

uint64_t TensorMap::tensorBytes() const {
  uint64_t bytes = sizes[0] * unitBytes();
  for (uint32_t axis = 1; axis < rank; ++axis)
    bytes = saturatingAdd(bytes, saturatingMultiply(sizes[axis] - 1, strides[axis - 1]));
  return bytes;
}

std::optional<TensorMapFault> faultOfAddress(const TensorMap& map) {
  if (map.address >> 57 != 0)
    return {
        {fmt::format("globalAddress is {:#x}, where no memory can be", map.address), "Give a pointer from cudaMalloc"}};
  const uint64_t excess = map.address % alignmentOf(map);
  if (excess == 0) return {};
  return {{fmt::format("globalAddress is {} past a multiple of {}", counted(excess, "byte"), alignmentOf(map)),
           "Give the allocation's start, and move the box with its coordinates"}};
}

std::optional<TensorMapFault> faultOf(const TensorMap& map, uint64_t sharedPerSm) {
  if (auto fault = faultOfKinds(map)) return fault;
  if (auto fault = faultOfTensor(map)) return fault;
  return faultOfBox(map, sharedPerSm);
}

}  // namespace launchlab::sim
