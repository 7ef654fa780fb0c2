#include "core/sim/ptx/memory_use.h"

#include <set>

#include "core/base/text.h"
#include "core/sim/ptx/statement.h"

namespace launchlab::sim::ptx {
namespace {

/// Which names' values flow into which, in any order, and which of them are used as addresses.
class AddressFlow {
 public:
  explicit AddressFlow(Tokens body) {
    for (Cursor cursor(body); !cursor.done();) {
      if (cursor.accept("{") || cursor.accept("}")) continue;
      if (cursor.accept(".loc"))
        cursor.restOfLine();
      else if (cursor.peek().starts_with('.') || cursor.peek() == ";")
        cursor.until(";");
      else if (cursor.peek(1) == ":")
        cursor.until(":");
      else
        add(parseStatement(cursor));
    }
  }

  [[nodiscard]] MemoryUse useOf(std::string_view root) const {
    MemoryUse use;
    std::set<std::string_view> seen{root};
    for (std::vector<std::string_view> open{root}; !open.empty();) {
      const auto found = m_names.find(open.back());
      open.pop_back();
      if (found == m_names.end()) continue;
      use = {use.reads || found->second.use.reads, use.writes || found->second.use.writes};
      for (const std::string_view next : found->second.feeds)
        if (seen.insert(next).second) open.push_back(next);
    }
    return use;
  }

 private:
  struct Name {
    MemoryUse use;
    std::vector<std::string_view> feeds;
  };

  void mark(const Operand& operand, MemoryUse use) {
    for (const Operand& item : operand.items) mark(item, use);
    if (operand.kind != Operand::Kind::Name) return;
    MemoryUse& known = m_names[operand.name].use;
    known = {known.reads || use.reads, known.writes || use.writes};
  }

  void connect(const Operand& from, const Operand& to) {
    for (const Operand& item : from.items) connect(item, to);
    if (from.kind != Operand::Kind::Name) return;
    for (const Operand& item : to.items) connect(from, item);
    if (to.kind == Operand::Kind::Name) m_names[from.name].feeds.push_back(to.name);
  }

  void add(const Statement& statement) {
    const std::string_view opcode = statement.opcode;
    const std::vector<Operand>& operands = statement.operands;
    if (operands.size() < 2 || opcode == "setp") return;
    const bool isLoad = isOneOf(opcode, {"ld", "ldu"}) && !statement.has("param");
    if (isLoad || statement.text.starts_with("wmma.load") || statement.text.starts_with("cp.async.c")) {
      mark(operands[1], {.reads = true});
    } else if (opcode == "st" || statement.text.starts_with("wmma.store")) {
      mark(operands[0], {.writes = true});
      mark(operands[1], {true, true});
    } else if (statement.text.starts_with("cp.async.bulk")) {
      // A store reads its tensor map.
      if (!statement.has("prefetch")) mark(operands[0], {statement.has("tensor"), true});
      mark(operands[1], {.reads = true});
    } else if (isOneOf(opcode, {"atom", "red", "cp", "call", "multimem", "tensormap"})) {
      for (size_t i = opcode == "atom" ? 1 : 0; i < operands.size(); ++i) mark(operands[i], {true, true});
    } else {
      for (size_t i = 1; i < operands.size(); ++i) connect(operands[i], operands[0]);
    }
  }

  std::map<std::string_view, Name> m_names;
};

}  // namespace

std::map<std::string_view, MemoryUse> memoryUses(const Module& module, const Function& function) {
  const AddressFlow flow(function.body);
  std::map<std::string_view, MemoryUse> uses;
  for (const Variable& parameter : function.parameters) uses[parameter.name] = flow.useOf(parameter.name);
  for (const auto& [name, variable] : module.variables()) uses[name] = flow.useOf(name);
  return uses;
}

}  // namespace launchlab::sim::ptx
