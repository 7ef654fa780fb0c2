#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>

namespace launchlab {

/// Reads JSON value by value, for files too large to build as a tree first. A copy is a bookmark.
/// Its InputErrors name the file, the line and the column.
class JsonReader {
 public:
  /// Both must outlive it.
  JsonReader(std::string_view fileName, std::string_view text) : m_fileName(fileName), m_text(text) {}

  /// `readValue(key)` must read or skip one value.
  template <class Read>
  void object(const Read& readValue) {
    expect('{', "an object");
    if (accept('}')) return;
    std::string unescaped;
    do {
      const std::string_view key = textIn(unescaped);
      expect(':', "':'");
      readValue(key);
    } while (accept(','));
    expect('}', "',' or '}'");
  }

  /// `readItem()` must read or skip one value.
  template <class Read>
  void list(const Read& readItem) {
    expect('[', "a list");
    if (accept(']')) return;
    do readItem();
    while (accept(','));
    expect(']', "',' or ']'");
  }

  std::string text();
  bool flag();
  /// An integer if it is written as one. The texts "inf", "-inf" and "nan" count as numbers.
  std::variant<int64_t, double> scalar();
  /// Finite, and not negative.
  double amount();
  uint64_t count();
  /// Whether the next value is null, which is then consumed.
  bool acceptNull() { return acceptWord("null"); }
  void skip() { skip(0); }
  /// Only blanks may be left.
  void finish();

  /// The first character of the next value, or zero at the end.
  char peek() {
    while (m_at < m_text.size() && isBlank(m_text[m_at])) ++m_at;
    return m_at < m_text.size() ? m_text[m_at] : '\0';
  }

  /// Blames the next value.
  [[noreturn]] void fail(std::string_view cause) const;

 private:
  static bool isBlank(char letter) { return letter == ' ' || letter == '\n' || letter == '\r' || letter == '\t'; }
  bool accept(char symbol) {
    const bool found = peek() == symbol;
    if (found) ++m_at;
    return found;
  }
  void expect(char symbol, std::string_view what) {
    if (!accept(symbol)) failExpecting(what);
  }
  bool acceptWord(std::string_view word);
  /// A view of the file, or of `unescaped` where the text has escapes.
  std::string_view textIn(std::string& unescaped);
  std::string_view nextDigits();
  void skip(int depth);
  [[noreturn]] void failExpecting(std::string_view what) const;

  std::string_view m_fileName;
  std::string_view m_text;
  size_t m_at = 0;
};

}  // namespace launchlab
