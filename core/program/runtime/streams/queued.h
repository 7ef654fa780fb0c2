#pragma once

#include <map>

#include "core/program/runtime/streams/streams.h"

namespace launchlab::runtime {

class Footprint;

/// The host used memory that queued work may use too.
struct EarlyTouch {
  uint64_t address = 0;
  uint64_t bytes = 1;
  bool writes = false;
  const Site* site = nullptr;
  uint64_t allocation = 0;
  /// It polls, or is atomic, so the host shares these bytes with the device on purpose.
  bool isDeliberate = false;
  /// How much work had been queued by then.
  uint64_t workQueued = 0;
};

struct Queued {
  /// Work that has run is not done until the host has waited for it.
  enum class State : uint8_t { Waiting, Running, Stalled, HasRun, Done };
  struct Latest {
    uint64_t sequence = 0;
    bool isBlocking = false;
  };

  Work work;
  /// Counts all work, from 1.
  uint64_t sequence = 0;
  uint64_t stream = 0;
  bool isBlocking = true;
  State state = State::Waiting;
  bool wasQueried = false;
  /// Small copies that the host has waited for, in other streams, since this was queued.
  uint32_t timesOvertaken = 0;
  std::vector<Mark> after;
  /// The sequence of the legacy stream's latest work that must come before it, and so all that was queued earlier in
  /// blocking streams. Then the same for each stream that this leaves out. Both include itself.
  uint64_t legacyClock = 0;
  std::map<uint64_t, Latest> clock;
  /// On the virtual clock, in microseconds.
  double submittedAt = 0;
  double endsAt = 0;
  /// Of work that has run since this was queued, and that nothing ordered before it.
  std::vector<std::shared_ptr<const Footprint>> rivals;
  std::vector<EarlyTouch> touches;
  /// Once it has begun. It has a footprint only if the host or other work may get in its way.
  Running outcome;
  std::shared_ptr<Footprint> footprint;

  [[nodiscard]] bool isDone() const { return state == State::Done; }
  /// It also follows itself.
  [[nodiscard]] bool follows(const Queued& other) const {
    if (other.isBlocking && other.sequence <= legacyClock) return true;
    const auto known = clock.find(other.stream);
    return known != clock.end() && known->second.sequence >= other.sequence;
  }
};

/// Work that has not ended, by sequence.
using Pending = std::map<uint64_t, Mark>;

}  // namespace launchlab::runtime
