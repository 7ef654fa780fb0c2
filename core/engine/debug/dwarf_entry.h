#pragma once

#include <dwarf.h>
#include <elfutils/libdw.h>

#include <optional>
#include <string_view>
#include <vector>

#include "core/base/element_type.h"

/// Questions to an entry of DWARF's tree, for a program's host code and for a kernel alike.
namespace launchlab::engine::dwarf {

inline constexpr int deepestType = 64;

std::string_view textOfEntry(Dwarf_Die entry, unsigned name = DW_AT_name);
std::optional<uint64_t> numberOfEntry(Dwarf_Die entry, unsigned name);
std::optional<Dwarf_Die> typeOfEntry(Dwarf_Die entry);
std::vector<Dwarf_Die> childrenOf(Dwarf_Die entry);

/// A type without its aliases, qualifiers and array bounds. An unknown bound is zero.
struct Peeled {
  std::optional<Dwarf_Die> entry;
  std::vector<uint64_t> extents;
  bool isConst = false;
};
Peeled peeled(std::optional<Dwarf_Die> entry);

/// Of a base type or an enumeration. A bool is a byte.
std::optional<ElementType> elementTypeOfEntry(Dwarf_Die entry);
bool isBoolEntry(Dwarf_Die entry);

}  // namespace launchlab::engine::dwarf
