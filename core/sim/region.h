#pragma once

#include <algorithm>
#include <array>
#include <cstring>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/base/zeroed.h"
#include "core/sim/shadow.h"

namespace launchlab::sim {

/// What is known of a byte or a register: one of these, or else the number of the load that made it undefined.
using Definedness = uint16_t;
inline constexpr Definedness defined = 0;
inline constexpr Definedness neverWritten = 1;
/// Blocks that were left out may have written it. Nobody is to blame, but nothing may be concluded from it.
inline constexpr Definedness unknown = 2;
inline constexpr Definedness firstSuspect = 3;

/// The least stretch of a region that holds some bytes, which may have gaps between them.
struct ByteRange {
  uint64_t begin = UINT64_MAX;
  uint64_t end = 0;

  [[nodiscard]] bool isEmpty() const { return end <= begin; }
  [[nodiscard]] uint64_t bytes() const { return isEmpty() ? 0 : end - begin; }
  [[nodiscard]] bool meets(const ByteRange& other) const { return begin < other.end && other.begin < end; }
  [[nodiscard]] ByteRange with(const ByteRange& other) const {
    return {std::min(begin, other.begin), std::max(end, other.end)};
  }
  bool operator==(const ByteRange&) const = default;
};

/// What a launch has done to a region of global memory.
struct RegionUse {
  ByteRange read;
  ByteRange written;
  /// Atomic and volatile accesses, which may be either.
  ByteRange strong;

  void note(Strength strength, bool writes, const ByteRange& bytes) {
    ByteRange& plain = writes ? written : read;
    ByteRange& range = strength == Strength::Plain ? plain : strong;
    range = range.with(bytes);
  }
  [[nodiscard]] ByteRange input() const { return read.with(strong); }
  [[nodiscard]] ByteRange output() const { return written.with(strong); }
  [[nodiscard]] ByteRange all() const { return input().with(written); }
  bool operator==(const RegionUse&) const = default;
};

/// One buffer, variable or shared array.
struct Region {
  static constexpr uint64_t pieceBytes = 4096;

  /// With `pages`, it holds what they hold.
  Region(std::string label, uint64_t size, bool inShared, char* pages = nullptr)
      : name(std::move(label)),
        bytes(size),
        isShared(inShared),
        data(pages != nullptr ? Zeroed<char>::borrowing(pages) : Zeroed<char>(size)) {}

  [[nodiscard]] bool holds(uint64_t first, uint64_t count) const {
    return first - address <= bytes && count <= bytes - (first - address);
  }

  [[nodiscard]] bool isDefined(uint64_t offset, uint64_t count) const {
    if (undefinedBytes == 0 || !m_flipped) return undefinedBytes == 0;
    uint64_t undefined = 0;
    forEachFlipWord(offset, count,
                    [&](uint64_t flips, uint64_t mask) { undefined |= (m_blank == defined ? flips : ~flips) & mask; });
    return undefined == 0;
  }
  [[nodiscard]] uint64_t offsetInArray(uint64_t offset) const { return blockBytes != 0 ? offset % blockBytes : offset; }

  [[nodiscard]] Definedness stateAt(uint64_t offset) const {
    if (isDefined(offset, 1)) return defined;
    return m_reasons ? m_reasons[offset] ^ usualReason() : usualReason();
  }

  /// Whoever writes to `data` outside a launch marks what they wrote.
  void mark(uint64_t offset, uint64_t count, Definedness value) {
    ++version;
    if (value != defined)
      markUndefined(offset, count, value);
    else if (undefinedBytes != 0)
      undefinedBytes -= flip(offset, count, m_blank != defined);
  }
  /// It takes no time or memory, however large the region.
  void markAll(Definedness value);
  /// Frees what the checks no longer need, after a launch that began at this time.
  void tidy(Time launchStart);

  std::string name;
  uint64_t bytes;
  /// As a generic pointer holds it.
  uint64_t address = 0;
  /// Of global memory: a number that no other region has had, and how far from `address` an overrun is still its own.
  uint64_t number = 0;
  uint64_t reach = 0;
  /// Of a buffer of vectors or structs; otherwise zero.
  uint64_t elementBytes = 0;
  /// Of a pitched allocation: how far apart its rows are, and how much of that is not padding. Otherwise zero.
  uint64_t pitch = 0;
  uint64_t rowBytes = 0;
  /// Of one that holds blocks of the device heap: how far apart they lie. Otherwise zero.
  uint64_t blockBytes = 0;
  /// By the latest launch.
  RegionUse use;
  /// It rises whenever the contents may have changed, except when the host writes to pages that were adopted.
  uint64_t version = 0;
  bool isShared;
  /// How far it starts past a well aligned address.
  uint32_t skew = 0;
  /// The shared memory that belongs to the system. It starts defined, and its races are not the user's.
  bool isReserved = false;
  bool readOnly = false;
  bool holdsParameters = false;
  /// The host has written all of it, so doing that again takes no more memory.
  bool isCommitted = false;
  /// This launch has only const pointers to it, so its readers need not be remembered.
  bool onlyRead = false;
  Zeroed<char> data;
  uint64_t undefinedBytes = 0;
  /// Where undefined values have been stored, and whether any was in this launch.
  std::set<uint64_t> suspectPieces;
  bool gotSuspects = false;
  /// All of it is `unknown`.
  bool isIncomplete = false;
  /// What the host reads where nothing was written, when the data itself was not filled with it.
  std::optional<uint32_t> poison;

  Shadow shadow;

 private:
  static constexpr uint64_t flipsInAWord = 64;

  template <class Visit>
  void forEachFlipWord(uint64_t offset, uint64_t count, const Visit& visit) const {
    for (const uint64_t end = offset + count; offset < end;) {
      const uint64_t within = offset % flipsInAWord;
      const uint64_t bits = std::min(end - offset, flipsInAWord - within);
      visit(m_flipped[offset / flipsInAWord], UINT64_MAX >> (flipsInAWord - bits) << within);
      offset += bits;
    }
  }
  /// Returns how many bytes have changed.
  uint64_t flip(uint64_t offset, uint64_t count, bool isFlipped) {
    if (!m_flipped) m_flipped = Zeroed<uint64_t>(bytes / flipsInAWord);
    uint64_t changed = 0;
    forEachFlipWord(offset, count, [&](uint64_t& flips, uint64_t mask) {
      const uint64_t changes = (isFlipped ? ~flips : flips) & mask;
      if (changes == 0) return;
      flips ^= changes;
      changed += changes == UINT64_MAX ? flipsInAWord : std::popcount(changes);
    });
    return changed;
  }
  void markUndefined(uint64_t offset, uint64_t count, Definedness value);
  [[nodiscard]] Definedness usualReason() const { return m_blank == defined ? neverWritten : m_blank; }

  /// What untouched pages of the next two stand for.
  Definedness m_blank = defined;
  /// A bit for each byte: it is defined where a blank one is not, or the reverse.
  Zeroed<uint64_t> m_flipped;
  /// Why each undefined byte is so, xored with the usual reason.
  Zeroed<Definedness> m_reasons;
};

/// Null stands for the stack.
inline const std::string& arrayName(const Region* region) {
  static const std::string onStack = "local array";
  return region != nullptr ? region->name : onStack;
}

/// What an instruction does to memory in each of its lanes.
struct Access {
  uint32_t site = 0;
  uint32_t pc = 0;
  /// All that one lane moves, and the size of one element of it.
  uint32_t bytes = 0;
  uint32_t elementBytes = 0;
  Strength strength = Strength::Plain;
};

}  // namespace launchlab::sim
