#include "core/engine/estimate/machine_code.h"

#include <elfutils/libdw.h>

#include <map>

#include "core/cuda/binary/cubin.h"
#include "core/cuda/binary/elf_image.h"

// NVIDIA does not document the encoding. These are the fields that nvdisasm shows to be the same from 7.0 to 12.1.
namespace launchlab::engine::estimate {
namespace {

using cuda::ElfImage;
using cuda::valueIn;

constexpr int firstWithThisEncoding = 70;
constexpr int firstWithSplitTargets = 90;
constexpr size_t instructionBytes = 16;

class Encoded {
 public:
  static constexpr uint16_t branch = 0x147;
  static constexpr uint16_t exit = 0x14D;
  static constexpr uint16_t call = 0x144;
  static constexpr uint16_t loadLocal = 0x183;
  static constexpr uint16_t storeLocal = 0x187;

  Encoded(std::string_view code, size_t number) : m_bits(valueIn<__uint128_t>(code, number * instructionBytes)) {}

  [[nodiscard]] uint16_t opcode() const { return field(0, 9); }
  /// By its guard, by a second predicate, or as the form that tests a uniform one.
  [[nodiscard]] bool isConditional() const { return field(12, 4) != 7 || field(87, 4) != 7 || field(9, 3) != 4; }
  /// In instructions, from this one.
  [[nodiscard]] int64_t distance(int architecture) const {
    const int64_t high = static_cast<int64_t>(field(34, 48) << 16) >> 16;
    return 1 + ((architecture >= firstWithSplitTargets ? (high * 256) + static_cast<int64_t>(field(16, 8)) : high) / 4);
  }
  [[nodiscard]] bool isLocal() const { return opcode() == loadLocal || opcode() == storeLocal; }
  [[nodiscard]] bool usesFrame() const {
    constexpr uint64_t stackPointer = 1;
    return isLocal() && field(24, 8) == stackPointer;
  }
  [[nodiscard]] uint8_t words() const { return field(73, 3) > 4 ? 1U << (field(73, 3) - 4) : 1; }
  [[nodiscard]] uint32_t offset() const { return field(40, 24); }

 private:
  [[nodiscard]] uint64_t field(int first, int bits) const {
    return static_cast<uint64_t>(m_bits >> first) & ((uint64_t{1} << bits) - 1);
  }

  __uint128_t m_bits;
};

/// A copy in which libdw finds the table of PTX lines as the usual one, with every other function moved far away.
std::string withPtxLinesAsSourceLines(const ElfImage& elf, std::string cubin, const ElfImage::Section& code) {
  constexpr uint64_t farAway = uint64_t{1} << 40;
  const ElfImage::Section* usual = elf.find(".debug_line");
  const ElfImage::Section* ptx = elf.find(".nv_debug_line_sass");
  if (usual == nullptr || ptx == nullptr) return {};
  const auto overwrite = [&](size_t offset, const auto& value) {
    if (offset < cubin.size()) cubin.replace(offset, sizeof value, reinterpret_cast<const char*>(&value), sizeof value);
  };
  Elf64_Shdr header = usual->header;
  header.sh_offset = ptx->header.sh_offset;
  header.sh_size = ptx->header.sh_size;
  overwrite(elf.header().e_shoff + (usual->number * sizeof header), header);
  for (const ElfImage::Section& section : elf.sections()) {
    const GElf_Shdr& table = section.header;
    if ((table.sh_type != SHT_REL && table.sh_type != SHT_RELA) || table.sh_info != ptx->number) continue;
    for (size_t at = 0; at < section.bytes.size();
         at += table.sh_type == SHT_REL ? sizeof(Elf64_Rel) : sizeof(Elf64_Rela)) {
      const auto relocation = valueIn<Elf64_Rel>(section.bytes, at);
      const size_t symbol = ELF64_R_SYM(relocation.r_info);
      const bool isOurs = symbol < elf.symbols().size() && elf.symbols()[symbol].entry.st_shndx == code.number;
      overwrite(header.sh_offset + relocation.r_offset, isOurs ? elf.symbols()[symbol].entry.st_value : farAway);
    }
  }
  return cubin;
}

/// By the number of the first instruction of each run.
std::map<uint64_t, int> linesIn(std::string patched) {
  const ElfImage elf(std::move(patched));
  const std::unique_ptr<Dwarf, int (*)(Dwarf*)> dwarf(
      elf.sections().empty() ? nullptr : dwarf_begin_elf(elf.handle(), DWARF_C_READ, nullptr), dwarf_end);
  std::map<uint64_t, int> lines;
  Dwarf_CU* unit = nullptr;
  Dwarf_Lines* rows = nullptr;
  size_t count = 0;
  for (Dwarf_Off table = 0;
       dwarf && dwarf_next_lines(dwarf.get(), table, &table, &unit, nullptr, nullptr, &rows, &count) == 0;) {
    for (size_t row = 0; row < count; ++row) {
      Dwarf_Addr address = 0;
      dwarf_lineaddr(dwarf_onesrcline(rows, row), &address);
      dwarf_lineno(dwarf_onesrcline(rows, row), &lines[address / instructionBytes]);
    }
  }
  return lines;
}

}  // namespace

std::vector<MachineInstruction> readMachineCode(const std::string& cubin, const std::string& symbol) {
  const ElfImage elf(cubin);
  const int architecture = cuda::architectureOf(elf);
  const ElfImage::Section* code = elf.find(".text." + symbol);
  if (code == nullptr || architecture < firstWithThisEncoding) return {};
  const std::map<uint64_t, int> lines = linesIn(withPtxLinesAsSourceLines(elf, cubin, *code));
  if (!lines.contains(0)) return {};
  std::vector<MachineInstruction> instructions;
  // The functions that it calls follow it, and then a branch to itself.
  for (int64_t number = 0, end = std::ssize(code->bytes) / instructionBytes; number < end; ++number) {
    const Encoded encoded(code->bytes, number);
    const int64_t target = number + encoded.distance(architecture);
    const bool branches = encoded.opcode() == Encoded::branch;
    if (branches && target == number) break;
    if (encoded.opcode() == Encoded::call && !encoded.isConditional() && target > number + 2)
      end = std::min(end, target);
    MachineInstruction& instruction =
        instructions.emplace_back(encoded.opcode(), std::prev(lines.upper_bound(number))->second);
    if (branches && target >= 0 && target < number && encoded.isConditional()) instruction.loopStart = target;
    instruction.branches = branches || encoded.opcode() == Encoded::exit;
    instruction.usesLocalMemory = encoded.isLocal();
    if (!encoded.usesFrame()) continue;
    instruction.frameWords = encoded.words();
    instruction.stores = encoded.opcode() == Encoded::storeLocal;
    instruction.frameOffset = encoded.offset();
  }
  return instructions;
}

}  // namespace launchlab::engine::estimate
