#pragma once

#include <algorithm>
#include <mutex>
#include <utility>

#include "core/sim/block_order.h"

namespace launchlab::sim {

/// Deals a grid's blocks out to cores, a few in a row at a time. It keeps back the first, and those of a
/// listener's sample. Any thread may call it.
class Dealer {
 public:
  struct Hand {
    uint64_t first = 0;
    uint64_t count = 0;
  };

  Dealer(BlockOrder order, uint64_t cores) : m_order(std::move(order)), m_dealsLastFirst(cores > 1) {}

  /// Before the first deal.
  void keepBackEvery(uint64_t stride) { m_stride = stride; }

  /// Empty once all have been dealt.
  Hand deal(uint64_t most) {
    const std::scoped_lock lock(m_mutex);
    // The last block is where most overruns are, and the sooner one shows the less is undone. But it may never
    // end, and so must not have the only core.
    const uint64_t last = m_order.size() - 1;
    if (m_dealsLastFirst && !std::exchange(m_hasDealt, true) && !isSampled(last)) return {last, 1};
    // Hands shrink towards the end, so that the cores finish together.
    constexpr uint64_t handsLeft = 64;
    most = m_order.isSpread() ? 1 : std::clamp<uint64_t>((m_order.size() - m_order.turns()) / handsLeft, 1, most);
    Hand hand;
    while (hand.count < most && m_order.turns() < m_order.size()) {
      const uint64_t block = m_order.next();
      const bool isKeptBack = (m_dealsLastFirst && block == last) || isSampled(block);
      if (isKeptBack && hand.count != 0) break;
      if (!isKeptBack && hand.count++ == 0) hand.first = block;
    }
    return hand;
  }

  void spread() {
    const std::scoped_lock lock(m_mutex);
    m_order.spread();
  }

 private:
  [[nodiscard]] bool isSampled(uint64_t block) const { return (m_stride != 0 ? block % m_stride : block) == 0; }

  std::mutex m_mutex;
  BlockOrder m_order;
  bool m_dealsLastFirst;
  uint64_t m_stride = 0;
  bool m_hasDealt = false;
};

}  // namespace launchlab::sim
