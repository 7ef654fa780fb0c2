#include "core/report/safe_text.h"

#include <algorithm>

#include "core/base/decoding.h"
#include "core/base/text.h"

namespace launchlab::report {
namespace {

bool isPrintable(char32_t code) {
  // These reorder what follows them, so that code reads otherwise than it runs.
  const bool reorders = (code >= 0x202A && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
  const bool isControl = code < ' ' || (code >= 0x7F && code < 0xA0);
  return code == '\n' || code == '\t' || !(isControl || reorders || code == 0xFFFD);
}

}  // namespace

std::string printable(std::string_view bytes) {
  std::string text;
  while (!bytes.empty()) {
    const auto [code, length] = firstCharacter(bytes);
    if (isPrintable(code))
      text += bytes.substr(0, length);
    else if (bytes[0] != '\r')
      text += "\uFFFD";
    else if (bytes.size() > 1 && bytes[1] != '\n')
      text += '\n';
    bytes.remove_prefix(length);
  }
  return text;
}

std::string htmlEscaped(std::string_view bytes) {
  std::string html;
  for (const char letter : printable(bytes)) {
    switch (letter) {
      case '&': html += "&amp;"; break;
      case '<': html += "&lt;"; break;
      case '>': html += "&gt;"; break;
      case '"': html += "&quot;"; break;
      case '\'': html += "&#39;"; break;
      default: html += letter;
    }
  }
  return html;
}

std::string markdownEscaped(std::string_view bytes) {
  std::string text;
  for (const char letter : printable(bytes)) {
    if (contains("\\`*_[<&~@$", {&letter, 1})) text += '\\';
    text += letter == '\n' ? ' ' : letter;
  }
  return text;
}

std::string fenced(std::string_view bytes, std::string_view language) {
  std::string text = printable(bytes);
  if (!text.ends_with('\n')) text += '\n';
  size_t longest = 2;
  for (size_t run = 0; const char letter : text) longest = std::max(longest, run = letter == '`' ? run + 1 : 0);
  const std::string fence(longest + 1, '`');
  return fence + std::string(language) + '\n' + text + fence + '\n';
}

}  // namespace launchlab::report
