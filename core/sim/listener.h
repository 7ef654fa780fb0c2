#pragma once

#include "core/sim/footprint.h"

namespace launchlab::sim {

struct Block;

enum class Topic : uint8_t { Instructions, Accesses, Barriers, Warps };

/// One warp's access to one array. A kernel's parameters, and addresses that belong to no array, make none.
struct AccessEvent {
  Access access;
  bool writes = false;
  /// Null for the stack.
  const Region* region = nullptr;
  uint64_t arrayBytes = 0;
  Mask lanes = 0;
  /// Those that read what nothing had written.
  Mask readUnwritten = 0;
  /// In bytes from the array's start, and perhaps outside it.
  std::array<int64_t, laneCount> offsets{};
};

/// Hears of a launch, a warp at a time, on the topics that it has subscribed to. Hearing changes no result or finding.
/// What it throws ends the launch, and comes out of KernelRun::run.
class Listener {
 public:
  virtual ~Listener() = default;

  /// Instructions. The lanes include those that its guard will turn away. It may change the warp's registers.
  virtual void beforeInstruction(Warp& /*warp*/, uint32_t /*pc*/, Mask /*lanes*/) {}
  /// Those of a block that no listener follows may go untold, which is quicker.
  virtual bool followsBlock(const Block& /*block*/) { return true; }
  /// One that hears only the instructions and warps of the first block, and of every so many after it, says how many,
  /// or zero until it knows. It hears those in order, on the caller's thread, while the rest run side by side.
  [[nodiscard]] virtual std::optional<uint64_t> blockStride() const { return std::nullopt; }
  /// For such a one: what it has heard was undone, and the launch begins again.
  virtual void startOver() {}
  /// Accesses, once their instruction is done. One that no listener follows may go untold, which is quicker.
  virtual bool follows(const Warp& /*warp*/, const Region& /*region*/, const Access& /*access*/) { return true; }
  virtual void accessed(const Warp& /*warp*/, const AccessEvent& /*event*/) {}
  /// A row of a copy or fill that a kernel launched.
  virtual void transferred(const Region& /*region*/, ByteRange /*bytes*/, bool /*writes*/) {}
  /// Barriers of the block. Lanes that only arrive, and do not wait, never leave.
  virtual void reachedBarrier(const Warp& /*warp*/, uint32_t /*pc*/, Mask /*lanes*/) {}
  virtual void leftBarrier(const Warp& /*warp*/, uint32_t /*pc*/, Mask /*lanes*/) {}
  /// Warps.
  virtual void warpBegan(const Warp& /*warp*/) {}
  virtual void warpEnded(const Warp& /*warp*/) {}
};

/// A launch's subscribers, and the accesses that they have yet to be told of.
class Listeners {
 public:
  void add(Listener& listener, Topic topic) { m_byTopic[static_cast<size_t>(topic)].push_back(&listener); }
  [[nodiscard]] const std::vector<Listener*>& of(Topic topic) const { return m_byTopic[static_cast<size_t>(topic)]; }
  [[nodiscard]] bool any(Topic topic) const { return !of(topic).empty(); }

  [[nodiscard]] bool anyFollows(const Block& block) const {
    return std::ranges::any_of(of(Topic::Instructions), [&](Listener* it) { return it->followsBlock(block); });
  }

  [[nodiscard]] bool allowSideBySide() const {
    const std::vector<Listener*>& samplers = of(Topic::Warps);
    return !any(Topic::Accesses) && !any(Topic::Barriers) && of(Topic::Instructions) == samplers &&
           (samplers.empty() || (samplers.size() == 1 && samplers.front()->blockStride()));
  }

  /// For an access that the warp makes all at once. False when nobody follows it.
  bool note(const Warp& warp, const Footprint& footprint, const Access& access, Mask lanes, bool writes) {
    if (any(Topic::Accesses)) [[unlikely]]
      return noteIfFollowed(warp, footprint, access, lanes, writes);
    return false;
  }
  /// For one that is made lane by lane: the event that this lane has now joined.
  AccessEvent& join(unsigned lane, const Access& access, bool writes, const Region* region, uint64_t arrayBytes);
  void tellAccesses(const Warp& warp) {
    for (const AccessEvent& event : m_untold)
      for (Listener* listener : of(Topic::Accesses)) listener->accessed(warp, event);
    m_untold.clear();
  }

 private:
  bool noteIfFollowed(const Warp& warp, const Footprint& footprint, const Access& access, Mask lanes, bool writes);

  std::array<std::vector<Listener*>, 4> m_byTopic;
  std::vector<AccessEvent> m_untold;
  size_t m_latestJoined = 0;
};

}  // namespace launchlab::sim
