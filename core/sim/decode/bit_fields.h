#pragma once

#include <map>
#include <optional>

#include "core/sim/code.h"
#include "core/sim/ptx/statement.h"

namespace launchlab::sim {

/// Writing a bit field loads its word, replaces some bits and stores it again, although the other bits may never have
/// been written. Bytes are the least that the checks follow, so the whole word then counts as defined.
class BitFieldWrites {
 public:
  void beginFunction() { m_words.clear(); }
  /// For each statement in turn, once it has become the instructions from `first` on.
  void follow(const ptx::Statement& statement, uint32_t first, Code& code);

 private:
  struct Word {
    ptx::Operand address;
    /// The instruction that has cleared or replaced the field.
    std::optional<uint32_t> replacedAt;
  };

  [[nodiscard]] const Word* wordIn(const ptx::Operand& operand) const;

  /// By the register that holds it.
  std::map<std::string_view, Word> m_words;
};

}  // namespace launchlab::sim
