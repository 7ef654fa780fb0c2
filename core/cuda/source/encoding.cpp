#include "core/cuda/source/encoding.h"

#include <iconv.h>

#include <algorithm>
#include <bit>
#include <cstdint>

#include "core/base/text.h"
#include "core/cuda/source/lexer.h"

namespace launchlab::source {
namespace {

bool isHigh(char letter) { return static_cast<unsigned char>(letter) >= 0x80; }

bool isUtf8(std::string_view bytes) {
  const auto leadingOnes = [&](size_t at) { return std::countl_one(static_cast<unsigned char>(bytes[at])); };
  for (size_t at = 0; at < bytes.size();) {
    const int length = leadingOnes(at++);
    if (length == 1 || length > 4) return false;
    for (int more = 1; more < length; ++more, ++at)
      if (at == bytes.size() || leadingOnes(at) != 1) return false;
  }
  return true;
}

/// Accented letters stand alone among plain ones, while Chinese, Japanese and Russian come in runs.
std::string guessLegacyEncoding(std::string_view bytes) {
  size_t pairs = 0;
  size_t inRuns = 0;
  size_t broken = 0;
  size_t japanese = 0;
  for (size_t at = 0; at < bytes.size(); ++at) {
    if (!isHigh(bytes[at])) continue;
    if (at + 1 == bytes.size() || static_cast<unsigned char>(bytes[at + 1]) < 0x40) {
      ++broken;
      continue;
    }
    ++pairs;
    if (static_cast<unsigned char>(bytes[at]) < 0xA0) ++japanese;
    const std::string_view rest = bytes.substr(++at);
    if (rest.size() > 1 && (isHigh(rest[1]) || rest.starts_with("\\\n") || rest.starts_with("\\\r"))) ++inRuns;
  }
  if (inRuns * 3 <= pairs || bytes.find("\xA0\xA0\xA0") != std::string_view::npos) return "CP1252";
  if (japanese * 2 > pairs) return "CP932";
  return broken * 20 > pairs ? "CP1251" : "GBK";
}

/// With `unit` bytes skipped for each '?', or with none allowed when it is zero.
std::optional<std::string> convert(std::string_view bytes, const std::string& from, const std::string& to,
                                   size_t unit) {
  iconv_t converter = iconv_open(to.c_str(), from.c_str());
  if (reinterpret_cast<intptr_t>(converter) == -1) return std::nullopt;
  std::string text(bytes.size() * 4, '\0');
  char* in = const_cast<char*>(bytes.data());
  char* out = text.data();
  size_t left = bytes.size();
  size_t room = text.size();
  while (left != 0 && iconv(converter, &in, &left, &out, &room) == static_cast<size_t>(-1) && unit != 0 && room != 0) {
    const size_t skipped = std::min(unit, left);
    in += skipped;
    left -= skipped;
    *out++ = '?';
    --room;
  }
  iconv_close(converter);
  text.resize(text.size() - room);
  return left == 0 ? std::optional(std::move(text)) : std::nullopt;
}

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

}  // namespace

std::string guessEncoding(std::string_view bytes) {
  if (bytes.starts_with("\xFF\xFE")) return "UTF-16LE";
  if (bytes.starts_with("\xFE\xFF")) return "UTF-16BE";
  return bytes.starts_with("\xEF\xBB\xBF") || isUtf8(bytes) ? "UTF-8" : guessLegacyEncoding(bytes);
}

std::string toUtf8(std::string_view bytes, const std::string& encoding) {
  if (encoding == "UTF-8" && isUtf8(bytes)) return std::string(bytes);
  const bool isWide = encoding.starts_with("UTF-16");
  if (auto text = convert(bytes, encoding, "UTF-8", isWide ? 2 : 1)) return std::move(*text);
  // A small system may lack iconv's tables. The code is ASCII all the same.
  const bool hasPairs = encoding == "GBK" || encoding == "CP932";
  std::string text;
  for (size_t at = 0; at < bytes.size(); ++at) {
    if (!isWide || bytes[at] != '\0') text += isHigh(bytes[at]) ? '?' : bytes[at];
    if (hasPairs && isHigh(bytes[at]) && bytes.substr(at + 1).starts_with('\\')) ++at;
  }
  return isWide ? text.erase(0, 2) : text;
}

std::optional<std::string> fromUtf8(std::string_view text, const std::string& encoding) {
  return encoding == "UTF-8" ? std::string(text) : convert(text, "UTF-8", encoding, 0);
}

std::string cleanSource(std::string_view bytes) {
  std::string text(withoutByteOrderMark(toUtf8(bytes, guessEncoding(bytes))));
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\0' || text[at] == '\x1A') text[at] = ' ';
    if (text[at] == '\r' && text[at + 1] != '\n') text[at] = '\n';
  }
  if (std::ranges::any_of(text, isHigh)) replaceOddSpaces(text);
  return text;
}

}  // namespace launchlab::source
