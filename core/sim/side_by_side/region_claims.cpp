#include "core/sim/side_by_side/region_claims.h"

#include "core/sim/machine.h"

namespace launchlab::sim {
namespace {

constexpr uint64_t asWritten(Mask units) { return uint64_t{units} << laneCount; }

}  // namespace

RegionClaims::RegionClaims(Region& region, uint32_t unitBytes)
    : m_region(region),
      m_unitShift(std::countr_zero(unitBytes)),
      m_isBlank(region.undefinedBytes == region.bytes && region.suspectPieces.empty() && !region.isCommitted &&
                !region.data.isBorrowed()),
      m_background((laneCount * unitBytes) + sizeof(uint32_t)),
      m_pieces((region.bytes >> (m_unitShift + lineShift)) / linesInAPiece + 1) {
  for (size_t i = 0; i < m_background.size() && !m_isBlank && region.bytes >= sizeof(uint32_t); ++i)
    m_background[i] = region.data[i % sizeof(uint32_t)];
}

RegionClaims::Piece& RegionClaims::pieceOf(uint64_t line) {
  std::atomic<Piece*>& place = m_pieces[line / linesInAPiece];
  Piece* piece = place.load();
  if (piece != nullptr) return *piece;
  auto made = std::make_unique<Piece>();
  return place.compare_exchange_strong(piece, made.get()) ? *made.release() : *piece;
}

// A second reader and a writer each leave their mark before they look for the other's, so one of them sees it.
void RegionClaims::claimToRead(uint64_t line, Mask units) {
  Line& state = pieceOf(line).lines[line % linesInAPiece];
  uint64_t marks = state.marks.load();
  if ((units & ~marks) != 0) marks = state.marks.fetch_or(units);
  if (const Mask shared = units & marks; (shared & ~state.readBySeveral.load()) != 0) {
    state.readBySeveral.fetch_or(shared);
    marks = state.marks.load();
  }
  if ((marks & asWritten(units)) != 0) throw NotIndependent{};
}

void RegionClaims::claimToWrite(uint64_t line, Mask units, Mask read) {
  Piece& piece = pieceOf(line);
  Line& state = piece.lines[line % linesInAPiece];
  const uint64_t marks = state.marks.fetch_or(units | asWritten(units));
  // Whoever marks a unit as written saves it, even in failing, since undo() goes by that mark.
  save(piece, line, units & ~(marks >> laneCount));
  if ((marks & (asWritten(units) | (units & ~read))) != 0 || (state.readBySeveral.load() & units) != 0)
    throw NotIndependent{};
}

void RegionClaims::claimForAtomics(uint64_t offset, uint32_t bytes) {
  const uint64_t line = offset >> (m_unitShift + lineShift);
  const Mask units = unitsFrom((offset >> m_unitShift) % laneCount, bytes >> m_unitShift);
  Piece& piece = pieceOf(line);
  Line& state = piece.lines[line % linesInAPiece];
  uint64_t marks = state.marks.load();
  if ((asWritten(units) & ~marks) != 0) marks = state.marks.fetch_or(asWritten(units));
  save(piece, line, units & ~(marks >> laneCount));
  if ((marks & units) != 0) throw NotIndependent{};
}

template <class Visit>
void RegionClaims::forEachStretch(uint64_t line, Mask units, const Visit& visit) const {
  while (units != 0) {
    const unsigned first = std::countr_zero(units);
    const unsigned count = std::countr_one(units >> first);
    visit(((line << lineShift) + first) << m_unitShift, uint64_t{count} << m_unitShift);
    units &= ~unitsFrom(first, count);
  }
}

void RegionClaims::save(Piece& piece, uint64_t line, Mask units) {
  if (m_isBlank) return;
  const uint64_t pieceBytes = linesInAPiece << (m_unitShift + lineShift);
  bool differs = false;
  forEachStretch(line, units, [&](uint64_t offset, uint64_t bytes) {
    differs = differs || std::memcmp(&m_region.data[offset], &m_background[offset % sizeof(uint32_t)], bytes) != 0;
  });
  if (!differs) return;
  std::call_once(piece.hasRoom,
                 [&] { piece.before = std::make_unique_for_overwrite<char[]>(std::min(pieceBytes, m_region.bytes)); });
  forEachStretch(line, units, [&](uint64_t offset, uint64_t bytes) {
    std::memcpy(&piece.before[offset & (pieceBytes - 1)], &m_region.data[offset], bytes);
  });
  piece.lines[line % linesInAPiece].saved.fetch_or(units);
}

template <class Visit>
void RegionClaims::forEachWrittenLine(const Visit& visit) {
  for (uint64_t index = 0; index < m_pieces.size(); ++index) {
    const Piece* piece = m_pieces[index];
    for (uint64_t i = 0; piece != nullptr && i < linesInAPiece; ++i)
      if (const Mask units = piece->lines[i].marks >> laneCount; units != 0)
        visit(*piece, (index * linesInAPiece) + i, units);
  }
}

void RegionClaims::keep() {
  if (m_region.undefinedBytes == 0) return;
  ByteRange pending{0, 0};
  const auto markPending = [&] {
    if (pending.bytes() == m_region.bytes && !m_region.isIncomplete)
      m_region.markAll(defined);
    else
      m_region.mark(pending.begin, pending.bytes(), defined);
  };
  forEachWrittenLine([&](const Piece& /*piece*/, uint64_t line, Mask units) {
    forEachStretch(line, units, [&](uint64_t offset, uint64_t bytes) {
      if (offset != pending.end) {
        markPending();
        pending.begin = offset;
      }
      pending.end = offset + bytes;
    });
  });
  markPending();
}

void RegionClaims::undo() {
  const uint64_t pieceBytes = linesInAPiece << (m_unitShift + lineShift);
  forEachWrittenLine([&](const Piece& piece, uint64_t line, Mask units) {
    const Mask saved = piece.lines[line % linesInAPiece].saved;
    forEachStretch(line, units & saved, [&](uint64_t offset, uint64_t bytes) {
      std::memcpy(&m_region.data[offset], &piece.before[offset & (pieceBytes - 1)], bytes);
    });
    forEachStretch(line, units & ~saved, [&](uint64_t offset, uint64_t bytes) {
      std::memcpy(&m_region.data[offset], &m_background[offset % sizeof(uint32_t)], bytes);
    });
  });
}

}  // namespace launchlab::sim
