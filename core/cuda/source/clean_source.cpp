#include "core/cuda/source/clean_source.h"

#include <algorithm>

#include "core/base/decoding.h"
#include "core/base/text.h"
#include "core/cuda/source/lexer.h"

namespace launchlab::source {
namespace {

void replaceOddSpaces(std::string& text) {
  const std::string original = text;
  for (const Token& token : tokenize(original)) {
    if (token.kind == Token::Kind::String || token.kind == Token::Kind::Character) continue;
    for (const std::string_view space :
         {"\u00A0", "\u2002", "\u2003", "\u2009", "\u200B", "\u202F", "\u3000", "\uFEFF"})
      for (size_t at = token.text.find(space); at != std::string_view::npos; at = token.text.find(space, at + 1))
        text.replace(token.text.data() - original.data() + at, space.size(), space.size(), ' ');
  }
}

/// The second byte of a Shift-JIS or GBK character can be a backslash. Where the encoding was not recognised, a comment
/// that ends with one would swallow the next line.
void dropFalseContinuations(std::string& text) {
  for (size_t at = text.find('\\', 1); at != notFound; at = text.find('\\', at + 1))
    if (!isAscii(text[at - 1]) && (text[at + 1] == '\r' || text[at + 1] == '\n')) text[at] = ' ';
}

}  // namespace

std::string cleanSource(std::string_view bytes) {
  std::string text = decodeText(bytes);
  const bool wasUtf8 = bytes.ends_with(text);
  for (size_t at = 0; at < text.size(); ++at) {
    // DOS ends a file with 1A, which Shift-JIS reads as 1C.
    if (text[at] == '\0' || text[at] == '\x1A' || text[at] == '\x1C') text[at] = ' ';
    if (text[at] == '\r' && text[at + 1] != '\n') text[at] = '\n';
  }
  if (!std::ranges::all_of(text, isAscii)) replaceOddSpaces(text);
  if (!wasUtf8) dropFalseContinuations(text);
  return text;
}

}  // namespace launchlab::source
