#include "core/report/safe_text.h"

#include <algorithm>
#include <array>
#include <bit>

#include "core/base/files.h"
#include "core/base/text.h"
#include "core/report/report.h"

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

bool isInFileName(unsigned char letter) {
  return std::isalnum(letter) != 0 || letter >= 0x80 || letter == '_' || letter == '-' || letter == '.';
}

/// A path may also be joined to an option, as in -I/home/me.
bool startsPath(std::string_view before) {
  return before.empty() || !isInFileName(before.back()) || before.ends_with("-I");
}

/// The length of the "/home/NAME" that the text starts with, or zero.
size_t anyHomeLength(std::string_view text) {
  for (const std::string_view homes : {"/home/", "/Users/"})
    if (text.starts_with(homes))
      return std::find_if_not(text.begin() + homes.size(), text.end(), isInFileName) - text.begin();
  return 0;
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

PathShortener::PathShortener(const Report& report) {
  if (!report.file.path.empty()) add(std::filesystem::absolute(report.file.path).parent_path(), false);
  if (report.experiment) {
    add(report.experiment->source.parent_path(), false);
    for (const std::filesystem::path& folder : report.experiment->includeFolders) add(folder, false);
  }
  add(environmentVariable("HOME"), true);
  std::ranges::stable_sort(m_prefixes, std::greater{}, [](const auto& prefix) { return prefix.first.size(); });
}

void PathShortener::add(const std::filesystem::path& folder, bool isHome) {
  if (folder.empty()) return;
  std::error_code ignored;
  for (std::string spelling : {folder, folder.lexically_normal(), std::filesystem::weakly_canonical(folder, ignored)}) {
    while (spelling.ends_with('/')) spelling.pop_back();
    if (spelling.starts_with('/')) m_prefixes.emplace_back(isHome ? spelling : spelling + '/', isHome ? "~" : "");
  }
}

std::string PathShortener::operator()(std::string_view text) const {
  std::string shortened;
  for (size_t at = 0; at < text.size();) {
    const std::string_view rest = text.substr(at);
    if (rest[0] != '/' || !startsPath(text.substr(0, at))) {
      shortened += text[at++];
      continue;
    }
    const auto known = std::ranges::find_if(m_prefixes, [&](const auto& entry) {
      const std::string& prefix = entry.first;
      return rest.starts_with(prefix) && (prefix.ends_with('/') || rest.size() == prefix.size() ||
                                          std::isalnum(static_cast<unsigned char>(rest[prefix.size()])) == 0);
    });
    if (known != m_prefixes.end()) {
      shortened += known->second;
      at += known->first.size();
    } else if (const size_t length = anyHomeLength(rest); length != 0) {
      shortened += '~';
      at += length;
    } else {
      shortened += text[at++];
    }
  }
  return shortened;
}

}  // namespace launchlab
