#pragma once

#include <elfutils/libdw.h>

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace launchlab::engine {

/// The DWARF that -G leaves in PTX as lists of numbers and names, assembled for libdw.
class PtxDwarf {
 public:
  /// `labels` gives the pc of each label that the kernel can reach.
  PtxDwarf(std::string_view ptx, const std::map<std::string, uint32_t, std::less<>>& labels);
  PtxDwarf(const PtxDwarf&) = delete;
  PtxDwarf& operator=(const PtxDwarf&) = delete;

  /// None when the PTX has no such sections.
  [[nodiscard]] std::vector<Dwarf_Die> units() const;
  /// What an address in them stands for: a label's pc, or any other name.
  static std::optional<uint32_t> pcAt(uint64_t address);
  [[nodiscard]] std::string_view symbolAt(uint64_t address) const;

 private:
  std::vector<std::string> m_symbols;
  std::string m_image;
  std::unique_ptr<Elf, decltype(&elf_end)> m_elf{nullptr, elf_end};
  std::unique_ptr<Dwarf, decltype(&dwarf_end)> m_dwarf{nullptr, dwarf_end};
};

}  // namespace launchlab::engine
