#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "kernels/sampling.h"
#include "kernels/shapelets/shapelets.h"

namespace launchlab::shapelets {
namespace {

constexpr double secondsPerProduct = 0.7e-9;

/// Every window of a series, shifted and scaled to mean 0 and deviation 1, one after another.
void normaliseWindows(std::span<const float> series, size_t window, std::vector<double>& normalised) {
  const size_t offsets = series.size() - window + 1;
  const auto count = static_cast<double>(window);
  normalised.resize(offsets * window);
  for (size_t offset = 0; offset < offsets; ++offset) {
    const std::span<double> values(&normalised[offset * window], window);
    std::ranges::copy(series.subspan(offset, window), values.begin());
    const double mean = std::reduce(values.begin(), values.end()) / count;
    for (double& value : values) value -= mean;
    const double variance = std::transform_reduce(values.begin(), values.end(), values.begin(), 0.0) / count;
    const double scale = variance > 0 ? 1 / std::sqrt(variance) : 1;
    for (double& value : values) value *= scale;
  }
}

/// From a normalised shapelet to the closest of some normalised windows.
double distanceToClosest(const std::vector<double>& shapelet, const std::vector<double>& windows) {
  double best = -1;
  for (size_t start = 0; start < windows.size(); start += shapelet.size()) {
    const double dot = std::transform_reduce(shapelet.begin(), shapelet.end(), &windows[start], 0.0);
    best = std::max(best, dot / static_cast<double>(shapelet.size()));
  }
  return best > 1 ? 0 : std::sqrt(2 * (1 - best));
}

/// One-way analysis of variance, from deviations about the means.
double fStatistic(std::span<const double> values, const std::vector<int>& groups) {
  std::array<double, subclassCount> sums{};
  std::array<double, subclassCount> sizes{};
  for (size_t i = 0; i < values.size(); ++i) {
    sums[groups[i]] += values[i];
    sizes[groups[i]] += 1;
  }
  const auto count = static_cast<double>(values.size());
  const auto used = static_cast<double>(subclassCount - std::ranges::count(sizes, 0.0));
  const double mean = std::reduce(sums.begin(), sums.end()) / count;

  double between = 0;
  double within = 0;
  for (size_t i = 0; i < values.size(); ++i) {
    const double groupMean = sums[groups[i]] / sizes[groups[i]];
    between += (groupMean - mean) * (groupMean - mean);
    within += (values[i] - groupMean) * (values[i] - groupMean);
  }
  return (between / (used - 1)) / (within / (count - used));
}

/// The distances from some shapelets to each series. Shapelet n is offset n % offsets of candidate n / offsets.
struct Distances {
  size_t candidates = 0;
  size_t samples = 0;
  size_t offsets = 0;
  Subset shapelets;
  std::vector<int> subclasses;            ///< Of each series.
  std::vector<std::vector<double>> rows;  ///< One for each chosen shapelet.
};

Distances measureDistances(experiment::DataContext& context) {
  const int64_t seriesCount = context.param("series_count");
  const size_t candidates = context.param("candidates", 1, seriesCount);
  const size_t compared = context.param("compared", 4, seriesCount);
  const size_t samples = context.param("samples", 3);
  const size_t window = context.param("window", 3, static_cast<int64_t>(samples));
  const size_t offsets = samples - window + 1;
  const auto series = context.input("series").as<float>(std::max(candidates, compared) * samples);
  const auto labels = context.input("labels").as<uint16_t>(seriesCount).first(compared);
  if (std::ranges::max(labels) >= subclassCount)
    throw InputError(fmt::format("it needs labels below {}.", subclassCount));

  const double products = static_cast<double>(compared) * static_cast<double>(offsets * window);
  Distances distances{.candidates = candidates,
                      .samples = samples,
                      .offsets = offsets,
                      .shapelets = chooseSubset(candidates * offsets, products * secondsPerProduct, "shapelets"),
                      .subclasses = {labels.begin(), labels.end()}};
  const std::vector<size_t>& chosen = distances.shapelets.indices;
  distances.rows.assign(chosen.size(), std::vector<double>(compared));

  std::vector<std::vector<double>> shapelets(chosen.size());
  for (size_t i = 0; i < chosen.size(); ++i)
    normaliseWindows(series.subspan((chosen[i] / offsets * samples) + (chosen[i] % offsets), window), window,
                     shapelets[i]);

  parallelFor(compared, 4, [&](size_t begin, size_t end) {
    std::vector<double> windows;
    for (size_t other = begin; other < end; ++other) {
      normaliseWindows(series.subspan(other * samples, samples), window, windows);
      for (size_t i = 0; i < chosen.size(); ++i)
        distances.rows[i][other] = chosen[i] / offsets == other ? 0 : distanceToClosest(shapelets[i], windows);
    }
  });
  return distances;
}

void referenceF(experiment::DataContext& context, experiment::Expected& expected, int (*groupOf)(int subclass)) {
  const auto distances = context.shared("shapelets/distances", [&] { return measureDistances(context); });
  const auto results = expected.values.as<double>(distances->candidates * distances->samples);
  std::vector<int> groups = distances->subclasses;
  std::ranges::transform(groups, groups.begin(), groupOf);

  // The zeros after each row's last offset cost nothing to check, and show a write that went astray.
  std::vector<uint8_t> checked(results.size());
  for (size_t i = 0; i < checked.size(); ++i) checked[i] = i % distances->samples >= distances->offsets ? 1 : 0;

  for (size_t i = 0; i < distances->rows.size(); ++i) {
    const size_t shapelet = distances->shapelets.indices[i];
    const size_t index = (shapelet / distances->offsets * distances->samples) + (shapelet % distances->offsets);
    results[index] = fStatistic(distances->rows[i], groups);
    checked[index] = 1;
  }
  expected.subset = distances->shapelets.description;
  if (!expected.subset.empty()) expected.checked = std::move(checked);
}

}  // namespace

void referenceClassF(experiment::DataContext& context, experiment::Expected& expected) {
  referenceF(context, expected, [](int subclass) { return classOfSubclass[subclass]; });
}

void referenceSubclassF(experiment::DataContext& context, experiment::Expected& expected) {
  referenceF(context, expected, [](int subclass) { return subclass; });
}

}  // namespace launchlab::shapelets
