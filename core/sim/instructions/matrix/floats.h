#pragma once

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "core/sim/instructions/matrix/product.h"
#include "core/sim/instructions/minifloat.h"

/// Conversions with no branches, so that loops over a matrix vectorise. A float holds any narrower element exactly.
namespace launchlab::sim::matrix {

inline float fromHalf(uint32_t bits) {
  const uint32_t size = (bits & 0x7fff) << 13;
  const auto scaled = std::bit_cast<uint32_t>(std::bit_cast<float>(size) * 0x1p112F);
  return std::bit_cast<float>((size >= 0x0f800000 ? size | 0x7f800000 : scaled) | ((bits & 0x8000) << 16));
}

/// To the nearest half. A zero comes out positive.
inline float roundedToHalf(double value) {
  const auto power = std::bit_cast<double>(std::bit_cast<uint64_t>(value) & f64Format.infinity());
  const double pusher = std::min(std::max(power, 0x1p-14), 0x1p20) * 0x1.8p42;
  const auto rounded = static_cast<float>((value + pusher) - pusher);
  return std::abs(rounded) > 65504 ? rounded * std::numeric_limits<float>::infinity() : rounded;
}

/// Towards zero, but what is too large becomes infinite. A zero comes out positive.
inline float truncatedToSingle(double value, unsigned fractionBits) {
  const auto cut = std::bit_cast<double>(std::bit_cast<uint64_t>(value) & ~lowBits(52 - fractionBits));
  const auto nearest = static_cast<float>(cut);
  const bool isSubnormalAndAbove = std::abs(nearest) < 1 && std::abs(double{nearest}) > std::abs(cut);
  return std::bit_cast<float>(std::bit_cast<uint32_t>(nearest) - (isSubnormalAndAbove ? 1 : 0)) + 0.0F;
}

inline const std::array<float, 256>& valuesOfBytes(Element element) {
  static const auto tables = [] {
    std::array<std::array<float, 256>, 2> values{};
    for (uint32_t bits = 0; bits < 256; ++bits) {
      values[0][bits] = fromMinifloat(bits, e4m3Format);
      values[1][bits] = fromMinifloat(bits, e5m2Format);
    }
    return values;
  }();
  return tables[element == Element::E4m3 ? 0 : 1];
}

inline void widenFloats(Element element, const char* packed, unsigned count, float* values) {
  const auto* halves = reinterpret_cast<const uint16_t*>(packed);
  const auto* words = reinterpret_cast<const uint32_t*>(packed);
  if (element == Element::F16) {
    for (unsigned i = 0; i < count; ++i) values[i] = fromHalf(halves[i]);
  } else if (element == Element::Bf16) {
    for (unsigned i = 0; i < count; ++i) values[i] = std::bit_cast<float>(uint32_t{halves[i]} << 16);
  } else if (isEightBitFloat(element)) {
    const std::array<float, 256>& table = valuesOfBytes(element);
    for (unsigned i = 0; i < count; ++i) values[i] = table[static_cast<uint8_t>(packed[i])];
  } else {
    const uint32_t kept = element == Element::Tf32 ? 0xffffe000 : 0xffffffff;
    for (unsigned i = 0; i < count; ++i) values[i] = std::bit_cast<float>(words[i] & kept);
  }
}

/// To f32, or to the nearest f16. The GPU has one NaN of each.
inline void packFloats(Element element, const float* values, unsigned count, char* packed) {
  if (element == Element::F32) {
    for (unsigned i = 0; i < count; ++i)
      reinterpret_cast<uint32_t*>(packed)[i] = std::isnan(values[i]) ? 0x7fffffff : std::bit_cast<uint32_t>(values[i]);
    return;
  }
  for (unsigned i = 0; i < count; ++i) {
    const uint32_t size = std::bit_cast<uint32_t>(std::abs(roundedToHalf(values[i])) * 0x1p-112F) >> 13;
    const uint32_t sign = (std::bit_cast<uint32_t>(values[i]) >> 16) & 0x8000;
    reinterpret_cast<uint16_t*>(packed)[i] = std::isnan(values[i]) ? 0x7fff : sign | std::min(size, 0x7c00U);
  }
}

}  // namespace launchlab::sim::matrix
