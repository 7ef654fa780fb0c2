#include "core/cuda/binary/cubin.h"

#include <algorithm>

#include "core/cuda/binary/elf_image.h"

namespace launchlab::cuda {
namespace {

/// The sections named .nv.info are lists of attributes: a format, a kind, and two bytes that are either its value or
/// the size of what follows.
struct CubinAttribute {
  static constexpr uint8_t sized = 4;
  static constexpr uint8_t largestBlock = 0x05;
  static constexpr uint8_t requiredBlock = 0x10;
  static constexpr uint8_t frameBytes = 0x11;
  static constexpr uint8_t stackBytes = 0x12;
  static constexpr uint8_t parameter = 0x17;
  static constexpr uint8_t allParameterBytes = 0x19;
  static constexpr uint8_t registers = 0x2F;
  static constexpr uint8_t requiredCluster = 0x3D;
  static constexpr uint8_t largeParameter = 0x45;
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
void forEachAttribute(std::string_view rest, const Visit& visit) {
  while (rest.size() >= sizeof(CubinAttribute)) {
    const auto attribute = valueIn<CubinAttribute>(rest, 0);
    const std::string_view body =
        rest.substr(sizeof attribute, attribute.format == CubinAttribute::sized ? attribute.value : 0);
    visit(attribute, body);
    rest.remove_prefix(sizeof attribute + body.size());
  }
}

Dim3 sizeIn(std::string_view body) {
  return {valueIn<uint32_t>(body, 0), valueIn<uint32_t>(body, 4), valueIn<uint32_t>(body, 8)};
}

class CubinReader {
 public:
  explicit CubinReader(std::string cubin) : m_elf(std::move(cubin)) {}

  CubinContents read() {
    m_found.architecture = architectureOf(m_elf);
    if (m_found.architecture == 0) return {};
    for (const ElfImage::Section& section : m_elf.sections()) readSection(section);
    for (const ElfImage::Symbol& symbol : m_elf.symbols())
      if (GELF_ST_TYPE(symbol.entry.st_info) == STT_OBJECT)
        m_found.variableBytes[std::string(symbol.name)] = symbol.entry.st_size;
    std::erase_if(m_found.facts, [](const auto& entry) { return entry.second.registers == 0; });
    return std::move(m_found);
  }

 private:
  KernelFacts& factsOf(std::string_view symbol) {
    return m_found.facts.try_emplace(std::string(symbol), KernelFacts{.barriers = 0}).first->second;
  }

  void readSection(const ElfImage::Section& section) {
    constexpr std::string_view ofFunction = ".nv.info.";
    constexpr std::string_view shared = ".nv.shared.";
    if (section.name == ".nv.info")
      forEachAttribute(section.bytes,
                       [&](CubinAttribute attribute, std::string_view body) { readOfSymbol(attribute.kind, body); });
    if (section.name.starts_with(ofFunction))
      forEachAttribute(section.bytes, [&](CubinAttribute attribute, std::string_view body) {
        readOfKernel(section.name.substr(ofFunction.size()), attribute, body);
      });
    const uint64_t bytes = section.header.sh_size;
    if (section.name.starts_with(shared))
      factsOf(section.name.substr(shared.size())).staticShared =
          bytes - (m_found.architecture >= firstWithReservedShared ? std::min(bytes, reservedSharedBytes) : 0);
  }

  void readOfKernel(std::string_view symbol, CubinAttribute attribute, std::string_view body) {
    KernelFacts& facts = factsOf(symbol);
    const uint8_t kind = attribute.kind;
    if (kind == CubinAttribute::barriers) facts.barriers = attribute.value;
    if (kind == CubinAttribute::allParameterBytes) facts.parameterBytes = attribute.value;
    if (kind == CubinAttribute::requiredBlock) facts.requiredBlock = sizeIn(body);
    if (kind == CubinAttribute::requiredCluster) facts.requiredCluster = sizeIn(body);
    if (kind == CubinAttribute::largestBlock || kind == CubinAttribute::requiredBlock)
      facts.maxThreads = volume(sizeIn(body));
    if (kind != CubinAttribute::parameter && kind != CubinAttribute::largeParameter) return;
    std::vector<uint64_t>& sizes = m_found.parameterBytes[std::string(symbol)];
    const size_t position = valueIn<uint16_t>(body, 4);
    sizes.resize(std::max(sizes.size(), position + 1));
    sizes[position] = kind == CubinAttribute::parameter ? valueIn<uint32_t>(body, 8) >> 18 : valueIn<uint16_t>(body, 8);
  }

  void readOfSymbol(uint8_t kind, std::string_view body) {
    const auto symbol = valueIn<uint32_t>(body, 0);
    const auto value = valueIn<uint32_t>(body, 4);
    const bool isOfStack = kind == CubinAttribute::frameBytes || kind == CubinAttribute::stackBytes;
    if (!(isOfStack || kind == CubinAttribute::registers) || symbol >= m_elf.symbols().size() || value == unknownStack)
      return;
    KernelFacts& facts = factsOf(m_elf.symbols()[symbol].name);
    uint64_t& fact = isOfStack ? facts.localBytes : facts.registers;
    fact = std::max<uint64_t>(fact, value);
  }

  ElfImage m_elf;
  CubinContents m_found;
};

}  // namespace

int architectureOf(const ElfImage& cubin) {
  constexpr int firstWithLaterFlags = 8;
  const GElf_Ehdr& header = cubin.header();
  if (header.e_machine != EM_CUDA) return 0;
  return static_cast<uint8_t>(header.e_flags >> (header.e_ident[EI_ABIVERSION] >= firstWithLaterFlags ? 8 : 0));
}

CubinContents readCubin(std::string cubin) { return CubinReader(std::move(cubin)).read(); }

}  // namespace launchlab::cuda
