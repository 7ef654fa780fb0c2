#include "core/cuda/binary/elf_image.h"

#include <algorithm>

namespace launchlab::cuda {

ElfImage::ElfImage(std::string bytes) : m_bytes(std::move(bytes)) {
  elf_version(EV_CURRENT);
  m_elf.reset(elf_memory(m_bytes.data(), m_bytes.size()));
  size_t names = 0;
  if (gelf_getehdr(handle(), &m_header) == nullptr || elf_getshdrstrndx(handle(), &names) != 0) return;
  const auto textAt = [&](size_t table, size_t offset) -> std::string_view {
    const char* text = elf_strptr(handle(), table, offset);
    return text != nullptr ? text : "";
  };
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(handle(), section)) != nullptr;) {
    GElf_Shdr header{};
    if (gelf_getshdr(section, &header) == nullptr) continue;
    const bool isStored = header.sh_type != SHT_NOBITS && header.sh_offset <= m_bytes.size();
    m_sections.push_back({textAt(names, header.sh_name), elf_ndxscn(section), header,
                          isStored ? std::string_view(m_bytes).substr(header.sh_offset, header.sh_size) : ""});
    if (header.sh_type != SHT_SYMTAB || !m_symbols.empty()) continue;
    for (GElf_Sym entry{};
         gelf_getsym(elf_getdata(section, nullptr), static_cast<int>(m_symbols.size()), &entry) != nullptr;)
      m_symbols.push_back({textAt(header.sh_link, entry.st_name), entry});
  }
}

const ElfImage::Section* ElfImage::find(std::string_view name) const {
  const auto found = std::ranges::find(m_sections, name, &Section::name);
  return found != m_sections.end() ? &*found : nullptr;
}

}  // namespace launchlab::cuda
