#pragma once

#include "core/sim/decode/loaded_module.h"
#include "core/sim/decode/register_file.h"
#include "core/sim/decode/shared_layout.h"

namespace launchlab::sim {

/// What a name in a function's body stands for.
struct Meaning {
  enum class Kind : uint8_t { Register, Address, Local, Parameter };
  Kind kind = Kind::Register;
  /// A slot, an address, or an offset in the frame.
  uint64_t value = 0;
  /// A register's width, or a variable's size.
  uint32_t bytes = 0;
};

using Meanings = std::map<std::string_view, Meaning>;

/// The declarations in force at a point of a kernel or its callees. A register gets its slot when first used.
class Names {
 public:
  Names(LoadedModule& module, Code& code, RegisterFile& registers)
      : m_module(module), m_code(code), m_registers(registers) {}

  /// Call it first, with the kernel and then its callees.
  void placeShared(std::span<const ptx::Function* const> functions) {
    m_shared = layOutShared(m_module, functions, m_code.sharedArrays);
  }
  void beginFunction(const ptx::Function& function, FunctionCode& decoded);
  void openScope() { m_scopes.emplace_back(); }
  void closeScope() { m_scopes.pop_back(); }
  /// Reads a .reg, .local, .param or .shared declaration.
  void declare(ptx::Cursor& cursor);
  void declareHidden(std::string_view name) { m_scopes.front().widths.emplace(name, 4); }
  /// A name for the upper 64 bits of a 128-bit register, whose own name stands for the lower.
  std::string_view upperHalfOf(std::string_view name);
  std::optional<Meaning> find(std::string_view name);
  /// Those that the function has declared or used so far, outside any braces.
  [[nodiscard]] const Meanings& outermost() const { return m_scopes.front().meanings; }

 private:
  struct Scope {
    Meanings meanings;
    /// Of registers, and of families such as "%r<30>".
    std::map<std::string_view, uint32_t> widths;
    std::map<std::string_view, uint32_t> familyWidths;
  };

  ParameterSpan placeInFrame(const ptx::Variable& variable, bool isParameter);

  LoadedModule& m_module;
  Code& m_code;
  RegisterFile& m_registers;
  FunctionCode* m_function = nullptr;
  std::vector<Scope> m_scopes;
  /// By the slot of the lower half.
  std::map<uint64_t, std::string> m_upperHalves;
  SharedAddresses m_shared;
};

}  // namespace launchlab::sim
