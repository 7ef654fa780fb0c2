#pragma once

#include <cmath>

#include "core/sim/instructions/lanewise.h"

namespace launchlab::sim::arithmetic {

/// A binary floating-point format.
struct Format {
  int exponentBits;
  int fractionBits;

  [[nodiscard]] int bias() const { return (1 << (exponentBits - 1)) - 1; }
  [[nodiscard]] uint64_t sign() const { return uint64_t{1} << (exponentBits + fractionBits); }
  [[nodiscard]] uint64_t infinity() const { return lowBits(exponentBits) << fractionBits; }
  /// A subnormal becomes a zero of its sign.
  [[nodiscard]] uint64_t flush(uint64_t bits) const { return (bits & infinity()) == 0 ? bits & sign() : bits; }
};
inline constexpr Format f16Format{5, 10}, bf16Format{8, 7}, tf32Format{8, 10}, f32Format{8, 23}, f64Format{11, 52};
inline constexpr uint64_t quietBit = uint64_t{1} << 51;

Format formatOf(Type type);
/// Exact. Bits above the format's are ignored.
double toDouble(uint64_t bits, Format format, bool ftz = false);
/// Rounds ±magnitude × 2^exponent.
uint64_t encode(bool negative, uint64_t magnitude, int exponent, Format format, Round round);
/// A NaN becomes the canonical one, except in f64.
uint64_t encode(double value, Format format, Round round = Round::Nearest);
/// Rounds to the mode's type, with its sat, relu, satfinite and ftz.
uint64_t finish(double value, Mode mode);
/// min or max, with the mode's NaN and xorsign.abs.
double extreme(double a, double b, bool greatest, Mode mode);

}  // namespace launchlab::sim::arithmetic
