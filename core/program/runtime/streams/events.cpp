#include <fmt/core.h>

#include "core/program/runtime/context.h"
#include "core/program/runtime/source/call_source.h"
#include "core/program/runtime/streams/scheduler.h"

namespace launchlab::runtime {
namespace {

struct Event {
  unsigned flags = cudaEventDefault;
  /// Null until it is recorded.
  Mark mark;
  /// Where it was last recorded in a stream that was being captured.
  std::shared_ptr<Capture> capture;
  std::vector<cudaGraphNode_t> nodes;
};

class Events : public Part {
 public:
  explicit Events(Context& /*context*/) {}

  cudaEvent_t create(unsigned flags) {
    // No handle is given out twice, so that one which was destroyed is never taken for another.
    auto* handle = std::bit_cast<cudaEvent_t>(m_next += alignof(std::max_align_t));
    m_events[handle].flags = flags;
    return handle;
  }
  Event& at(Call& call, cudaEvent_t handle) {
    const auto found = m_events.find(handle);
    if (found != m_events.end()) return found->second;
    call.refuse(
        cudaErrorInvalidResourceHandle,
        {.kind = FindingKind::Refused,
         .message = fmt::format("{} is given an event that was never created, or has been destroyed.", call.name()),
         .fixes = {{"Create it first, and destroy it last", "cudaEventCreate(&event);"}}});
  }
  void destroy(cudaEvent_t handle) { m_events.erase(handle); }
  void reset() override { m_events.clear(); }

 private:
  std::map<cudaEvent_t, Event> m_events;
  uintptr_t m_next = 0xE7E00000;
};

Event& eventOf(Call& call, cudaEvent_t handle) { return call.context.part<Events>().at(call, handle); }

void createEvent(Call& call, cudaEvent_t* event, unsigned flags) {
  require(event != nullptr && (flags & ~(cudaEventBlockingSync | cudaEventDisableTiming | cudaEventInterprocess)) == 0);
  require((flags & cudaEventInterprocess) == 0 || (flags & cudaEventDisableTiming) != 0);
  if ((flags & cudaEventDisableTiming) == 0) call.context.streams.scheduler().startTiming();
  *event = call.context.part<Events>().create(flags);
}

Mark markForHost(Call& call, cudaEvent_t handle) {
  const Event& event = eventOf(call, handle);
  if (event.capture && event.capture->isOpen()) {
    event.capture->invalidate();
    throw Refusal{cudaErrorCapturedEvent};
  }
  if (event.capture)
    call.refuse(cudaErrorInvalidValue,
                {.kind = FindingKind::Refused,
                 .message = fmt::format(
                     "{} is given an event that was last recorded while its stream was being captured.", call.name()),
                 .fixes = {{"Record it outside the capture, around cudaGraphLaunch"}}});
  return event.mark;
}

double timeOfEvent(Call& call, cudaEvent_t handle, size_t position) {
  const Mark mark = markForHost(call, handle);
  const std::string name = sourceOf(call)[position].textOr(position == 1 ? "start" : "stop");
  if (!mark)
    call.refuse(cudaErrorInvalidResourceHandle,
                {.kind = FindingKind::Refused,
                 .message = fmt::format("{} is given the event '{}', which was never recorded.", call.name(), name),
                 .fixes = {{"Record it", fmt::format("cudaEventRecord({});", name)}}});
  if ((eventOf(call, handle).flags & cudaEventDisableTiming) != 0)
    call.refuse(
        cudaErrorInvalidResourceHandle,
        {.kind = FindingKind::Refused,
         .message = fmt::format("The event '{}' was made with cudaEventDisableTiming, so it has no time.", name),
         .fixes = {{"Make it with timing", fmt::format("cudaEventCreate(&{});", name)}}});
  if (!mark->isDone() && !call.context.streams.scheduler().wouldBeDone(*mark))
    call.refuse(cudaErrorNotReady,
                {.kind = FindingKind::MissingWait,
                 .message = fmt::format("{} is called without waiting for the event '{}', so it may give no time.",
                                        call.name(), name),
                 .fixes = {{"Wait for it first", fmt::format("cudaEventSynchronize({});", name)}}});
  call.context.streams.wait(call, mark);
  return mark->endsAt;
}

}  // namespace

void recordEvent(Call& call, cudaEvent_t event, Stream& stream) {
  Event& recorded = eventOf(call, event);
  recorded.capture = stream.capture;
  if (stream.capture)
    recorded.nodes = stream.capture->frontier(stream);
  else
    recorded.mark = call.context.streams.mark(call, stream);
}

void awaitEvent(Call& call, Stream& stream, cudaEvent_t event) {
  const Event& awaited = eventOf(call, event);
  const std::shared_ptr<Capture> capture = awaited.capture && awaited.capture->isOpen() ? awaited.capture : nullptr;
  if (!capture && !awaited.mark) return;
  if (!capture && !stream.capture) {
    Streams::await(stream, awaited.mark);
    // The wait is work of its own, so the legacy stream and the blocking ones pass it on to one another.
    call.context.streams.mark(call, stream);
    return;
  }
  if (!capture || stream.number == 0 || (stream.capture && stream.capture != capture)) {
    (stream.capture ? stream.capture : capture)->invalidate();
    require(capture != nullptr, cudaErrorStreamCaptureIsolation);
    throw Refusal{stream.capture ? cudaErrorStreamCaptureMerge : cudaErrorStreamCaptureImplicit};
  }
  stream.capture = capture;
  capture->join(stream, awaited.nodes);
}

extern "C" {

cudaError_t cudaEventCreate(cudaEvent_t* event) {
  return enter({__func__, Step::Kind::Other}, [&](Call& call) { createEvent(call, event, cudaEventDefault); });
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  return enter({__func__, Step::Kind::Other}, [&](Call& call) { createEvent(call, event, flags); });
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return enter({__func__, Step::Kind::Other}, [&](Call& call) {
    eventOf(call, event);
    call.context.part<Events>().destroy(event);
  });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return enter({__func__, Step::Kind::Other},
               [&](Call& call) { recordEvent(call, event, call.context.streams.resolve(call, stream)); });
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags) {
  return enter({__func__, Step::Kind::Other}, [&](Call& call) {
    require(flags <= cudaEventRecordExternal);
    Stream& own = call.context.streams.resolve(call, stream);
    if (flags == cudaEventRecordExternal && own.capture) call.unsupported("cudaEventRecordExternal");
    recordEvent(call, event, own);
  });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
  return enter({__func__, Step::Kind::Wait}, [&](Call& call) {
    require(flags <= cudaEventWaitExternal);
    Stream& own = call.context.streams.resolve(call, stream);
    if (flags == cudaEventWaitExternal && own.capture) call.unsupported("cudaEventWaitExternal");
    awaitEvent(call, own, event);
  });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return enter({__func__, Step::Kind::Wait},
               [&](Call& call) { call.context.streams.wait(call, markForHost(call, event)); });
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  return enter({__func__, Step::Kind::Wait}, [&](Call& call) {
    const Mark mark = markForHost(call, event);
    return mark ? call.context.streams.query(call, {mark}) : cudaSuccess;
  });
}

cudaError_t cudaEventElapsedTime(float* ms, cudaEvent_t start, cudaEvent_t end) {
  return enter({__func__, Step::Kind::Other}, [&](Call& call) {
    require(ms != nullptr);
    const double last = timeOfEvent(call, end, 2);
    *ms = static_cast<float>((last - timeOfEvent(call, start, 1)) / 1000);
    call.context.record.totals().readEstimatedTimes = 1;
  });
}

}  // extern "C"

LAUNCHLAB_PTSZ(cudaEventRecord)
LAUNCHLAB_PTSZ(cudaEventRecordWithFlags)
LAUNCHLAB_PTSZ(cudaStreamWaitEvent)

}  // namespace launchlab::runtime
