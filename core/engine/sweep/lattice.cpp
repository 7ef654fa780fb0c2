#include "core/engine/sweep/lattice.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

namespace launchlab::engine {

Lattice::Lattice(const std::vector<SweepAxis>& axes) {
  for (size_t axis = axes.size(); axis-- > 0;) {
    const std::vector<experiment::Scalar>& values = axes[axis].values;
    if (values.size() > 1) m_axes.push_back(layOut(values, m_size));
    m_size = saturatingMultiply(m_size, values.size());
  }
}

Lattice::Axis Lattice::layOut(const std::vector<experiment::Scalar>& values, uint64_t stride) {
  const size_t count = values.size();
  const auto valueAt = [&](size_t index) {
    const double value = std::visit([](auto number) { return static_cast<double>(number); }, values[index]);
    return std::isnan(value) ? HUGE_VAL : value;
  };
  Axis axis{stride, std::vector<size_t>(count), std::vector<size_t>(count), std::vector<double>(count)};
  std::iota(axis.byRank.begin(), axis.byRank.end(), 0);
  std::ranges::stable_sort(axis.byRank, {}, valueAt);

  // Sizes act by their ratios, so 32 is far from 64 and 992 is close to 1,024. Ranks keep any two values apart.
  const double least = valueAt(axis.byRank.front());
  const double logSpan = least > 0 ? std::log(valueAt(axis.byRank.back()) / least) : 0;
  for (size_t rank = 0; rank < count; ++rank) {
    const size_t index = axis.byRank[rank];
    const double byRank = static_cast<double>(rank) / static_cast<double>(count - 1);
    axis.ranks[index] = rank;
    axis.positions[index] =
        std::isnormal(logSpan) ? std::midpoint(byRank, std::log(valueAt(index) / least) / logSpan) : byRank;
  }
  return axis;
}

std::vector<double> Lattice::positionOf(uint64_t point) const {
  std::vector<double> position;
  position.reserve(m_axes.size());
  for (const Axis& axis : m_axes) position.push_back(axis.positions[axis.indexOf(point)]);
  return position;
}

uint64_t Lattice::near(uint64_t point, SplitMix64& random) const {
  if (m_axes.empty()) return point;
  do {
    const Axis& axis = m_axes[random.next() % m_axes.size()];
    const size_t index = axis.indexOf(point);
    const size_t rank = axis.ranks[index];
    const size_t last = axis.ranks.size() - 1;
    // Steps of every order of magnitude are equally likely.
    const auto step = static_cast<size_t>(std::pow(static_cast<double>(last + 1), random.uniform()));
    const bool up = rank == 0 || (rank != last && random.next() % 2 == 0);
    const size_t moved = up ? std::min(last, rank + step) : rank - std::min(rank, step);
    point = point - (index * axis.stride) + (axis.byRank[moved] * axis.stride);
  } while (random.next() % 2 == 0);
  return point;
}

Shuffle::Shuffle(uint64_t count, uint64_t seed)
    : m_count(count), m_key(SplitMix64(seed).next()), m_halfBits(static_cast<int>(std::bit_width(count - 1) + 1) / 2) {}

std::optional<uint64_t> Shuffle::next() {
  if (m_given == m_count) return std::nullopt;
  // Following the permutation's cycle back into the range keeps it one to one.
  uint64_t number = permuted(m_given++);
  while (number >= m_count) number = permuted(number);
  return number;
}

/// A Feistel network, which permutes the numbers of twice m_halfBits bits.
uint64_t Shuffle::permuted(uint64_t number) const {
  const uint64_t mask = (uint64_t{1} << m_halfBits) - 1;
  uint64_t left = number >> m_halfBits;
  uint64_t right = number & mask;
  for (uint64_t round = 0; round < 4; ++round) {
    left ^= SplitMix64(m_key + (round << 32) + right).next() & mask;
    std::swap(left, right);
  }
  return (left << m_halfBits) | right;
}

}  // namespace launchlab::engine
