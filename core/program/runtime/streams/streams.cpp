#include "core/program/runtime/streams/streams.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/files.h"
#include "core/program/runtime/context.h"
#include "core/program/runtime/streams/scheduler.h"

namespace launchlab::runtime {
namespace {

[[noreturn]] void spoilCapture(Call& call, Capture& capture, cudaError_t error, std::string_view why) {
  capture.invalidate();
  call.refuse(error, {.kind = FindingKind::Refused,
                      .message = fmt::format("{} {} while a stream is being captured, which spoils the graph.",
                                             call.name(), why),
                      .fixes = {{"Move it before cudaStreamBeginCapture, or use its Async form in that stream"}}});
}

}  // namespace

Streams::Streams(Context& context)
    : m_context(context),
      m_launchesBlock(environmentVariable("CUDA_LAUNCH_BLOCKING") == "1"),
      m_scheduler(std::make_unique<Scheduler>(context)) {}

Streams::~Streams() = default;

Stream& Streams::resolve(Call& call, cudaStream_t handle) {
  if (handle == cudaStreamPerThread || (handle == nullptr && call.isPerThread())) {
    thread_local std::pair<cudaStream_t, uint64_t> own;
    if (own.first == nullptr || own.second != m_resets) own = {create(cudaStreamDefault).handle(), m_resets};
    handle = own.first;
  }
  if (handle == nullptr || handle == cudaStreamLegacy) return m_legacy;
  const auto found = m_streams.find(handle);
  if (found == m_streams.end())
    call.refuse(
        cudaErrorInvalidResourceHandle,
        {.kind = FindingKind::Refused,
         .message = fmt::format("{} is given a stream that was never created, or has been destroyed.", call.name()),
         .fixes = {{"Create it first, and destroy it last", "cudaStreamCreate(&stream);"}}});
  call.step.stream = found->second->number;
  return *found->second;
}

Stream& Streams::create(unsigned flags, int priority) {
  auto stream = std::make_unique<Stream>(Stream{++m_made, flags, priority});
  cudaStream_t handle = stream->handle();
  return *(m_streams[handle] = std::move(stream));
}

void Streams::destroy(Stream& stream) {
  if (stream.isBlocking() && stream.last && !stream.last->isDone()) await(m_legacy, stream.last);
  m_streams.erase(stream.handle());
}

void Streams::reset() {
  m_streams.clear();
  m_legacy = {};
  ++m_resets;
}

void Streams::requireLegacyIsUsable(Call& call) {
  for (const auto& [handle, stream] : m_streams)
    if (stream->capture && stream->isBlocking())
      spoilCapture(call, *stream->capture, cudaErrorStreamCaptureImplicit, "uses the default stream");
}

void Streams::requireNoCapture(Call& call) {
  for (const auto& [handle, stream] : m_streams)
    if (stream->capture && stream->capture->forbidsUnsafeCalls())
      spoilCapture(call, *stream->capture, cudaErrorStreamCaptureUnsupported, "is called");
}

void Streams::endCapture(const Capture& capture) {
  for (const auto& [handle, stream] : m_streams)
    if (stream->capture.get() == &capture) stream->capture.reset();
}

Mark Streams::enqueue(Stream& stream, Work work) {
  std::vector<Mark> after = std::exchange(stream.awaited, {});
  after.push_back(stream.last);
  if (&stream == &m_legacy) {
    for (const auto& [handle, other] : m_streams)
      if (other->isBlocking()) after.push_back(other->last);
  } else if (stream.isBlocking()) {
    after.push_back(m_legacy.last);
  }
  return stream.last = m_scheduler->enqueue(stream, std::move(work), std::move(after));
}

void Streams::submit(Call& call, Stream& stream, Work work) {
  if (work.site == nullptr) work.site = &call.site();
  if (work.label.empty()) work.label = call.name();
  for (const Use& use : work.uses)
    if (Allocation* allocation = m_context.memory.find(use.address)) {
      allocation->history.wasUsed = true;
      if (work.kind == Work::Kind::Kernel && use.writes) allocation->history.wasKernelsOutput = true;
    }
  if (stream.capture) return stream.capture->add(stream, std::move(work));
  if (&stream == &m_legacy) requireLegacyIsUsable(call);
  const bool blocks = m_launchesBlock && work.kind == Work::Kind::Kernel;
  const Mark queued = enqueue(stream, std::move(work));
  if (blocks) wait(call, queued);
  m_scheduler->makeRoom();
}

Mark Streams::mark(Call& call, Stream& stream) {
  if (&stream == &m_legacy) requireLegacyIsUsable(call);
  Mark marker = enqueue(stream, {.site = &call.site()});
  m_scheduler->makeRoom();
  return marker;
}

void Streams::await(Stream& stream, const Mark& mark) {
  if (!mark) return;
  std::erase_if(stream.awaited, [&](const Mark& it) {
    return it->stream == mark->stream ? it->sequence <= mark->sequence : it->isDone();
  });
  stream.awaited.push_back(mark);
}

std::vector<Mark> Streams::ends(Call& call, Stream& stream) {
  if (stream.capture) spoilCapture(call, *stream.capture, cudaErrorStreamCaptureUnsupported, "waits or asks");
  std::vector<Mark> marks = stream.awaited;
  marks.push_back(stream.last);
  if (&stream == &m_legacy) {
    requireLegacyIsUsable(call);
    for (const auto& [handle, other] : m_streams)
      if (other->isBlocking()) marks.push_back(other->last);
  }
  std::erase(marks, nullptr);
  return marks;
}

void Streams::wait(Call& /*call*/, const Mark& mark) {
  m_scheduler->runThrough(Mark(mark));
  require(m_context.stickyError == cudaSuccess, m_context.stickyError);
}

void Streams::wait(Call& call, Stream& stream) {
  for (const Mark& end : ends(call, stream)) wait(call, end);
}

void Streams::waitForAll(Call& call) {
  requireNoCapture(call);
  m_scheduler->runAll();
  require(m_context.stickyError == cudaSuccess, m_context.stickyError);
}

cudaError_t Streams::query(Call& call, const std::vector<Mark>& marks) {
  bool isReady = true;
  for (const Mark& end : marks) {
    if (end->isDone()) continue;
    // The helper runs host functions, since one may be waiting for the thread that asks.
    const bool awaitsHost = std::ranges::any_of(m_scheduler->pending(), [&](const auto& entry) {
      return entry.second->work.kind == Work::Kind::HostFunction && end->follows(*entry.second);
    });
    if (awaitsHost || (!std::exchange(end->wasQueried, true) && !m_scheduler->wouldBeDone(*end))) isReady = false;
  }
  if (!isReady || !std::ranges::all_of(marks, [&](const Mark& end) { return m_scheduler->tryThrough(Mark(end)); }))
    return cudaErrorNotReady;
  for (const Mark& end : marks) wait(call, end);
  return cudaSuccess;
}

Work hostFunctionWork(cudaHostFn_t function, void* data) {
  return {.kind = Work::Kind::HostFunction,
          .run =
              [=](Running& /*running*/) {
                if (Context::get().stickyError == cudaSuccess) function(data);
              },
          .description = std::make_shared<cudaHostNodeParams>(cudaHostNodeParams{function, data})};
}

}  // namespace launchlab::runtime
