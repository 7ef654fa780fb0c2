#include "core/base/float_format.h"

#include <algorithm>
#include <cmath>

namespace launchlab::inline base {

uint64_t encode(bool negative, uint64_t magnitude, int exponent, FloatFormat format, Round round) {
  const uint64_t sign = negative ? format.sign() : 0;
  if (magnitude == 0) return sign;
  const int top = std::max(exponent + 63 - std::countl_zero(magnitude), 1 - format.bias());
  const int dropped = std::min(top - format.fractionBits - exponent, 66);
  const bool outwards = round == (negative ? Round::Down : Round::Up);
  const bool nearest = round == Round::Nearest || round == Round::Away;
  uint64_t kept = 0;
  if (dropped <= 0) {
    kept = magnitude << -dropped;
  } else {
    kept = static_cast<uint64_t>(__uint128_t{magnitude} >> dropped);
    const __uint128_t rest = magnitude & lowBits(dropped);
    const __uint128_t half = __uint128_t{1} << (dropped - 1);
    const bool tieGoesUp = round == Round::Away || (kept & 1) != 0;
    if (nearest ? rest > half || (rest == half && tieGoesUp) : outwards && rest != 0) ++kept;
  }
  // The leading bit, and any carry from rounding, add to the exponent.
  const uint64_t bits = (static_cast<uint64_t>(top + format.bias() - 1) << format.fractionBits) + kept;
  return sign | std::min(bits, format.infinity() - (nearest || outwards ? 0 : 1));
}

uint64_t encode(double value, FloatFormat format, Round round) {
  const auto bits = std::bit_cast<uint64_t>(value);
  if (format.fractionBits == 52) return std::isnan(value) ? bits | quietBit : bits;
  if (std::isnan(value)) return format.sign() - 1;
  if (std::isinf(value)) return format.infinity() | (value < 0 ? format.sign() : 0);
  const auto field = static_cast<int>(bits >> 52 & 2047);
  const uint64_t leading = field != 0 ? uint64_t{1} << 52 : 0;
  return encode(std::signbit(value), leading | (bits & lowBits(52)), std::max(field, 1) - 1075, format, round);
}

}  // namespace launchlab::inline base
