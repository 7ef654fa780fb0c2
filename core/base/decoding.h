#pragma once

#include <string>
#include <string_view>

// The one place where bytes become text, which is UTF-8 everywhere else.

namespace launchlab::inline base {

/// A file that someone wrote: UTF-8, or what its byte-order mark says, without the mark. Nothing is guessed and nothing
/// is refused, since a byte that does not belong stands for its letter in Windows-1252.
std::string decodeText(std::string_view bytes);

/// A file to change and write back. Its bytes are left as they are, unless its mark names a wider form than UTF-8.
class EditableText {
 public:
  explicit EditableText(std::string_view bytes = {});
  [[nodiscard]] std::string encode(std::string_view changed) const;

  /// With its byte-order mark.
  std::string text;

 private:
  std::string m_encoding;
};

struct Character {
  /// U+FFFD for a byte that is not UTF-8.
  char32_t code = 0;
  size_t bytes = 0;
};
/// Of a text that is not empty.
Character firstCharacter(std::string_view text);

}  // namespace launchlab::inline base
