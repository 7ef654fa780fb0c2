#pragma once

#include <cstdint>

namespace launchlab::inline base {

/// An IEEE binary16 value. Conversions round to nearest, ties to even.
struct Half {
  uint16_t bits = 0;

  Half() = default;
  explicit Half(double value);
  explicit operator double() const;
};

/// The upper half of a float32.
struct BFloat16 {
  uint16_t bits = 0;

  BFloat16() = default;
  explicit BFloat16(double value);
  explicit operator double() const;
};

uint16_t toBfloat16(double value);

}  // namespace launchlab::inline base
