#include "core/program/capture/captured_tolerance.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/experiment/data/array.h"

namespace launchlab::program::capture {
namespace {

/// Zero where it has no floats.
double relativeToleranceOf(const experiment::BufferType& type) {
  const auto isHalf = [](ElementType number) { return isFloat(number) && sizeOf(number) == 2; };
  if (std::ranges::none_of(type.fields, isFloat, &experiment::Field::type)) return 0;
  return std::ranges::any_of(type.fields, isHalf, &experiment::Field::type) ? 1e-2 : 1e-4;
}

/// The offsets of an even sample of the elements that differ.
std::vector<size_t> someThatDiffer(size_t elementBytes, std::string_view before, std::string_view after) {
  constexpr size_t mostSampled = 4096;
  const auto differs = [&](size_t at) { return before.substr(at, elementBytes) != after.substr(at, elementBytes); };
  size_t count = 0;
  for (size_t at = 0; at < after.size(); at += elementBytes) count += differs(at) ? 1 : 0;
  const size_t stride = (count / mostSampled) | 1;
  std::vector<size_t> offsets;
  for (size_t at = 0, seen = 0; at < after.size(); at += elementBytes)
    if (differs(at) && seen++ % stride == 0) offsets.push_back(at);
  return offsets;
}

double middleOf(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

}  // namespace

std::string usualTolerance(const experiment::BufferType& type) {
  const double relative = relativeToleranceOf(type);
  return relative == 0 ? "" : fmt::format("rtol = {}\natol = \"auto\"\n", relative > 1e-3 ? "1e-2" : "1e-4");
}

std::string toleranceBetween(const experiment::BufferType& type, std::string_view before, std::string_view after) {
  constexpr double margin = 10;
  if (relativeToleranceOf(type) == 0) return {};
  std::vector<double> changes;
  std::vector<double> sizes;
  experiment::Array was(type, {1});
  experiment::Array is(type, {1});
  for (const size_t at : someThatDiffer(type.bytes, before, after)) {
    before.copy(was.bytes().data(), type.bytes, at);
    after.copy(is.bytes().data(), type.bytes, at);
    for (size_t field = 0; field < type.fields.size(); ++field) {
      const auto change = static_cast<double>(std::abs(is.at(field) - was.at(field)));
      if (!isFloat(type.fields[field].type) || !std::isfinite(change) || change == 0) continue;
      changes.push_back(change);
      sizes.push_back(static_cast<double>(std::abs(is.at(field))));
    }
  }
  if (changes.empty() || middleOf(changes) > margin * relativeToleranceOf(type) * middleOf(sizes))
    return usualTolerance(type);
  return fmt::format("atol = {:.1e}  # a tenth of what the launch changes\n", middleOf(changes) / margin);
}

}  // namespace launchlab::program::capture
