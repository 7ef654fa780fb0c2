#include "core/sim/decode/bit_fields.h"

namespace launchlab::sim {

const BitFieldWrites::Word* BitFieldWrites::wordIn(const ptx::Operand& operand) const {
  const auto found = m_words.find(operand.name);
  return found != m_words.end() ? &found->second : nullptr;
}

void BitFieldWrites::follow(const ptx::Statement& statement, uint32_t first, Code& code) {
  const std::vector<ptx::Operand>& operands = statement.operands;
  const std::string_view opcode = statement.opcode;
  if (operands.size() < 2 || operands[0].name.empty()) return;
  if (opcode == "ld") {
    m_words[operands[0].name] = {operands[1]};
  } else if (opcode == "st") {
    const Word* word = wordIn(operands[1]);
    // No handler sees to it, so its result is never marked.
    if (word != nullptr && word->replacedAt && word->address.name == operands[0].name &&
        word->address.bits == operands[0].bits)
      code.instructions[*word->replacedAt].taint = Taint::ByHandler;
  } else if (operands.size() > 2 &&
             (opcode == "bfi" || (opcode == "and" && operands[2].kind == ptx::Operand::Kind::Integer))) {
    if (const Word* word = wordIn(operands[opcode == "bfi" ? 2 : 1]))
      m_words[operands[0].name] = {word->address, first};
  } else if (operands.size() > 2 && opcode == "or") {
    for (const Word* word : {wordIn(operands[1]), wordIn(operands[2])})
      if (word != nullptr && word->replacedAt) m_words[operands[0].name] = *word;
  }
}

}  // namespace launchlab::sim
