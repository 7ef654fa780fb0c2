#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>

#include "core/base/float_format.h"

namespace launchlab::sim {

/// A floating-point format of 8 bits or fewer. Most have no infinity, and spend their top exponent on numbers.
struct Minifloat {
  uint8_t exponentBits;
  uint8_t fractionBits;
  /// The bits of the greatest number. Any above it are NaNs, but for e5m2's infinity.
  uint8_t greatest;

  /// ue8m0, a bare power of two, has no sign and no zero.
  [[nodiscard]] constexpr bool isScale() const { return fractionBits == 0; }
  [[nodiscard]] constexpr unsigned bits() const { return exponentBits + fractionBits + (isScale() ? 0 : 1); }
  [[nodiscard]] constexpr uint32_t sign() const { return 1U << (exponentBits + fractionBits); }
  [[nodiscard]] constexpr int bias() const { return (1 << (exponentBits - 1)) - 1; }
};
inline constexpr Minifloat e4m3Format{4, 3, 0x7e}, e5m2Format{5, 2, 0x7b}, e2m3Format{2, 3, 0x1f},
    e3m2Format{3, 2, 0x1f}, e2m1Format{2, 1, 0x7}, ue8m0Format{8, 0, 0xfe};

/// By its name in PTX, such as "e4m3".
constexpr std::optional<Minifloat> minifloatNamed(std::string_view name) {
  if (name == "e4m3") return e4m3Format;
  if (name == "e5m2") return e5m2Format;
  if (name == "e2m3") return e2m3Format;
  if (name == "e3m2") return e3m2Format;
  if (name == "e2m1") return e2m1Format;
  if (name == "ue8m0") return ue8m0Format;
  return std::nullopt;
}

/// Exact. Bits above the format's are ignored.
inline float fromMinifloat(uint32_t bits, Minifloat format) {
  const uint32_t size = bits & (format.sign() - 1);
  const float sign = !format.isScale() && (bits & format.sign()) != 0 ? -1.0F : 1.0F;
  if (size > format.greatest) {
    const bool infinite = format.exponentBits == 5 && size == format.greatest + 1U;
    return infinite ? sign * std::numeric_limits<float>::infinity() : std::numeric_limits<float>::quiet_NaN();
  }
  const int field = static_cast<int>(size >> format.fractionBits);
  if (format.isScale()) return std::ldexp(1.0F, field - format.bias());
  const uint32_t unit = 1U << format.fractionBits;
  const uint32_t digits = (size & (unit - 1)) | (field != 0 ? unit : 0);
  return sign * std::ldexp(static_cast<float>(digits), std::max(field, 1) - format.bias() - format.fractionBits);
}

/// As `cvt.rn.satfinite` does: what is too large becomes the greatest number, and a NaN all ones but the sign.
/// Not for ue8m0.
inline uint32_t toMinifloat(double value, Minifloat format) {
  if (std::isnan(value)) return format.sign() - 1;
  // Scaled so, it has the same bits in a format whose exponent has room to spare.
  const FloatFormat roomy{8, format.fractionBits};
  const uint64_t size = encode(std::ldexp(std::abs(value), format.bias() - roomy.bias()), roomy);
  return (std::signbit(value) ? format.sign() : 0) | static_cast<uint32_t>(std::min<uint64_t>(size, format.greatest));
}

}  // namespace launchlab::sim
