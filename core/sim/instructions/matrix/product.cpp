#include "core/sim/instructions/matrix/product.h"

#include <cfenv>
#include <numeric>
#include <span>

#include "core/sim/instructions/matrix/floats.h"

namespace launchlab::sim::matrix {
namespace {

/// Eight columns are worked out at a time.
constexpr unsigned side = 8;
typedef int32_t Ints __attribute__((vector_size(32), aligned(4)));  // NOLINT(modernize-use-using): keeps its alignment
typedef float Floats __attribute__((vector_size(32), aligned(4)));  // NOLINT(modernize-use-using)

constexpr unsigned mostFloats = 512;
constexpr unsigned mostIntegers = 1024;
constexpr unsigned mostSums = 32 * side;

/// For each element that A stores, the row of B that it multiplies.
class Picks {
 public:
  Picks(const Product& product, const uint32_t* sparsity, unsigned depth) : m_stride(product.isSparse ? depth : 0) {
    std::iota(m_rows.begin(), m_rows.begin() + depth, 0);
    for (unsigned row = 0; product.isSparse && row < product.rows; ++row)
      for (unsigned k = 0; k < depth; ++k) m_rows[(row * depth) + k] = pick(product, sparsity, row, k);
  }

  [[nodiscard]] const uint8_t* of(unsigned row) const { return &m_rows[row * m_stride]; }

 private:
  /// Two bits place an element among four. A tf32 counts as two halves, and two 4-bit integers as one byte.
  static unsigned pick(const Product& product, const uint32_t* sparsity, unsigned row, unsigned k) {
    const unsigned bits = bitsOf(product.a);
    const unsigned field = k * bits / (bits >= 16 ? 16 : 8);
    const uint32_t* words = sparsity + (row % 8 * 4) + (product.selector * product.sparsityLanes());
    const uint32_t places = bits >= 16 ? words[field / 8] >> ((row / 8 * 16) + (field % 8 * 2))
                                       : words[(field / 16 * 2) + (row / 8)] >> (field % 16 * 2);
    const unsigned place = (field / 2 * 4) + (places & 3);
    if (bits == 4) return (place * 2) + (k % 2);
    return bits == 32 ? place / 2 : place;
  }

  unsigned m_stride;
  std::array<uint8_t, mostIntegers> m_rows;
};

template <class T>
void byRows(const T* columns, unsigned depth, T* rows) {
  for (unsigned k = 0; k < depth; ++k)
    for (unsigned column = 0; column < side; ++column) rows[(k * side) + column] = columns[(column * depth) + k];
}

/// Floats as a tensor core sees them: a subnormal keeps the least exponent, and a zero has none that counts.
struct Factors {
  std::array<float, mostFloats> values;
  std::array<float, mostFloats> significands;
  std::array<int32_t, mostFloats> exponents;
  bool areFinite;

  void split(unsigned count, Element element) {
    int32_t least = element == Element::F16 || element == Element::E5m2 ? -14 : -126;
    if (element == Element::E4m3) least = -6;
    int32_t greatest = 0;
    for (unsigned i = 0; i < count; ++i) {
      const int32_t field = (std::bit_cast<int32_t>(values[i]) >> 23) & 255;
      const int32_t exponent = std::min(std::max(field - 127, least), 127);
      const float significand = values[i] * std::bit_cast<float>((128 - exponent) << 23) * 0.5F;
      greatest = std::max(greatest, field);
      significands[i] = field == 255 ? 0 : significand;
      exponents[i] = values[i] == 0 ? -1000 : exponent;
    }
    areFinite = greatest != 255;
  }
};

class FloatProduct {
 public:
  FloatProduct(const Product& product, const Matrices& matrices)
      : m_product(product),
        m_matrices(matrices),
        m_depth(product.rowBytes * 8U / bitsOf(product.a)),
        m_count(product.rows * side),
        m_asHalves(product.summing == Summing::AsHalves),
        m_blockSize(m_asHalves || product.summing == Summing::TwoBlocks ? m_depth / 2 : m_depth),
        m_keptBits(product.summing == Summing::Narrow ? 13 : 25),
        m_sumType(product.c == product.d ? product.d : Element::F32),
        m_picks(product, matrices.sparsity, m_depth) {
    widenFloats(product.a, matrices.a, product.rows * m_depth, m_a.values.data());
    for (unsigned i = 0; product.negates && i < product.rows * m_depth; ++i) m_a.values[i] = -m_a.values[i];
    m_a.split(product.rows * m_depth, m_asHalves ? Element::F16 : product.a);
    for (unsigned i = 0; i < m_depth; ++i)
      m_order[i] = m_asHalves ? (i % m_blockSize / 2 * 4) + (i / m_blockSize * 2) + (i % 2) : i;
  }

  void workOut(unsigned group) {
    loadColumns(group);
    std::array<float, mostSums> c;
    alignas(32) std::array<char, mostSums * 4> packed;
    const unsigned cBytes = bitsOf(m_product.c);
    for (unsigned row = 0; row < m_product.rows; ++row)
      copyEight(&packed[row * cBytes], m_matrices.c + (((row * m_product.columnGroups) + group) * cBytes), cBytes);
    widenFloats(m_product.c, packed.data(), m_count, c.data());

    float* sums = m_sums.values.data();
    for (unsigned i = 0; i < m_count; ++i) sums[i] = m_asHalves ? 0 : c[i];
    for (unsigned first = 0; first < m_depth; first += m_blockSize) addBlock(&m_order[first]);
    // Two halves that are added as floats, and then rounded, give what adding them as halves does.
    for (unsigned i = 0; m_asHalves && i < m_count; ++i) sums[i] += c[i];

    packFloats(m_product.d, sums, m_count, packed.data());
    const unsigned dBytes = bitsOf(m_product.d);
    for (unsigned row = 0; row < m_product.rows; ++row)
      copyEight(m_matrices.d + (((row * m_product.columnGroups) + group) * dBytes), &packed[row * dBytes], dBytes);
  }

 private:
  static void copyEight(char* to, const char* from, unsigned bytes) {
    std::memcpy(to, from, 16);
    if (bytes == 32) std::memcpy(to + 16, from + 16, 16);
  }

  void loadColumns(unsigned group) {
    const unsigned depth = m_product.columnBytes() * 8 / bitsOf(m_product.b);
    std::array<float, mostFloats> columns;
    widenFloats(m_product.b, m_matrices.b + (group * side * m_product.columnBytes()), depth * side, columns.data());
    byRows(columns.data(), depth, m_b.values.data());
    m_b.split(depth * side, m_asHalves ? Element::F16 : m_product.b);
  }

  void addBlock(const uint8_t* order) {
    m_sums.split(m_count, m_sumType);
    for (unsigned row = 0; row < m_product.rows; ++row) addAligned(row, order);
    std::array<double, mostSums> exact;
    for (unsigned i = 0; i < m_count; ++i) {
      const auto unit = std::bit_cast<double>(static_cast<uint64_t>(m_tops[i] - m_keptBits + 1023) << 52);
      exact[i] = (static_cast<double>(m_totals[0][i]) + m_totals[1][i]) * unit;
    }
    if (!m_a.areFinite || !m_b.areFinite || !m_sums.areFinite) addInfinities(order, exact);
    float* sums = m_sums.values.data();
    if (m_sumType == Element::F16) {
      for (unsigned i = 0; i < m_count; ++i) sums[i] = roundedToHalf(exact[i]);
    } else {
      const unsigned fractionBits = std::min(m_keptBits, 23);
      for (unsigned i = 0; i < m_count; ++i) sums[i] = truncatedToSingle(exact[i], fractionBits);
    }
  }

  /// The inner loop. It keeps two totals, since sixteen terms can overflow 32 bits.
  void addAligned(unsigned row, const uint8_t* order) {
    const uint8_t* picks = m_picks.of(row);
    const int32_t* aExponents = &m_a.exponents[row * m_depth];
    const float* aSignificands = &m_a.significands[row * m_depth];
    const auto* bExponents = reinterpret_cast<const Ints*>(m_b.exponents.data());
    const auto* bSignificands = reinterpret_cast<const Floats*>(m_b.significands.data());
    const Ints sumExponents = reinterpret_cast<const Ints*>(m_sums.exponents.data())[row];
    const Ints lowestTop = Ints{} - 133;
    Ints top = sumExponents > lowestTop ? sumExponents : lowestTop;
    for (unsigned i = 0; i < m_blockSize; ++i) {
      const Ints exponents = bExponents[picks[order[i]]] + aExponents[order[i]];
      top = exponents > top ? exponents : top;
    }
    const Ints lift = 127 + m_keptBits - top;
    const auto add = [&](Ints& total, const Floats& significands, const Ints& exponents) {
      // Small enough to leave nothing, and large enough to make no subnormal, which would be slow.
      const Ints least = Ints{} + 64;
      const Ints field = exponents + lift;
      total +=
          __builtin_convertvector(significands * reinterpret_cast<Floats>((field > least ? field : least) << 23), Ints);
    };
    const auto addProduct = [&](Ints& total, unsigned k) {
      add(total, bSignificands[picks[k]] * aSignificands[k], bExponents[picks[k]] + aExponents[k]);
    };
    Ints even{};
    Ints odd{};
    add(even, reinterpret_cast<const Floats*>(m_sums.significands.data())[row], sumExponents);
    for (unsigned i = 0; i < m_blockSize; i += 2) {
      addProduct(even, order[i]);
      addProduct(odd, order[i + 1]);
    }
    reinterpret_cast<Ints*>(m_tops.data())[row] = top;
    reinterpret_cast<Ints*>(m_totals[0].data())[row] = even;
    reinterpret_cast<Ints*>(m_totals[1].data())[row] = odd;
  }

  void addInfinities(const uint8_t* order, std::array<double, mostSums>& exact) const {
    for (unsigned i = 0; i < m_count; ++i) {
      const unsigned row = i / side;
      double sum = m_sums.values[i];
      for (const unsigned k : std::span(order, m_blockSize))
        sum += double{m_a.values[(row * m_depth) + k]} * m_b.values[(m_picks.of(row)[k] * side) + (i % side)];
      if (!std::isfinite(sum)) exact[i] = sum;
    }
  }

  const Product m_product;
  const Matrices m_matrices;
  const unsigned m_depth;
  const unsigned m_count;
  const bool m_asHalves;
  const unsigned m_blockSize;
  const int m_keptBits;
  const Element m_sumType;
  const Picks m_picks;
  /// Of A's columns, block after block.
  std::array<uint8_t, 32> m_order;
  alignas(32) Factors m_a;
  alignas(32) Factors m_b;
  alignas(32) Factors m_sums;
  alignas(32) std::array<int32_t, mostSums> m_tops;
  std::array<std::array<int32_t, mostSums>, 2> m_totals;
};

/// Single bits stay in their words.
void widenIntegers(Element element, const char* packed, unsigned count, int32_t* values) {
  const auto* bytes = reinterpret_cast<const uint8_t*>(packed);
  if (element == Element::B1) {
    std::memcpy(values, packed, count * sizeof(int32_t));
  } else if (bitsOf(element) == 8) {
    const int32_t sign = element == Element::S8 ? 128 : 0;
    for (unsigned i = 0; i < count; ++i) values[i] = (bytes[i] ^ sign) - sign;
  } else {
    const int32_t sign = element == Element::S4 ? 8 : 0;
    for (unsigned i = 0; i < count; ++i) values[i] = (((bytes[i / 2] >> (i % 2 * 4)) & 15) ^ sign) - sign;
  }
}

void multiplyIntegers(const Product& product, const Matrices& matrices) {
  const unsigned bits = product.a == Element::B1 ? 32 : bitsOf(product.a);
  const unsigned depth = product.rowBytes * 8U / bits;
  const unsigned bDepth = product.columnBytes() * 8 / bits;
  const Picks picks(product, matrices.sparsity, depth);
  std::array<int32_t, mostIntegers> a;
  std::array<int32_t, mostIntegers> columns;
  std::array<int32_t, mostIntegers> b;
  widenIntegers(product.a, matrices.a, product.rows * depth, a.data());
  for (unsigned group = 0; group < product.columnGroups; ++group) {
    widenIntegers(product.b, matrices.b + (group * side * product.columnBytes()), bDepth * side, columns.data());
    byRows(columns.data(), bDepth, b.data());
    for (unsigned row = 0; row < product.rows; ++row) {
      Ints total{};
      for (unsigned k = 0; k < depth; ++k) {
        const Ints factors = reinterpret_cast<const Ints*>(b.data())[picks.of(row)[k]];
        const int32_t factor = a[(row * depth) + k];
        if (product.a != Element::B1) total += factors * factor;
        for (unsigned i = 0; product.a == Element::B1 && i < side; ++i)
          total[i] += std::popcount(static_cast<uint32_t>(product.xors ? factors[i] ^ factor : factors[i] & factor));
      }
      for (unsigned i = 0, at = (row * product.columns()) + (group * side); i < side; ++i, ++at) {
        const int64_t sum = int64_t{reinterpret_cast<const int32_t*>(matrices.c)[at]} + total[i];
        reinterpret_cast<uint32_t*>(matrices.d)[at] =
            product.saturates ? std::clamp<int64_t>(sum, INT32_MIN, INT32_MAX) : sum;
      }
    }
  }
}

/// A NaN operand comes through, made quiet.
double fusedDouble(double a, double b, double c) {
  const volatile double result = std::fma(a, b, c);  // volatile keeps it between two changes of direction
  if (!std::isnan(result)) return result;
  for (const double operand : {b, c, a})
    if (std::isnan(operand)) return std::bit_cast<double>(std::bit_cast<uint64_t>(operand) | quietBit);
  return std::bit_cast<double>(f64Format.sign() | f64Format.infinity() | quietBit);
}

/// Doubles are a plain chain of fused multiply-adds.
void multiplyDoubles(const Product& product, const Matrices& matrices) {
  constexpr std::array directions{FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
  if (product.round != Round::Nearest) std::fesetround(directions[static_cast<size_t>(product.round)]);
  const unsigned depth = product.rowBytes / sizeof(double);
  const auto* a = reinterpret_cast<const double*>(matrices.a);
  const auto* b = reinterpret_cast<const double*>(matrices.b);
  for (unsigned i = 0; i < product.rows * side; ++i) {
    double sum = reinterpret_cast<const double*>(matrices.c)[i];
    for (unsigned k = 0; k < depth; ++k) sum = fusedDouble(a[(i / side * depth) + k], b[(i % side * depth) + k], sum);
    reinterpret_cast<double*>(matrices.d)[i] = sum;
  }
  if (product.round != Round::Nearest) std::fesetround(FE_TONEAREST);
}

void multiplyAny(const Product& product, const Matrices& matrices) {
  if (isInteger(product.a)) return multiplyIntegers(product, matrices);
  if (product.a == Element::F64) return multiplyDoubles(product, matrices);
  FloatProduct floats(product, matrices);
  for (unsigned group = 0; group < product.columnGroups; ++group) floats.workOut(group);
}

#ifdef __x86_64__
[[gnu::target("avx2,fma,popcnt"), gnu::flatten]] void multiplyWithAvx2(const Product& product,
                                                                       const Matrices& matrices) {
  multiplyAny(product, matrices);
}
#endif

}  // namespace

void multiply(const Product& product, const Matrices& matrices) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return multiplyWithAvx2(product, matrices);
#endif
  multiplyAny(product, matrices);
}

}  // namespace launchlab::sim::matrix
