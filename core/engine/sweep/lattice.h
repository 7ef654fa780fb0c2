#pragma once

#include "core/base/random.h"
#include "core/engine/sweep/sweep_result.h"

namespace launchlab::engine {

/// The geometry of a sweep's points: where each lies, and which are near it.
class Lattice {
 public:
  explicit Lattice(const std::vector<SweepAxis>& axes);

  [[nodiscard]] uint64_t size() const { return m_size; }
  /// The axes that have more than one value.
  [[nodiscard]] size_t dimensions() const { return m_axes.size(); }
  /// From 0 to 1 in each dimension, by value, whatever order the values were written in.
  [[nodiscard]] std::vector<double> positionOf(uint64_t point) const;
  /// Differs in a few dimensions, most often by a small step. It can be the point itself.
  [[nodiscard]] uint64_t near(uint64_t point, SplitMix64& random) const;

 private:
  struct Axis {
    uint64_t stride = 1;
    /// The values' indexes, from the least value to the greatest.
    std::vector<size_t> byRank;
    /// These two are by index.
    std::vector<size_t> ranks;
    std::vector<double> positions;

    [[nodiscard]] size_t indexOf(uint64_t point) const { return point / stride % ranks.size(); }
  };

  static Axis layOut(const std::vector<experiment::Scalar>& values, uint64_t stride);

  std::vector<Axis> m_axes;
  uint64_t m_size = 1;
};

/// Every number below a count once, in a random order, without storing them.
class Shuffle {
 public:
  Shuffle(uint64_t count, uint64_t seed);

  std::optional<uint64_t> next();

 private:
  [[nodiscard]] uint64_t permuted(uint64_t number) const;

  uint64_t m_count;
  uint64_t m_key;
  int m_halfBits;
  uint64_t m_given = 0;
};

}  // namespace launchlab::engine
