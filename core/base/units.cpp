#include "core/base/units.h"

#include <fmt/format.h>

#include <span>

namespace launchlab::inline base {
namespace {

std::string threeDigits(double value, std::string_view unit) {
  const int decimals = (value < 99.95 ? 1 : 0) + (value < 9.995 ? 1 : 0);
  return fmt::format("{:.{}f} {}", value, decimals, unit);
}

}  // namespace

std::string withCommas(uint64_t number) {
  if (number == saturated) return "more than 10^19";
  std::string text = std::to_string(number);
  for (size_t at = text.size(); at > 3; at -= 3) text.insert(at - 3, 1, ',');
  return text;
}

std::string counted(uint64_t number, std::string_view noun) {
  return fmt::format("{} {}{}", withCommas(number), noun, number == 1 ? "" : "s");
}

std::string formatBytes(uint64_t bytes) {
  if (bytes < 1024 || bytes == saturated) return counted(bytes, "byte");
  auto value = static_cast<double>(bytes);
  for (const char* unit : {"KiB", "MiB", "GiB", "TiB", "PiB"}) {
    value /= 1024;
    if (value < 1024) return threeDigits(value, unit);
  }
  return threeDigits(value / 1024, "EiB");
}

std::string formatTime(double microseconds) {
  if (microseconds < 999.5) return threeDigits(microseconds, "µs");
  if (microseconds < 999'500) return threeDigits(microseconds / 1e3, "ms");
  return threeDigits(microseconds / 1e6, "s");
}

std::string formatDim(const Dim3& size) {
  std::string text = withCommas(size[0]);
  for (size_t axis = 1; axis < axesUsed(size); ++axis) text += " × " + withCommas(size[axis]);
  return text;
}

std::string dimAsCode(const Dim3& size) {
  if (axesUsed(size) == 1) return std::to_string(size[0]);
  return fmt::format("dim3({})", fmt::join(std::span(size).first(axesUsed(size)), ", "));
}

}  // namespace launchlab::inline base
