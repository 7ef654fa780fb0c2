#pragma once

#include <string>
#include <string_view>

// The one place where bytes become text, which is UTF-8 everywhere else.

namespace launchlab {

/// A file that someone wrote, without its byte-order mark.
std::string decodeText(std::string_view bytes);

/// The same for a table of numbers, which has too few letters to tell one older encoding from another. Any is read as
/// Windows-1252, the only one with characters that belong in numbers.
std::string decodeNumbers(std::string_view bytes);

/// Text that goes back into its file. Every character that is left alone gets the bytes that it had.
class EditableText {
 public:
  explicit EditableText(std::string_view bytes = {});

  /// A character that the file's encoding lacks is written as C++ and TOML escape it: \u4E2D.
  [[nodiscard]] std::string encode(std::string_view changed) const;

  /// With its byte-order mark.
  std::string text;

 private:
  std::string m_encoding;
};

struct Character {
  /// U+FFFD for bytes that are not UTF-8.
  char32_t code = 0;
  size_t bytes = 0;
};
/// Of a text that is not empty.
Character firstCharacter(std::string_view text);

}  // namespace launchlab
