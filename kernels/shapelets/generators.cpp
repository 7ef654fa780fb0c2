#include <algorithm>
#include <cmath>

#include "core/base/parallel.h"
#include "kernels/sampling.h"
#include "kernels/shapelets/shapelets.h"

namespace launchlab::shapelets {
namespace {

constexpr std::array<size_t, subclassCount> subclassSizes{38102, 3949, 3783, 16,  16,  810, 100,
                                                          32,    2,    3683, 105, 415, 0,   8};

/// The data opens with two of each of these, so that a short run still has variance within and between groups.
constexpr std::array<uint16_t, 13> leadingSubclasses{0, 5, 9, 11, 13, 1, 6, 10, 2, 7, 3, 8, 4};

std::vector<uint16_t> reportedLabels() {
  std::vector<uint16_t> labels;
  for (const uint16_t subclass : leadingSubclasses) labels.insert(labels.end(), 2, subclass);
  const size_t leading = labels.size();
  for (const uint16_t subclass : leadingSubclasses) labels.insert(labels.end(), subclassSizes[subclass] - 2, subclass);

  // Not std::shuffle, whose order differs between standard libraries.
  SplitMix64 random;
  for (size_t i = labels.size() - 1; i > leading; --i)
    std::swap(labels[i], labels[leading + drawBelow(random, i - leading + 1)]);
  return labels;
}

struct Wave {
  double centre;
  double height;
  double width;
};

/// A heartbeat's P, Q, R, S and T waves. The class widens the middle three, and the subclass delays the last.
std::array<Wave, 5> wavesOf(int subclass) {
  const double widening = 1 + (classOfSubclass[subclass] / 2.0);
  return {{{0.25, 0.15, 0.03},
           {0.46, -0.1, 0.01 * widening},
           {0.5, 1, 0.012 * widening},
           {0.54, -0.25, 0.01 * widening},
           {0.75 + (0.005 * subclass), 0.3, 0.05}}};
}

void drawBeat(int subclass, SplitMix64 random, std::span<float> beat) {
  const auto jitter = [&] { return 0.04 * (random.uniform() - 0.5); };
  const std::array<Wave, 5> waves = wavesOf(subclass);
  const double shift = jitter();
  for (size_t i = 0; i < beat.size(); ++i) {
    const double time = (static_cast<double>(i) / static_cast<double>(beat.size())) - shift;
    double value = jitter();
    for (const Wave& wave : waves) {
      const double deviations = (time - wave.centre) / wave.width;
      if (std::abs(deviations) < 8) value += wave.height * std::exp(-deviations * deviations / 2);
    }
    beat[i] = static_cast<float>(value);
  }
}

}  // namespace

void generateLabels(experiment::DataContext& context, experiment::Array& array) {
  const auto labels = array.as<uint16_t>(context.param("series_count"));
  const std::vector<uint16_t> reported = reportedLabels();
  for (size_t i = 0; i < labels.size(); ++i) labels[i] = reported[i % reported.size()];
}

void generateSeries(experiment::DataContext& context, experiment::Array& array) {
  const int64_t seriesCount = context.param("series_count");
  const size_t rows = std::max(context.param("candidates", 1, seriesCount), context.param("compared", 1, seriesCount));
  const size_t samples = context.param("samples");
  const auto labels = context.input("labels").as<uint16_t>(seriesCount);
  const auto series = array.as<float>(rows * samples);
  parallelFor(rows, 256, [&](size_t begin, size_t end) {
    for (size_t row = begin; row < end; ++row)
      drawBeat(labels[row] % subclassCount, randomStream(row + 1), series.subspan(row * samples, samples));
  });
}

}  // namespace launchlab::shapelets
