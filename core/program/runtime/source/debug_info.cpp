#include "core/program/runtime/source/debug_info.h"

#include <dlfcn.h>
#include <dwarf.h>
#include <fcntl.h>
#include <link.h>

#include <bit>
#include <filesystem>
#include <optional>

#include "core/base/descriptor.h"
#include "core/base/text.h"

namespace launchlab::runtime {
namespace {

Dwarf* openDwarf(std::string_view library) {
  // Frameworks' libraries are huge, and hold none of the user's lines.
  if (library.starts_with("/usr/lib") || library.starts_with("/lib") || contains(library, "-packages/") ||
      contains(library, "libcudart.") || contains(library, "liblaunchlab"))
    return nullptr;
  const Descriptor file(open(library.empty() ? "/proc/self/exe" : library.data(), O_RDONLY | O_CLOEXEC));
  // It maps the file, and so needs the descriptor no longer.
  return file ? dwarf_begin(file.get(), DWARF_C_READ) : nullptr;
}

std::optional<Dwarf_Die> unitHolding(Dwarf* dwarf, Dwarf_Addr address) {
  Dwarf_CU* unit = nullptr;
  for (Dwarf_Die top; dwarf_get_units(dwarf, unit, &unit, nullptr, nullptr, &top, nullptr) == 0;)
    if (dwarf_haspc(&top, address) == 1) return top;
  return std::nullopt;
}

void listFunctions(Dwarf_Die parent, std::map<Dwarf_Addr, Dwarf_Die>& functions) {
  forEachChild(parent, [&](Dwarf_Die& entry) {
    const int tag = dwarf_tag(&entry);
    if (tag == DW_TAG_subprogram) {
      Dwarf_Addr base = 0;
      Dwarf_Addr start = 0;
      Dwarf_Addr end = 0;
      for (ptrdiff_t next = 0; (next = dwarf_ranges(&entry, next, &base, &start, &end)) > 0;)
        functions.emplace(start, entry);
    }
    if (tag != DW_TAG_inlined_subroutine && dwarf_haschildren(&entry) == 1) listFunctions(entry, functions);
  });
}

/// From the function inwards.
std::vector<Dwarf_Die> scopesHolding(Dwarf_Die function, Dwarf_Addr address) {
  std::vector<Dwarf_Die> scopes{function};
  for (size_t i = 0; i < scopes.size(); ++i)
    forEachChild(scopes[i], [&](Dwarf_Die& entry) {
      const int tag = dwarf_tag(&entry);
      if (scopes.size() == i + 1 && (tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine) &&
          dwarf_haspc(&entry, address) == 1)
        scopes.push_back(entry);
    });
  return scopes;
}

Dwarf_Word numberOf(Dwarf_Die entry, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word number = 0;
  dwarf_formudata(dwarf_attr(&entry, name, &attribute), &number);
  return number;
}

engine::SourceLine placeIn(Dwarf_Die unit, const char* file, int line) {
  if (file == nullptr) return {};
  Dwarf_Attribute attribute;
  const char* folder = dwarf_formstring(dwarf_attr(&unit, DW_AT_comp_dir, &attribute));
  return {(std::filesystem::path(folder != nullptr ? folder : "") / file).lexically_normal(), line};
}

engine::SourceLine placeOfInstruction(Dwarf_Die unit, Dwarf_Addr address) {
  Dwarf_Line* row = dwarf_getsrc_die(&unit, address);
  int line = 0;
  return dwarf_lineno(row, &line) == 0 ? placeIn(unit, dwarf_linesrc(row, nullptr, nullptr), line)
                                       : engine::SourceLine{};
}

engine::SourceLine placeOfInlining(Dwarf_Die unit, Dwarf_Die inlined) {
  Dwarf_Files* files = nullptr;
  if (dwarf_getsrcfiles(&unit, &files, nullptr) != 0) return {};
  return placeIn(unit, dwarf_filesrc(files, numberOf(inlined, DW_AT_call_file), nullptr, nullptr),
                 static_cast<int>(numberOf(inlined, DW_AT_call_line)));
}

}  // namespace

std::vector<SourceFrame> DebugInfo::framesAt(uintptr_t address) {
  Dl_info info{};
  void* extra = nullptr;
  if (dladdr1(std::bit_cast<void*>(address), &info, &extra, RTLD_DL_LINKMAP) == 0) return {};
  const auto* loaded = static_cast<const link_map*>(extra);
  const auto [entry, isNew] = m_modules.try_emplace(loaded->l_addr);
  Module& module = entry->second;
  if (isNew) module.dwarf = openDwarf(loaded->l_name);
  const Dwarf_Addr offset = address - loaded->l_addr;
  const std::optional<Dwarf_Die> unit = module.dwarf != nullptr ? unitHolding(module.dwarf, offset) : std::nullopt;
  if (!unit) return {};

  Dwarf_Die top = *unit;
  const auto [functions, isUnlisted] = module.functions.try_emplace(dwarf_dieoffset(&top));
  if (isUnlisted) listFunctions(top, functions->second);
  std::vector<SourceFrame> frames{{.place = placeOfInstruction(top, offset)}};
  auto after = functions->second.upper_bound(offset);
  if (after == functions->second.begin()) return frames;
  --after;
  if (dwarf_haspc(&after->second, offset) != 1) return frames;
  for (std::vector<Dwarf_Die> scopes = scopesHolding(after->second, offset); !scopes.empty(); scopes.pop_back()) {
    frames.back().scopes.push_back(scopes.back());
    if (dwarf_tag(&scopes.back()) == DW_TAG_lexical_block) continue;
    frames.back().function = nameOfEntry(scopes.back());
    frames.back().scopes.push_back(top);
    if (scopes.size() > 1) frames.push_back({.place = placeOfInlining(top, scopes.back())});
  }
  return frames;
}

}  // namespace launchlab::runtime
