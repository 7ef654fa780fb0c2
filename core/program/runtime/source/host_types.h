#pragma once

#include <optional>
#include <span>

#include "core/cuda/source/lexer.h"
#include "core/program/runtime/source/debug_info.h"

namespace launchlab::runtime {

using TokenSpan = std::span<const cuda::source::Token>;

struct HostType {
  enum class Kind : uint8_t { Unknown, Integer, Float, Pointer, Record };

  Kind kind = Kind::Unknown;
  std::string name;
  uint64_t bytes = 0;
};

/// What an expression such as `d_x`, `(void**)&s.rows[i]` or `v.data() + n` points to.
struct Pointee {
  /// Of an array, its elements.
  HostType type;
  /// Where that is a pointer, what it points to in turn.
  HostType inner;
  /// The whole variable's size, where the expression is certainly the start of one.
  std::optional<uint64_t> room;
  /// It is the address of a parameter that was passed by value.
  bool isParameter = false;
};

/// The place just after the bracket that closes the one at `open`, or the end.
size_t afterBrackets(TokenSpan tokens, size_t open);
/// Without the casts and parentheses around it.
TokenSpan withoutCasts(TokenSpan tokens);

/// The types that the compiler recorded for the names in use on one line. Whatever it cannot tell is Unknown.
class HostTypes {
 public:
  HostTypes(std::vector<Dwarf_Die> scopes, int line) : m_scopes(std::move(scopes)), m_line(line) {}

  [[nodiscard]] Pointee pointeeOf(TokenSpan expression) const;
  /// Of sizeof's operand, which is a type or an expression.
  [[nodiscard]] HostType typeOf(TokenSpan operand) const;

 private:
  struct Value;

  [[nodiscard]] std::optional<Dwarf_Die> entryNamed(std::string_view name, std::initializer_list<int> tags) const;
  [[nodiscard]] std::optional<Dwarf_Die> variableNamed(std::string_view name) const;
  /// Takes a variable, and its members and subscripts, off the front.
  [[nodiscard]] std::optional<Value> follow(TokenSpan& tokens) const;

  std::vector<Dwarf_Die> m_scopes;
  int m_line;
};

}  // namespace launchlab::runtime
