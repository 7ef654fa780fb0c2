#include <algorithm>
#include <array>
#include <cmath>
#include <random>

#include "tests/core/engine/simulation/arithmetic_forms.h"

namespace launchlab::test {
namespace {

uint64_t ones(unsigned count) { return count >= 64 ? ~uint64_t{0} : (uint64_t{1} << count) - 1; }

/// How the bits of one element are laid out. Integers have no fraction.
struct Layout {
  unsigned bits;
  unsigned fraction;

  [[nodiscard]] uint64_t sign() const { return uint64_t{1} << (bits - 1); }
  [[nodiscard]] uint64_t infinity() const { return ones(bits - 1) & ~ones(fraction); }
  [[nodiscard]] int bias() const { return static_cast<int>(ones(bits - fraction - 2)); }
  /// Kept within the format's range.
  [[nodiscard]] uint64_t power(int exponent) const {
    return static_cast<uint64_t>(std::clamp(exponent + bias(), 0, 2 * bias())) << fraction;
  }
  [[nodiscard]] double magnitude(uint64_t value) const {
    const auto field = static_cast<int>((value & infinity()) >> fraction);
    const uint64_t digits = (value & ones(fraction)) | (field != 0 ? uint64_t{1} << fraction : 0);
    return std::ldexp(static_cast<double>(digits), std::max(field, 1) - bias() - static_cast<int>(fraction));
  }
};

Layout layoutOf(const std::string& type) {
  if (type.starts_with("bf16")) return {16, 7};
  if (type.starts_with("f16")) return {16, 10};
  if (type == "f32" || type == "angle") return {32, 23};
  if (type == "f64") return {64, 52};
  return {type.ends_with("x2") ? 16 : registerBits(type), 0};
}

std::vector<uint64_t> edgesOf(Layout layout) {
  const uint64_t sign = layout.sign();
  std::vector<uint64_t> edges;
  if (layout.fraction == 0) {
    for (const uint64_t value :
         std::initializer_list<uint64_t>{1, 2, 3, 0x7f, 0x80, 0xff, 0x100, 0x7fff, 0x8000, 0xffff, 0x800000, 0x1000001,
                                         0x80000000, 0xffffffff, sign - 1})
      edges.insert(edges.end(), {value, 0 - value});
    edges.insert(edges.end(), {0, sign});
    return edges;
  }
  const uint64_t unit = uint64_t{1} << layout.fraction;
  const uint64_t one = layout.power(0);
  const uint64_t infinity = layout.infinity();
  for (const uint64_t value : {uint64_t{0}, uint64_t{1}, unit - 1, unit, layout.power(-1), one - 1, one, one + 1,
                               one + unit / 2, layout.power(1) + unit / 4, layout.power(31), layout.power(63),
                               infinity - 1, infinity, infinity + 5, infinity + unit / 2 + unit / 8 + 2})
    edges.insert(edges.end(), {value, value | sign});
  return edges;
}

/// Uses the engine's raw output, since the standard distributions differ between libraries.
uint64_t randomValue(Layout layout, const std::vector<uint64_t>& edges, std::mt19937_64& random) {
  const auto below = [&](uint64_t limit) { return static_cast<unsigned>(random() % limit); };
  uint64_t value = random();
  // Runs of zeros and ones make ties and carries.
  if (below(2) == 0) {
    const uint64_t run = ones(below(layout.fraction == 0 ? layout.bits : layout.fraction + 1));
    value = below(3) == 0 ? value | run : value & ~run;
  }
  const unsigned kind = below(8);
  if (kind == 0) return edges[below(edges.size())];
  if (kind <= 2) return value;
  if (layout.fraction == 0) {
    value = (value & ones(layout.bits)) >> below(layout.bits);
    return kind == 3 ? 0 - value : value;
  }
  // Around the limits of the narrower types, or else around 1.
  constexpr std::array limits{-1022, -149, -133, -126, -24, -14, 7, 15, 23, 31, 52, 63, 127, 1023};
  const int centre = kind <= 5 ? limits[below(limits.size())] : 0;
  const int spread = kind == 7 ? 12 : 2;
  return (value & ~layout.infinity()) | layout.power(centre - spread + static_cast<int>(below(2 * spread + 1)));
}

/// Operands whose product, quotient, reciprocal or conversion to f32 is close to the least normal number.
uint64_t nearUnderflow(Layout layout, size_t input, std::mt19937_64& random) {
  const uint64_t sign = random() & layout.sign();
  const uint64_t step = random() % 7 - 3;
  const uint64_t kind = random() % 4;
  if (input == 1) return sign | (layout.power(0) + step);
  if (input > 1) return sign;
  if (kind == 0) return sign | (layout.power(layout.bias() - 1) + step);
  if (kind == 1 && layout.bits == 64) return sign | (layout.power(-126) + (step << 28) + (random() % 2 << 27));
  return sign | (layout.power(1 - layout.bias()) + step);
}

uint64_t restricted(const std::string& type, uint64_t value, uint64_t random) {
  if (type == "pred") return random & 1;
  if (type == "lane") return random % 32;
  if (type == "offset") return random % 65 - 32;
  if (type == "count") return random % 4 == 0 ? value : random / 4 % 70;
  // The ISA's tightest bound holds within a turn of zero.
  const uint64_t size = value & ones(31);
  if (type == "angle" && size > 0x40c90fda && size < 0x7f800000) return (value & 0x803fffff) | 0x40800000;
  return value;
}

bool withinBound(const Bound& bound, Layout layout, uint64_t a, uint64_t b) {
  if (a == b) return true;
  const uint64_t sizeA = a & ~layout.sign();
  const uint64_t sizeB = b & ~layout.sign();
  if (sizeA >= layout.infinity() || sizeB >= layout.infinity() || sizeA + sizeB == 0) return false;
  const double x = layout.magnitude(a);
  const double y = layout.magnitude(b);
  if (((a ^ b) & layout.sign()) != 0) return x + y <= bound.absolute;
  return std::max(sizeA, sizeB) - std::min(sizeA, sizeB) <= bound.ulps ||
         std::abs(x - y) <= std::max(bound.absolute, bound.relative * std::max(x, y));
}

}  // namespace

unsigned registerBits(const std::string& type) {
  if (type.ends_with("64")) return 64;
  return type.ends_with("16") || type.ends_with('8') ? 16 : 32;
}

std::vector<uint64_t> operandsOf(const std::string& type) {
  const Layout layout = layoutOf(type);
  const std::vector<uint64_t> edges = edgesOf(layout);
  std::mt19937_64 random(1);
  std::vector<uint64_t> operands(mostInputs * operandCount);
  for (size_t row = 0; row < operandCount; ++row) {
    // One row in four takes the next pair of edges, in a scattered order.
    const size_t pair = row / 4 * 333 % (edges.size() * edges.size());
    const std::array chosen{pair % edges.size(), pair / edges.size(), random() % edges.size(), random() % edges.size()};
    for (size_t input = 0; input < mostInputs; ++input) {
      uint64_t value = (row % 4 == 0 ? edges[chosen[input]] : randomValue(layout, edges, random)) & ones(layout.bits);
      if (row % 16 == 1 && layout.fraction != 0) value = nearUnderflow(layout, input, random);
      if (type.ends_with("x2")) value |= randomValue(layout, edges, random) << 16;
      operands[input * operandCount + row] = restricted(type, value, random()) & ones(registerBits(type));
    }
  }
  return operands;
}

bool agree(const Form& form, uint64_t simulated, uint64_t real) {
  if (!form.bound) return simulated == real;
  const Layout layout = layoutOf(form.result);
  for (unsigned at = 0; at < registerBits(form.result); at += layout.bits) {
    if (!withinBound(*form.bound, layout, simulated >> at & ones(layout.bits), real >> at & ones(layout.bits)))
      return false;
  }
  return true;
}

}  // namespace launchlab::test
