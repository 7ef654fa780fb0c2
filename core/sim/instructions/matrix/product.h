#pragma once

#include <array>
#include <cstdint>

#include "core/base/float_format.h"

/// The arithmetic of an H100's tensor cores, bit for bit, for mma, wmma and wgmma alike.
namespace launchlab::sim::matrix {

enum class Element : uint8_t { F16, Bf16, Tf32, F32, F64, E4m3, E5m2, S8, U8, S4, U4, B1, S32 };

constexpr unsigned bitsOf(Element element) {
  return std::array{16U, 16U, 32U, 32U, 64U, 8U, 8U, 8U, 8U, 4U, 4U, 1U, 32U}[static_cast<size_t>(element)];
}
constexpr bool isInteger(Element element) { return element >= Element::S8; }
constexpr bool isEightBitFloat(Element element) { return element == Element::E4m3 || element == Element::E5m2; }

/// How floats are added up. A tensor core aligns a block of exact products and the sum so far to the largest of their
/// exponents, cuts each to 25 bits after the point, and adds them. It then truncates an f32, and rounds an f16.
enum class Summing : uint8_t {
  OneBlock,
  /// wmma's tf32.
  TwoBlocks,
  /// wgmma's 8-bit floats keep only 13 bits, in the result too.
  Narrow,
  /// mma's 8-bit floats become halves, alternate pairs of them make two blocks, and C is added last.
  AsHalves
};

/// D = A × B + C, as it travels in Instruction::flags.
struct Product {
  uint8_t rows;
  /// Of eight columns.
  uint8_t columnGroups;
  /// Of a row of A as it is stored, which for a sparse one is half of a column of B.
  uint8_t rowBytes;
  Element a : 4, b : 4, c : 4, d : 4;
  Summing summing : 2;
  Round round : 3;
  bool saturates : 1, xors : 1, negates : 1;
  /// Which lanes of each four say where a sparse A's elements belong.
  uint8_t selector : 2;
  bool isSparse : 1;
  /// wmma orders a square B's registers in a way of its own. The others are wgmma's.
  bool isWmma : 1, hasAInRegisters : 1, transposesA : 1, transposesB : 1, unused : 1;
  uint8_t spare;

  [[nodiscard]] unsigned columns() const { return columnGroups * 8U; }
  [[nodiscard]] unsigned columnBytes() const { return isSparse ? 2U * rowBytes : rowBytes; }
  [[nodiscard]] unsigned sumBytes(Element element) const { return columns() * bitsOf(element) / 8; }
  /// How many lanes of each four hold the places of a sparse A's elements.
  [[nodiscard]] unsigned sparsityLanes() const { return rowBytes / (bitsOf(a) >= 16 ? 16U : 8U); }
};

/// Packed matrices: B by columns, and the rest by rows.
struct Matrices {
  const char* a = nullptr;
  const char* b = nullptr;
  const char* c = nullptr;
  char* d = nullptr;
  /// A word from each lane, for a sparse A.
  const uint32_t* sparsity = nullptr;
};

void multiply(const Product& product, const Matrices& matrices);

}  // namespace launchlab::sim::matrix
