#include <algorithm>

#include "core/program/runtime/context.h"

namespace launchlab::runtime {
namespace {

constexpr int highestPriority = -5;

void createStream(Call& call, cudaStream_t* handle, unsigned flags, int priority) {
  require(handle != nullptr && flags <= cudaStreamNonBlocking);
  Stream& stream = call.context.streams.create(flags, std::clamp(priority, highestPriority, 0));
  call.step.stream = stream.number;
  *handle = stream.handle();
}

Stream& streamOf(Call& call, cudaStream_t handle) { return call.context.streams.resolve(call, handle); }

template <class Value>
void answer(Value* place, std::type_identity_t<Value> value) {
  require(place != nullptr);
  *place = value;
}

}  // namespace

extern "C" {

cudaError_t cudaStreamCreate(cudaStream_t* pStream) {
  return enter({__func__, Step::Kind::Other}, [&](Call& call) { createStream(call, pStream, cudaStreamDefault, 0); });
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* pStream, unsigned flags) {
  return enter({__func__, Step::Kind::Other}, [&](Call& call) { createStream(call, pStream, flags, 0); });
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* pStream, unsigned flags, int priority) {
  return enter({__func__, Step::Kind::Other}, [&](Call& call) { createStream(call, pStream, flags, priority); });
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return enter({__func__, Step::Kind::Other}, [&](Call& call) {
    require(stream != nullptr && stream != cudaStreamLegacy && stream != cudaStreamPerThread,
            cudaErrorInvalidResourceHandle);
    call.context.streams.destroy(streamOf(call, stream));
  });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return enter({__func__, Step::Kind::Wait}, [&](Call& call) {
    Stream& own = streamOf(call, stream);
    if (own.number != 0 && !own.capture) call.context.streams.requireNoCapture(call);
    call.context.streams.wait(call, own);
  });
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
  return enter({__func__, Step::Kind::Wait}, [&](Call& call) {
    return call.context.streams.query(call, call.context.streams.ends(call, streamOf(call, stream)));
  });
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t fn, void* userData) {
  return enter({__func__, Step::Kind::Other}, [&](Call& call) {
    require(fn != nullptr);
    call.context.streams.submit(call, streamOf(call, stream), hostFunctionWork(fn, userData));
  });
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void* userData, unsigned flags) {
  return enter({__func__, Step::Kind::Other}, [&](Call& call) {
    require(callback != nullptr && flags == 0);
    Stream& own = streamOf(call, stream);
    if (own.capture) own.capture->invalidate();
    require(!own.capture, cudaErrorStreamCaptureUnsupported);
    const auto run = [=](Running& /*running*/) { callback(stream, Context::get().stickyError, userData); };
    call.context.streams.submit(call, own, {.kind = Work::Kind::HostFunction, .run = run});
  });
}

cudaError_t cudaDeviceGetStreamPriorityRange(int* leastPriority, int* greatestPriority) {
  return enter({__func__}, [&](Call& /*call*/) {
    if (leastPriority != nullptr) *leastPriority = 0;
    if (greatestPriority != nullptr) *greatestPriority = highestPriority;
  });
}

cudaError_t cudaStreamGetPriority(cudaStream_t hStream, int* priority) {
  return enter({__func__}, [&](Call& call) { answer(priority, streamOf(call, hStream).priority); });
}

cudaError_t cudaStreamGetFlags(cudaStream_t hStream, unsigned* flags) {
  return enter({__func__}, [&](Call& call) { answer(flags, streamOf(call, hStream).flags); });
}

cudaError_t cudaStreamGetId(cudaStream_t hStream, unsigned long long* streamId) {
  return enter({__func__}, [&](Call& call) { answer(streamId, streamOf(call, hStream).number + 1); });
}

cudaError_t cudaStreamGetDevice(cudaStream_t hStream, int* device) {
  return enter({__func__}, [&](Call& call) {
    streamOf(call, hStream);
    answer(device, 0);
  });
}

cudaError_t cudaStreamGetAttribute(cudaStream_t hStream, cudaStreamAttrID attr, cudaStreamAttrValue* value) {
  return enter({__func__}, [&](Call& call) {
    Stream& stream = streamOf(call, hStream);
    answer(value, stream.attributes[attr]);
    if (attr == cudaLaunchAttributePriority) value->priority = stream.priority;
  });
}

cudaError_t cudaStreamSetAttribute(cudaStream_t hStream, cudaStreamAttrID attr, const cudaStreamAttrValue* value) {
  return enter({__func__, Step::Kind::Other}, [&](Call& call) {
    require(value != nullptr);
    Stream& stream = streamOf(call, hStream);
    stream.attributes[attr] = *value;
    if (attr == cudaLaunchAttributePriority) stream.priority = std::clamp(value->priority, highestPriority, 0);
  });
}

cudaError_t cudaStreamCopyAttributes(cudaStream_t dst, cudaStream_t src) {
  return enter({__func__, Step::Kind::Other},
               [&](Call& call) { streamOf(call, dst).attributes = streamOf(call, src).attributes; });
}

}  // extern "C"

LAUNCHLAB_PTSZ(cudaStreamSynchronize)
LAUNCHLAB_PTSZ(cudaStreamQuery)
LAUNCHLAB_PTSZ(cudaLaunchHostFunc)
LAUNCHLAB_PTSZ(cudaStreamAddCallback)
LAUNCHLAB_PTSZ(cudaStreamGetPriority)
LAUNCHLAB_PTSZ(cudaStreamGetFlags)
LAUNCHLAB_PTSZ(cudaStreamGetId)
LAUNCHLAB_PTSZ(cudaStreamGetDevice)
LAUNCHLAB_PTSZ(cudaStreamGetAttribute)
LAUNCHLAB_PTSZ(cudaStreamSetAttribute)
LAUNCHLAB_PTSZ(cudaStreamCopyAttributes)

}  // namespace launchlab::runtime
