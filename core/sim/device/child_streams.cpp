#include "core/sim/device/child_streams.h"

namespace launchlab::sim {
namespace {

/// Null, cudaStreamLegacy and cudaStreamPerThread. Taking them all for the block's can only add order.
constexpr uint64_t lastDefaultStream = 2;

}  // namespace

uint64_t ChildStreams::createStream(bool isBlocking) {
  const uint64_t handle = ++*m_handles;
  m_named[handle] = isBlocking ? std::nullopt : std::optional(Stream{handle});
  return handle;
}

uint64_t ChildStreams::createEvent() { return m_events.try_emplace(++*m_handles).first->first; }

void ChildStreams::requireStream(uint64_t handle) const {
  if (handle == tailLaunch || handle == fireAndForget)
    throw Refusal{.why = "cudaStreamTailLaunch and cudaStreamFireAndForget take only launches, copies and fills."};
  if (!m_named.contains(handle))
    throw Refusal{
        .why = "This grid did not create that stream. A kernel cannot use the host's streams, or another grid's."};
}

void ChildStreams::requireEvent(uint64_t handle) const {
  if (!m_events.contains(handle))
    throw Refusal{.why =
                      "This grid did not create that event. A kernel cannot use the host's events, or another grid's."};
}

ChildStreams::Stream& ChildStreams::streamOf(uint64_t handle, uint64_t block) {
  if (handle > lastDefaultStream) {
    requireStream(handle);
    if (std::optional<Stream>& named = m_named[handle]) return *named;
  }
  Stream& stream = m_ofBlocks[block];
  if (stream.id == 0) stream.id = ++*m_handles;
  return stream;
}

void ChildStreams::add(Grid& child, uint64_t handle) {
  child.isTail = handle == tailLaunch;
  if (child.isTail || handle == fireAndForget) {
    child.stream = ++*m_handles;
    return;
  }
  LaunchPoint& point = child.point;
  Stream& stream = streamOf(handle, point.block);
  // It also comes after whatever the stream's earlier launchers had waited for.
  const std::pair launcher(point.block, point.thread);
  if (std::exchange(stream.launcher, launcher) != launcher)
    stream.trusted = std::max(stream.trusted, stream.launchTime);
  stream.launchTime = point.own;
  point.trusted = std::max(point.trusted, stream.trusted);
  child.stream = stream.id;
  child.previous = std::exchange(stream.last, child.number);
  child.waitedFor = stream.waitedFor;
}

void ChildStreams::record(uint64_t event, uint64_t handle, uint64_t block) {
  requireEvent(event);
  const Stream& stream = streamOf(handle, block);
  (m_events[event] = stream.waitedFor ? *stream.waitedFor : WaitedFor())[stream.id] = stream.last;
}

void ChildStreams::wait(uint64_t handle, uint64_t event, uint64_t block, Time now) {
  requireEvent(event);
  Stream& stream = streamOf(handle, block);
  WaitedFor all = stream.waitedFor ? *stream.waitedFor : WaitedFor();
  for (const auto& [other, last] : m_events[event]) all[other] = std::max(all[other], last);
  stream.waitedFor = std::make_shared<const WaitedFor>(std::move(all));
  stream.trusted = now;
}

}  // namespace launchlab::sim
