#include "core/program/runtime/context.h"
#include "core/program/runtime/memory/transfers.h"
#include "core/program/runtime/mistakes/pointer_findings.h"

namespace launchlab::runtime {
namespace {

/// The body makes the Copy. An entry point without a stream is synchronous.
template <class Make>
cudaError_t enterCopy(const char* name, std::optional<cudaStream_t> stream, const Make& make,
                      const void* returnAddress = __builtin_return_address(0)) {
  return enter(
      {name, Step::Kind::Copy},
      [&](Call& call) { submitCopy(call, make(call), stream.value_or(nullptr), stream.has_value()); }, returnAddress);
}

cudaError_t enterCopy(const char* name, std::optional<cudaStream_t> stream, const Copy& copy,
                      const void* returnAddress = __builtin_return_address(0)) {
  return enterCopy(name, stream, [&](Call& /*call*/) { return copy; }, returnAddress);
}

cudaError_t enterFill(const char* name, std::optional<cudaStream_t> stream, const Pitched& to, const Extent& extent,
                      int value, const void* returnAddress = __builtin_return_address(0)) {
  return enter(
      {name, Step::Kind::Fill},
      [&](Call& call) {
        submitFill(call, {to, extent, static_cast<uint32_t>(value)}, stream.value_or(nullptr), stream.has_value());
      },
      returnAddress);
}

auto toSymbol(const void* symbol, const void* from, size_t bytes, size_t offset, cudaMemcpyKind kind) {
  return [=](Call& call) {
    if (bytes == 0) return Copy{{}, {}, {bytes}, kind};
    requireSymbolDirection(call, kind, cudaMemcpyHostToDevice);
    return Copy{{symbolAddress(call, symbol, offset, bytes)}, {from}, {bytes}, kind};
  };
}

auto fromSymbol(void* to, const void* symbol, size_t bytes, size_t offset, cudaMemcpyKind kind) {
  return [=](Call& call) {
    if (bytes == 0) return Copy{{}, {}, {bytes}, kind};
    requireSymbolDirection(call, kind, cudaMemcpyDeviceToHost);
    return Copy{{to}, {symbolAddress(call, symbol, offset, bytes)}, {bytes}, kind};
  };
}

auto betweenPeers(void* to, int toDevice, const void* from, int fromDevice, size_t bytes) {
  return [=](Call& /*call*/) {
    require(toDevice == 0 && fromDevice == 0, cudaErrorInvalidDevice);
    return Copy{{to}, {from}, {bytes}, cudaMemcpyDeviceToDevice};
  };
}

auto ofParameters(const cudaMemcpy3DParms* parameters) {
  return [=](Call& call) {
    require(parameters != nullptr);
    return copyOf(call, *parameters);
  };
}

auto ofPeerParameters(const cudaMemcpy3DPeerParms* p) {
  return [=](Call& call) {
    require(p != nullptr);
    require(p->srcDevice == 0 && p->dstDevice == 0, cudaErrorInvalidDevice);
    return copyOf(call, {p->srcArray, p->srcPos, p->srcPtr, p->dstArray, p->dstPos, p->dstPtr, p->extent,
                         cudaMemcpyDeviceToDevice});
  };
}

Pitched slicesOf(const cudaPitchedPtr& rows) {
  return {rows.ptr, rows.pitch, saturatingMultiply(rows.pitch, rows.ysize)};
}

}  // namespace

extern "C" {

cudaError_t cudaMemcpy(void* dst, const void* src, size_t count, cudaMemcpyKind kind) {
  return enterCopy(__func__, std::nullopt, Copy{{dst}, {src}, {count}, kind});
}

cudaError_t cudaMemcpyAsync(void* dst, const void* src, size_t count, cudaMemcpyKind kind, cudaStream_t stream) {
  return enterCopy(__func__, stream, Copy{{dst}, {src}, {count}, kind});
}

cudaError_t cudaMemcpy2D(void* dst, size_t dpitch, const void* src, size_t spitch, size_t width, size_t height,
                         cudaMemcpyKind kind) {
  return enterCopy(__func__, std::nullopt, Copy{{dst, dpitch}, {src, spitch}, {width, height}, kind});
}

cudaError_t cudaMemcpy2DAsync(void* dst, size_t dpitch, const void* src, size_t spitch, size_t width, size_t height,
                              cudaMemcpyKind kind, cudaStream_t stream) {
  return enterCopy(__func__, stream, Copy{{dst, dpitch}, {src, spitch}, {width, height}, kind});
}

cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms* p) { return enterCopy(__func__, std::nullopt, ofParameters(p)); }

cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms* p, cudaStream_t stream) {
  return enterCopy(__func__, stream, ofParameters(p));
}

cudaError_t cudaMemcpy3DPeer(const cudaMemcpy3DPeerParms* p) {
  return enterCopy(__func__, std::nullopt, ofPeerParameters(p));
}

cudaError_t cudaMemcpy3DPeerAsync(const cudaMemcpy3DPeerParms* p, cudaStream_t stream) {
  return enterCopy(__func__, stream, ofPeerParameters(p));
}

cudaError_t cudaMemcpyPeer(void* dst, int dstDevice, const void* src, int srcDevice, size_t count) {
  return enterCopy(__func__, std::nullopt, betweenPeers(dst, dstDevice, src, srcDevice, count));
}

cudaError_t cudaMemcpyPeerAsync(void* dst, int dstDevice, const void* src, int srcDevice, size_t count,
                                cudaStream_t stream) {
  return enterCopy(__func__, stream, betweenPeers(dst, dstDevice, src, srcDevice, count));
}

cudaError_t cudaMemcpyBatchAsync(void* const* dsts, const void* const* srcs, const size_t* sizes, size_t count,
                                 cudaMemcpyAttributes* /*attrs*/, size_t* /*attrsIdxs*/, size_t /*numAttrs*/,
                                 cudaStream_t stream) {
  return enter({__func__, Step::Kind::Copy}, [&](Call& call) {
    require(dsts != nullptr && srcs != nullptr && sizes != nullptr);
    for (size_t i = 0; i < count; ++i) submitCopy(call, {{dsts[i]}, {srcs[i]}, {sizes[i]}}, stream, true);
  });
}

cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* src, size_t count, size_t offset, cudaMemcpyKind kind) {
  return enterCopy(__func__, std::nullopt, toSymbol(symbol, src, count, offset, kind));
}

cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* src, size_t count, size_t offset,
                                    cudaMemcpyKind kind, cudaStream_t stream) {
  return enterCopy(__func__, stream, toSymbol(symbol, src, count, offset, kind));
}

cudaError_t cudaMemcpyFromSymbol(void* dst, const void* symbol, size_t count, size_t offset, cudaMemcpyKind kind) {
  return enterCopy(__func__, std::nullopt, fromSymbol(dst, symbol, count, offset, kind));
}

cudaError_t cudaMemcpyFromSymbolAsync(void* dst, const void* symbol, size_t count, size_t offset, cudaMemcpyKind kind,
                                      cudaStream_t stream) {
  return enterCopy(__func__, stream, fromSymbol(dst, symbol, count, offset, kind));
}

cudaError_t cudaGetSymbolAddress(void** devPtr, const void* symbol) {
  return enter({__func__}, [&](Call& call) {
    require(devPtr != nullptr);
    *devPtr = pointerTo(requireSymbol(call, symbol).address);
  });
}

cudaError_t cudaGetSymbolSize(size_t* size, const void* symbol) {
  return enter({__func__}, [&](Call& call) {
    require(size != nullptr);
    *size = requireSymbol(call, symbol).bytes;
  });
}

cudaError_t cudaMemset(void* devPtr, int value, size_t count) {
  return enterFill(__func__, std::nullopt, {devPtr}, {count}, value);
}

cudaError_t cudaMemsetAsync(void* devPtr, int value, size_t count, cudaStream_t stream) {
  return enterFill(__func__, stream, {devPtr}, {count}, value);
}

cudaError_t cudaMemset2D(void* devPtr, size_t pitch, int value, size_t width, size_t height) {
  return enterFill(__func__, std::nullopt, {devPtr, pitch}, {width, height}, value);
}

cudaError_t cudaMemset2DAsync(void* devPtr, size_t pitch, int value, size_t width, size_t height, cudaStream_t stream) {
  return enterFill(__func__, stream, {devPtr, pitch}, {width, height}, value);
}

cudaError_t cudaMemset3D(cudaPitchedPtr pitchedDevPtr, int value, cudaExtent extent) {
  return enterFill(__func__, std::nullopt, slicesOf(pitchedDevPtr), {extent.width, extent.height, extent.depth}, value);
}

cudaError_t cudaMemset3DAsync(cudaPitchedPtr pitchedDevPtr, int value, cudaExtent extent, cudaStream_t stream) {
  return enterFill(__func__, stream, slicesOf(pitchedDevPtr), {extent.width, extent.height, extent.depth}, value);
}

}  // extern "C"

LAUNCHLAB_PTDS(cudaMemcpy)
LAUNCHLAB_PTSZ(cudaMemcpyAsync)
LAUNCHLAB_PTDS(cudaMemcpy2D)
LAUNCHLAB_PTSZ(cudaMemcpy2DAsync)
LAUNCHLAB_PTDS(cudaMemcpy3D)
LAUNCHLAB_PTSZ(cudaMemcpy3DAsync)
LAUNCHLAB_PTDS(cudaMemcpy3DPeer)
LAUNCHLAB_PTSZ(cudaMemcpy3DPeerAsync)
LAUNCHLAB_PTSZ(cudaMemcpyBatchAsync)
LAUNCHLAB_PTDS(cudaMemcpyToSymbol)
LAUNCHLAB_PTSZ(cudaMemcpyToSymbolAsync)
LAUNCHLAB_PTDS(cudaMemcpyFromSymbol)
LAUNCHLAB_PTSZ(cudaMemcpyFromSymbolAsync)
LAUNCHLAB_PTDS(cudaMemset)
LAUNCHLAB_PTSZ(cudaMemsetAsync)
LAUNCHLAB_PTDS(cudaMemset2D)
LAUNCHLAB_PTSZ(cudaMemset2DAsync)
LAUNCHLAB_PTDS(cudaMemset3D)
LAUNCHLAB_PTSZ(cudaMemset3DAsync)

}  // namespace launchlab::runtime
