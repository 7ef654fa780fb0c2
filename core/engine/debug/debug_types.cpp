#include "core/engine/debug/debug_types.h"

#include <fmt/core.h>

#include <ranges>
#include <utility>

#include "core/base/arithmetic.h"

namespace launchlab::engine {
namespace {

using namespace dwarf;

constexpr size_t mostParts = 128;

bool isPointerTag(int tag) {
  return tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type || tag == DW_TAG_rvalue_reference_type;
}

uint64_t bytesOfEntry(Dwarf_Die type) {
  return isPointerTag(dwarf_tag(&type)) ? sizeof(uint64_t) : numberOfEntry(type, DW_AT_byte_size).value_or(0);
}

std::string nameOfType(std::optional<Dwarf_Die> type, int depth = 0) {
  if (!type || depth > deepestType) return "void";
  const int tag = dwarf_tag(&*type);
  if (const std::string_view own = textOfEntry(*type); !own.empty() && !isPointerTag(tag)) return std::string(own);
  std::string inner = nameOfType(typeOfEntry(*type), depth + 1);
  if (isPointerTag(tag)) return inner + (tag == DW_TAG_pointer_type ? "*" : "&");
  if (tag == DW_TAG_array_type) return inner + "[]";
  // What matters of a variable's own type is its values, so only a pointer's target keeps its const.
  return tag == DW_TAG_const_type && depth != 0 && !inner.ends_with('*') ? "const " + inner : inner;
}

std::optional<uint64_t> offsetOfMember(Dwarf_Die member) {
  Dwarf_Attribute attribute;
  Dwarf_Op* operations = nullptr;
  size_t count = 0;
  if (dwarf_hasattr(&member, DW_AT_bit_size) != 0 || dwarf_hasattr(&member, DW_AT_declaration) != 0)
    return std::nullopt;
  if (dwarf_attr(&member, DW_AT_data_member_location, &attribute) == nullptr) return 0;
  const bool isPlain =
      dwarf_getlocation(&attribute, &operations, &count) == 0 && count == 1 && operations[0].atom == DW_OP_plus_uconst;
  return isPlain ? std::optional(operations[0].number) : std::nullopt;
}

class PartFinder {
 public:
  void add(std::optional<Dwarf_Die> written, const std::string& name, uint64_t offset, int depth) {
    const Peeled type = peeled(written);
    if (!type.entry || depth > deepestType) return;
    if (type.extents.empty()) return addOne(*type.entry, nameOfType(written), name, offset, depth);
    uint64_t count = 1;
    for (const uint64_t extent : type.extents) count = saturatingMultiply(count, extent);
    for (uint64_t index = 0; index < std::min<uint64_t>(count, mostParts) && parts.size() < mostParts; ++index) {
      std::string subscripts;
      for (uint64_t rest = index; const uint64_t extent : std::views::reverse(type.extents))
        subscripts.insert(0, fmt::format("[{}]", std::exchange(rest, rest / extent) % extent));
      addOne(*type.entry, nameOfType(type.entry), name + subscripts, offset + (index * bytesOfEntry(*type.entry)),
             depth);
    }
  }

  std::vector<TypePart> parts;

 private:
  void addOne(Dwarf_Die type, const std::string& typeName, const std::string& name, uint64_t offset, int depth) {
    if (parts.size() == mostParts) return;
    const int tag = dwarf_tag(&type);
    std::optional<ElementType> number;
    if (isPointerTag(tag)) number = ElementType::UInt64;
    if (tag == DW_TAG_base_type || tag == DW_TAG_enumeration_type) number = elementTypeOfEntry(type);
    if (textOfEntry(type) == "__half") number = ElementType::Float16;
    if (textOfEntry(type) == "__nv_bfloat16") number = ElementType::BFloat16;
    if (number) return parts.push_back({{name, typeName, *number, isBoolEntry(type), isPointerTag(tag)}, offset});
    for (Dwarf_Die& member : childrenOf(type)) {
      if (dwarf_tag(&member) != DW_TAG_member && dwarf_tag(&member) != DW_TAG_inheritance) continue;
      // The compiler makes a base class a member with a name of its own.
      const std::string_view field = textOfEntry(member);
      const bool isNamed = !field.empty() && !field.starts_with("__b_");
      if (const std::optional<uint64_t> within = offsetOfMember(member))
        add(typeOfEntry(member), isNamed ? fmt::format("{}.{}", name, field) : name, offset + *within, depth + 1);
    }
  }
};

}  // namespace

std::vector<TypePart> partsOfType(std::optional<Dwarf_Die> type) {
  PartFinder finder;
  finder.add(type, "", 0, 0);
  return finder.parts;
}

std::optional<DeclaredArray> declaredArrayOf(std::optional<Dwarf_Die> type) {
  const Peeled array = peeled(type);
  DeclaredArray declared{.extents = array.extents};
  experiment::BufferType& element = declared.element;
  element.fields.clear();
  element.bytes = array.entry ? bytesOfEntry(*array.entry) : 0;
  element.name = nameOfType(array.entry);
  for (const auto& [part, offset] : partsOfType(array.entry))
    if (offset + sizeOf(part.number) <= element.bytes)
      element.fields.push_back({part.name, part.number, static_cast<uint32_t>(offset), part.isBool});
  return element.fields.empty() ? std::nullopt : std::optional(declared);
}

}  // namespace launchlab::engine
