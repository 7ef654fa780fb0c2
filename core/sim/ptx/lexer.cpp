#include "core/sim/ptx/lexer.h"

#include <algorithm>
#include <cctype>

#include "core/base/text.h"

namespace launchlab::sim::ptx {
namespace {

bool isWordLetter(char letter) { return isNameLetter(letter) || letter == '$' || letter == '%' || letter == '.'; }

size_t wordLength(std::string_view text) {
  const bool isDecimal = isDigit(text[0]) && text.size() > 1 && (text[0] != '0' || text[1] == '.');
  size_t length = 0;
  while (length < text.size()) {
    const std::string_view rest = text.substr(length);
    if (rest.starts_with("::") || (isDecimal && (rest.starts_with("e-") || rest.starts_with("e+"))))
      length += 2;
    else if (isWordLetter(rest[0]))
      ++length;
    else
      break;
  }
  return length;
}

size_t stringLength(std::string_view text) {
  size_t length = 1;
  while (length < text.size() && text[length] != '"') length += text[length] == '\\' ? 2 : 1;
  return length + 1;
}

}  // namespace

std::vector<Token> tokenize(std::string_view text) {
  std::vector<Token> tokens;
  int line = 1;
  while (!text.empty()) {
    size_t length = 1;
    if (text.starts_with("//")) {
      length = text.find('\n');
    } else if (text.starts_with("/*")) {
      length = std::min(text.find("*/", 2), text.size()) + 2;
    } else if (std::isspace(static_cast<unsigned char>(text[0])) == 0) {
      if (text[0] == '"') length = stringLength(text);
      if (isWordLetter(text[0])) length = wordLength(text);
      tokens.push_back({text.substr(0, length), line});
    }
    const std::string_view passed = text.substr(0, length);
    line += static_cast<int>(std::count(passed.begin(), passed.end(), '\n'));
    text.remove_prefix(passed.size());
  }
  return tokens;
}

}  // namespace launchlab::sim::ptx
