#include "core/sim/decode/decoder.h"

#include <fmt/core.h>

#include "core/base/error.h"
#include "core/sim/decode/bit_fields.h"
#include "core/sim/decode/source_map.h"
#include "core/sim/decode/wide_registers.h"
#include "core/sim/device/clocks.h"
#include "core/sim/device/runtime_calls.h"
#include "core/sim/instructions/families.h"
#include "core/sim/instructions/lanewise.h"
#include "core/sim/machine.h"
#include "core/sim/ptx/triton.h"
#include "core/sim/textures/instructions.h"

namespace launchlab::sim {
namespace {

void refuseToRun(Registers /*registers*/, const Instruction& instruction, Mask /*active*/, Warp& warp) {
  throw UnsupportedError(warp.machine->code.refusals[instruction.flags]);
}

/// The places that name a function other than to call it.
std::vector<ptx::Tokens> addressesTakenIn(const ptx::Module& module) {
  std::vector<ptx::Tokens> places;
  const auto search = [&](ptx::Tokens text) {
    bool isInACall = false;
    for (size_t at = 0; at < text.size(); ++at) {
      isInACall = text[at].text != ";" && (isInACall || text[at].text == "call" || text[at].text.starts_with("call."));
      if (!isInACall && module.functions().contains(text[at].text)) places.push_back(text.subspan(at, 1));
    }
  };
  for (const auto& [name, variable] : module.variables()) search(variable.initializer);
  for (const auto& [name, function] : module.functions()) search(function.body);
  return places;
}

/// The kernel first. A function counts as reachable when its name appears in code, or in a table that code mentions. A
/// call through a pointer can reach any whose address is taken, since another kernel or the host may have passed it on.
std::vector<const ptx::Function*> reachableFrom(const ptx::Module& module, const ptx::Function& kernel,
                                                std::vector<std::string>& variables) {
  std::vector<const ptx::Function*> functions{&kernel};
  std::set<std::string_view> seen{kernel.name};
  std::vector<ptx::Tokens> unread{kernel.body};
  for (size_t i = 0; i < unread.size(); ++i) {
    for (const ptx::Token& token : ptx::Tokens(unread[i])) {
      if (token.text == ".callprototype" && seen.insert(token.text).second)
        std::ranges::copy(addressesTakenIn(module), std::back_inserter(unread));
      const auto function = module.functions().find(token.text);
      if (function != module.functions().end() && !function->second.isKernel && seen.insert(token.text).second) {
        functions.push_back(&function->second);
        unread.push_back(function->second.body);
      }
      if (const auto variable = module.variables().find(token.text);
          variable != module.variables().end() && seen.insert(token.text).second) {
        unread.push_back(variable->second.initializer);
        if (variable->second.space != "shared") variables.emplace_back(token.text);
      }
    }
  }
  return functions;
}

class Decoder {
 public:
  Decoder(LoadedModule& module, Code& code, const StatementSink& decoded, DecodedNames* names)
      : m_module(module),
        m_decoded(decoded),
        m_kept(names),
        m_code(code),
        m_registers(code),
        m_names(module, code, m_registers),
        m_sources(module, code),
        m_builder(code, m_registers, m_names) {}

  void begin(std::span<const ptx::Function* const> functions) { m_names.placeShared(functions); }

  void decode(const ptx::Function& function) {
    FunctionCode& decoded = m_code.functions[m_module.addressOf(function.name).value()];
    decoded.entry = here();
    m_code.kernel = &decoded;
    m_inKernel = function.isKernel;
    m_names.beginFunction(function, decoded);
    m_sources.beginFunction(function.body);
    m_labelScopes.assign(1, {});
    m_plainLoads.clear();
    m_bitFields.beginFunction();
    ptx::Cursor cursor(function.body);
    while (!cursor.done()) decodeItem(cursor);
    if (m_kept != nullptr) m_kept->meanings[decoded.entry] = m_names.outermost();
    m_code.instructions.push_back({.run = doNothing, .flow = m_inKernel ? Flow::Exit : Flow::Return});
    if (const std::vector<Reference> unresolved = closeLabelScope(); !unresolved.empty())
      throw InputError(fmt::format("PTX: {} has no label {}.", function.name, unresolved[0].label));
  }

  void finish() {
    m_code.parameterAddress = m_module.parameterAddress();
    m_code.isFromTriton = ptx::isFromTriton(m_module.ptx());
    bool exchanges = false;
    for (uint32_t pc = 0; Instruction & instruction : m_code.instructions) {
      instruction.pc = pc++;
      exchanges = exchanges || instruction.effect == Effect::AsksTheWarp;
    }
    while (exchanges && m_code.spareSlots.size() < 6) m_code.spareSlots.push_back(m_registers.allocate(8).slot);
  }

 private:
  struct Reference {
    std::string_view label;
    std::function<void(uint32_t)> resolve;
  };
  /// Inline assembly reuses its labels inside braces.
  struct LabelScope {
    std::map<std::string_view, uint32_t> labels;
    std::vector<Reference> references;
  };

  [[nodiscard]] uint32_t here() const { return m_code.instructions.size(); }

  std::vector<Reference> closeLabelScope() {
    LabelScope scope = std::move(m_labelScopes.back());
    m_labelScopes.pop_back();
    std::erase_if(scope.references, [&](const Reference& reference) {
      if (scope.labels.contains(reference.label)) reference.resolve(scope.labels[reference.label]);
      return scope.labels.contains(reference.label);
    });
    return scope.references;
  }

  void decodeItem(ptx::Cursor& cursor) {
    const std::string_view word = cursor.peek();
    if (cursor.accept("{")) {
      m_names.openScope();
      m_labelScopes.emplace_back();
    } else if (cursor.accept("}")) {
      m_names.closeScope();
      for (Reference& reference : closeLabelScope()) m_labelScopes.back().references.push_back(std::move(reference));
    } else if (cursor.accept(".loc")) {
      m_sources.follow(cursor.restOfLine());
    } else if (word.starts_with(".reg") || word.starts_with(".local") || word.starts_with(".param") ||
               word.starts_with(".shared")) {
      m_names.declare(cursor);
    } else if (word.starts_with('.') || word == ";") {
      cursor.until(";");
    } else if (cursor.peek(1) == ":") {
      cursor.until(":");
      m_labelScopes.back().labels[word] = here();
      if (m_kept != nullptr) m_kept->labels.emplace(word, here());
      if (cursor.accept(".branchtargets")) readJumpTable(word, cursor.until(";"));
    } else {
      const int line = cursor.line();
      if (m_kept != nullptr) m_kept->hasOwnLine.resize(here());
      decodeOrRefuse(ptx::parseStatement(cursor), line);
      if (m_kept != nullptr) m_kept->hasOwnLine.resize(here(), m_sources.isOnOwnLine());
    }
  }

  void readJumpTable(std::string_view name, ptx::Tokens labels) {
    const size_t table = m_jumpTables[name] = m_code.jumpTables.size();
    m_code.jumpTables.emplace_back();
    for (const ptx::Token& label : labels) {
      if (label.text == ",") continue;
      m_labelScopes.back().references.push_back({label.text, [this, table, i = m_code.jumpTables[table].size()](
                                                                 uint32_t pc) { m_code.jumpTables[table][i] = pc; }});
      m_code.jumpTables[table].push_back(0);
    }
  }

  void decodeOrRefuse(ptx::Statement statement, int line) {
    splitWideRegisters(statement, m_names);
    const uint32_t first = here();
    const uint32_t site = m_sources.siteAt(line);
    m_builder.begin(statement, site, line);
    try {
      decodeStatement(statement, first);
      m_bitFields.follow(statement, first, m_code);
      if (m_decoded) m_decoded(statement, first);
    } catch (const UnsupportedError& refusal) {
      m_code.instructions.resize(first);
      m_code.refusals.emplace_back(refusal.what());
      m_builder.begin(statement, site, line);
      m_builder.emit(refuseToRun, m_code.refusals.size() - 1).effect = Effect::Refuses;
    }
  }

  void decodeStatement(const ptx::Statement& statement, uint32_t first) {
    if (!(decodeJump(statement) || decodeWideMove(m_builder) || decodeSleep(m_builder) || decodeMbarrier(m_builder) ||
          decodeCluster(m_builder) || decodeAsyncStore(m_builder) || decodeSynchronisation(m_builder) ||
          decodeLoadOrStore(m_builder) || decodeBulk(m_builder) || decodeAsyncCopy(m_builder) ||
          decodeAtomic(m_builder) || decodeSpaces(m_builder) || decodeWarpExchange(m_builder) ||
          decodeMatrix(m_builder) || texture::decodeFetch(m_builder) || texture::decodeSurface(m_builder) ||
          arithmetic::decodeArithmetic(m_builder)))
      m_builder.unsupported();
    m_code.reachesPeers = m_code.reachesPeers || statement.opcode == "mapa" || statement.has("multicast::cluster");
    for (uint32_t pc = first; pc < here(); ++pc) {
      Instruction& instruction = m_code.instructions[pc];
      if (instruction.in.size() == 2 && statement.has("pred") &&
          (statement.opcode == "and" || statement.opcode == "or"))
        instruction.taint = statement.opcode == "and" ? Taint::And : Taint::Or;
      instruction.scope = scopeOf(statement);
      if (instruction.taint < Taint::ByHandler) continue;
      // The plain read that starts a compare-and-swap loop is part of the atomic, not a race with it.
      if (statement.opcode == "ld") m_plainLoads.emplace(statement.operands[1].name, pc);
      if (statement.opcode == "atom" && statement.has("cas"))
        for (auto [load, end] = m_plainLoads.equal_range(statement.operands[1].name); load != end; ++load)
          m_code.instructions[load->second].flags = static_cast<uint64_t>(Strength::Atomic);
    }
  }

  bool decodeJump(const ptx::Statement& statement) {
    if (statement.opcode == "bra") {
      m_labelScopes.back().references.push_back({m_builder.operand(0).name, [this, pc = here()](uint32_t target) {
                                                   m_code.instructions[pc].offset = target;
                                                 }});
      m_builder.emit(doNothing).flow = Flow::Branch;
    } else if (statement.opcode == "brx") {
      if (!m_jumpTables.contains(m_builder.operand(1).name)) m_builder.unsupported();
      m_builder.in(m_builder.operand(0), "u32");
      m_builder.emit(doNothing, m_jumpTables[m_builder.operand(1).name]).flow = Flow::JumpTable;
    } else if (statement.opcode == "ret" || statement.opcode == "exit") {
      m_builder.emit(doNothing).flow = m_inKernel || statement.opcode == "exit" ? Flow::Exit : Flow::Return;
    } else if (statement.opcode == "call") {
      decodeCall(statement);
    } else {
      return false;
    }
    return true;
  }

  std::vector<ParameterSpan> spansOf(const ptx::Operand& list) {
    std::vector<ParameterSpan> spans;
    for (const ptx::Operand& item : list.items) {
      const std::optional<Meaning> meaning = m_names.find(item.name);
      if (!meaning || meaning->kind != Meaning::Kind::Parameter) m_builder.unsupported();
      spans.push_back({static_cast<uint32_t>(meaning->value), meaning->bytes});
    }
    return spans;
  }

  void decodeCall(const ptx::Statement& statement) {
    const size_t position = m_builder.operand(0).kind == ptx::Operand::Kind::List ? 1 : 0;
    const ptx::Operand& callee = m_builder.operand(position);
    const size_t call = m_code.calls.size();
    m_code.calls.push_back({spansOf(statement.operands[0]), position + 1 < statement.operands.size()
                                                                ? spansOf(statement.operands[position + 1])
                                                                : std::vector<ParameterSpan>{}});
    m_code.usesFrames = true;
    if (callee.name == "vprintf") {
      m_builder.emit(printFormatted, call);
    } else if (callee.name == "__assertfail") {
      m_builder.emit(failAssertion, call).flow = Flow::Exit;
    } else if (m_module.ptx().functions().contains(callee.name) ||
               !decodeRuntimeCall(m_builder, m_code, callee.name, call)) {
      m_builder.in(callee, "u64");
      m_builder.emit(doNothing, call).flow = Flow::Call;
    }
  }

  LoadedModule& m_module;
  const StatementSink& m_decoded;
  DecodedNames* m_kept;
  Code& m_code;
  RegisterFile m_registers;
  Names m_names;
  SourceMap m_sources;
  Builder m_builder;
  BitFieldWrites m_bitFields;
  bool m_inKernel = false;
  std::vector<LabelScope> m_labelScopes;
  std::map<std::string_view, size_t> m_jumpTables;
  /// By the register that holds their address.
  std::multimap<std::string_view, uint32_t> m_plainLoads;
};

}  // namespace

void decodeAlone(LoadedModule& module, std::string_view kernel, Code& code, const StatementSink& decoded,
                 DecodedNames* names) {
  const auto found = module.ptx().functions().find(kernel);
  if (found == module.ptx().functions().end() || !found->second.isKernel)
    throw InputError(fmt::format("PTX: there is no kernel {}.", kernel));
  const std::vector<const ptx::Function*> functions = reachableFrom(module.ptx(), found->second, code.variables);
  Decoder decoder(module, code, decoded, names);
  decoder.begin(functions);
  std::for_each(functions.rbegin(), functions.rend(),
                [&](const ptx::Function* function) { decoder.decode(*function); });
  decoder.finish();
  code.symbol = kernel;
  studyClockReads(code);
  code.requiredCluster = found->second.requiredCluster;
  markAddressReuse(code);
  findUnsetRegisters(code);
}

}  // namespace launchlab::sim
