#include "core/sim/instructions/matrix/fragment.h"

#include <cstring>

#include "core/sim/checks/undefined.h"

namespace launchlab::sim::matrix {
namespace {

/// What is only unknown must not be taken for undefined.
Definedness worseOf(Definedness state, Definedness other) {
  return state == defined || other == unknown ? other : state;
}

/// Gives `copy` the bytes of each lane's register and of its cell, as offsets.
template <unsigned CellBytes, class Copy>
void forEachCell(const Fragment& fragment, const Slot* slots, const Copy& copy) {
  for (unsigned index = 0; index < fragment.registers(); ++index) {
    const unsigned first = fragment.cellOf(index, 0);
    for (unsigned line = 0; line < 8; ++line)
      for (unsigned lane = 0; lane < 4; ++lane)
        copy(slots[index] + (((line * 4) + lane) * CellBytes),
             (first + (line * fragment.cells) + (lane * fragment.run)) * CellBytes);
  }
}

}  // namespace

unsigned Fragment::cellOf(unsigned index, unsigned lane) const {
  const unsigned pairs = pairsLines && lines > 8 ? 1 : 0;
  const unsigned unit = index >> (run - 1);
  const unsigned along = (unit >> pairs) * 4 * run;
  const unsigned further = along < cells ? 0 : along / cells;
  const unsigned line = (further << (3 + pairs)) + ((unit & pairs) * 8) + (lane / 4);
  return ((line - further) * cells) + along + (lane % 4 * run) + (index & (run - 1));
}

void Fragment::gather(Registers from, const Slot* slots, char* matrix) const {
  const Fragment shape = *this;
  if (cellBytes == 8)
    forEachCell<8>(shape, slots, [=](size_t held, size_t cell) { std::memcpy(matrix + cell, from.base + held, 8); });
  else
    forEachCell<4>(shape, slots, [=](size_t held, size_t cell) { std::memcpy(matrix + cell, from.base + held, 4); });
}

void Fragment::scatter(const char* matrix, Registers to, const Slot* slots) const {
  const Fragment shape = *this;
  if (cellBytes == 8)
    forEachCell<8>(shape, slots, [=](size_t held, size_t cell) { std::memcpy(to.base + held, matrix + cell, 8); });
  else
    forEachCell<4>(shape, slots, [=](size_t held, size_t cell) { std::memcpy(to.base + held, matrix + cell, 4); });
}

void SpoiltLines::spoil(unsigned line, Definedness state) {
  if (state == defined) return;
  m_lines.resize(m_product.rows + m_product.columns());
  m_lines[line] = worseOf(m_lines[line], state);
}

void SpoiltLines::follow(const Warp& warp, const Fragment& fragment, const Slot* slots, unsigned firstLine) {
  for (unsigned index = 0; !warp.undefinedLanes.empty() && index < fragment.registers(); ++index)
    forEachLane(undefinedIn(warp, slots[index]), [&](unsigned lane) {
      spoil(firstLine + (fragment.cellOf(index, lane) / fragment.cells), definednessOf(warp, slots[index], lane));
    });
}

void SpoiltLines::followSparsity(const Warp& warp, Slot slot) {
  forEachLane(undefinedIn(warp, slot), [&](unsigned lane) {
    if (lane % 4 / m_product.sparsityLanes() != m_product.selector) return;
    for (const unsigned half : {0U, 1U})
      if (bitsOf(m_product.a) >= 16 || half == lane % 2)
        spoil((half * 8) + (lane / 4), definednessOf(warp, slot, lane));
  });
}

void SpoiltLines::passOn(Warp& warp, std::span<const Slot> c, std::span<const Slot> d) const {
  if (m_lines.empty() && std::ranges::none_of(c, [&](Slot slot) { return undefinedIn(warp, slot) != 0; })) {
    for (size_t i = 0; !warp.undefinedLanes.empty() && i < d.size(); ++i) setDefinedness(warp, d[i], allLanes, defined);
    return;
  }
  const Fragment fragment = Fragment::ofD(m_product);
  const unsigned columnsInACell = m_product.columns() / fragment.cells;
  // D may be in C's registers, so nothing is set until all is known.
  std::vector<Definedness> states(d.size() * laneCount);
  for (unsigned i = 0; i < states.size(); ++i) {
    const unsigned index = i / laneCount;
    const unsigned cell = fragment.cellOf(index, i % laneCount);
    for (size_t from = index * c.size() / d.size(); from * d.size() < (index + 1) * c.size(); ++from)
      states[i] = worseOf(states[i], definednessOf(warp, c[from], i % laneCount));
    if (m_lines.empty()) continue;
    states[i] = worseOf(states[i], m_lines[cell / fragment.cells]);
    for (unsigned column = 0; column < columnsInACell; ++column)
      states[i] = worseOf(states[i], m_lines[m_product.rows + (cell % fragment.cells * columnsInACell) + column]);
  }
  for (const Slot slot : d) setDefinedness(warp, slot, allLanes, defined);
  for (unsigned i = 0; i < states.size(); ++i) setDefinedness(warp, d[i / laneCount], 1U << (i % laneCount), states[i]);
}

}  // namespace launchlab::sim::matrix
