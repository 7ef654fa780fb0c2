#include "core/base/decoding.h"

#include <simdjson.h>
#include <uchardet/uchardet.h>
#include <unicode/ucnv.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <array>
#include <memory>

#include "core/base/error.h"
#include "core/base/text.h"

namespace launchlab {
namespace {

constexpr const char* utf8 = "UTF-8";
/// It has a character for every byte.
constexpr const char* western = "windows-1252";

/// Null unless the bytes are Unicode. Detectors are not asked this, since they misread UTF-8 that has few accents.
const char* unicodeFormOf(std::string_view bytes) {
  UErrorCode error = U_ZERO_ERROR;
  const std::string start(bytes.substr(0, 4));
  if (const char* marked = ucnv_detectUnicodeSignature(start.data(), std::ssize(start), nullptr, &error)) return marked;
  return simdjson::validate_utf8(bytes) ? utf8 : nullptr;
}

std::string encodingOf(std::string_view bytes) {
  if (const char* form = unicodeFormOf(bytes)) return form;
  bytes.remove_prefix(std::ranges::find_if_not(bytes, isAscii) - bytes.begin());
  const std::string sample = std::string(bytes.substr(0, bytes.find('\n', 1 << 14))) + '\n';
  const std::unique_ptr<uchardet, decltype(&uchardet_delete)> detector(uchardet_new(), uchardet_delete);
  // It wants more letters than one short comment has.
  for (size_t seen = 0; seen < 1 << 14; seen += sample.size())
    uchardet_handle_data(detector.get(), sample.data(), sample.size());
  uchardet_data_end(detector.get());
  // Among the Latin alphabets it chooses by language, and code is in none.
  const std::string found = uchardet_get_charset(detector.get());
  return isListed(found, "SHIFT_JIS EUC-JP GB18030 BIG5 UHC EUC-KR WINDOWS-1251 KOI8-R") ? found : western;
}

std::string recoded(std::string_view bytes, const std::string& from, const std::string& to) {
  if (from == to || bytes.empty()) return std::string(bytes);
  UErrorCode error = U_ZERO_ERROR;
  const icu::LocalUConverterPointer reader(ucnv_open(from.c_str(), &error));
  const icu::LocalUConverterPointer writer(ucnv_open(to.c_str(), &error));
  ucnv_setFromUCallBack(writer.getAlias(), UCNV_FROM_U_CALLBACK_ESCAPE, UCNV_ESCAPE_C, nullptr, nullptr, &error);
  std::string result;
  std::array<char, 1 << 14> piece{};
  std::array<UChar, 1 << 10> pivot{};
  UChar* pivotStart = pivot.data();
  UChar* pivotEnd = pivot.data();
  // ICU counts in 32 bits, and a data file may be larger.
  for (const char* at = bytes.data(); at != bytes.end() || error == U_BUFFER_OVERFLOW_ERROR;) {
    if (error == U_BUFFER_OVERFLOW_ERROR) error = U_ZERO_ERROR;
    if (U_FAILURE(error))
      throw UnsupportedError("ICU cannot convert " + from + " to " + to + ": " + u_errorName(error));
    const char* limit = at + std::min<ptrdiff_t>(bytes.end() - at, 1 << 20);
    char* filled = piece.data();
    ucnv_convertEx(writer.getAlias(), reader.getAlias(), &filled, piece.end(), &at, limit, pivot.data(), &pivotStart,
                   &pivotEnd, pivot.end(), 0, static_cast<UBool>(limit == bytes.end()), &error);
    result.append(piece.data(), filled);
  }
  return result;
}

std::string decoded(std::string_view bytes, const std::string& encoding) {
  std::string text = recoded(bytes, encoding, utf8);
  text.erase(0, text.size() - withoutByteOrderMark(text).size());
  return text;
}

}  // namespace

std::string decodeText(std::string_view bytes) { return decoded(bytes, encodingOf(bytes)); }

std::string decodeNumbers(std::string_view bytes) {
  // Databases export UTF-16 without a mark. Every other byte of a number is then zero.
  if (bytes.size() >= 4 && bytes.size() % 2 == 0)
    for (const size_t high : {0, 1})
      if (bytes[high] == 0 && bytes[high + 2] == 0 && bytes[1 - high] >= '\t' && bytes[3 - high] >= '\t')
        return decoded(bytes, high == 0 ? "UTF-16BE" : "UTF-16LE");
  const char* form = unicodeFormOf(bytes);
  return decoded(bytes, form != nullptr ? form : western);
}

EditableText::EditableText(std::string_view bytes) : m_encoding(encodingOf(bytes)) {
  text = recoded(bytes, m_encoding, utf8);
  if (encode(text) == bytes) return;
  m_encoding = western;
  text = recoded(bytes, m_encoding, utf8);
}

std::string EditableText::encode(std::string_view changed) const { return recoded(changed, utf8, m_encoding); }

Character firstCharacter(std::string_view text) {
  const auto* bytes = reinterpret_cast<const uint8_t*>(text.data());
  const auto size = static_cast<int32_t>(std::min<size_t>(text.size(), U8_MAX_LENGTH));
  int32_t length = 0;
  UChar32 code = 0;
  U8_NEXT_OR_FFFD(bytes, length, size, code);
  return {static_cast<char32_t>(code), static_cast<size_t>(length)};
}

}  // namespace launchlab
