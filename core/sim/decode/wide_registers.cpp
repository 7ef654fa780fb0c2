#include "core/sim/decode/wide_registers.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/sim/instructions/lanewise.h"

namespace launchlab::sim {
namespace {

uint64_t joinedWords(uint32_t low, uint32_t high) { return low | uint64_t{high} << 32; }
uint64_t wholeHalf(uint64_t half) { return half; }
uint32_t lowerWord(uint64_t half) { return static_cast<uint32_t>(half); }
uint32_t upperWord(uint64_t half) { return static_cast<uint32_t>(half >> 32); }

}  // namespace

void splitWideRegisters(ptx::Statement& statement, Names& names) {
  const std::string_view opcode = statement.opcode;
  if (!isOneOf(opcode, {"mov", "ld", "ldu", "st", "atom"}) || !statement.has("b128") || statement.has("async")) return;
  const size_t address = opcode == "st" ? 0 : 1;
  for (size_t i = 0; i < statement.operands.size(); ++i) {
    ptx::Operand& operand = statement.operands[i];
    if (operand.kind != ptx::Operand::Kind::Name || (opcode != "mov" && i == address)) continue;
    ptx::Operand upper = operand;
    upper.name = names.upperHalfOf(operand.name);
    operand = {.kind = ptx::Operand::Kind::List, .items = {operand, upper}};
  }
  if (opcode != "mov" && opcode != "atom")
    std::ranges::replace(statement.modifiers, std::string_view("b128"), std::string_view("b64"));
}

bool decodeWideMove(Builder& builder) {
  if (builder.statement().opcode != "mov" || !builder.statement().has("b128")) return false;
  const std::vector<ptx::Operand>& to = builder.operand(0).items;
  const std::vector<ptx::Operand>& from = builder.operand(1).items;
  if (std::min(to.size(), from.size()) != 2 || (to.size() + from.size() != 4 && to.size() + from.size() != 6))
    builder.unsupported();
  for (size_t i = 0; i < to.size(); ++i) {
    Handler move = arithmetic::lanewise<wholeHalf>;
    if (from.size() == 4) {
      builder.in(from[2 * i], "b32");
      builder.in(from[(2 * i) + 1], "b32");
      move = arithmetic::lanewise<joinedWords>;
    } else {
      builder.in(from[i * 2 / to.size()], "b64");
      if (to.size() == 4) move = i % 2 == 0 ? arithmetic::lanewise<lowerWord> : arithmetic::lanewise<upperWord>;
    }
    builder.out(to[i], to.size() == 4 ? "b32" : "b64");
    builder.emit(move);
  }
  return true;
}

}  // namespace launchlab::sim
