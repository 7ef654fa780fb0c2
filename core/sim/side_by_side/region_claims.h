#pragma once

#include <atomic>
#include <memory>
#include <mutex>

#include "core/sim/region.h"

namespace launchlab::sim {

/// Which parts of one buffer blocks have taken, and what those held before. A block claims a unit before it touches
/// it, so no two threads of the host ever race on the buffer. A claim that fails throws NotIndependent.
class RegionClaims {
 public:
  /// Units are claimed a line at a time, with a bit of a Mask each.
  static constexpr unsigned lineShift = 5;

  RegionClaims(Region& region, uint32_t unitBytes);

  [[nodiscard]] unsigned unitShift() const { return m_unitShift; }

  /// For units that the block has not touched yet.
  void claimToRead(uint64_t line, Mask units);
  /// For units that it has not written yet, some of which it may have read.
  void claimToWrite(uint64_t line, Mask units, Mask read);
  /// Any block may share these, with atomics alone. Only one thread may be calling it.
  void claimForAtomics(uint64_t offset, uint32_t bytes);

  /// One of these ends it, once no block runs.
  void keep();
  void undo();

 private:
  static constexpr uint64_t linesInAPiece = 512;

  struct Line {
    /// The low half is what has been touched plainly, and the high half what has been written in any way.
    std::atomic<uint64_t> marks;
    std::atomic<Mask> readBySeveral;
    std::atomic<Mask> saved;
  };
  struct Piece {
    std::array<Line, linesInAPiece> lines;
    std::once_flag hasRoom;
    std::unique_ptr<char[]> before;
  };
  struct Pieces : std::vector<std::atomic<Piece*>> {
    using vector::vector;
    ~Pieces() {
      for (Piece* piece : *this) delete piece;
    }
  };

  Piece& pieceOf(uint64_t line);
  void save(Piece& piece, uint64_t line, Mask units);
  /// Calls `visit(offset, bytes)` for each stretch of these units.
  template <class Visit>
  void forEachStretch(uint64_t line, Mask units, const Visit& visit) const;
  template <class Visit>
  void forEachWrittenLine(const Visit& visit);

  Region& m_region;
  unsigned m_unitShift;
  /// Nothing has been stored in it, so it is not read: that would cost each page a second fault.
  bool m_isBlank;
  /// Its first word, over and over. An output is mostly filled with one value, and then nothing need be saved.
  std::vector<char> m_background;
  Pieces m_pieces;
};

/// A bit for each of 1 to 32 units of a line.
constexpr Mask unitsFrom(uint32_t first, uint32_t count) { return allLanes >> (laneCount - count) << first; }

}  // namespace launchlab::sim
