#pragma once

#include <map>

#include "core/experiment/draft/value.h"

namespace launchlab::experiment::draft {

/// A counted loop that is followed once for all its rounds. Its index runs from zero.
struct Loop {
  Term index;
  Term count;
};

/// The name of a number's position in a pattern, as in an experiment's `each`.
inline constexpr const char* positionName = "i";

/// What a block of memory holds: a pattern, with single values on top of it.
struct Contents {
  /// By byte offset.
  std::map<int64_t, Value> cells;
  std::optional<Value> pattern;
  /// The size of the numbers that the pattern counts; zero when any size would do.
  int64_t step = 0;
  /// For an array of structs, what loops put in each member, by its offset.
  std::map<int64_t, Value> members;
  /// What else happens to it, which was not followed.
  std::string doubt;

  static Contents filledWith(Value value) { return {.pattern = std::move(value)}; }
  [[nodiscard]] bool isSet() const { return pattern || !cells.empty(); }
  [[nodiscard]] bool isZero(int64_t bytes) const;
  [[nodiscard]] Value load(const Term& offset, int64_t size) const;
  /// Bounds on all of it.
  [[nodiscard]] Value summary() const;
  /// As seen from `offset` on.
  [[nodiscard]] Contents shifted(int64_t offset) const;

  /// A store that `loops` make wherever `condition` holds, in a block of `bytes`. False when only bounds are kept.
  bool storeAcross(const std::vector<Loop>& loops, const Term& condition, const Term& offset, int64_t size,
                   const Value& value, int64_t bytes);
};

struct Block {
  enum class Space : uint8_t { Stack, Heap, Pinned, Device, Managed, Symbol };
  std::string name;
  Space space = Space::Stack;
  Term bytes;
  /// As it was declared; null for raw memory.
  TypePointer element;
  Contents contents;

  /// Where uploads came from, and how far they reached.
  const Block* host = nullptr;
  Term copied;
  /// How far they read in the host's block.
  Term read;
  bool zeroedFirst = false;
  /// Its entry among the recorded buffers, once a launch has used it, and whether the host has written it since.
  std::optional<size_t> buffer;
  bool changed = false;
  /// The reader's step at the latest change.
  int64_t changedAt = 0;
  /// The call that freed it.
  std::string freedBy;

  [[nodiscard]] bool isOnHost() const { return space < Space::Device; }
};

struct Place {
  Block* block = nullptr;
  Term offset;
  TypePointer type;
  /// Of a variable or a member; empty for an element.
  std::string name;
};

}  // namespace launchlab::experiment::draft
