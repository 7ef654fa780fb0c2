#include "core/program/runtime/memory/arrays.h"

#include "core/program/runtime/context.h"

namespace launchlab::runtime {
namespace {

struct Arrays : Part {
  explicit Arrays(Context& /*context*/) {}
  void reset() override { byHandle.clear(); }

  /// A handle is its memory's address.
  std::map<cudaArray_const_t, Array> byHandle;
};

void createArray(Call& call, cudaArray_t* handle, const cudaChannelFormatDesc* format, cudaExtent extent,
                 unsigned flags) {
  require(handle != nullptr && format != nullptr && extent.width != 0);
  if (format->f > cudaChannelFormatKindFloat) call.unsupported("a packed or compressed format");
  const auto isAlike = [&](int bits) { return bits == 0 || bits == format->x; };
  require((format->x == 8 || format->x == 16 || format->x == 32) && isAlike(format->y) && isAlike(format->z) &&
              format->w == format->z && (format->z == 0 || format->y != 0),
          cudaErrorInvalidChannelDescriptor);
  call.context.streams.requireNoCapture(call);
  Array array{*format, extent, flags};
  array.address = call.context.memory.allocate(call, MemoryKind::Device, array.inBytes().bytes()).address;
  *handle = std::bit_cast<cudaArray_t>(array.address);
  call.context.part<Arrays>().byHandle[*handle] = array;
}

/// The older calls take an array for one long row.
Pitched alongRows(Call& call, cudaArray_const_t handle, size_t x, size_t y) {
  const Array& array = arrayOf(call, handle);
  return {pointerTo(array.part({x, y, 0}, {}).address)};
}

void copyRowsToArray(Call& call, cudaArray_t array, const cudaPos& start, const Copy& rest, cudaStream_t stream,
                     bool isAsync) {
  submitCopy(call, {arrayOf(call, array).part(start, rest.extent), rest.from, rest.extent, rest.kind}, stream, isAsync);
}

void copyRowsFromArray(Call& call, cudaArray_const_t array, const cudaPos& start, const Copy& rest, cudaStream_t stream,
                       bool isAsync) {
  submitCopy(call, {rest.to, arrayOf(call, array).part(start, rest.extent), rest.extent, rest.kind}, stream, isAsync);
}

}  // namespace

Pitched Array::part(const cudaPos& start, const Extent& size) const {
  const Extent whole = inBytes();
  require(saturatingAdd(start.x, size.width) <= whole.width && saturatingAdd(start.y, size.rows) <= whole.rows &&
          saturatingAdd(start.z, size.slices) <= whole.slices);
  return {pointerTo(address + start.x + ((start.y + (start.z * whole.rows)) * whole.width)), whole.width,
          whole.width * whole.rows};
}

const Array& arrayOf(Call& call, cudaArray_const_t handle) {
  const auto& arrays = call.context.part<Arrays>().byHandle;
  const auto found = arrays.find(handle);
  require(found != arrays.end(), cudaErrorInvalidResourceHandle);
  return found->second;
}

extern "C" {

cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w, cudaChannelFormatKind f) {
  return {x, y, z, w, f};
}

cudaError_t cudaMallocArray(cudaArray_t* array, const cudaChannelFormatDesc* desc, size_t width, size_t height,
                            unsigned flags) {
  return enter({__func__, Step::Kind::Allocate},
               [&](Call& call) { createArray(call, array, desc, {width, height, 0}, flags); });
}

cudaError_t cudaMalloc3DArray(cudaArray_t* array, const cudaChannelFormatDesc* desc, cudaExtent extent,
                              unsigned flags) {
  return enter({__func__, Step::Kind::Allocate}, [&](Call& call) { createArray(call, array, desc, extent, flags); });
}

cudaError_t cudaFreeArray(cudaArray_t array) {
  return enter({__func__, Step::Kind::Free}, [&](Call& call) {
    if (array == nullptr) return;
    const uint64_t address = arrayOf(call, array).address;
    call.context.streams.waitForAll(call);
    call.context.memory.release(address, &call.site());
    call.context.part<Arrays>().byHandle.erase(array);
  });
}

cudaError_t cudaArrayGetInfo(cudaChannelFormatDesc* desc, cudaExtent* extent, unsigned* flags, cudaArray_t array) {
  return enter({__func__}, [&](Call& call) {
    const Array& own = arrayOf(call, array);
    if (desc != nullptr) *desc = own.format;
    if (extent != nullptr) *extent = own.extent;
    if (flags != nullptr) *flags = own.flags;
  });
}

cudaError_t cudaGetChannelDesc(cudaChannelFormatDesc* desc, cudaArray_const_t array) {
  return enter({__func__}, [&](Call& call) {
    require(desc != nullptr);
    *desc = arrayOf(call, array).format;
  });
}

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
    const Pitched from = arrayOf(call, src).part({wOffsetSrc, hOffsetSrc, 0}, {width, height});
    copyRowsToArray(call, dst, {wOffsetDst, hOffsetDst, 0}, {{}, from, {width, height}, kind}, nullptr, false);
  });
}

cudaError_t cudaMemcpyToArray(cudaArray_t dst, size_t wOffset, size_t hOffset, const void* src, size_t count,
                              cudaMemcpyKind kind) {
  return enter({__func__, Step::Kind::Copy}, [&](Call& call) {
    submitCopy(call, {alongRows(call, dst, wOffset, hOffset), {src}, {count}, kind}, nullptr, false);
  });
}

cudaError_t cudaMemcpyFromArray(void* dst, cudaArray_const_t src, size_t wOffset, size_t hOffset, size_t count,
                                cudaMemcpyKind kind) {
  return enter({__func__, Step::Kind::Copy}, [&](Call& call) {
    submitCopy(call, {{dst}, alongRows(call, src, wOffset, hOffset), {count}, kind}, nullptr, false);
  });
}

}  // extern "C"

LAUNCHLAB_PTDS(cudaMemcpy2DToArray)
LAUNCHLAB_PTSZ(cudaMemcpy2DToArrayAsync)
LAUNCHLAB_PTDS(cudaMemcpy2DFromArray)
LAUNCHLAB_PTSZ(cudaMemcpy2DFromArrayAsync)
LAUNCHLAB_PTDS(cudaMemcpy2DArrayToArray)
LAUNCHLAB_PTDS(cudaMemcpyToArray)
LAUNCHLAB_PTDS(cudaMemcpyFromArray)

}  // namespace launchlab::runtime
