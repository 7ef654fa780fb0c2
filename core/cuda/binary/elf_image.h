#pragma once

#include <gelf.h>

#include <cstring>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace launchlab::cuda {

/// An ELF file in memory. What is damaged in it is left out.
class ElfImage {
 public:
  struct Section {
    std::string_view name;
    size_t number = 0;
    GElf_Shdr header{};
    std::string_view bytes;
  };
  struct Symbol {
    std::string_view name;
    GElf_Sym entry{};
  };

  explicit ElfImage(std::string bytes);
  ElfImage(const ElfImage&) = delete;
  ElfImage& operator=(const ElfImage&) = delete;

  [[nodiscard]] const std::vector<Section>& sections() const { return m_sections; }
  /// Null when there is none.
  [[nodiscard]] const Section* find(std::string_view name) const;
  /// By their number.
  [[nodiscard]] const std::vector<Symbol>& symbols() const { return m_symbols; }
  [[nodiscard]] const GElf_Ehdr& header() const { return m_header; }
  [[nodiscard]] Elf* handle() const { return m_elf.get(); }

 private:
  std::string m_bytes;
  std::unique_ptr<Elf, int (*)(Elf*)> m_elf{nullptr, elf_end};
  GElf_Ehdr m_header{};
  std::vector<Section> m_sections;
  std::vector<Symbol> m_symbols;
};

/// Zero where the bytes end too soon.
template <class Value>
Value valueIn(std::string_view bytes, size_t offset) {
  Value value{};
  if (offset < bytes.size() && bytes.size() - offset >= sizeof value) std::memcpy(&value, &bytes[offset], sizeof value);
  return value;
}

}  // namespace launchlab::cuda
