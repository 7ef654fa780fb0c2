#pragma once

#include <cstddef>
#include <vector>

namespace launchlab {

/// Predicts a function, and how sure that is, from its values at a few dozen positions. The values should have a mean
/// of 0 and a variance of 1. The kernel is Matérn 5/2.
class GaussianProcess {
 public:
  using Position = std::vector<double>;

  struct Prediction {
    double mean = 0;
    double deviation = 0;

    /// How far below `best` the value is expected to fall, counting a miss as nothing.
    [[nodiscard]] double expectedImprovement(double best) const;
  };

  /// For each dimension, the distance over which the function changes.
  explicit GaussianProcess(std::vector<double> lengthScales) : m_lengthScales(std::move(lengthScales)) {}

  void add(const Position& position, double value);
  [[nodiscard]] Prediction predict(const Position& position) const;
  /// How well the length scales explain the values, up to a constant.
  [[nodiscard]] double logLikelihood() const;

 private:
  [[nodiscard]] Position scaled(Position position) const;
  /// The covariances with the known positions, solved against the factor: the factor's next row.
  [[nodiscard]] std::vector<double> project(const Position& scaledPosition) const;

  std::vector<double> m_lengthScales;
  std::vector<Position> m_scaledPositions;
  /// The covariance matrix's Cholesky factor by columns, each from the diagonal down.
  std::vector<std::vector<double>> m_factor;
  /// The values, solved against the factor.
  std::vector<double> m_whitened;
};

}  // namespace launchlab
