#include "core/sim/decode/paths.h"

#include <set>

namespace launchlab::sim {
namespace {

std::vector<uint32_t> nextAfter(const Code& code, uint32_t pc) {
  const Instruction& instruction = code.instructions[pc];
  const Flow flow = instruction.flow;
  std::vector<uint32_t> next;
  if (flow == Flow::Branch) next = {static_cast<uint32_t>(instruction.offset)};
  if (flow == Flow::JumpTable) next = code.jumpTables[instruction.flags];
  const bool leaves = flow == Flow::Branch || flow == Flow::JumpTable || flow == Flow::Return || flow == Flow::Exit;
  if (!leaves || instruction.guard != 0) next.push_back(pc + 1);
  return next;
}

}  // namespace

Edges successorsOf(const Code& code) {
  Edges successors(code.instructions.size());
  for (uint32_t pc = 0; pc < successors.size(); ++pc) successors[pc] = nextAfter(code, pc);
  return successors;
}

Edges reversed(const Edges& edges) {
  Edges result(edges.size());
  for (uint32_t pc = 0; pc < edges.size(); ++pc)
    for (const uint32_t next : edges[pc]) result[next].push_back(pc);
  return result;
}

std::vector<bool> jumpTargetsOf(const Code& code) {
  std::vector<bool> isTarget(code.instructions.size());
  for (const Instruction& instruction : code.instructions)
    if (instruction.flow == Flow::Branch) isTarget[instruction.offset] = true;
  for (const std::vector<uint32_t>& table : code.jumpTables)
    for (const uint32_t pc : table) isTarget[pc] = true;
  for (const auto& [address, function] : code.functions) isTarget[function.entry] = true;
  return isTarget;
}

bool leadsTo(const Code& code, uint32_t from, uint32_t to, const std::function<bool(const Instruction&)>& blocks) {
  std::set<uint32_t> seen;
  for (std::vector<uint32_t> open{from}; !open.empty();) {
    const uint32_t pc = open.back();
    open.pop_back();
    for (const uint32_t next : nextAfter(code, pc)) {
      if (next == to) return true;
      if (seen.insert(next).second && !blocks(code.instructions[next])) open.push_back(next);
    }
  }
  return false;
}

}  // namespace launchlab::sim
