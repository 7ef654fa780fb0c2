#pragma once

#include <bit>
#include <cstdint>

namespace launchlab::inline base {

enum class Round : uint8_t { Nearest, Zero, Down, Up, Away };

constexpr uint64_t lowBits(uint64_t count) { return count >= 64 ? ~uint64_t{0} : (uint64_t{1} << count) - 1; }

/// A binary floating-point format.
struct FloatFormat {
  int exponentBits;
  int fractionBits;

  [[nodiscard]] int bias() const { return (1 << (exponentBits - 1)) - 1; }
  [[nodiscard]] uint64_t sign() const { return uint64_t{1} << (exponentBits + fractionBits); }
  [[nodiscard]] uint64_t infinity() const { return lowBits(exponentBits) << fractionBits; }
  /// A subnormal becomes a zero of its sign.
  [[nodiscard]] uint64_t flush(uint64_t bits) const { return (bits & infinity()) == 0 ? bits & sign() : bits; }
};
inline constexpr FloatFormat f16Format{5, 10}, bf16Format{8, 7}, tf32Format{8, 10}, f32Format{8, 23}, f64Format{11, 52};
inline constexpr uint64_t quietBit = uint64_t{1} << 51;

/// Exact. Bits above the format's are ignored.
inline double toDouble(uint64_t bits, FloatFormat format, bool ftz = false) {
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

/// Rounds ±magnitude × 2^exponent.
uint64_t encode(bool negative, uint64_t magnitude, int exponent, FloatFormat format, Round round);
/// A NaN becomes the canonical one, except in f64.
uint64_t encode(double value, FloatFormat format, Round round = Round::Nearest);

}  // namespace launchlab::inline base
