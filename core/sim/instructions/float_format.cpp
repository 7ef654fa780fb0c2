#include "core/sim/instructions/float_format.h"

namespace launchlab::sim::arithmetic {

Format formatOf(Type type) {
  if (type.kind == Kind::Brain) return bf16Format;
  if (type.bytes == 2) return f16Format;
  return type.bytes == 4 ? f32Format : f64Format;
}

double toDouble(uint64_t bits, Format format, bool ftz) {
  if (ftz) bits = format.flush(bits);
  if (format.fractionBits == 52) return std::bit_cast<double>(bits);
  const uint64_t sign = (bits & format.sign()) != 0 ? f64Format.sign() : 0;
  const uint64_t fraction = bits & lowBits(format.fractionBits);
  const uint64_t field = (bits & format.infinity()) >> format.fractionBits;
  if (field == 0) {
    const auto unit =
        std::bit_cast<double>(sign | static_cast<uint64_t>(1024 - format.bias() - format.fractionBits) << 52);
    return static_cast<double>(fraction) * unit;
  }
  const uint64_t exponent = field == lowBits(format.exponentBits) ? 2047 : field + 1023 - format.bias();
  return std::bit_cast<double>(sign | exponent << 52 | fraction << (52 - format.fractionBits));
}

uint64_t encode(bool negative, uint64_t magnitude, int exponent, Format format, Round round) {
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
    kept = static_cast<uint64_t>(Wide{magnitude} >> dropped);
    const Wide rest = magnitude & lowBits(dropped);
    const Wide half = Wide{1} << (dropped - 1);
    const bool tieGoesUp = round == Round::Away || (kept & 1) != 0;
    if (nearest ? rest > half || (rest == half && tieGoesUp) : outwards && rest != 0) ++kept;
  }
  // The leading bit, and any carry from rounding, add to the exponent.
  const uint64_t bits = (static_cast<uint64_t>(top + format.bias() - 1) << format.fractionBits) + kept;
  return sign | std::min(bits, format.infinity() - (nearest || outwards ? 0 : 1));
}

uint64_t encode(double value, Format format, Round round) {
  const auto bits = std::bit_cast<uint64_t>(value);
  if (format.fractionBits == 52) return std::isnan(value) ? bits | quietBit : bits;
  if (std::isnan(value)) return format.sign() - 1;
  if (std::isinf(value)) return format.infinity() | (value < 0 ? format.sign() : 0);
  const auto field = static_cast<int>(bits >> 52 & 2047);
  const uint64_t leading = field != 0 ? uint64_t{1} << 52 : 0;
  return encode(std::signbit(value), leading | (bits & lowBits(52)), std::max(field, 1) - 1075, format, round);
}

uint64_t finish(double value, Mode mode) {
  const Format format = formatOf(mode.type);
  if (mode.sat) value = value > 0 ? std::min(value, 1.0) : 0;
  if (mode.relu && value <= 0) value = 0;
  uint64_t bits = encode(value, format, mode.round);
  if (mode.finite && (bits & ~format.sign()) == format.infinity()) --bits;
  if (!mode.ftz) return bits;
  // What is too small is judged after rounding to full precision, not to a subnormal's.
  const uint64_t leastNormal = uint64_t{1} << format.fractionBits;
  const bool tiny = (bits & ~format.sign()) == leastNormal &&
                    (encode(2 * value, format, mode.round) & ~format.sign()) < 2 * leastNormal;
  return tiny ? bits & format.sign() : format.flush(bits);
}

double extreme(double a, double b, bool greatest, Mode mode) {
  if (mode.xorSign) {
    mode.xorSign = false;
    return std::copysign(extreme(std::abs(a), std::abs(b), greatest, mode),
                         std::signbit(a) != std::signbit(b) ? -1.0 : 1.0);
  }
  if (std::isnan(a)) return mode.nan ? a : b;
  if (std::isnan(b)) return mode.nan ? b : a;
  const bool less = a == b ? std::signbit(a) : a < b;
  return less == greatest ? b : a;
}

}  // namespace launchlab::sim::arithmetic
