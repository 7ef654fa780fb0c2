#pragma once

#include <span>

#include "core/sim/instructions/matrix/product.h"
#include "core/sim/machine.h"

namespace launchlab::sim::matrix {

/// How a packed matrix is dealt out to a warp's registers. A line is a row, or a column of B, and a cell is what one
/// lane's register holds of it. A register covers eight lines, with four lanes to each.
struct Fragment {
  unsigned lines = 0;
  /// In each line.
  unsigned cells = 0;
  unsigned cellBytes = 4;
  /// How many neighbouring cells a lane has, in consecutive registers.
  unsigned run = 1;
  /// Registers cover sixteen lines before they move along them.
  bool pairsLines = true;

  static Fragment ofFactor(Element element, unsigned lines, unsigned lineBytes) {
    const unsigned cellBytes = element == Element::F64 ? 8 : 4;
    return {lines, lineBytes / cellBytes, cellBytes};
  }
  static Fragment ofSums(Element element, unsigned lines, unsigned length) {
    Fragment fragment = ofFactor(element, lines, length * bitsOf(element) / 8);
    fragment.run = element == Element::F16 ? 1 : 2;
    return fragment;
  }
  static Fragment ofA(const Product& product) { return ofFactor(product.a, product.rows, product.rowBytes); }
  static Fragment ofB(const Product& product) {
    Fragment fragment = ofFactor(product.b, product.columns(), product.columnBytes());
    fragment.pairsLines = !product.isWmma;
    return fragment;
  }
  static Fragment ofC(const Product& product) { return ofSums(product.c, product.rows, product.columns()); }
  static Fragment ofD(const Product& product) { return ofSums(product.d, product.rows, product.columns()); }

  [[nodiscard]] unsigned registers() const { return lines * cells / laneCount; }
  /// The matrix's cell that a lane has in a register.
  [[nodiscard]] unsigned cellOf(unsigned index, unsigned lane) const;

  void gather(Registers from, const Slot* slots, char* matrix) const;
  void scatter(const char* matrix, Registers to, const Slot* slots) const;
};

/// An undefined element spoils only its own row or column of a product, so a tile may have padding that is unwritten.
class SpoiltLines {
 public:
  explicit SpoiltLines(const Product& product) : m_product(product) {}

  void spoilRow(unsigned row, Definedness state) { spoil(row, state); }
  void spoilColumn(unsigned column, Definedness state) { spoil(m_product.rows + column, state); }
  void followA(const Warp& warp, const Slot* slots) { follow(warp, Fragment::ofA(m_product), slots, 0); }
  void followB(const Warp& warp, const Slot* slots) { follow(warp, Fragment::ofB(m_product), slots, m_product.rows); }
  void followSparsity(const Warp& warp, Slot slot);
  /// `c` is empty when it is not added.
  void passOn(Warp& warp, std::span<const Slot> c, std::span<const Slot> d) const;

 private:
  void spoil(unsigned line, Definedness state);
  void follow(const Warp& warp, const Fragment& fragment, const Slot* slots, unsigned firstLine);

  Product m_product;
  /// Rows and then columns. Empty until one is spoilt.
  std::vector<Definedness> m_lines;
};

}  // namespace launchlab::sim::matrix
