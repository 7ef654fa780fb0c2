#include "core/engine/sweep/gaussian_process.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace launchlab::engine {
namespace {

/// Stands for timing noise and for the steps that no smooth function follows. It also keeps the factor well formed.
constexpr double noiseVariance = 0.01;

double dot(const std::vector<double>& a, const std::vector<double>& b) {
  return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0);
}

/// Of a standard normal variable.
double chanceBelow(double z) { return std::erfc(-z / std::numbers::sqrt2) / 2; }

double covariance(const std::vector<double>& a, const std::vector<double>& b) {
  double squared = 0;
  for (size_t i = 0; i < a.size(); ++i) squared += (a[i] - b[i]) * (a[i] - b[i]);
  const double distance = std::sqrt(5 * squared);
  return (1 + distance + (squared * (5.0 / 3))) * std::exp(-distance);
}

}  // namespace

double GaussianProcess::Prediction::expectedImprovement(double best) const {
  const double z = (best - mean) / deviation;
  const double density = std::exp(-z * z / 2) * std::numbers::inv_sqrtpi / std::numbers::sqrt2;
  const double success = chanceBelow((0.5 - failure) / ((deviation / 2) + 0.1));
  return success * deviation * ((z * chanceBelow(z)) + density);
}

void GaussianProcess::add(const Position& position, double value, double failure) {
  Position place = scaled(position);
  const std::vector<double> row = project(place);
  const double diagonal = std::sqrt(std::max(1 - dot(row, row), 0.0) + noiseVariance);
  m_whitened.push_back((value - dot(row, m_whitened)) / diagonal);
  m_whitenedFailures.push_back((failure - dot(row, m_whitenedFailures)) / diagonal);
  for (size_t column = 0; column < row.size(); ++column) m_factor[column].push_back(row[column]);
  m_factor.push_back({diagonal});
  m_scaledPositions.push_back(std::move(place));
}

GaussianProcess::Prediction GaussianProcess::predict(const Position& position) const {
  const std::vector<double> row = project(scaled(position));
  return {dot(row, m_whitened), std::sqrt(std::max(1 - dot(row, row), 1e-12)), dot(row, m_whitenedFailures)};
}

double GaussianProcess::logLikelihood() const {
  // With the overall variance at its most likely value.
  const auto count = static_cast<double>(m_whitened.size());
  double total = -count / 2 * std::log(dot(m_whitened, m_whitened) + 1e-12);
  for (const std::vector<double>& column : m_factor) total -= std::log(column[0]);
  return total;
}

GaussianProcess::Position GaussianProcess::scaled(Position position) const {
  for (size_t i = 0; i < position.size(); ++i) position[i] /= m_lengthScales[i];
  return position;
}

std::vector<double> GaussianProcess::project(const Position& scaledPosition) const {
  std::vector<double> row(m_scaledPositions.size());
  for (size_t i = 0; i < row.size(); ++i) row[i] = covariance(scaledPosition, m_scaledPositions[i]);
  for (size_t i = 0; i < row.size(); ++i) {
    const std::vector<double>& column = m_factor[i];
    const double solved = row[i] /= column[0];
    for (size_t below = 1; below < column.size(); ++below) row[i + below] -= column[below] * solved;
  }
  return row;
}

}  // namespace launchlab::engine
