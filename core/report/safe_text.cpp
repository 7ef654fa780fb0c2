#include "core/report/safe_text.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "core/base/text.h"

namespace launchlab {
namespace {

/// The length of the printable character that the text starts with; zero when it starts with none.
size_t printableLength(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return (lead >= ' ' && lead != 0x7F) || lead == '\n' || lead == '\t' ? 1 : 0;
  const auto length = static_cast<size_t>(std::countl_one(lead));
  if (length < 2 || length > 4 || length > text.size()) return 0;
  uint32_t code = lead & (0x7FU >> length);
  for (const unsigned char next : text.substr(1, length - 1)) {
    if ((next & 0xC0) != 0x80) return 0;
    code = (code << 6) | (next & 0x3F);
  }
  const uint32_t least = std::array<uint32_t, 3>{0xA0, 0x800, 0x10000}.at(length - 2);
  const bool isSurrogate = code >= 0xD800 && code <= 0xDFFF;
  // These reorder what follows them, so that code reads otherwise than it runs.
  const bool reorders = (code >= 0x202A && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
  return code < least || code > 0x10FFFF || isSurrogate || reorders ? 0 : length;
}

}  // namespace

std::string printable(std::string_view bytes) {
  std::string text;
  while (!bytes.empty()) {
    const size_t length = printableLength(bytes);
    if (length != 0)
      text += bytes.substr(0, length);
    else if (bytes[0] != '\r')
      text += "\uFFFD";
    else if (bytes.size() > 1 && bytes[1] != '\n')
      text += '\n';
    bytes.remove_prefix(std::max<size_t>(length, 1));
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

std::string base64(std::string_view bytes) {
  constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (size_t at = 0; at < bytes.size(); at += 3) {
    const size_t count = std::min<size_t>(3, bytes.size() - at);
    uint32_t group = 0;
    for (size_t i = 0; i < 3; ++i) group = (group << 8) | (i < count ? static_cast<unsigned char>(bytes[at + i]) : 0U);
    for (size_t i = 0; i < 4; ++i) text += i <= count ? digits[(group >> (18 - (6 * i))) & 63] : '=';
  }
  return text;
}

}  // namespace launchlab
