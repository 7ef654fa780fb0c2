#include "core/sim/access_list.h"

#include <array>
#include <utility>

namespace launchlab::sim {
namespace {

constexpr uint64_t mostPlainWords = 1 << 18;
constexpr size_t mostSharedRecords = 128;
/// So many records more than are in use are allowed to gather.
constexpr size_t spareRecords = 16;

}  // namespace

AccessList::AccessList(uint64_t words) {
  if (words <= mostPlainWords)
    m_plain = Zeroed<PastAccess>(words);
  else
    m_pieces = Zeroed<Holder>(words / pieceWords);
}

void AccessList::setInPiece(uint64_t word, const PastAccess& access) {
  Piece*& place = m_pieces[word / pieceWords].piece;
  Piece& piece = place != nullptr ? *place : *(place = &m_owned.emplace_front());
  const PastAccess shared{access.thread & ~Piece::laneMask, access.details & ~uint64_t{PastAccess::wholeWord << 2}};
  if (piece.codes && (piece.records.back().details != shared.details || piece.records.back().thread != shared.thread)) {
    if (piece.records.size() >= std::min(piece.records.capacity(), mostSharedRecords)) piece.makeRoom();
    if (piece.codes) piece.records.push_back(shared);
  }
  if (piece.codes)
    piece.codes[word % pieceWords] = ((piece.records.size() - 1) << Piece::recordShift) |
                                     ((access.thread & Piece::laneMask) << Piece::laneShift) | access.bytes();
  else
    piece.records[word % pieceWords] = access;
}

void AccessList::Piece::makeRoom() {
  if (records.size() == 1) return records.reserve(spareRecords);
  std::array<uint16_t, mostSharedRecords> numbers{1};
  for (uint32_t word = 0; word < pieceWords; ++word) numbers[codes[word] >> recordShift] = 1;
  const size_t used = std::ranges::count(numbers, 1);
  std::vector<PastAccess> kept;
  if (used + spareRecords > mostSharedRecords) {
    kept.reserve(pieceWords);
    for (uint32_t word = 0; word < pieceWords; ++word) kept.push_back(at(word));
    codes.reset();
  } else {
    kept.reserve(used + spareRecords);
    for (size_t old = 0; old < records.size(); ++old)
      if (std::exchange(numbers[old], kept.size()) != 0) kept.push_back(records[old]);
    for (uint32_t word = 0; word < pieceWords; ++word)
      codes[word] = (numbers[codes[word] >> recordShift] << recordShift) | (codes[word] & ((1U << recordShift) - 1));
  }
  records = std::move(kept);
}

}  // namespace launchlab::sim
