#include "core/engine/debug/debug_symbols.h"

#include "core/engine/debug/debug_build.h"
#include "core/engine/debug/ptx_dwarf.h"
#include "core/sim/address.h"
#include "core/sim/decode/paths.h"

namespace launchlab::engine {
namespace {

using HomeKind = ValueHome::Kind;

struct PcRange {
  uint32_t begin = 0;
  uint32_t end = 0;
};

/// A register's number spells its name.
std::string registerNamed(uint64_t number) {
  std::string name;
  for (; number != 0; number >>= 8) name.insert(0, 1, static_cast<char>(number));
  return name;
}

std::optional<PcRange> rangeOfEntry(Dwarf_Die entry) {
  Dwarf_Addr low = 0;
  Dwarf_Addr high = 0;
  if (dwarf_lowpc(&entry, &low) != 0 || dwarf_highpc(&entry, &high) != 0) return std::nullopt;
  const auto begin = PtxDwarf::pcAt(low);
  const auto end = PtxDwarf::pcAt(high);
  return begin && end && *begin <= *end ? std::optional(PcRange{*begin, *end}) : std::nullopt;
}

/// A function's returns all jump to one ending, which takes the line of whichever comes last in the text.
void disownSharedEndings(const sim::Code& code, std::vector<bool>& hasOwnLine) {
  const std::vector<bool> isTarget = jumpTargetsOf(code);
  for (const sim::Instruction& last : code.instructions) {
    if (last.flow != sim::Flow::Return) continue;
    const auto continuesTheLine = [&](uint32_t pc) {
      return pc != 0 && (code.instructions[pc - 1].site == last.site || code.instructions[pc - 1].site == 0);
    };
    uint32_t first = last.pc;
    while (!isTarget[first] && continuesTheLine(first)) --first;
    if (continuesTheLine(first) && code.instructions[first - 1].flow == sim::Flow::Branch)
      std::fill(hasOwnLine.begin() + first, hasOwnLine.begin() + last.pc + 1, false);
  }
}

class SymbolReader {
 public:
  SymbolReader(DebugSymbols& symbols, const sim::Code& code, const sim::DecodedNames& names, std::string_view ptx)
      : m_symbols(symbols), m_code(code), m_names(names), m_dwarf(ptx, names.labels) {
    for (const sim::Instruction& instruction : code.instructions)
      for (const sim::Slot slot : instruction.out) m_firstSet.try_emplace(slot, instruction.pc + 1);
  }

  void read() {
    for (const Dwarf_Die& unit : m_dwarf.units()) readOutsideCode(unit, 0);
  }

 private:
  void readOutsideCode(Dwarf_Die parent, int depth) {
    for (Dwarf_Die& entry : dwarf::childrenOf(parent)) {
      const int tag = dwarf_tag(&entry);
      const std::optional<PcRange> range = tag == DW_TAG_subprogram ? rangeOfEntry(entry) : std::nullopt;
      const auto meanings = range ? m_names.meanings.find(range->begin) : m_names.meanings.end();
      if (tag == DW_TAG_variable) noteArray(dwarf::textOfEntry(entry), dwarf::typeOfEntry(entry));
      if (range && meanings != m_names.meanings.end()) {
        m_meanings = &meanings->second;
        m_entry = range->begin;
        readScope(entry, *range, std::nullopt, 0, 0);
      } else if (tag != DW_TAG_subprogram && depth < dwarf::deepestType) {
        readOutsideCode(entry, depth + 1);
      }
    }
  }

  void readScope(Dwarf_Die entry, PcRange range, std::optional<uint32_t> parent, uint16_t inlineDepth, int depth) {
    const auto scope = static_cast<uint32_t>(m_symbols.scopes.size());
    m_symbols.scopes.push_back(
        {parent.value_or(scope), parent ? m_symbols.scopes[*parent].function : std::string(dwarf::textOfEntry(entry))});
    m_symbols.inlineDepths.push_back(inlineDepth);
    std::fill(m_symbols.scopeAt.begin() + range.begin, m_symbols.scopeAt.begin() + range.end, scope);
    for (Dwarf_Die& child : dwarf::childrenOf(entry)) {
      const int tag = dwarf_tag(&child);
      const std::optional<PcRange> inner = depth < dwarf::deepestType ? rangeOfEntry(child) : std::nullopt;
      if (tag == DW_TAG_variable || tag == DW_TAG_formal_parameter) readVariable(child, scope, range);
      if (tag == DW_TAG_lexical_block && inner) readScope(child, *inner, scope, inlineDepth, depth + 1);
      if (tag == DW_TAG_inlined_subroutine && inner) readScope(child, *inner, std::nullopt, inlineDepth + 1, depth + 1);
    }
  }

  void noteArray(std::string_view name, std::optional<Dwarf_Die> type) {
    if (const std::optional<DeclaredArray> array = declaredArrayOf(type)) m_symbols.arrays.emplace(name, *array);
  }

  void readVariable(Dwarf_Die entry, uint32_t scope, PcRange scopeRange) {
    const std::string name(dwarf::textOfEntry(entry));
    std::optional<Dwarf_Die> type = dwarf::typeOfEntry(entry);
    std::optional<Dwarf_Die> bare = dwarf::peeled(type).entry;
    if (!bare || name.empty()) return;
    if (name.starts_with(shapeHintPrefix))
      return noteArray(name.substr(shapeHintPrefix.size()), dwarf::typeOfEntry(*bare));
    if (dwarf_hasattr(&entry, DW_AT_MIPS_linkage_name) != 0) return noteArray(name, type);

    std::vector<std::pair<uint32_t, ValueHome>> moves;
    ValueHome home = homesOf(entry, moves);
    if (home.kind == HomeKind::None && moves.empty()) return;
    const uint32_t setAt = home.kind == HomeKind::Register ? firstSetOf(home) : 0;
    // What a reference or `this` leads to says more than its address does.
    if (home.kind == HomeKind::Register && (dwarf_tag(&*bare) == DW_TAG_reference_type || name == "this")) {
      home.kind = HomeKind::AtRegister;
      type = dwarf::typeOfEntry(*bare);
    }
    const bool isParameter = dwarf_tag(&entry) == DW_TAG_formal_parameter;
    const auto first = static_cast<uint32_t>(m_symbols.variables.size());
    for (auto& [variable, offset] : partsOfType(type)) {
      variable.name.insert(0, name);
      variable.line = isParameter ? 0 : static_cast<int>(dwarf::numberOfEntry(entry, DW_AT_decl_line).value_or(0));
      m_symbols.scopes[scope].variables.push_back(m_symbols.variables.size());
      m_symbols.variables.push_back(std::move(variable));
      m_symbols.sources.push_back({home, offset, setAt});
    }
    const auto end = static_cast<uint32_t>(m_symbols.variables.size());
    // A loop's body starts each round without the last round's values.
    if (!moves.empty() && moves.front().first >= scopeRange.begin)
      m_symbols.latches[scopeRange.begin].push_back({first, end});
    for (const auto& [pc, moved] : moves) m_symbols.latches[pc].push_back({first, end, moved});
  }

  [[nodiscard]] uint32_t firstSetOf(const ValueHome& home) const {
    const auto found = m_firstSet.find(home.slot.slot);
    return found != m_firstSet.end() ? found->second : UINT32_MAX;
  }

  /// Returns its one home, or else lists where it moves to at which pc.
  ValueHome homesOf(Dwarf_Die entry, std::vector<std::pair<uint32_t, ValueHome>>& moves) const {
    if (const auto constant = constantOf(entry)) return {.kind = HomeKind::Constant, .number = *constant};
    Dwarf_Attribute attribute;
    if (dwarf_attr(&entry, DW_AT_location, &attribute) == nullptr) return {};
    Dwarf_Addr base = 0;
    Dwarf_Addr begin = 0;
    Dwarf_Addr end = 0;
    Dwarf_Op* operations = nullptr;
    size_t count = 0;
    for (ptrdiff_t next = 0;
         (next = dwarf_getlocations(&attribute, next, &base, &begin, &end, &operations, &count)) > 0;) {
      const ValueHome home = homeOf({operations, count});
      std::optional<uint32_t> pc = PtxDwarf::pcAt(begin);
      if (!pc) return home;
      // A parameter's range starts before it is loaded.
      if (*pc == m_entry && home.kind == HomeKind::Register) pc = firstSetOf(home);
      if (*pc < m_code.instructions.size()) moves.emplace_back(*pc, home);
    }
    return {};
  }

  static std::optional<uint64_t> constantOf(Dwarf_Die entry) {
    Dwarf_Attribute attribute;
    Dwarf_Block block;
    if (dwarf_formblock(dwarf_attr(&entry, DW_AT_const_value, &attribute), &block) != 0)
      return dwarf::numberOfEntry(entry, DW_AT_const_value);
    uint64_t bits = 0;
    std::memcpy(&bits, block.data, std::min(block.length, sizeof bits));
    return bits;
  }

  [[nodiscard]] ValueHome homeOf(std::span<const Dwarf_Op> operations) const {
    if (operations.empty() || std::ranges::count(operations, DW_OP_piece, &Dwarf_Op::atom) != 0) return {};
    const Dwarf_Op& first = operations[0];
    if (first.atom == DW_OP_constu || first.atom == DW_OP_consts)
      return {.kind = HomeKind::Constant, .number = first.number};
    if (first.atom >= DW_OP_lit0 && first.atom <= DW_OP_lit31)
      return {.kind = HomeKind::Constant, .number = static_cast<uint64_t>(first.atom - DW_OP_lit0)};
    const bool namesARegister = first.atom == DW_OP_regx || first.atom == DW_OP_bregx;
    if (!namesARegister && first.atom != DW_OP_addr) return {};
    const auto found =
        m_meanings->find(namesARegister ? registerNamed(first.number) : std::string(m_dwarf.symbolAt(first.number)));
    if (found == m_meanings->end() || namesARegister != (found->second.kind == sim::Meaning::Kind::Register)) return {};
    const sim::Meaning& meaning = found->second;
    const uint64_t further =
        operations.size() > 1 && operations[1].atom == DW_OP_plus_uconst ? operations[1].number : 0;
    switch (meaning.kind) {
      case sim::Meaning::Kind::Address: return {.kind = HomeKind::Fixed, .number = meaning.value + further};
      case sim::Meaning::Kind::Local: return {.kind = HomeKind::Frame, .number = meaning.value + further};
      case sim::Meaning::Kind::Parameter: return {.kind = HomeKind::FrameParameters, .number = meaning.value + further};
      case sim::Meaning::Kind::Register: break;
    }
    const bool isValue = first.atom == DW_OP_regx || operations.back().atom == DW_OP_stack_value;
    if (isValue && (first.number2 != 0 || operations.size() > 2)) return {};
    return {isValue ? HomeKind::Register : HomeKind::AtRegister,
            {static_cast<sim::Slot>(meaning.value), meaning.bytes},
            first.number2};
  }

  DebugSymbols& m_symbols;
  const sim::Code& m_code;
  const sim::DecodedNames& m_names;
  PtxDwarf m_dwarf;
  /// By slot, the pc after the first instruction that writes it.
  std::map<sim::Slot, uint32_t> m_firstSet;
  /// Of the function that is being read.
  const sim::Meanings* m_meanings = nullptr;
  uint32_t m_entry = 0;
};

}  // namespace

DebugSymbols::DebugSymbols(sim::LoadedModule& module, std::string_view ptx, const std::string& kernel) {
  sim::Code code;
  sim::DecodedNames names;
  decodeAlone(module, kernel, code, {}, &names);
  scopeAt.resize(code.instructions.size());
  latches.resize(code.instructions.size());
  hasOwnLine = names.hasOwnLine;
  hasOwnLine.resize(code.instructions.size());
  for (const sim::Instruction& instruction : code.instructions)
    if (instruction.site == 0) hasOwnLine[instruction.pc] = false;
  disownSharedEndings(code, hasOwnLine);
  SymbolReader(*this, code, names, ptx).read();
}

}  // namespace launchlab::engine
