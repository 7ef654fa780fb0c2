#include "core/program/runtime/textures/descriptions.h"

#include <fmt/core.h>

#include "core/base/units.h"
#include "core/program/runtime/mistakes/suspicions.h"
#include "core/program/runtime/textures/array_rules.h"
#include "core/sim/textures/texels.h"

namespace launchlab::runtime {
namespace {

using sim::texture::Edge;
using sim::texture::Geometry;
using TextureObject = sim::texture::Object;

TextureObject overArrays(Call& call, std::span<const cudaArray_t> levels) {
  const Array& first = arrayOf(call, levels[0]);
  const Extent extent = first.inBytes();
  TextureObject object{.geometry = first.geometry(),
                       .format = texelFormatOf(call, first.format),
                       .size = {static_cast<uint32_t>(first.extent.width), static_cast<uint32_t>(extent.rows),
                                static_cast<uint32_t>(extent.slices)},
                       .levels = static_cast<uint32_t>(levels.size())};
  for (size_t level = 0; level < levels.size(); ++level)
    object.addresses.at(level) = arrayOf(call, levels[level]).address;
  return object;
}

TextureObject overMemory(Call& call, Geometry geometry, const void* start, const cudaChannelFormatDesc& format) {
  const auto address = reinterpret_cast<uint64_t>(start);
  const TextureObject object{
      .geometry = geometry, .format = texelFormatOf(call, format), .isArray = false, .addresses = {address}};
  if (address == 0)
    refuseBecause(call, fmt::format("{} is given a null pointer to its memory.", call.name()),
                  {"Allocate the memory first, and set the resource's devPtr"});
  const uint64_t alignment = textureLimit(call, cudaDevAttrTextureAlignment);
  if (address % alignment != 0)
    call.refuse(
        cudaErrorInvalidValue,
        {.kind = FindingKind::Refused,
         .message = fmt::format("A texture's memory must start at a multiple of {}, and this starts {} past one.",
                                counted(alignment, "byte"), withCommas(address % alignment)),
         .fixes = {{"Make the texture over the whole allocation, and add the offset to the index"}}});
  return object;
}

TextureObject overLinearMemory(Call& call, const cudaResourceDesc& resource) {
  const auto& linear = resource.res.linear;
  TextureObject object = overMemory(call, Geometry::Buffer, linear.devPtr, linear.desc);
  const uint64_t texelBytes = object.format.bytes();
  object.size[0] = std::min<uint64_t>(linear.sizeInBytes / texelBytes, INT32_MAX);
  // Reading past a texture's end is legal, and a texture may well cover only a part.
  const Allocation* allocation = call.context.memory.find(linear.devPtr);
  if (allocation != nullptr && texelBytes > 1 && linear.sizeInBytes * texelBytes == allocation->bytes)
    call.context.part<Suspicions>().keepForFailure(call.site().cite(
        {.kind = FindingKind::CopySize,
         .message = fmt::format("The texture covers only {} of the {} of '{}', and reads zeros after them.",
                                withCommas(linear.sizeInBytes), counted(allocation->bytes, "byte"), allocation->name),
         .value = linear.sizeInBytes,
         .limit = allocation->bytes,
         .fixes = {{fmt::format("sizeInBytes counts bytes, so multiply it by the element's size, {}", texelBytes)}},
         .buffer = allocation->name}));
  return object;
}

void warnOfRows(Call& call, const cudaResourceDesc& resource, uint64_t rowBytes) {
  const auto& rows = resource.res.pitch2D;
  const Allocation* allocation = call.context.memory.find(rows.devPtr);
  Finding finding{.kind = FindingKind::Pitch, .buffer = allocation != nullptr ? allocation->name : ""};
  if (rows.width == 0 || rows.height == 0) {
    finding.message = fmt::format("The texture has a width of {} and a height of {}.", rows.width, rows.height);
    finding.fixes = {{"Set the resource's width and height, in elements"}};
  } else if (rows.height > 1 && rowBytes > rows.pitchInBytes) {
    finding.message =
        fmt::format("The texture's rows of {} take {}, but its pitch is only {}, so they overlap.",
                    counted(rows.width, "element"), counted(rowBytes, "byte"), withCommas(rows.pitchInBytes));
    finding.fixes = {{"Give the width in elements, and the pitch in bytes"}};
  } else if (rows.height > 1 && allocation != nullptr && allocation->pitch > allocation->rowBytes &&
             rows.pitchInBytes % allocation->pitch != 0 && allocation->history.heededPitch) {
    finding.message =
        fmt::format("The texture takes the rows of '{}' to lie {} apart, but {} put them {} apart.", allocation->name,
                    counted(rows.pitchInBytes, "byte"), allocation->madeBy, withCommas(allocation->pitch));
    finding.fixes = {{fmt::format("Set pitchInBytes to the pitch that {} returned", allocation->madeBy)}};
  } else {
    return;
  }
  call.context.part<Suspicions>().warn(call.site().cite(std::move(finding)));
}

TextureObject overPitchedMemory(Call& call, const cudaResourceDesc& resource) {
  const auto& rows = resource.res.pitch2D;
  TextureObject object = overMemory(call, Geometry::Plane, rows.devPtr, rows.desc);
  const uint64_t alignment = textureLimit(call, cudaDevAttrTexturePitchAlignment);
  if (rows.pitchInBytes % alignment != 0)
    call.refuse(cudaErrorInvalidValue,
                {.kind = FindingKind::Pitch,
                 .message = fmt::format("A texture's pitch must be a multiple of {}, and this one is {}.",
                                        counted(alignment, "byte"), withCommas(rows.pitchInBytes)),
                 .value = rows.pitchInBytes,
                 .fixes = {{"Allocate the rows with cudaMallocPitch, and give the pitch that it returns",
                            "cudaMallocPitch(&d_image, &pitch, width * sizeof(*d_image), height);"}}});
  for (const auto& [what, given, attribute] : {std::tuple{"width", rows.width, cudaDevAttrMaxTexture2DLinearWidth},
                                               {"height", rows.height, cudaDevAttrMaxTexture2DLinearHeight},
                                               {"pitch", rows.pitchInBytes, cudaDevAttrMaxTexture2DLinearPitch}})
    if (const uint64_t limit = textureLimit(call, attribute); given > limit)
      refuseBecause(call,
                    fmt::format("The texture's {} is {}, and this card allows pitched memory at most {}.", what,
                                withCommas(given), withCommas(limit)),
                    {"Give the width in elements, or use several textures"});
  warnOfRows(call, resource, rows.width * object.format.bytes());
  object.size = {std::max<uint32_t>(rows.width, 1), std::max<uint32_t>(rows.height, 1), 1};
  object.pitch = rows.pitchInBytes;
  return object;
}

TextureObject overResource(Call& call, const cudaResourceDesc& resource) {
  switch (resource.resType) {
    case cudaResourceTypeArray: return overArrays(call, {&resource.res.array.array, 1});
    case cudaResourceTypeMipmappedArray: return overArrays(call, levelsOf(call, resource.res.mipmap.mipmap));
    case cudaResourceTypeLinear: return overLinearMemory(call, resource);
    case cudaResourceTypePitch2D: return overPitchedMemory(call, resource);
    default:
      refuseBecause(call, fmt::format("{} is given a resource of no known type.", call.name()),
                    {"Clear the description, and then set its resType", "cudaResourceDesc resource = {};"});
  }
}

/// The formats go by threes, for 1, 2 and 4 channels: unsigned and signed integers of each width, halves, and floats.
sim::texture::Format formatOfView(Call& call, cudaResourceViewFormat format) {
  using Kind = sim::texture::Format::Kind;
  require(format != cudaResViewFormatNone);
  if (format > cudaResViewFormatFloat4) call.unsupported("a view of compressed blocks");
  const unsigned type = (format - 1) / 3;
  const auto channels = static_cast<uint8_t>(1 << ((format - 1) % 3));
  if (format >= cudaResViewFormatHalf1) return {Kind::Float, static_cast<uint8_t>(2 << (type % 2)), channels};
  return {type % 2 == 0 ? Kind::Unsigned : Kind::Signed, static_cast<uint8_t>(1 << (type / 2)), channels};
}

void applyView(Call& call, TextureObject& object, const cudaResourceViewDesc& view, bool isMipmapped) {
  const sim::texture::Format format = formatOfView(call, view.format);
  if (format.bytes() != object.format.bytes() || view.width != object.size[0] ||
      std::max<size_t>(view.height, 1) != object.size[1] || std::max<size_t>(view.depth, 1) != object.size[2])
    refuseBecause(call, "A view must have its array's extent, and texels of the same size.",
                  {"Give the view the array's own width, height and depth"});
  require(view.firstMipmapLevel <= view.lastMipmapLevel && view.firstMipmapLevel < object.levels &&
          (isMipmapped || view.lastMipmapLevel == 0));
  require(view.firstLayer <= view.lastLayer && view.firstLayer < object.size[2] &&
          (isLayered(object.geometry) || view.lastLayer == 0));
  if (object.geometry == Geometry::Cubes) call.unsupported("a view of a layered cubemap");
  const TextureObject whole = object;
  object.format = format;
  object.size = whole.sizeOf(view.firstMipmapLevel);
  object.levels = std::min(view.lastMipmapLevel, whole.levels - 1) + 1 - view.firstMipmapLevel;
  if (isLayered(object.geometry)) object.size[2] = std::min(view.lastLayer, whole.size[2] - 1) + 1 - view.firstLayer;
  for (uint32_t level = 0; level < object.levels; ++level)
    object.addresses.at(level) = whole.addresses.at(level + view.firstMipmapLevel) +
                                 (view.firstLayer * object.pitchOf(level) * object.sizeOf(level)[1]);
}

void checkSampling(Call& call, const TextureObject& object, const cudaTextureDesc& sampling) {
  const bool isInteger = object.format.kind != sim::texture::Format::Kind::Float;
  const bool canScale = isInteger && object.format.channelBytes < 4;
  const bool scales = sampling.readMode == cudaReadModeNormalizedFloat;
  if (sampling.filterMode == cudaFilterModeLinear && isInteger && !(scales && canScale))
    refuseBecause(
        call,
        fmt::format("Linear filtering needs a texture that is read as floats, and this one gives {}-bit integers.",
                    object.format.channelBytes * 8),
        canScale ? Fix{"Have them scaled to floats of up to 1, or use cudaFilterModePoint",
                       "description.readMode = cudaReadModeNormalizedFloat;"}
                 : Fix{"Store floats, or use cudaFilterModePoint"},
        cudaErrorInvalidFilterSetting);
  if (scales && !canScale)
    refuseBecause(
        call,
        fmt::format("cudaReadModeNormalizedFloat is only for integers of 8 or 16 bits, and this texture has {}.",
                    isInteger ? "32" : "floats"),
        {"Read the texels as they are", "description.readMode = cudaReadModeElementType;"},
        cudaErrorInvalidNormSetting);
  const auto isMode = [](auto given, auto last) {
    return std::bit_cast<unsigned>(given) <= static_cast<unsigned>(last);
  };
  bool areKnown =
      isMode(sampling.filterMode, cudaFilterModeLinear) && isMode(sampling.mipmapFilterMode, cudaFilterModeLinear);
  for (unsigned axis = 0; axis < axesOf(object.geometry); ++axis)
    areKnown = areKnown && isMode(sampling.addressMode[axis], cudaAddressModeBorder);
  if (!areKnown || (sampling.seamlessCubemap != 0 && !isCube(object.geometry)))
    refuseBecause(call,
                  areKnown ? "seamlessCubemap is set, but the texture is no cubemap."
                           : "The texture's description has an address mode or a filter mode that does not exist.",
                  {"Clear the description before filling it in", "cudaTextureDesc description = {};"});
}

void applySampling(TextureObject& object, const cudaTextureDesc& sampling, bool isMipmapped) {
  const bool isNormalised = sampling.normalizedCoords != 0 || isCube(object.geometry);
  sim::texture::Sampler& sampler = object.sampler;
  sampler = {.isLinear = sampling.filterMode == cudaFilterModeLinear,
             .isNormalised = isNormalised || isMipmapped,
             .scalesIntegers = sampling.readMode == cudaReadModeNormalizedFloat,
             .isSrgb = sampling.sRGB != 0,
             .isSeamless = sampling.seamlessCubemap != 0,
             .isAnisotropic = sampling.maxAnisotropy > 1,
             .blendsLevels = isMipmapped && sampling.mipmapFilterMode == cudaFilterModeLinear,
             .levelBias = sampling.mipmapLevelBias,
             .leastLevel = sampling.minMipmapLevelClamp,
             .mostLevel = sampling.maxMipmapLevelClamp};
  for (size_t axis = 0; axis < sampler.edges.size(); ++axis) {
    const auto edge = static_cast<Edge>(std::bit_cast<unsigned>(sampling.addressMode[axis]) % 4);
    if (isNormalised || edge == Edge::Border) sampler.edges.at(axis) = edge;
  }
  sampler.border = borderOf(object, std::to_array(sampling.borderColor));
}

}  // namespace

TextureObject describedTexture(Call& call, const cudaResourceDesc& resource, const cudaTextureDesc& sampling,
                               const cudaResourceViewDesc* view) {
  const bool isMipmapped = resource.resType == cudaResourceTypeMipmappedArray;
  TextureObject object = overResource(call, resource);
  if (view != nullptr && object.isArray) applyView(call, object, *view, isMipmapped);
  checkSampling(call, object, sampling);
  applySampling(object, sampling, isMipmapped);
  return object;
}

TextureObject describedSurface(Call& call, const cudaResourceDesc& resource) {
  if (resource.resType != cudaResourceTypeArray)
    refuseBecause(call, "A surface can only be made from an array, with cudaResourceTypeArray.",
                  {resource.resType == cudaResourceTypeMipmappedArray
                       ? "Make one for each level, from what cudaGetMipmappedArrayLevel gives"
                       : "Allocate an array with cudaMallocArray, or write through the pointer"});
  TextureObject object = overResource(call, resource);
  object.isSurface = true;
  if (const Array& array = arrayOf(call, resource.res.array.array); (array.flags & cudaArraySurfaceLoadStore) == 0)
    call.report(
        {.kind = FindingKind::Refused,
         .severity = Severity::Warning,
         .message = fmt::format("'{}' was allocated without cudaArraySurfaceLoadStore, which CUDA requires of a "
                                "surface's array. Hopper cards let that pass, but others need not.",
                                array.name),
         .fixes = {{"Add the flag", "cudaMallocArray(&array, &format, width, height, cudaArraySurfaceLoadStore);"}},
         .buffer = array.name});
  return object;
}

}  // namespace launchlab::runtime
