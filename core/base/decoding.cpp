#include "core/base/decoding.h"

#include <fmt/core.h>
#include <unicode/ucnv.h>
#include <unicode/ucnv_cb.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <array>

#include "core/base/error.h"
#include "core/base/text.h"

namespace launchlab::inline base {
namespace {

constexpr const char* utf8 = "UTF-8";

const char* encodingNamedBy(std::string_view bytes) {
  UErrorCode error = U_ZERO_ERROR;
  const std::string start(bytes.substr(0, 4));
  const char* marked = ucnv_detectUnicodeSignature(start.data(), std::ssize(start), nullptr, &error);
  // UTF-7's mark is plain ASCII.
  return marked != nullptr && start[0] != '+' ? marked : utf8;
}

void readStrayBytes(const void* western, UConverterToUnicodeArgs* to, const char* bytes, int32_t count,
                    UConverterCallbackReason reason, UErrorCode* error) {
  if (reason > UCNV_IRREGULAR) return;
  *error = U_ZERO_ERROR;
  std::array<UChar, 8> letters{};
  ucnv_toUChars(static_cast<UConverter*>(const_cast<void*>(western)), letters.data(), letters.size(), bytes, count,
                error);
  ucnv_cbToUWriteUChars(to, letters.data(), count, 0, error);
}

std::string recoded(std::string_view bytes, const std::string& from, const std::string& to) {
  UErrorCode error = U_ZERO_ERROR;
  const icu::LocalUConverterPointer western(ucnv_open("windows-1252", &error));
  const icu::LocalUConverterPointer reader(ucnv_open(from.c_str(), &error));
  const icu::LocalUConverterPointer writer(ucnv_open(to.c_str(), &error));
  ucnv_setToUCallBack(reader.getAlias(), readStrayBytes, western.getAlias(), nullptr, nullptr, &error);
  std::string result;
  result.reserve(bytes.size());
  std::array<char, 1 << 14> piece{};
  std::array<UChar, 1 << 10> pivot{};
  UChar* pivotStart = pivot.data();
  UChar* pivotEnd = pivot.data();
  // ICU counts in 32 bits, and a data file may be larger.
  for (const char* at = bytes.data(); at != bytes.end() || error == U_BUFFER_OVERFLOW_ERROR;) {
    if (error == U_BUFFER_OVERFLOW_ERROR) error = U_ZERO_ERROR;
    if (U_FAILURE(error))
      throw UnsupportedError(fmt::format("ICU cannot convert {} to {}: {}", from, to, u_errorName(error)));
    const char* limit = at + std::min<ptrdiff_t>(bytes.end() - at, 1 << 20);
    char* filled = piece.data();
    ucnv_convertEx(writer.getAlias(), reader.getAlias(), &filled, piece.end(), &at, limit, pivot.data(), &pivotStart,
                   &pivotEnd, pivot.end(), 0, static_cast<UBool>(limit == bytes.end()), &error);
    result.append(piece.data(), filled);
  }
  return result;
}

}  // namespace

std::string decodeText(std::string_view bytes) {
  std::string text = recoded(bytes, encodingNamedBy(bytes), utf8);
  text.erase(0, text.size() - withoutByteOrderMark(text).size());
  return text;
}

EditableText::EditableText(std::string_view bytes) : text(bytes), m_encoding(encodingNamedBy(bytes)) {
  if (m_encoding == utf8) return;
  text = recoded(bytes, m_encoding, utf8);
  // Saving must not change a damaged file either.
  if (encode(text) == bytes) return;
  m_encoding = utf8;
  text = bytes;
}

std::string EditableText::encode(std::string_view changed) const {
  return m_encoding == utf8 ? std::string(changed) : recoded(changed, utf8, m_encoding);
}

Character firstCharacter(std::string_view text) {
  const auto* bytes = reinterpret_cast<const uint8_t*>(text.data());
  const auto size = static_cast<int32_t>(std::min<size_t>(text.size(), U8_MAX_LENGTH));
  int32_t length = 0;
  UChar32 code = 0;
  U8_NEXT(bytes, length, size, code);  // NOLINT(bugprone-inc-dec-in-conditions): within ICU's macro
  return code < 0 ? Character{U'\uFFFD', 1} : Character{static_cast<char32_t>(code), static_cast<size_t>(length)};
}

}  // namespace launchlab::inline base
