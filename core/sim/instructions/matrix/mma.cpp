#include "core/sim/checks/undefined.h"
#include "core/sim/instructions/matrix/floats.h"
#include "core/sim/instructions/matrix/statements.h"

namespace launchlab::sim::matrix {
namespace {

/// Volta's m8n8k4 makes four products, each in lanes 4n to 4n + 3 and the four that are 16 further on.
/// An H100 has no tensor instruction for it, and adds floats.
class QuadPairs {
 public:
  QuadPairs(Registers registers, const Instruction& instruction, const Warp& warp)
      : m_registers(registers),
        m_in(instruction.in.data()),
        m_warp(warp),
        m_product(std::bit_cast<Product>(instruction.flags)) {}

  /// A lane's i-th element of D.
  std::pair<float, Definedness> workOut(unsigned lane, unsigned i) {
    m_state = defined;
    m_first = lane & 12;
    const bool isHalf = m_product.d == Element::F16;
    const unsigned row = (lane / 16 * 4) + (isHalf ? lane % 4 : (lane & 1) + (i & 2));
    const unsigned column = isHalf ? i : (i & 5) + (lane & 2);
    std::array<float, 4> products{};
    for (unsigned k = 0; k < 4; ++k)
      products[k] = factor(m_in, row, k, m_product.transposesA) * factor(m_in + 2, column, k, m_product.transposesB);
    const float c = addend(row, column);
    const float sum = isHalf ? c + (products[0] + products[1]) + (products[2] + products[3])
                             : 0.0F + products[0] + products[1] + products[2] + products[3] + c;
    return {sum, m_state};
  }

 private:
  [[nodiscard]] unsigned laneOf(unsigned line, unsigned within) const { return m_first + (line / 4 * 16) + within; }

  uint32_t read(Slot slot, unsigned lane) {
    if (m_state == defined) m_state = definednessOf(m_warp, slot, lane);
    return m_registers.lanes<uint32_t>(slot)[lane];
  }
  float half(const Slot* slots, unsigned lane, unsigned i) {
    return fromHalf(read(slots[i / 2], lane) >> (i % 2 * 16));
  }

  float factor(const Slot* slots, unsigned line, unsigned k, bool isTransposed) {
    return isTransposed ? half(slots, laneOf(line, k), line % 4) : half(slots, laneOf(line, line % 4), k);
  }

  float addend(unsigned row, unsigned column) {
    if (m_product.c == Element::F16) return half(m_in + 4, laneOf(row, row % 4), column);
    return std::bit_cast<float>(read(m_in[4 + (column & 5) + (row & 2)], laneOf(row, (row & 1) + (column & 2))));
  }

  Registers m_registers;
  const Slot* m_in;
  const Warp& m_warp;
  Product m_product;
  unsigned m_first = 0;
  Definedness m_state = defined;
};

void multiplyInQuadPairs(Registers registers, const Instruction& instruction, Mask active, Warp& warp) {
  if (!isWholeWarp(warp, instruction, active, "mma")) return;
  QuadPairs product(registers, instruction, warp);
  std::array<std::array<float, 8>, laneCount> sums{};
  std::array<std::array<Definedness, 8>, laneCount> states{};
  for (unsigned lane = 0; lane < laneCount; ++lane)
    for (unsigned i = 0; i < 8; ++i) std::tie(sums[lane][i], states[lane][i]) = product.workOut(lane, i);
  const size_t inEach = 8 / instruction.out.size();
  for (unsigned lane = 0; lane < laneCount; ++lane) {
    std::array<uint32_t, 8> words{};
    packFloats(std::bit_cast<Product>(instruction.flags).d, sums[lane].data(), 8,
               reinterpret_cast<char*>(words.data()));
    for (size_t i = 0; const Slot slot : instruction.out) {
      registers.lanes<uint32_t>(slot)[lane] = words[i];
      setDefinedness(warp, slot, 1U << lane, std::max(states[lane][i * inEach], states[lane][((i + 1) * inEach) - 1]));
      ++i;
    }
  }
}

void decodeQuadPairs(Builder& builder, Product product, std::string_view layouts) {
  product.transposesA = layouts.starts_with("col");
  product.transposesB = layouts.ends_with("row");
  inRegisters(builder, 1, product.a, 2);
  inRegisters(builder, 2, product.b, 2);
  inRegisters(builder, 3, product.c, bitsOf(product.c) / 4);
  outRegisters(builder, 0, product.d, bitsOf(product.d) / 4);
  emitAligned(builder, multiplyInQuadPairs, std::bit_cast<uint64_t>(product), Taint::ByRowsAndColumns);
}

}  // namespace

void multiplyFragments(Registers registers, const Instruction& instruction, Mask active, Warp& warp) {
  if (!isWholeWarp(warp, instruction, active, "a matrix product")) return;
  const auto product = std::bit_cast<Product>(instruction.flags);
  const std::array fragments{Fragment::ofA(product), Fragment::ofB(product), Fragment::ofC(product)};
  alignas(32) std::array<std::array<char, 2048>, 4> matrices;
  std::array<const Slot*, 4> slots{instruction.in.data()};
  for (size_t i = 0; i < fragments.size(); ++i) {
    fragments[i].gather(registers, slots[i], matrices[i].data());
    slots[i + 1] = slots[i] + fragments[i].registers();
  }
  if (!warp.undefinedLanes.empty()) {
    SpoiltLines spoilt(product);
    spoilt.followA(warp, slots[0]);
    spoilt.followB(warp, slots[1]);
    if (product.isSparse) spoilt.followSparsity(warp, *slots[3]);
    spoilt.passOn(warp, {slots[2], slots[3]}, {instruction.out.data(), instruction.out.size()});
  }
  multiply(product, {matrices[0].data(), matrices[1].data(), matrices[2].data(), matrices[3].data(),
                     registers.lanes<uint32_t>(*slots[3])});
  Fragment::ofD(product).scatter(matrices[3].data(), registers, instruction.out.data());
}

void decodeMma(Builder& builder) {
  Product product =
      productOf(builder, modifiersOf(builder, "row col satfinite sp sp::ordered_metadata and xor popc rn rz rm rp"));
  std::string layouts;
  for (const std::string_view word : builder.statement().modifiers)
    if (word == "row" || word == "col") layouts += word;
  if (product.columns() != 8 || (product.rows != 8 && product.rows != 16)) builder.unsupported();
  if (product.rowBytes == 8 && product.rows == 8 && !product.isSparse)
    return decodeQuadPairs(builder, product, layouts);
  if (product.rowBytes == 8 || layouts != "rowcol" || (product.isSparse && product.rows == 8)) builder.unsupported();
  if (isEightBitFloat(product.a)) product.summing = Summing::AsHalves;
  inRegisters(builder, 1, product.a, Fragment::ofA(product).registers());
  inRegisters(builder, 2, product.b, Fragment::ofB(product).registers());
  inRegisters(builder, 3, product.c, Fragment::ofC(product).registers());
  if (product.isSparse) {
    builder.in(builder.operand(4), "b32");
    selectSparsity(builder, 5, product);
  }
  outRegisters(builder, 0, product.d, Fragment::ofD(product).registers());
  emitAligned(builder, multiplyFragments, std::bit_cast<uint64_t>(product), Taint::ByRowsAndColumns);
}

}  // namespace launchlab::sim::matrix
