#include "core/sim/region.h"

namespace launchlab::sim {

void Region::markUndefined(uint64_t offset, uint64_t count, Definedness value) {
  undefinedBytes += flip(offset, count, m_blank == defined);
  if (!m_reasons && value != usualReason()) m_reasons = Zeroed<Definedness>(bytes);
  if (m_reasons) std::fill_n(&m_reasons[offset], count, value ^ usualReason());
  if (value < firstSuspect || count == 0) return;
  gotSuspects = true;
  for (uint64_t piece = offset / pieceBytes; piece <= (offset + count - 1) / pieceBytes; ++piece)
    suspectPieces.insert(piece);
}

void Region::markAll(Definedness value) {
  ++version;
  m_blank = value;
  if (isShared && m_flipped)
    std::fill_n(&m_flipped[0], ceilDiv(bytes, flipsInAWord), 0);  // every block needs it again
  else
    m_flipped = {};
  m_reasons = {};
  undefinedBytes = value == defined ? 0 : bytes;
  suspectPieces.clear();
  isIncomplete = false;
}

void Region::tidy(Time launchStart) {
  if (!use.output().isEmpty()) ++version;
  if (undefinedBytes == 0) {
    m_blank = defined;
    m_flipped = {};
    m_reasons = {};
  }
  // A large buffer keeps its pages, since launches often take turns with it.
  constexpr uint64_t smallBytes = 256 << 10;
  const Time lastUse = std::max(shadow.lastRead, shadow.lastWrite);
  if (bytes <= smallBytes && lastUse != 0 && lastUse < launchStart) shadow = {};
}

}  // namespace launchlab::sim
