#include "core/experiment/data/magnitude.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <optional>
#include <tuple>

#include "core/base/arithmetic.h"
#include "core/base/parallel.h"
#include "core/base/random.h"

namespace launchlab::experiment {
namespace {

/// An odd stride does not land on the same column of every row.
size_t strideThrough(const Array& array) { return ceilDiv(array.size(), 4096) | 1; }

double quantileOf(std::vector<double>& values, double share) {
  std::erase_if(values, [](double value) { return value == 0 || !std::isfinite(value); });
  if (values.empty()) return 0;
  const auto chosen = values.begin() + static_cast<ptrdiff_t>(static_cast<double>(values.size()) * share);
  std::ranges::nth_element(values, chosen);
  return *chosen;
}

template <class Visit>
void forSampledFloats(const Array& array, const Visit& visit) {
  const std::vector<Field>& fields = array.type().fields;
  for (size_t i = 0, stride = strideThrough(array); i < array.size(); i += stride)
    for (size_t field = 0; field < fields.size(); ++field)
      if (isFloat(fields[field].type)) visit((i * fields.size()) + field);
}

}  // namespace

double typicalMagnitude(const Expected& expected, size_t field) {
  const Array& array = expected.values;
  const size_t fields = array.type().fields.size();
  std::vector<double> magnitudes;
  for (size_t i = 0, stride = strideThrough(array); i < array.size(); i += stride)
    if (const size_t number = (i * fields) + field; expected.checked.empty() || expected.checked[number] == 1)
      magnitudes.push_back(std::abs(static_cast<double>(array.at(number))));
  return quantileOf(magnitudes, 0.5);
}

double typicalDifference(const Array& a, const Array& b) {
  std::vector<double> differences;
  forSampledFloats(
      a, [&](size_t number) { differences.push_back(std::abs(static_cast<double>(a.at(number) - b.at(number)))); });
  return quantileOf(differences, 0.9);
}

double rootSumOfSquares(const Array& array) {
  Number sum = 0;
  forSampledFloats(array, [&](size_t number) {
    if (const Number value = array.at(number); std::isfinite(value)) sum += value * value;
  });
  return static_cast<double>(std::sqrt(sum * static_cast<Number>(strideThrough(array))));
}

void nudgeFloats(Array& array, double share, uint32_t seed) {
  const std::vector<Field>& fields = array.type().fields;
  parallelFor(array.numbers(), 1 << 16, [&](size_t begin, size_t end) {
    for (size_t number = begin; number < end; ++number) {
      const ElementType type = fields[number % fields.size()].type;
      if (!isFloat(type)) continue;
      const Number nudged = array.at(number) * (1 + (share * SplitMix64(seed).skipped(number).uniform()));
      if (std::isfinite(nudged) && fits(nudged, type)) array.set(number, nudged);
    }
  });
}

bool isConstant(const Expected& expected) {
  const Array& array = expected.values;
  const std::vector<Field>& fields = array.type().fields;
  for (size_t position = 0; position < fields.size(); ++position) {
    std::optional<Number> first;
    const char* firstBytes = nullptr;
    for (size_t i = 0, count = array.size(); i < count; ++i) {
      const size_t number = (i * fields.size()) + position;
      const char* bytes = &array.bytes()[(i * array.type().bytes) + fields[position].offset];
      if (!expected.checked.empty() && expected.checked[number] == 0) continue;
      if (!first) std::tie(first, firstBytes) = std::pair(array.at(number), bytes);
      // Zeros of either sign are one value.
      if (std::memcmp(bytes, firstBytes, sizeOf(fields[position].type)) != 0 && array.at(number) != first) return false;
    }
  }
  return true;
}

}  // namespace launchlab::experiment
