#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "core/sim/ptx/lexer.h"

namespace launchlab::sim::ptx {

using Tokens = std::span<const Token>;

/// Decimal, hexadecimal, octal or binary, with an optional U.
std::optional<uint64_t> parseInteger(std::string_view word);

/// Reads tokens in order. Its InputErrors give the PTX line.
class Cursor {
 public:
  explicit Cursor(Tokens tokens) : m_rest(tokens) {}

  [[nodiscard]] bool done() const { return m_rest.empty(); }
  /// Empty past the end.
  [[nodiscard]] std::string_view peek(size_t ahead = 0) const {
    return ahead < m_rest.size() ? m_rest[ahead].text : "";
  }
  [[nodiscard]] int line() const { return done() ? m_lastLine : m_rest[0].line; }

  std::string_view next();
  bool accept(std::string_view text);
  void expect(std::string_view text);
  uint64_t integer();
  /// The tokens before the next `end` that is outside braces. It is passed too.
  Tokens until(std::string_view end);
  /// For directives that end with their line rather than a semicolon.
  Tokens restOfLine();

  [[noreturn]] void fail(std::string_view wanted) const;

 private:
  Tokens take(size_t count);

  Tokens m_rest;
  int m_lastLine = 0;
};

}  // namespace launchlab::sim::ptx
