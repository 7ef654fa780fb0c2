#pragma once

#include <algorithm>
#include <memory>
#include <unordered_map>

#include "core/sim/region.h"

/// What the race check knows of the order of accesses. One clock stamps them all, and each of these times means "all
/// that came before it".
namespace launchlab::sim {

inline constexpr unsigned mostWarps = 32;
inline constexpr uint32_t barrierCount = 16;

/// A time for each thread of a block, kept by the largest group that shares it.
struct Frontier {
  Time all = 0;
  std::array<Time, mostWarps> warps{};
  std::vector<Time> threads;
  /// For a publication: the latest time for the whole block up to which single threads were looked through.
  Time searched = 0;

  [[nodiscard]] Time at(uint32_t thread) const {
    return std::max({all, warps[thread / laneCount], thread < threads.size() ? threads[thread] : 0});
  }
  void raise(uint32_t thread, Time time) {
    if (time <= at(thread)) return;
    if (thread >= threads.size()) threads.resize(thread + 1);
    threads[thread] = time;
  }
  void join(const Frontier& other) {
    all = std::max(all, other.all);
    for (unsigned warp = 0; warp < mostWarps; ++warp) warps[warp] = std::max(warps[warp], other.warps[warp]);
    for (uint32_t thread = 0; thread < other.threads.size(); ++thread) raise(thread, other.threads[thread]);
  }
};

/// What was published before these times, by this block and by others, has been learnt through flags.
struct Acquired {
  Time inBlock = 0;
  Time inGrid = 0;

  void join(const Acquired& other) { *this = {std::max(inBlock, other.inBlock), std::max(inGrid, other.inGrid)}; }
};

struct Knowledge;
using Known = std::shared_ptr<const Knowledge>;

struct WarpClock {
  /// When all its lanes last met each warp of the block, itself included.
  std::array<Time, mostWarps> met{};
  /// The same for each pair of lanes, once any have met without the rest.
  std::vector<std::array<Time, laneCount>> lanesMet;
  std::array<Time, barrierCount> arrivals{};
  Acquired acquired;
  /// By lane, once any has waited on an mbarrier, at the cluster's barrier or for a wgmma.
  std::vector<Known> learnt;
};

struct BlockClock {
  Time start = 0;
  Time barrier = 0;
  /// No access to its shared memory before this can be in a race. Its barriers move it unless other blocks reach there.
  Time horizon = 0;
  bool isReachedByPeers = false;
  /// By scope: the latest fence, and what fences have made ready for a flag to publish.
  std::array<Time, 2> fence{};
  std::array<Frontier, 2> flushed;
  /// To its own threads.
  Frontier published;
  std::unordered_map<const char*, Acquired> flags;
  bool hasAcquired = false;

  [[nodiscard]] bool hasFenced() const { return fence[0] != 0; }
};

struct GridClock {
  Time start = 0;
  std::unordered_map<const char*, Time> flags;
  /// By the block's turn, as a PastAccess holds it.
  std::unordered_map<uint32_t, Frontier> published;
  /// When those turns began again from zero.
  std::vector<Time> wraps;
};

}  // namespace launchlab::sim
