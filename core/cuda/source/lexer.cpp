#include "core/cuda/source/lexer.h"

#include <algorithm>
#include <array>
#include <string>

#include "core/base/text.h"

namespace launchlab::cuda::source {
namespace {

bool isInIdentifier(char letter) { return isNameLetter(letter) || letter == '$' || !isAscii(letter); }

class Lexer {
 public:
  Lexer(std::string_view text, int line, bool findsDirectives)
      : m_text(text), m_line(line), m_findsDirectives(findsDirectives) {}

  Tokens all() {
    Tokens tokens;
    for (bool startsLine = true;;) {
      const size_t before = m_at;
      for (skipBlanks(); peek() == '\n'; skipBlanks()) {
        startsLine = true;
        ++m_at;
      }
      if (done()) return tokens;
      const size_t begin = m_at;
      const Token::Kind kind = m_findsDirectives && startsLine && peek() == '#' ? skipDirective() : skipToken();
      m_line += static_cast<int>(std::count(m_text.begin() + m_counted, m_text.begin() + begin, '\n'));
      m_counted = begin;
      tokens.push_back({kind, m_text.substr(begin, m_at - begin), m_line, begin != before});
      startsLine = false;
    }
  }

 private:
  [[nodiscard]] bool done() const { return m_at >= m_text.size(); }
  [[nodiscard]] char peek(size_t ahead = 0) const { return m_at + ahead < m_text.size() ? m_text[m_at + ahead] : '\0'; }
  [[nodiscard]] bool sees(std::string_view word) const { return m_text.substr(m_at).starts_with(word); }

  void skipPast(std::string_view word) {
    const size_t found = m_text.find(word, m_at);
    m_at = found == std::string_view::npos ? m_text.size() : found + word.size();
  }

  bool skipContinuation() {
    if (peek() != '\\') return false;
    const size_t end = m_text.find_first_not_of(" \t\r", m_at + 1);
    if (end == std::string_view::npos || m_text[end] != '\n') return false;
    m_at = end + 1;
    return true;
  }

  /// Up to the end of the logical line.
  void skipBlanks() {
    while (!done() && peek() != '\n') {
      if (sees("//")) {
        while (!done() && peek() != '\n')
          if (!skipContinuation()) ++m_at;
      } else if (sees("/*")) {
        m_at += 2;
        skipPast("*/");
      } else if (static_cast<unsigned char>(peek()) <= ' ') {
        ++m_at;
      } else if (!skipContinuation()) {
        return;
      }
    }
  }

  Token::Kind skipDirective() {
    size_t end = m_at;
    for (; !done() && peek() != '\n'; skipBlanks()) {
      skipToken();
      end = m_at;
    }
    m_at = end;
    return Token::Kind::Directive;
  }

  Token::Kind skipLiteral() {
    const char quote = m_text[m_at++];
    while (!done() && peek() != quote && peek() != '\n')
      if (!skipContinuation()) m_at = std::min(m_text.size(), m_at + (peek() == '\\' ? 2 : 1));
    if (peek() == quote) ++m_at;
    return quote == '"' ? Token::Kind::String : Token::Kind::Character;
  }

  Token::Kind skipNameOrPrefixedLiteral() {
    const size_t begin = m_at;
    while (isInIdentifier(peek())) ++m_at;
    std::string_view prefix = m_text.substr(begin, m_at - begin);
    const bool raw = prefix.ends_with('R') && peek() == '"';
    if (raw) prefix.remove_suffix(1);
    const bool isPrefix = prefix.empty() || prefix == "L" || prefix == "u" || prefix == "U" || prefix == "u8";
    if (!isPrefix || (peek() != '"' && peek() != '\'')) return Token::Kind::Name;
    constexpr size_t longestDelimiter = 16;
    const size_t open = m_text.substr(m_at + 1, longestDelimiter + 1).find('(');
    if (!raw || open == std::string_view::npos) return skipLiteral();
    skipPast(')' + std::string(m_text.substr(m_at + 1, open)) + '"');
    return Token::Kind::String;
  }

  Token::Kind skipNumber() {
    for (++m_at;; ++m_at) {
      const char last = static_cast<char>(m_text[m_at - 1] | 0x20);
      const bool signsExponent = (peek() == '+' || peek() == '-') && (last == 'e' || last == 'p');
      const bool separates = peek() == '\'' && isInIdentifier(peek(1));
      if (!isInIdentifier(peek()) && peek() != '.' && !signsExponent && !separates) return Token::Kind::Number;
    }
  }

  Token::Kind skipToken() {
    if (isDigit(peek()) || (peek() == '.' && isDigit(peek(1)))) return skipNumber();
    if (isInIdentifier(peek())) return skipNameOrPrefixedLiteral();
    if (peek() == '"' || peek() == '\'') return skipLiteral();
    static constexpr auto longer =
        std::to_array<std::string_view>({"...", "::", "->", "++", "--", "&&", "||", "==", "!=", "<=",
                                         ">=",  "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "##"});
    const auto* found = std::ranges::find_if(longer, [&](std::string_view word) { return sees(word); });
    m_at += found == longer.end() ? 1 : found->size();
    return Token::Kind::Punctuation;
  }

  std::string_view m_text;
  size_t m_at = 0;
  size_t m_counted = 0;
  int m_line;
  bool m_findsDirectives;
};

}  // namespace

Tokens tokenize(std::string_view text, int firstLine) { return Lexer(text, firstLine, true).all(); }

Tokens tokensOfDirective(const Token& directive) {
  return Lexer(directive.text.substr(1), directive.line, false).all();
}

}  // namespace launchlab::cuda::source
