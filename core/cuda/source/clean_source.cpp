#include "core/cuda/source/clean_source.h"

#include <algorithm>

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

/// The second byte of a Shift-JIS or GBK character can be a backslash, which would swallow the next line, a quote or a
/// letter. So after such a byte only the commonest escapes are taken for escapes.
void dropHalfCharacters(std::string& text) {
  for (size_t at = text.rfind('\\'); at != notFound && at != 0; at = text.rfind('\\', at - 1)) {
    if (isAscii(text[at - 1])) continue;
    const char next = text[at + 1];
    const bool isQuote = next == '"' && closesOnItsLine(std::string_view(text).substr(at + 2, 4096));
    if (!isQuote && next != 'n' && next != 't' && next != 'r') text[at] = ' ';
  }
}

}  // namespace

std::string cleanSource(std::string_view bytes) {
  std::string text = decodeText(bytes);
  const bool hasStrayBytes = !EditableText(bytes).text.ends_with(text);
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\0' || text[at] == '\x1A') text[at] = ' ';
    if (text[at] == '\r' && text[at + 1] != '\n') text[at] = '\n';
  }
  if (!std::ranges::all_of(text, isAscii)) replaceOddSpaces(text);
  if (hasStrayBytes) dropHalfCharacters(text);
  return text;
}

}  // namespace launchlab::cuda::source
