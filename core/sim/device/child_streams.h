#pragma once

#include <unordered_map>

#include "core/sim/device/grid.h"

namespace launchlab::sim {

/// A call of the device runtime fails with this cudaError_t.
struct Refusal {
  static constexpr int invalidValue = 1, outOfMemory = 2, invalidConfiguration = 9, invalidPitch = 12,
                       invalidDirection = 21, tooManyPending = 69, unsupportedLimit = 215;

  int error = invalidValue;
  /// A sentence. Without one there is no finding.
  std::string why;
  bool isHarmless = false;
};

/// The streams and events of the grid that is running. No other grid can use them. Each throws a Refusal for a handle
/// that is not its own.
class ChildStreams {
 public:
  static constexpr uint64_t tailLaunch = 3, fireAndForget = 4;

  /// Handles are made from `handles`, which goes on from grid to grid.
  explicit ChildStreams(uint64_t& handles) : m_handles(&handles) {}

  uint64_t createStream(bool isBlocking);
  uint64_t createEvent();
  void requireStream(uint64_t handle) const;
  void requireEvent(uint64_t handle) const;

  /// Puts a child that has its number and its launch point at the end of a stream.
  void add(Grid& child, uint64_t handle);
  void record(uint64_t event, uint64_t handle, uint64_t block);
  void wait(uint64_t handle, uint64_t event, uint64_t block, Time now);

 private:
  struct Stream {
    uint64_t id = 0;
    uint32_t last = 0;
    /// The thread that launched that, and when.
    std::pair<uint64_t, uint32_t> launcher;
    Time launchTime = 0;
    Time trusted = 0;
    std::shared_ptr<const WaitedFor> waitedFor;
  };

  Stream& streamOf(uint64_t handle, uint64_t block);

  uint64_t* m_handles;
  /// Nothing for one that is ordered with the default streams, and is taken to be them.
  std::unordered_map<uint64_t, std::optional<Stream>> m_named;
  std::unordered_map<uint64_t, Stream> m_ofBlocks;
  std::unordered_map<uint64_t, WaitedFor> m_events;
};

}  // namespace launchlab::sim
