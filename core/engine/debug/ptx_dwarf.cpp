#include "core/engine/debug/ptx_dwarf.h"

#include <cstring>
#include <functional>

#include "core/sim/ptx/module.h"

namespace launchlab::engine {
namespace {

/// Pcs count from 1, since zeros end a list of ranges.
constexpr uint64_t firstSymbol = uint64_t{1} << 31;

using Sections = std::map<std::string, std::string>;
using AddressOfName = std::function<uint64_t(std::string_view)>;

uint64_t nextValue(sim::ptx::Cursor& cursor, const AddressOfName& addressOf) {
  if (cursor.accept("-")) return -cursor.integer();
  const std::string_view word = cursor.next();
  const std::optional<uint64_t> number = sim::ptx::parseInteger(word);
  // A section's name stands for its start.
  const uint64_t value = number ? *number : word.starts_with(".debug") ? 0 : addressOf(word);
  return cursor.accept("+") ? value + cursor.integer() : value;
}

std::string assembleSection(std::string_view text, const AddressOfName& addressOf) {
  const std::vector<sim::ptx::Token> tokens = sim::ptx::tokenize(text);
  std::string bytes;
  for (sim::ptx::Cursor cursor(tokens); !cursor.done();) {
    const std::string_view word = cursor.next();
    const uint64_t width = word.starts_with('.') ? sim::ptx::typeBytes(word.substr(1)) : 0;
    for (bool goesOn = width != 0 && width <= sizeof(uint64_t); goesOn; goesOn = cursor.accept(",")) {
      const uint64_t value = nextValue(cursor, addressOf);
      bytes.append(reinterpret_cast<const char*>(&value), width);
    }
  }
  return bytes;
}

Sections assemble(std::string_view ptx, const AddressOfName& addressOf) {
  const std::vector<sim::ptx::Token> tokens = sim::ptx::tokenize(ptx);
  Sections sections;
  // The lexer leaves out what stands between a section's braces.
  for (size_t at = 0; at + 3 < tokens.size(); ++at)
    if (tokens[at].text == ".section")
      sections[std::string(tokens[at + 1].text)] +=
          assembleSection({tokens[at + 2].text.end(), tokens[at + 3].text.begin()}, addressOf);
  return sections;
}

/// libdw reads sections only from an ELF file.
std::string elfOf(Sections sections) {
  std::string& names = sections[".shstrtab"] = std::string(1, '\0');
  for (const auto& [name, bytes] : sections) names += name + '\0';
  std::string image(sizeof(Elf64_Ehdr), '\0');
  std::vector<Elf64_Shdr> table(1);
  Elf64_Ehdr header{.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
                    .e_type = ET_EXEC,
                    .e_machine = EM_CUDA,
                    .e_version = EV_CURRENT,
                    .e_ehsize = sizeof(Elf64_Ehdr),
                    .e_shentsize = sizeof(Elf64_Shdr)};
  for (Elf64_Word nameAt = 1; const auto& [name, bytes] : sections) {
    const bool holdsNames = &bytes == &names;
    if (holdsNames) header.e_shstrndx = table.size();
    table.push_back({.sh_name = nameAt,
                     .sh_type = static_cast<Elf64_Word>(holdsNames ? SHT_STRTAB : SHT_PROGBITS),
                     .sh_offset = image.size(),
                     .sh_size = bytes.size(),
                     .sh_addralign = 1});
    nameAt += name.size() + 1;
    image += bytes;
  }
  image.resize(header.e_shoff = roundUp(image.size(), alignof(Elf64_Shdr)));
  header.e_shnum = table.size();
  std::memcpy(image.data(), &header, sizeof header);
  return image.append(reinterpret_cast<const char*>(table.data()), table.size() * sizeof(Elf64_Shdr));
}

}  // namespace

PtxDwarf::PtxDwarf(std::string_view ptx, const std::map<std::string, uint32_t, std::less<>>& labels) {
  m_image = elfOf(assemble(ptx, [&](std::string_view name) -> uint64_t {
    if (const auto label = labels.find(name); label != labels.end()) return label->second + 1;
    m_symbols.emplace_back(name);
    return firstSymbol + m_symbols.size() - 1;
  }));
  elf_version(EV_CURRENT);
  m_elf.reset(elf_memory(m_image.data(), m_image.size()));
  if (m_elf) m_dwarf.reset(dwarf_begin_elf(m_elf.get(), DWARF_C_READ, nullptr));
}

std::vector<Dwarf_Die> PtxDwarf::units() const {
  std::vector<Dwarf_Die> roots;
  Dwarf_Die root;
  for (Dwarf_CU* unit = nullptr;
       m_dwarf && dwarf_get_units(m_dwarf.get(), unit, &unit, nullptr, nullptr, &root, nullptr) == 0;)
    roots.push_back(root);
  return roots;
}

std::optional<uint32_t> PtxDwarf::pcAt(uint64_t address) {
  return address != 0 && address < firstSymbol ? std::optional<uint32_t>(address - 1) : std::nullopt;
}

std::string_view PtxDwarf::symbolAt(uint64_t address) const {
  return address - firstSymbol < m_symbols.size() ? std::string_view(m_symbols[address - firstSymbol]) : "";
}

}  // namespace launchlab::engine
