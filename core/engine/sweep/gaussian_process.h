#pragma once

#include <cstddef>
#include <utility>
#include <vector>

namespace launchlab::engine {

/// Predicts a function, how sure that is, and where the function fails, from a few dozen positions. Its values should
/// have a mean of 0 and a variance of 1. The kernel is Matérn 5/2.
class GaussianProcess {
 public:
  using Position = std::vector<double>;

  struct Prediction {
    double mean = 0;
    double deviation = 0;
    /// About 1 near failures, and 0 elsewhere.
    double failure = 0;

    /// How far below `best` the value is expected to fall, counting a miss or a failure as nothing.
    [[nodiscard]] double expectedImprovement(double best) const;
  };

  /// For each dimension, the distance over which the function changes.
  explicit GaussianProcess(std::vector<double> lengthScales) : m_lengthScales(std::move(lengthScales)) {}

  void add(const Position& position, double value, double failure = 0);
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
  /// The values and the failures, solved against the factor.
  std::vector<double> m_whitened;
  std::vector<double> m_whitenedFailures;
};

}  // namespace launchlab::engine
