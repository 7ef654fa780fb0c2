#pragma once

#include <initializer_list>

#include "core/sim/ptx/cursor.h"

namespace launchlab::sim::ptx {

struct Operand {
  enum class Kind : uint8_t { Name, Integer, Float32, Float64, List };
  Kind kind = Kind::Integer;
  /// A register, variable, label or function. "_" is a result that is thrown away.
  std::string_view name;
  /// A number's bits, or the offset in "name+4".
  uint64_t bits = 0;
  /// "!p", or vmad's "-a".
  bool negated = false;
  /// Of "{a, b}", "(a, b)" or "a|b". The brackets of an address are dropped.
  std::vector<Operand> items;
};

/// One instruction, such as "@!p ld.global.f32 r, [a+4]".
struct Statement {
  std::optional<Operand> guard;
  /// "ld.global.f32", "ld", and the rest without their dots.
  std::string_view text;
  std::string_view opcode;
  std::vector<std::string_view> modifiers;
  std::vector<Operand> operands;

  [[nodiscard]] bool has(std::string_view modifier) const;
  /// The first modifier that is among `choices`; empty when none is.
  [[nodiscard]] std::string_view oneOf(std::initializer_list<std::string_view> choices) const;
  /// The modifiers that are types, "pred" included, in order.
  [[nodiscard]] std::vector<std::string_view> types() const;
};

/// Reads up to and including the semicolon.
Statement parseStatement(Cursor& cursor);
Operand parseOperand(Cursor& cursor);

}  // namespace launchlab::sim::ptx
