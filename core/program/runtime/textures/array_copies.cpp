#include <fmt/core.h>

#include "core/base/text.h"
#include "core/base/units.h"
#include "core/program/runtime/mistakes/pointer_findings.h"
#include "core/program/runtime/textures/array_rules.h"

namespace launchlab::runtime {
namespace {

void requireDirection(Call& call, cudaMemcpyKind kind, bool isToArray) {
  const cudaMemcpyKind withHost = isToArray ? cudaMemcpyHostToDevice : cudaMemcpyDeviceToHost;
  if (kind == withHost || kind >= cudaMemcpyDeviceToDevice) return;
  call.refuse(cudaErrorInvalidMemcpyDirection,
              {.kind = FindingKind::CopyPointer,
               .message = fmt::format("{} says {}, but its {} is an array, which is on the device.", call.name(),
                                      directionName(kind), isToArray ? "destination" : "source"),
               .fixes = {{fmt::format("Say {}, or cudaMemcpyDefault", directionName(withHost))}}});
}

/// The older calls take an array for one long row.
Pitched alongRows(Call& call, cudaArray_const_t handle, size_t x, size_t y) {
  return {pointerTo(partOf(call, arrayOf(call, handle), {x, y, 0}, {}).address)};
}

void copyRowsToArray(Call& call, cudaArray_t array, const cudaPos& start, const Copy& rest, cudaStream_t stream,
                     bool isAsync) {
  if (rest.extent.bytes() == 0) return;
  requireDirection(call, rest.kind, true);
  submitCopy(call, {partOf(call, arrayOf(call, array), start, rest.extent), rest.from, rest.extent, rest.kind}, stream,
             isAsync);
}

void copyRowsFromArray(Call& call, cudaArray_const_t array, const cudaPos& start, const Copy& rest, cudaStream_t stream,
                       bool isAsync) {
  if (rest.extent.bytes() == 0) return;
  requireDirection(call, rest.kind, false);
  submitCopy(call, {rest.to, partOf(call, arrayOf(call, array), start, rest.extent), rest.extent, rest.kind}, stream,
             isAsync);
}

}  // namespace

Pitched partOf(Call& call, const Array& array, const cudaPos& start, const Extent& size) {
  const Extent whole = array.inBytes();
  const auto requireRoom = [&](uint64_t first, uint64_t count, uint64_t room, const char* unit, const char* where) {
    if (saturatingAdd(first, count) <= room) return;
    const bool countsElements = contains(call.name(), "3D") || contains(call.name(), "Graph");
    call.refuse(cudaErrorInvalidValue,
                {.kind = FindingKind::CopySize,
                 .message = fmt::format("{} copies {}{} {} '{}', which has {}.", call.name(), counted(count, unit),
                                        first != 0 ? " after the first " + withCommas(first) : "", where, array.name,
                                        withCommas(room)),
                 .value = saturatingAdd(first, count),
                 .limit = room,
                 .fixes = {{countsElements ? "With an array, give the extent's width in elements, and not in bytes"
                                           : "Give the width and its offset in bytes, and the height in rows"}},
                 .buffer = array.name});
  };
  requireRoom(start.x, size.width, whole.width, "byte", "of each row of");
  requireRoom(start.y, size.rows, whole.rows, "row", "of");
  requireRoom(start.z, size.slices, whole.slices, "slice", "of");
  return {pointerTo(array.address + start.x + ((start.y + (start.z * whole.rows)) * whole.width)), whole.width,
          whole.width * whole.rows};
}

extern "C" {

cudaError_t cudaMemcpy2DToArray(cudaArray_t dst, size_t wOffset, size_t hOffset, const void* src, size_t spitch,
                                size_t width, size_t height, cudaMemcpyKind kind) {
  return enter({__func__, Step::Kind::Copy}, [&](Call& call) {
    copyRowsToArray(call, dst, {wOffset, hOffset, 0}, {{}, {src, spitch}, {width, height}, kind}, nullptr, false);
  });
}

cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t dst, size_t wOffset, size_t hOffset, const void* src, size_t spitch,
                                     size_t width, size_t height, cudaMemcpyKind kind, cudaStream_t stream) {
  return enter({__func__, Step::Kind::Copy}, [&](Call& call) {
    copyRowsToArray(call, dst, {wOffset, hOffset, 0}, {{}, {src, spitch}, {width, height}, kind}, stream, true);
  });
}

cudaError_t cudaMemcpy2DFromArray(void* dst, size_t dpitch, cudaArray_const_t src, size_t wOffset, size_t hOffset,
                                  size_t width, size_t height, cudaMemcpyKind kind) {
  return enter({__func__, Step::Kind::Copy}, [&](Call& call) {
    copyRowsFromArray(call, src, {wOffset, hOffset, 0}, {{dst, dpitch}, {}, {width, height}, kind}, nullptr, false);
  });
}

cudaError_t cudaMemcpy2DFromArrayAsync(void* dst, size_t dpitch, cudaArray_const_t src, size_t wOffset, size_t hOffset,
                                       size_t width, size_t height, cudaMemcpyKind kind, cudaStream_t stream) {
  return enter({__func__, Step::Kind::Copy}, [&](Call& call) {
    copyRowsFromArray(call, src, {wOffset, hOffset, 0}, {{dst, dpitch}, {}, {width, height}, kind}, stream, true);
  });
}

cudaError_t cudaMemcpy2DArrayToArray(cudaArray_t dst, size_t wOffsetDst, size_t hOffsetDst, cudaArray_const_t src,
                                     size_t wOffsetSrc, size_t hOffsetSrc, size_t width, size_t height,
                                     cudaMemcpyKind kind) {
  return enter({__func__, Step::Kind::Copy}, [&](Call& call) {
    requireDirection(call, kind, false);
    const Pitched from = partOf(call, arrayOf(call, src), {wOffsetSrc, hOffsetSrc, 0}, {width, height});
    copyRowsToArray(call, dst, {wOffsetDst, hOffsetDst, 0}, {{}, from, {width, height}, kind}, nullptr, false);
  });
}

cudaError_t cudaMemcpyToArray(cudaArray_t dst, size_t wOffset, size_t hOffset, const void* src, size_t count,
                              cudaMemcpyKind kind) {
  return enter({__func__, Step::Kind::Copy}, [&](Call& call) {
    requireDirection(call, kind, true);
    submitCopy(call, {alongRows(call, dst, wOffset, hOffset), {src}, {count}, kind}, nullptr, false);
  });
}

cudaError_t cudaMemcpyFromArray(void* dst, cudaArray_const_t src, size_t wOffset, size_t hOffset, size_t count,
                                cudaMemcpyKind kind) {
  return enter({__func__, Step::Kind::Copy}, [&](Call& call) {
    requireDirection(call, kind, false);
    submitCopy(call, {{dst}, alongRows(call, src, wOffset, hOffset), {count}, kind}, nullptr, false);
  });
}

cudaError_t cudaMemcpyToArrayAsync(cudaArray_t dst, size_t wOffset, size_t hOffset, const void* src, size_t count,
                                   cudaMemcpyKind kind, cudaStream_t stream) {
  return enter({__func__, Step::Kind::Copy}, [&](Call& call) {
    requireDirection(call, kind, true);
    submitCopy(call, {alongRows(call, dst, wOffset, hOffset), {src}, {count}, kind}, stream, true);
  });
}

cudaError_t cudaMemcpyFromArrayAsync(void* dst, cudaArray_const_t src, size_t wOffset, size_t hOffset, size_t count,
                                     cudaMemcpyKind kind, cudaStream_t stream) {
  return enter({__func__, Step::Kind::Copy}, [&](Call& call) {
    requireDirection(call, kind, false);
    submitCopy(call, {{dst}, alongRows(call, src, wOffset, hOffset), {count}, kind}, stream, true);
  });
}

cudaError_t cudaMemcpyArrayToArray(cudaArray_t dst, size_t wOffsetDst, size_t hOffsetDst, cudaArray_const_t src,
                                   size_t wOffsetSrc, size_t hOffsetSrc, size_t count, cudaMemcpyKind kind) {
  return enter({__func__, Step::Kind::Copy}, [&](Call& call) {
    for (const bool isToArray : {true, false}) requireDirection(call, kind, isToArray);
    submitCopy(
        call,
        {alongRows(call, dst, wOffsetDst, hOffsetDst), alongRows(call, src, wOffsetSrc, hOffsetSrc), {count}, kind},
        nullptr, false);
  });
}

}  // extern "C"

LAUNCHLAB_PTDS(cudaMemcpy2DToArray)
LAUNCHLAB_PTSZ(cudaMemcpy2DToArrayAsync)
LAUNCHLAB_PTDS(cudaMemcpy2DFromArray)
LAUNCHLAB_PTSZ(cudaMemcpy2DFromArrayAsync)
LAUNCHLAB_PTDS(cudaMemcpy2DArrayToArray)
LAUNCHLAB_PTDS(cudaMemcpyToArray)
LAUNCHLAB_PTSZ(cudaMemcpyToArrayAsync)
LAUNCHLAB_PTDS(cudaMemcpyFromArray)
LAUNCHLAB_PTSZ(cudaMemcpyFromArrayAsync)
LAUNCHLAB_PTDS(cudaMemcpyArrayToArray)

}  // namespace launchlab::runtime
