#pragma once

#include <algorithm>
#include <cstring>
#include <forward_list>
#include <memory>
#include <vector>

#include "core/base/zeroed.h"

namespace launchlab::sim {

/// It has 40 bits. The last value is that of an asynchronous copy that has not been waited for.
using Time = uint64_t;
inline constexpr Time inFlight = (Time{1} << 40) - 1;

enum class Strength : uint8_t { Plain, Volatile, Atomic };

/// An access to one 4-byte word, as the race check remembers it.
struct [[gnu::packed]] PastAccess {
  static constexpr unsigned threadBits = 10;
  /// Turns wrap after this one. The time tells the blocks that share a number apart.
  static constexpr uint32_t lastTurn = UINT32_MAX >> threadBits;
  static constexpr uint32_t lastPc = (1U << 18) - 1;
  static constexpr unsigned wholeWord = 15;

  /// The block's turn, and then the thread.
  uint32_t thread;
  uint64_t details;

  static PastAccess of(uint32_t who, Time when, uint32_t where, unsigned which, Strength how) {
    return {who, (when << 24) | (std::min(where, lastPc) << 6) | (which << 2) | static_cast<unsigned>(how)};
  }

  [[nodiscard]] uint32_t turn() const { return thread >> threadBits; }
  [[nodiscard]] uint32_t threadInBlock() const { return thread & ((1U << threadBits) - 1); }
  [[nodiscard]] Time time() const { return details >> 24; }
  [[nodiscard]] uint32_t pc() const { return (details >> 6) & lastPc; }
  /// A bit for each byte of the word.
  [[nodiscard]] unsigned bytes() const { return (details >> 2) & 15; }
  [[nodiscard]] Strength strength() const { return static_cast<Strength>(details & 3); }
};

/// A past access for each word of a region. In a large one, the lanes of a warp's access share a record, which makes it
/// about a quarter of the size.
class AccessList {
 public:
  AccessList() = default;
  explicit AccessList(uint64_t words);

  explicit operator bool() const { return m_plain || m_pieces; }

  PastAccess operator[](uint64_t word) const {
    if (m_plain) return m_plain[word];
    const Piece* piece = m_pieces[word / pieceWords].piece;
    return piece != nullptr ? piece->at(word % pieceWords) : PastAccess{};
  }
  void set(uint64_t word, const PastAccess& access) {
    if (m_plain)
      m_plain[word] = access;
    else
      setInPiece(word, access);
  }

 private:
  static constexpr uint32_t pieceWords = 256;

  struct Piece {
    /// A word's code is the number of its record, then its lane, then its bytes.
    static constexpr unsigned laneShift = 4;
    static constexpr unsigned recordShift = 9;
    static constexpr uint32_t laneMask = 31;

    [[nodiscard]] PastAccess at(uint32_t word) const {
      if (!codes) return records[word];
      const uint32_t code = codes[word];
      const PastAccess& record = records[code >> recordShift];
      return {record.thread | ((code >> laneShift) & laneMask), record.details | ((code & PastAccess::wholeWord) << 2)};
    }
    /// Drops the records that no word has, and gives up on sharing where there is too little of it.
    void makeRoom();

    /// Without them, each word has a record of its own.
    std::unique_ptr<uint16_t[]> codes = std::make_unique<uint16_t[]>(pieceWords);
    std::vector<PastAccess> records{{}};
  };

  struct Holder {
    Piece* piece;
  };

  void setInPiece(uint64_t word, const PastAccess& access);

  Zeroed<PastAccess> m_plain;
  Zeroed<Holder> m_pieces;
  std::forward_list<Piece> m_owned;
};

}  // namespace launchlab::sim
