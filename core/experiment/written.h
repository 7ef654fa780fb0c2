#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace launchlab::experiment {

/// Keys and list positions from the top of a file: {"launch", "0", "args", "2"}.
using KeyPath = std::vector<std::string>;
KeyPath operator/(KeyPath path, std::string key);

/// A TOML value as its file has it, whether or not the file is a valid experiment.
struct Written {
  enum class Kind : uint8_t { Missing, Text, Literal, List, Table };
  /// An implied table is only a part of longer keys: `a.b = 1` or `[a.b]`.
  enum class Style : uint8_t { Inline, Header, Implied };

  Kind kind = Kind::Missing;
  Style style = Style::Inline;
  /// In a list, its position.
  std::string key;
  /// As it would stand after an equals sign.
  std::string toml;
  /// The same, but text has lost its quotes.
  std::string text;
  /// Offsets in the file. A table that is not inline ends with its last value.
  size_t keyBegin = 0;
  size_t begin = 0;
  size_t end = 0;
  /// In file order.
  std::vector<Written> children;

  [[nodiscard]] bool exists() const { return kind != Kind::Missing; }
  /// A missing value when there is no such child.
  const Written& operator[](std::string_view childKey) const;
  [[nodiscard]] const Written& at(const KeyPath& path) const;
  /// A list's items; any other value counts as a list of one.
  [[nodiscard]] std::vector<Written> items() const;
};

/// Throws an InputError when the text is not TOML.
Written readWritten(const std::string& text);

/// Turns toml++'s positions, whose columns count code points after any byte-order mark, into offsets.
class TomlOffsets {
 public:
  explicit TomlOffsets(std::string_view text) : m_text(text) {}
  /// Quickest when it is asked in file order.
  size_t of(uint32_t line, uint32_t column);

 private:
  std::string_view m_text;
  uint32_t m_line = UINT32_MAX;
  uint32_t m_column = 1;
  size_t m_at = 0;
};

/// In quotes if it needs them.
std::string tomlKey(const std::string& key);

}  // namespace launchlab::experiment
