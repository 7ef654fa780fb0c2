#pragma once

#include <functional>
#include <span>

#include "core/sim/machine.h"

namespace launchlab::sim::matrix {

/// A small packed matrix on its way between memory and a warp's registers.
struct Tile {
  static constexpr unsigned mostBytes = 1024;

  alignas(32) std::array<char, mostBytes> bytes;
  /// For each byte. Empty until one is undefined.
  std::vector<Definedness> states;

  void spoil(unsigned first, unsigned count, Definedness state);
  [[nodiscard]] Definedness stateOf(unsigned first, unsigned count) const;
  /// Of the matrix that starts at this byte.
  void transpose(unsigned first, unsigned lines, unsigned length, unsigned elementBytes);

  /// After a register has been filled from, or before it is copied to, the bytes that `byteOf` gives for each lane.
  void passStates(Warp& warp, Slot slot, unsigned width, const std::function<unsigned(unsigned)>& byteOf) const;
  void takeStates(const Warp& warp, Slot slot, unsigned width, const std::function<unsigned(unsigned)>& byteOf);
};

/// Part of a line of a matrix, which one lane moves: its generic address, and its place in the tile.
struct Piece {
  uint64_t address;
  unsigned inTile;
};

/// With every check. The lanes take the pieces in turn, and `access` gives their size.
void readPieces(Warp& warp, const Access& access, std::span<const Piece> pieces, Tile& tile);
void writePieces(Warp& warp, const Access& access, std::span<const Piece> pieces, const Tile& tile);

}  // namespace launchlab::sim::matrix
