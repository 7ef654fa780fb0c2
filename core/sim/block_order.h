#pragma once

#include <vector>

#include "core/base/dim3.h"

namespace launchlab::sim {

/// Which block runs in which turn. They go by number until spread() is called, and no block comes twice.
class BlockOrder {
 public:
  explicit BlockOrder(const Dim3& grid) : m_grid(grid), m_size(volume(grid)) {}
  static BlockOrder only(const Dim3& grid, uint64_t block);
  /// Before the first block: gives each block's whole cluster in its place, by rank. The shape must divide the grid.
  void keepClusters(const Dim3& cluster);

  /// How many blocks it gives in all, and how many it has given.
  [[nodiscard]] uint64_t size() const { return m_size * volume(m_cluster); }
  [[nodiscard]] uint64_t turns() const { return m_turns; }
  [[nodiscard]] uint64_t numberAt(uint64_t turn) const;
  /// Only while turns() is below size().
  uint64_t next();

  /// From now on: the first, the last, their neighbours and the corners, where overruns are. Then ever finer pairs of
  /// neighbours, so that a race between blocks has both its parties.
  void spread();
  /// A spread will also take this block and its neighbours early.
  void suspect(uint64_t block) { m_suspect = block; }
  [[nodiscard]] bool isSpread() const { return !m_landmarks.empty(); }

 private:
  uint64_t nextCluster();

  Dim3 m_cluster{1, 1, 1};
  uint64_t m_turns = 0;
  /// The rest count clusters.
  Dim3 m_grid;
  uint64_t m_size;
  uint64_t m_inOrder = 0;
  std::vector<uint64_t> m_chosen;
  std::vector<uint64_t> m_landmarks;
  uint64_t m_suspect = 0;
  uint64_t m_pairStride = 1;
  uint64_t m_candidates = 0;
};

}  // namespace launchlab::sim
