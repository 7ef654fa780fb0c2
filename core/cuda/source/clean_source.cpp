#include "core/cuda/source/clean_source.h"

#include <algorithm>
#include <cctype>

#include "core/base/decoding.h"
#include "core/base/text.h"
#include "core/cuda/source/lexer.h"

namespace launchlab::cuda::source {
namespace {

void replaceOddSpaces(std::string& text) {
  const std::string original = text;
  for (const Token& token : tokenize(original)) {
    if (token.kind == Token::Kind::String || token.kind == Token::Kind::Character) continue;
    const size_t start = token.text.data() - original.data();
    // The last two are the bytes of the wide space in GBK and in Shift-JIS.
    for (const std::string_view space :
         {"\u00A0", "\u2002", "\u2003", "\u2009", "\u200B", "\u202F", "\u3000", "\uFEFF", "¡¡", "\xC2\x81@"})
      for (size_t at = start; at < start + token.text.size(); ++at)
        if (!isAscii(text[at]) && text.compare(at, space.size(), space) == 0)
          text.replace(at, space.size(), space.size(), ' ');
  }
}

/// Whether the string that is open at the start of this text ends on its line.
bool closesOnItsLine(std::string_view rest) {
  bool closes = false;
  for (size_t at = 0; at < rest.size() && rest[at] != '\n'; at += rest[at] == '\\' ? 2 : 1)
    if (rest[at] == '"') closes = !closes;
  return closes;
}

/// For a backslash after a byte that is not UTF-8. In Latin-1 it starts an escape, but in Shift-JIS and GBK it can be
/// the second half of a character. What is a valid escape stays one, as it does for nvcc.
bool isHalfOfACharacter(std::string_view bytes, size_t at) {
  const std::string_view rest = bytes.substr(at + 1, 4096);
  const std::string_view before = bytes.substr(0, at).substr(at - std::min<size_t>(at, 4096));
  if (rest.empty() || !isAscii(rest[0])) return true;
  if (rest[0] == '\r' || rest[0] == '\n') return contains(before.substr(before.rfind('\n') + 1), "//");
  if (rest[0] == '"') return !closesOnItsLine(rest.substr(1));
  if (static_cast<unsigned char>(bytes[at - 1]) >= 0xA0) return false;
  const char second = rest.size() > 1 ? rest[1] : ' ';
  if (rest[0] == '\\') return (second == 'n' || second == '"') && closesOnItsLine(rest);
  if (rest[0] == 'x' || rest[0] == 'u') return std::isxdigit(static_cast<unsigned char>(second)) == 0;
  return !contains("01234567abefnrtv'?", rest.substr(0, 1));
}

}  // namespace

std::string withoutHalfCharacters(std::string bytes) {
  for (size_t at = 0; at + 1 < bytes.size();) {
    const Character character =
        isAscii(bytes[at]) ? Character{0, 1} : firstCharacter(std::string_view(bytes).substr(at));
    const bool isStray = character.code == U'\uFFFD' && character.bytes == 1;
    if (isStray && bytes[at + 1] == '\\' && isHalfOfACharacter(bytes, at + 1)) bytes[at + 1] = ' ';
    at += isStray && !isAscii(bytes[at + 1]) ? 2 : character.bytes;
  }
  return bytes;
}

std::string cleanSource(std::string_view bytes) {
  std::string text = decodeText(withoutHalfCharacters(EditableText(bytes).text));
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\0' || text[at] == '\x1A') text[at] = ' ';
    if (text[at] == '\r' && text[at + 1] != '\n') text[at] = '\n';
  }
  if (!std::ranges::all_of(text, isAscii)) replaceOddSpaces(text);
  return text;
}

}  // namespace launchlab::cuda::source
