#include "core/sim/ptx/lexer.h"

#include <algorithm>
#include <array>
#include <cstdint>

#include "core/base/text.h"

namespace launchlab::sim::ptx {
namespace {

enum class Letter : uint8_t { Other, Space, OfWord };

/// A table, since Thrust's PTX runs to megabytes and is read before its first launch.
constexpr auto letterKinds = [] {
  std::array<Letter, 256> kinds{};
  for (unsigned code = 0; code < 128; ++code) {
    const auto letter = static_cast<char>(code);
    if (isNameLetter(letter) || letter == '$' || letter == '%' || letter == '.') kinds[code] = Letter::OfWord;
    if (letter == ' ' || (letter >= '\t' && letter <= '\r')) kinds[code] = Letter::Space;
  }
  return kinds;
}();
/// Of nvcc's PTX, with some to spare.
constexpr size_t bytesPerToken = 4;

Letter kindOf(char letter) { return letterKinds[static_cast<unsigned char>(letter)]; }

size_t wordLength(std::string_view text) {
  const bool isDecimal = isDigit(text[0]) && text.size() > 1 && (text[0] != '0' || text[1] == '.');
  for (size_t length = 0;;) {
    while (length < text.size() && kindOf(text[length]) == Letter::OfWord) ++length;
    if (length == text.size()) return length;
    const char next = text[length];
    if (next == ':' && length + 1 < text.size() && text[length + 1] == ':')
      length += 2;
    else if (isDecimal && text[length - 1] == 'e' && (next == '-' || next == '+'))
      ++length;
    else
      return length;
  }
}

size_t stringLength(std::string_view text) {
  size_t length = 1;
  while (length < text.size() && text[length] != '"') length += text[length] == '\\' ? 2 : 1;
  return length + 1;
}

/// Of a comment or a section's contents; zero for anything else.
size_t skippedLength(std::string_view text, const std::vector<Token>& tokens) {
  if (text[0] == '/' && text.starts_with("//")) return text.find('\n');
  if (text[0] == '/' && text.starts_with("/*")) return std::min(text.find("*/", 2), text.size()) + 2;
  // Debug information is most of a -G build.
  const bool inSection = tokens.size() >= 3 && tokens.back().text[0] == '{' && tokens.end()[-3].text == ".section";
  return inSection ? text.find('}') : 0;
}

}  // namespace

std::vector<Token> tokenize(std::string_view text) {
  std::vector<Token> tokens;
  tokens.reserve(std::min<size_t>(text.size() / bytesPerToken, 1 << 22));
  int line = 1;
  while (!text.empty()) {
    const Letter kind = kindOf(text[0]);
    if (kind == Letter::Space) {
      line += text[0] == '\n' ? 1 : 0;
      text.remove_prefix(1);
      continue;
    }
    const size_t skipped = skippedLength(text, tokens);
    size_t length = std::max<size_t>(skipped, 1);
    if (skipped == 0 && kind == Letter::OfWord) length = wordLength(text);
    if (skipped == 0 && text[0] == '"') length = stringLength(text);
    const std::string_view passed = text.substr(0, length);
    if (skipped == 0) tokens.push_back({passed, line});
    if (skipped != 0 || text[0] == '"') line += static_cast<int>(std::count(passed.begin(), passed.end(), '\n'));
    text.remove_prefix(passed.size());
  }
  return tokens;
}

}  // namespace launchlab::sim::ptx
