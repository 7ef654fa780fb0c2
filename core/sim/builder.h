#pragma once

#include "core/sim/instruction.h"
#include "core/sim/ptx/statement.h"

namespace launchlab::sim {

/// Turns one statement into instructions. Name the operands with in() and out(), then call emit().
/// Types are PTX's: "s32", "f16x2", "pred".
class Builder {
 public:
  virtual ~Builder() = default;

  [[nodiscard]] virtual const ptx::Statement& statement() const = 0;
  /// The statement's operand at this position. Throws an InputError when it has too few.
  [[nodiscard]] virtual const ptx::Operand& operand(size_t position) const = 0;

  /// Appends to Instruction::in a slot of `type`'s width. It sees to literals, special registers, the addresses of
  /// variables, "!p", and registers of another width.
  virtual void in(const ptx::Operand& operand, std::string_view type) = 0;
  /// Appends to Instruction::out. It sees to "_", and extends the result into a wider register.
  virtual void out(const ptx::Operand& operand, std::string_view type) = 0;
  /// Whether it is a 64-bit register.
  virtual bool isWide(const ptx::Operand& operand) = 0;
  virtual bool isPredicate(const ptx::Operand& operand) = 0;
  /// A register of the simulator's own, by a name that PTX cannot have, such as "#carry". It is 32 bits wide.
  virtual ptx::Operand hiddenRegister(std::string_view name) = 0;

  /// Ends one instruction, which gets the statement's guard. The reference is valid until the next in() or out().
  virtual Instruction& emit(Handler run, uint64_t flags = 0) = 0;

  /// Throws an UnsupportedError that names the instruction and its line.
  [[noreturn]] virtual void unsupported() const = 0;
};

}  // namespace launchlab::sim
