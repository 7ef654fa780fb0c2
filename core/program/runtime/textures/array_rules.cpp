#include "core/program/runtime/textures/array_rules.h"

#include <fmt/format.h>

#include "core/base/text.h"
#include "core/base/units.h"
#include "core/program/runtime/context.h"
#include "core/program/runtime/queries/card_attributes.h"

namespace launchlab::runtime {
namespace {

using sim::texture::Geometry;

/// The attributes that bound the width, the height and the depth, as far as an array has them.
using ExtentLimits = std::vector<std::optional<cudaDeviceAttr>>;

ExtentLimits limitsForTextures(const Array& array, bool isMipmapped) {
  switch (array.geometry()) {
    case Geometry::Line: return {isMipmapped ? cudaDevAttrMaxTexture1DMipmappedWidth : cudaDevAttrMaxTexture1DWidth};
    case Geometry::Plane:
      if (isMipmapped) return {cudaDevAttrMaxTexture2DMipmappedWidth, cudaDevAttrMaxTexture2DMipmappedHeight};
      if ((array.flags & cudaArrayTextureGather) != 0)
        return {cudaDevAttrMaxTexture2DGatherWidth, cudaDevAttrMaxTexture2DGatherHeight};
      return {cudaDevAttrMaxTexture2DWidth, cudaDevAttrMaxTexture2DHeight};
    case Geometry::Lines: return {cudaDevAttrMaxTexture1DLayeredWidth, {}, cudaDevAttrMaxTexture1DLayeredLayers};
    case Geometry::Planes:
      return {cudaDevAttrMaxTexture2DLayeredWidth, cudaDevAttrMaxTexture2DLayeredHeight,
              cudaDevAttrMaxTexture2DLayeredLayers};
    case Geometry::Cube: return {cudaDevAttrMaxTextureCubemapWidth};
    case Geometry::Cubes:
      return {cudaDevAttrMaxTextureCubemapLayeredWidth, {}, cudaDevAttrMaxTextureCubemapLayeredLayers};
    default: return {cudaDevAttrMaxTexture3DWidth, cudaDevAttrMaxTexture3DHeight, cudaDevAttrMaxTexture3DDepth};
  }
}

/// The first axis that is too long, with its limit.
std::optional<std::pair<size_t, uint64_t>> excessOf(Call& call, const cudaExtent& extent, const ExtentLimits& limits) {
  const std::array lengths{extent.width, extent.height, extent.depth};
  for (size_t axis = 0; axis < limits.size(); ++axis)
    if (limits[axis] && lengths.at(axis) > textureLimit(call, *limits[axis]))
      return std::pair(axis, textureLimit(call, *limits[axis]));
  return std::nullopt;
}

void checkArrayLimits(Call& call, const Array& array, bool isMipmapped) {
  const bool isSurface = (array.flags & cudaArraySurfaceLoadStore) != 0;
  const bool isLineToPaint = isSurface && array.geometry() == Geometry::Line;
  const auto excess =
      excessOf(call, array.extent,
               isLineToPaint ? ExtentLimits{cudaDevAttrMaxSurface1DWidth} : limitsForTextures(array, isMipmapped));
  if (!excess) return;
  // A narrow volume may be deeper.
  if (array.geometry() == Geometry::Volume && !isSurface &&
      !excessOf(call, array.extent,
                {cudaDevAttrMaxTexture3DWidthAlt, cudaDevAttrMaxTexture3DHeightAlt, cudaDevAttrMaxTexture3DDepthAlt}))
    return;
  const auto [axis, limit] = *excess;
  const uint64_t length = std::array{array.extent.width, array.extent.height, array.extent.depth}.at(axis);
  call.refuse(
      cudaErrorInvalidValue,
      {.kind = FindingKind::Refused,
       .message = fmt::format("{} asks for a {} of {}, and this card allows such an array at most {}.", call.name(),
                              std::array{"width", "height", "depth"}.at(axis), withCommas(length), withCommas(limit)),
       .value = length,
       .limit = limit,
       .fixes = {{"Give an array's size in elements, and not in bytes; or use several arrays"}}});
}

}  // namespace

void refuseBecause(Call& call, std::string message, Fix fix, cudaError_t error) {
  call.refuse(error, {.kind = FindingKind::Refused, .message = std::move(message), .fixes = {std::move(fix)}});
}

uint64_t textureLimit(Call& call, cudaDeviceAttr attribute) {
  return cardAttribute(call.context.device, attribute)->value;
}

sim::texture::Format texelFormatOf(Call& call, const cudaChannelFormatDesc& format) {
  if (format.f > cudaChannelFormatKindNone) call.unsupported("a packed, normalised or compressed channel format");
  const auto isAlike = [&](int bits) { return bits == 0 || bits == format.x; };
  const bool hasWidth = format.x == 16 || format.x == 32 || (format.x == 8 && format.f != cudaChannelFormatKindFloat);
  if (!hasWidth || format.f == cudaChannelFormatKindNone || !isAlike(format.y) || !isAlike(format.z) ||
      format.w != format.z || (format.z != 0 && format.y == 0))
    refuseBecause(call,
                  fmt::format("{} is given channels of {}, {}, {} and {} bits. A texel has 1, 2 or 4 equal channels: "
                              "integers of 8, 16 or 32 bits, or floats of 16 or 32.",
                              call.name(), format.x, format.y, format.z, format.w),
                  {"Use float4 for three floats and int2 for a double, and let CUDA describe them",
                   "cudaChannelFormatDesc format = cudaCreateChannelDesc<float4>();"},
                  cudaErrorInvalidChannelDescriptor);
  return {static_cast<sim::texture::Format::Kind>(format.f), static_cast<uint8_t>(format.x / 8),
          static_cast<uint8_t>((format.x + format.y + format.z + format.w) / format.x)};
}

void checkArrayShape(Call& call, const Array& array, bool isMipmapped) {
  const auto [width, height, depth] = array.extent;
  const auto insist = [&](bool holds, const char* rule) {
    if (holds) return;
    refuseBecause(call,
                  fmt::format("{} is given an extent of {} × {} × {}, but {}.", call.name(), withCommas(width),
                              withCommas(height), withCommas(depth), rule),
                  {"Change the extent or the flags"});
  };
  if ((array.flags & (cudaArraySparse | cudaArrayDeferredMapping)) != 0) call.unsupported("an array without memory");
  require(array.flags < 2 * cudaArrayTextureGather);
  const Geometry geometry = array.geometry();
  insist(width != 0, "an array's width cannot be 0");
  insist(geometry != Geometry::Volume || height != 0, "only a layered array can have a depth without a height");
  insist(!isLayered(geometry) || depth != 0, "a layered array's depth counts its layers, and needs cudaMalloc3DArray");
  insist(geometry != Geometry::Cube || (width == height && depth == sim::texture::cubeFaces),
         "a cubemap is square, with a depth of 6");
  insist(geometry != Geometry::Cubes || (width == height && depth % sim::texture::cubeFaces == 0),
         "a layered cubemap is square, with a depth of 6 for each layer");
  insist((array.flags & cudaArrayTextureGather) == 0 || geometry == Geometry::Plane,
         "cudaArrayTextureGather is only for plain 2D arrays");
  checkArrayLimits(call, array, isMipmapped);
}

}  // namespace launchlab::runtime
