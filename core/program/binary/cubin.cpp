#include "core/program/binary/cubin.h"

#include <gelf.h>

#include <algorithm>
#include <cstring>
#include <memory>

namespace launchlab::program {
namespace {

/// The sections named .nv.info are lists of attributes: a format, a kind, and two bytes that are either its value or
/// the size of what follows.
struct CubinAttribute {
  static constexpr uint8_t sized = 4;
  static constexpr uint8_t frameBytes = 0x11;
  static constexpr uint8_t stackBytes = 0x12;
  static constexpr uint8_t registers = 0x2F;
  static constexpr uint8_t barriers = 0x4C;

  uint8_t format;
  uint8_t kind;
  uint16_t value;
};

/// From compute capability 9.0, a kernel's section of shared memory starts with the system's part.
constexpr int firstWithReservedShared = 90;
constexpr uint64_t reservedSharedBytes = 1024;
/// That of a kernel that recurses.
constexpr uint32_t unknownStack = UINT32_MAX;

template <class Visit>
void forEachAttribute(Elf_Scn* section, const Visit& visit) {
  const Elf_Data* data = elf_rawdata(section, nullptr);
  if (data == nullptr || data->d_buf == nullptr) return;
  for (std::string_view rest(static_cast<const char*>(data->d_buf), data->d_size);
       rest.size() >= sizeof(CubinAttribute);) {
    CubinAttribute attribute{};
    std::memcpy(&attribute, rest.data(), sizeof attribute);
    const std::string_view body =
        rest.substr(sizeof attribute, attribute.format == CubinAttribute::sized ? attribute.value : 0);
    visit(attribute, body);
    rest.remove_prefix(sizeof attribute + body.size());
  }
}

class CubinReader {
 public:
  CubinReader(Elf* elf, int architecture) : m_elf(elf), m_architecture(architecture) {}

  std::map<std::string, cuda::KernelFacts> read() {
    size_t names = 0;
    if (elf_getshdrstrndx(m_elf, &names) != 0) return {};
    for (Elf_Scn* section = nullptr; (section = elf_nextscn(m_elf, section)) != nullptr;) {
      GElf_Shdr header{};
      if (gelf_getshdr(section, &header) == nullptr) continue;
      if (const char* name = elf_strptr(m_elf, names, header.sh_name)) readSection(name, section, header);
    }
    std::erase_if(m_facts, [](const auto& entry) { return entry.second.registers == 0; });
    return std::move(m_facts);
  }

 private:
  /// Null unless the section is one function's, of this kind.
  cuda::KernelFacts* ownerOf(std::string_view name, std::string_view prefix) {
    return name.starts_with(prefix) ? &factsOf(std::string(name.substr(prefix.size()))) : nullptr;
  }
  cuda::KernelFacts& factsOf(const std::string& symbol) {
    return m_facts.try_emplace(symbol, cuda::KernelFacts{.barriers = 0}).first->second;
  }

  void readSection(std::string_view name, Elf_Scn* section, const GElf_Shdr& header) {
    if (name == ".nv.info")
      forEachAttribute(section, [&](CubinAttribute attribute, std::string_view body) {
        readOfSymbol(attribute.kind, body, elf_getscn(m_elf, header.sh_link));
      });
    if (cuda::KernelFacts* facts = ownerOf(name, ".nv.info."))
      forEachAttribute(section, [&](CubinAttribute attribute, std::string_view /*body*/) {
        if (attribute.kind == CubinAttribute::barriers) facts->barriers = attribute.value;
      });
    if (cuda::KernelFacts* facts = ownerOf(name, ".nv.shared."))
      facts->staticShared =
          header.sh_size -
          (m_architecture >= firstWithReservedShared ? std::min(header.sh_size, reservedSharedBytes) : 0);
  }

  void readOfSymbol(uint8_t kind, std::string_view body, Elf_Scn* symbols) {
    struct {
      uint32_t symbol;
      uint32_t value;
    } pair{};
    const bool isOfStack = kind == CubinAttribute::frameBytes || kind == CubinAttribute::stackBytes;
    if (body.size() != sizeof pair || !(isOfStack || kind == CubinAttribute::registers)) return;
    std::memcpy(&pair, body.data(), sizeof pair);
    GElf_Shdr header{};
    GElf_Sym symbol{};
    if (gelf_getshdr(symbols, &header) == nullptr ||
        gelf_getsym(elf_getdata(symbols, nullptr), static_cast<int>(pair.symbol), &symbol) == nullptr)
      return;
    const char* name = elf_strptr(m_elf, header.sh_link, symbol.st_name);
    if (name == nullptr || pair.value == unknownStack) return;
    uint64_t& fact = isOfStack ? factsOf(name).localBytes : factsOf(name).registers;
    fact = std::max<uint64_t>(fact, pair.value);
  }

  Elf* m_elf;
  int m_architecture;
  std::map<std::string, cuda::KernelFacts> m_facts;
};

}  // namespace

std::map<std::string, cuda::KernelFacts> factsInCubin(std::string cubin, int architecture) {
  elf_version(EV_CURRENT);
  const std::unique_ptr<Elf, int (*)(Elf*)> elf(elf_memory(cubin.data(), cubin.size()), elf_end);
  return CubinReader(elf.get(), architecture).read();
}

}  // namespace launchlab::program
