#pragma once

#include "core/sim/decode/names.h"
#include "core/sim/ptx/statement.h"

namespace launchlab::sim {

/// Turns one statement into instructions. Name the operands with in() and out(), then call emit().
/// Types are PTX's: "s32", "f16x2", "pred".
class Builder {
 public:
  Builder(Code& code, RegisterFile& registers, Names& names) : m_code(code), m_registers(registers), m_names(names) {}

  void begin(const ptx::Statement& statement, uint32_t site, int ptxLine);

  [[nodiscard]] const ptx::Statement& statement() const { return *m_statement; }
  /// The statement's operand at this position. Throws an InputError when it has too few.
  [[nodiscard]] const ptx::Operand& operand(size_t position) const;

  /// Appends to Instruction::in a slot of `type`'s width. It sees to literals, special registers, the addresses of
  /// variables, "!p", and registers of another width.
  void in(const ptx::Operand& operand, std::string_view type);
  /// Appends to Instruction::out. It sees to "_", and extends the result into a wider register.
  void out(const ptx::Operand& operand, std::string_view type);
  /// Whether it is a 64-bit register.
  bool isWide(const ptx::Operand& operand);
  bool isPredicate(const ptx::Operand& operand);
  /// A register of the simulator's own, by a name that PTX cannot have, such as "#carry". It is 32 bits wide.
  ptx::Operand hiddenRegister(std::string_view name);

  /// Ends one instruction, which gets the statement's guard. The reference is valid until the next in() or out().
  Instruction& emit(Handler run, uint64_t flags = 0);

  /// Throws an UnsupportedError that names the instruction and its line.
  [[noreturn]] void unsupported() const { refuse(m_statement->text); }

 private:
  [[noreturn]] void refuse(std::string_view what) const;
  RegisterSlot valueOf(const ptx::Operand& operand, uint32_t width);
  RegisterSlot temporary(uint32_t width);
  /// Runs `handler` first, into a temporary.
  RegisterSlot prepare(Handler handler, std::vector<Slot> inputs, uint32_t width, uint64_t offset = 0);

  Code& m_code;
  RegisterFile& m_registers;
  Names& m_names;
  const ptx::Statement* m_statement = nullptr;
  int m_ptxLine = 0;
  /// The statement's guard and site, with no operands.
  Instruction m_blank;
  Instruction m_next;
  std::vector<Instruction> m_afterwards;
  /// By width. They are used afresh by each statement.
  std::map<uint32_t, std::vector<RegisterSlot>> m_temporaries;
  std::map<uint32_t, size_t> m_temporariesUsed;
};

}  // namespace launchlab::sim
