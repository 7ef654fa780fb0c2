#include "core/engine/debug/dwarf_entry.h"

#include <fmt/core.h>

namespace launchlab::engine::dwarf {

std::string_view textOfEntry(Dwarf_Die entry, unsigned name) {
  Dwarf_Attribute attribute;
  const char* text = dwarf_formstring(dwarf_attr_integrate(&entry, name, &attribute));
  return text != nullptr ? text : "";
}

std::optional<uint64_t> numberOfEntry(Dwarf_Die entry, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word value = 0;
  const bool exists = dwarf_formudata(dwarf_attr_integrate(&entry, name, &attribute), &value) == 0;
  return exists ? std::optional(value) : std::nullopt;
}

std::optional<Dwarf_Die> typeOfEntry(Dwarf_Die entry) {
  Dwarf_Attribute attribute;
  Dwarf_Die type;
  const bool exists = dwarf_formref_die(dwarf_attr_integrate(&entry, DW_AT_type, &attribute), &type) != nullptr;
  return exists ? std::optional(type) : std::nullopt;
}

std::vector<Dwarf_Die> childrenOf(Dwarf_Die entry) {
  std::vector<Dwarf_Die> children;
  Dwarf_Die child;
  for (int status = dwarf_child(&entry, &child); status == 0; status = dwarf_siblingof(&child, &child))
    children.push_back(child);
  return children;
}

Peeled peeled(std::optional<Dwarf_Die> entry) {
  Peeled type;
  for (int depth = 0; entry && depth < deepestType; ++depth, entry = typeOfEntry(*entry)) {
    const int tag = dwarf_tag(&*entry);
    type.isConst = type.isConst || tag == DW_TAG_const_type;
    if (tag == DW_TAG_array_type) {
      for (const Dwarf_Die& range : childrenOf(*entry))
        type.extents.push_back(numberOfEntry(range, DW_AT_count)
                                   .value_or(numberOfEntry(range, DW_AT_upper_bound).value_or(UINT64_MAX) + 1));
    } else if (tag != DW_TAG_typedef && tag != DW_TAG_const_type && tag != DW_TAG_volatile_type &&
               tag != DW_TAG_restrict_type) {
      type.entry = entry;
      break;
    }
  }
  return type;
}

bool isBoolEntry(Dwarf_Die entry) { return numberOfEntry(entry, DW_AT_encoding) == DW_ATE_boolean; }

std::optional<ElementType> elementTypeOfEntry(Dwarf_Die entry) {
  const uint64_t encoding = numberOfEntry(entry, DW_AT_encoding).value_or(DW_ATE_signed);
  if (encoding == DW_ATE_complex_float) return std::nullopt;
  const bool isSigned = encoding == DW_ATE_signed || encoding == DW_ATE_signed_char;
  const char* family = encoding == DW_ATE_float ? "float" : isSigned ? "int" : "uint";
  return elementTypeNamed(fmt::format("{}{}", family, numberOfEntry(entry, DW_AT_byte_size).value_or(0) * 8));
}

}  // namespace launchlab::engine::dwarf
