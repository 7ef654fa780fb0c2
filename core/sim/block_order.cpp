#include "core/sim/block_order.h"

#include <algorithm>
#include <numeric>

namespace launchlab::sim {

BlockOrder BlockOrder::only(const Dim3& grid, uint64_t block) {
  BlockOrder order(grid);
  order.m_size = 1;
  order.m_landmarks = {block};
  return order;
}

void BlockOrder::keepClusters(const Dim3& cluster) {
  if (volume(cluster) == 1) return;
  const auto divided = [&](const Dim3& of) { return Dim3{of[0] / cluster[0], of[1] / cluster[1], of[2] / cluster[2]}; };
  BlockOrder order(divided(m_grid));
  if (m_size != volume(m_grid))
    order = only(order.m_grid, launchlab::numberAt(divided(coordinatesOf(m_landmarks[0], m_grid)), order.m_grid));
  else if (isSpread())
    order.spread();
  order.m_cluster = cluster;
  *this = std::move(order);
}

void BlockOrder::spread() {
  if (isSpread()) return;
  const auto add = [&](uint64_t block) {
    if (block < m_size && std::ranges::count(m_landmarks, block) == 0) m_landmarks.push_back(block);
  };
  const uint64_t last = m_size - 1;
  const uint64_t row = m_grid[0];
  const uint64_t layer = row * m_grid[1];
  for (const uint64_t block : {uint64_t{0}, last, uint64_t{1}, last - 1, row, layer}) add(block);
  for (const uint64_t block : {m_suspect, m_suspect - 1, m_suspect + 1}) add(block);
  for (const uint64_t z : {uint64_t{0}, m_size - layer})
    for (const uint64_t y : {uint64_t{0}, layer - row})
      for (const uint64_t x : {uint64_t{0}, row - 1}) add(x + y + z);
  const uint64_t middle = launchlab::numberAt({row / 2, m_grid[1] / 2, m_grid[2] / 2}, m_grid);
  for (const uint64_t block : {middle, middle + 1, middle + row, middle + layer}) add(block);

  // Steps of the golden ratio spread over every axis, and a step with no common factor reaches every pair.
  const uint64_t pairs = ceilDiv(m_size, 2);
  m_pairStride = static_cast<uint64_t>(static_cast<double>(pairs) * 0.6180339887);
  while (std::gcd(m_pairStride, pairs) != 1) ++m_pairStride;
}

uint64_t BlockOrder::numberAt(uint64_t turn) const {
  const uint64_t each = volume(m_cluster);
  const uint64_t cluster = turn / each < m_inOrder ? turn / each : m_chosen[(turn / each) - m_inOrder];
  if (each == 1) return cluster;
  Dim3 place = coordinatesOf(cluster, m_grid);
  Dim3 grid = m_grid;
  for (size_t axis = 0; axis < 3; ++axis) {
    place[axis] = (place[axis] * m_cluster[axis]) + coordinatesOf(turn % each, m_cluster)[axis];
    grid[axis] *= m_cluster[axis];
  }
  return launchlab::numberAt(place, grid);
}

uint64_t BlockOrder::next() {
  if (m_turns % volume(m_cluster) == 0) nextCluster();
  return numberAt(m_turns++);
}

uint64_t BlockOrder::nextCluster() {
  if (!isSpread()) return m_inOrder++;
  while (m_candidates < m_landmarks.size())
    if (const uint64_t block = m_landmarks[m_candidates++]; block >= m_inOrder) return m_chosen.emplace_back(block);
  while (true) {
    const uint64_t step = m_candidates++ - m_landmarks.size();
    const auto pair = static_cast<uint64_t>(__uint128_t{step / 2} * m_pairStride % ceilDiv(m_size, 2));
    const uint64_t block = (pair * 2) + (step % 2);
    if (block >= m_inOrder && block < m_size && std::ranges::count(m_landmarks, block) == 0)
      return m_chosen.emplace_back(block);
  }
}

}  // namespace launchlab::sim
