#include "core/program/capture/debug_types.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "core/base/descriptor.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/engine/debug/dwarf_entry.h"
#include "core/experiment/data/array.h"

namespace launchlab::program::capture {
namespace {

using namespace engine::dwarf;

constexpr uint64_t mostPointersInAType = 1 << 16;

std::optional<experiment::BufferType> layoutOfNumber(Dwarf_Die entry) {
  if (isBoolEntry(entry)) return experiment::bufferTypeNamed("bool");
  return elementTypeOfEntry(entry);
}

class TypeReader {
 public:
  void search(Dwarf_Die scope, const std::string& symbol, const std::vector<std::string>& variables, int depth = 0) {
    for (Dwarf_Die& entry : childrenOf(scope)) {
      const int tag = dwarf_tag(&entry);
      if (tag == DW_TAG_namespace && depth < deepestType) search(entry, symbol, variables, depth + 1);
      const std::string name(tag == DW_TAG_variable || tag == DW_TAG_subprogram ? textOfEntry(entry) : "");
      if (tag == DW_TAG_variable && std::ranges::count(variables, name) == 1)
        types.variables.try_emplace(name, add(peeled(typeOfEntry(entry)).entry, 0));
      // nvcc leaves a host function for each kernel. That of one with C linkage has the kernel's own name.
      if (tag == DW_TAG_subprogram && types.parameters.empty() && (name == "__device_stub_" + symbol || name == symbol))
        addParameters(entry);
    }
  }

  /// They wait until last, because a struct may point to its own kind.
  void addPointees() {
    while (!m_unread.empty()) add(m_unread.begin()->second, 0);
  }

  KernelTypes types;

 private:
  void addParameters(Dwarf_Die function) {
    for (Dwarf_Die& child : childrenOf(function)) {
      if (dwarf_tag(&child) != DW_TAG_formal_parameter) continue;
      std::optional<Dwarf_Die> type = peeled(typeOfEntry(child)).entry;
      // That function takes a struct by reference.
      if (type && dwarf_tag(&*type) == DW_TAG_reference_type) type = peeled(typeOfEntry(*type)).entry;
      types.parameters.push_back(add(type, 0));
    }
  }

  /// A place for a type, which `add` fills.
  size_t reserve(std::optional<Dwarf_Die> entry) {
    if (!entry) return 0;
    const auto [known, isNew] = m_places.try_emplace(dwarf_dieoffset(&*entry), types.all.size());
    if (isNew) m_unread[known->second] = *entry;
    if (isNew) types.all.emplace_back();
    return known->second;
  }

  size_t add(std::optional<Dwarf_Die> entry, int depth) {
    const size_t place = reserve(entry);
    if (m_unread.erase(place) == 0 || depth > deepestType) return place;
    DebugType type{numberOfEntry(*entry, DW_AT_byte_size).value_or(0)};
    const int tag = dwarf_tag(&*entry);
    if (tag == DW_TAG_base_type || tag == DW_TAG_enumeration_type) type.layout = layoutOfNumber(*entry);
    if (tag == DW_TAG_structure_type || tag == DW_TAG_class_type) readStruct(type, *entry, depth);
    if (tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type) {
      const Peeled pointee = peeled(typeOfEntry(*entry));
      type = {sizeof(uint64_t), ElementType::UInt64, {{0, reserve(pointee.entry), pointee.isConst}}, true};
    }
    types.all[place] = std::move(type);
    return place;
  }

  void readStruct(DebugType& type, Dwarf_Die entry, int depth) {
    const std::string_view name = textOfEntry(entry);
    std::vector<experiment::Member> members;
    std::vector<uint64_t> offsets;
    bool isLaidOut = true;
    for (Dwarf_Die& child : childrenOf(entry)) {
      const int tag = dwarf_tag(&child);
      const bool constructs = tag == DW_TAG_subprogram && textOfEntry(child) == name.substr(0, name.find('<')) &&
                              dwarf_hasattr(&child, DW_AT_artificial) == 0;
      type.isAggregate = type.isAggregate && !constructs && tag != DW_TAG_inheritance;
      if ((tag != DW_TAG_member && tag != DW_TAG_inheritance) || dwarf_hasattr(&child, DW_AT_declaration) != 0)
        continue;
      const Peeled written = peeled(typeOfEntry(child));
      const DebugType member = types.all[add(written.entry, depth + 1)];
      const std::optional<uint64_t> offset = numberOfEntry(child, DW_AT_data_member_location);
      const uint64_t count = experiment::elementCount(written.extents);
      if (offset && saturatingMultiply(count, member.pointers.size()) + type.pointers.size() <= mostPointersInAType)
        for (const DebugType::Pointer& pointer : member.pointers)
          for (uint64_t i = 0; i < count; ++i)
            type.pointers.push_back(
                {*offset + (i * member.bytes) + pointer.offset, pointer.pointee, pointer.isToConst});
      type.isAggregate = type.isAggregate && member.isAggregate;
      isLaidOut = isLaidOut && offset && member.layout && count != 0 && dwarf_hasattr(&child, DW_AT_bit_size) == 0;
      if (!isLaidOut) continue;
      members.push_back({nameOfMember(child, members), *member.layout, written.extents});
      for (uint64_t i = 0; i < std::min(count, mostPointersInAType); ++i)
        for (const experiment::Field& field : member.layout->fields)
          offsets.push_back(*offset + (i * member.bytes) + field.offset);
    }
    const auto named = experiment::bufferTypeNamed(name == "__half" ? "float16" : name);
    if (named && named->bytes == type.bytes)
      type.layout = named;
    else if (isLaidOut)
      type.layout = checkedStruct(members, offsets, type.bytes, numberOfEntry(entry, DW_AT_alignment).value_or(0));
  }

  static std::string nameOfMember(Dwarf_Die member, const std::vector<experiment::Member>& earlier) {
    const std::string name(textOfEntry(member));
    const bool isUsable = !name.empty() && std::ranges::all_of(name, isNameLetter) &&
                          std::ranges::count(earlier, name, &experiment::Member::name) == 0;
    return isUsable ? name : fmt::format("part_{}", earlier.size());
  }

  /// Nothing where C's rules put a field elsewhere, as in a packed struct.
  static std::optional<experiment::BufferType> checkedStruct(const std::vector<experiment::Member>& members,
                                                             const std::vector<uint64_t>& offsets, uint64_t bytes,
                                                             uint64_t alignment) {
    try {
      experiment::BufferType layout = experiment::structOf(members);
      if (alignment > layout.alignment && alignment <= 4096) layout = experiment::structOf(members, alignment);
      if (layout.bytes == bytes && std::ranges::equal(layout.fields, offsets, {}, &experiment::Field::offset))
        return layout;
    } catch (const InputError&) {
      return std::nullopt;  // it is empty, or too large
    }
    return std::nullopt;
  }

  std::map<Dwarf_Off, size_t> m_places;
  std::map<size_t, Dwarf_Die> m_unread;
};

}  // namespace

KernelTypes readKernelTypes(const std::filesystem::path& executable, const std::string& symbol,
                            const std::vector<std::string>& variables) {
  const Descriptor file(open(executable.c_str(), O_RDONLY | O_CLOEXEC));
  const std::unique_ptr<Dwarf, int (*)(Dwarf*)> dwarf(dwarf_begin(file.get(), DWARF_C_READ), dwarf_end);
  TypeReader reader;
  Dwarf_Die root;
  for (Dwarf_CU* unit = nullptr;
       dwarf && dwarf_get_units(dwarf.get(), unit, &unit, nullptr, nullptr, &root, nullptr) == 0;)
    reader.search(root, symbol, variables);
  reader.addPointees();
  return std::move(reader.types);
}

}  // namespace launchlab::program::capture
