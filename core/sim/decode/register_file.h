#pragma once

#include "core/sim/code.h"
#include "core/sim/ptx/statement.h"

namespace launchlab::sim {

/// Hands out a kernel's slots. A width is in bytes, and zero means a predicate.
class RegisterFile {
 public:
  explicit RegisterFile(Code& code);

  RegisterSlot allocate(uint32_t width);
  Slot constant(uint64_t bits, uint32_t width);
  /// A 32-bit special register such as "%tid.x"; nothing for other names.
  std::optional<Slot> special(std::string_view name);

 private:
  Code& m_code;
  std::map<std::pair<uint64_t, uint32_t>, Slot> m_constants;
  std::map<std::string_view, Slot> m_specials;
};

/// 0, 4 or 8: the width of the slot that holds this type.
uint32_t widthOf(std::string_view type);

/// A literal as `type` holds it.
uint64_t literalBits(const ptx::Operand& literal, std::string_view type);

}  // namespace launchlab::sim
