#include "core/base/half.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace launchlab {
namespace {

uint16_t roundToSixteenBits(double value, int fractionBits) {
  if (std::isnan(value)) return 0x7FFF;
  const unsigned sign = std::signbit(value) ? 0x8000 : 0;
  const int bias = (1 << (14 - fractionBits)) - 1;
  const unsigned infinity = 0x7FFFU >> fractionBits << fractionBits;
  const int exponent = std::max(std::ilogb(value), 1 - bias);
  if (exponent > bias) return sign | infinity;
  // The leading one carries into the exponent field, which also covers subnormals and rounding up to infinity.
  const auto significand = static_cast<unsigned>(std::nearbyint(std::ldexp(std::abs(value), fractionBits - exponent)));
  return sign | (((exponent + bias - 1) << fractionBits) + significand);
}

}  // namespace

Half::Half(double value) : bits(roundToSixteenBits(value, 10)) {}

Half::operator double() const {
  const int exponent = (bits >> 10) & 31;
  const int fraction = bits & 1023;
  double magnitude = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(fraction + 1024, exponent - 25);
  if (exponent == 31) magnitude = fraction == 0 ? HUGE_VAL : std::numeric_limits<double>::quiet_NaN();
  return (bits & 0x8000) != 0 ? -magnitude : magnitude;
}

BFloat16::BFloat16(double value) : bits(toBfloat16(value)) {}

BFloat16::operator double() const { return std::bit_cast<float>(uint32_t{bits} << 16); }

uint16_t toBfloat16(double value) { return roundToSixteenBits(value, 7); }

}  // namespace launchlab
