#pragma once

#include "core/engine/debug/dwarf_entry.h"
#include "core/engine/debug/recording.h"

namespace launchlab::engine {

/// A number or a pointer inside a variable.
struct TypePart {
  /// Its name is what follows the variable's own.
  DebugVariable described;
  uint64_t offset = 0;
};

/// In memory order, and only the first few of a large type. Bit fields and 128-bit integers are left out.
std::vector<TypePart> partsOfType(std::optional<Dwarf_Die> type);

/// How an array in shared or global memory is declared.
struct DeclaredArray {
  experiment::BufferType element;
  /// The first is zero where the declaration leaves it open.
  std::vector<uint64_t> extents;
};
std::optional<DeclaredArray> declaredArrayOf(std::optional<Dwarf_Die> type);

}  // namespace launchlab::engine
