#include "core/experiment/data/number_text.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/base/text.h"

namespace launchlab::experiment {
namespace {

constexpr std::string_view decimalDigits = "0123456789";

std::optional<Number> parsePlain(std::string_view text, ElementType type) {
  if (type == ElementType::Float64) return parseNumber<double>(text);
  if (const auto integer = parseNumber<int64_t>(text); integer.value_or(0) != 0) return *integer;  // keeps "-0"
  return parseNumber<Number>(text);
}

std::string inAscii(std::string_view text) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 7> spellings{
      {{"−", "-"}, {"–", "-"}, {"\u00A0", " "}, {"\u202F", " "}, {"\u2009", " "}, {"’", "'"}, {"∞", "inf"}}};
  std::string ascii = lowerCase(text);
  for (const auto& [from, to] : spellings)
    if (contains(ascii, from)) ascii = replacedAll(ascii, from, to);
  return std::string(trimmed(ascii));
}

std::optional<Number> parseWord(std::string_view word) {
  if (word == "true" || word == "false") return word == "true" ? 1 : 0;
  if (word == "na" || word == "n/a" || word == "#n/a" || word == "<na>" || word == ".nan") return NAN;
  if (word == ".inf") return HUGE_VAL;
  if (word.starts_with("1.#") || word.starts_with("1,#")) return word.substr(3).starts_with("inf") ? HUGE_VAL : NAN;
  if (word.starts_with("0x")) {
    uint64_t value = 0;
    const auto [end, error] = std::from_chars(word.data() + 2, word.data() + word.size(), value, 16);
    if (error == std::errc{} && end == word.data() + word.size()) return value;
  }
  return std::nullopt;
}

/// Nothing unless one mark separates groups of exactly three digits.
std::optional<std::string> withoutGrouping(std::string_view whole) {
  const size_t first = whole.find_first_not_of(decimalDigits);
  if (first == std::string_view::npos) return std::string(whole);
  if (first == 0 || first > 3 || whole[0] == '0' || (whole.size() - first) % 4 != 0) return std::nullopt;
  std::string plain(whole.substr(0, first));
  for (size_t at = first; at < whole.size(); at += 4) {
    if (whole[at] != whole[first]) return std::nullopt;
    plain += whole.substr(at + 1, 3);
  }
  return plain.find_first_not_of(decimalDigits) == std::string::npos ? std::optional(plain) : std::nullopt;
}

std::optional<Number> parseMagnitude(std::string_view text, char decimal, ElementType type) {
  if (const auto word = parseWord(text)) return word;
  if (text.starts_with("nan") || text.starts_with("inf")) return parsePlain(text, type);
  const size_t end =
      std::min(text.find_first_not_of(decimal == '.' ? "0123456789, '_" : "0123456789. '_"), text.size());
  const std::optional<std::string> whole = withoutGrouping(text.substr(0, end));
  std::string rest(text.substr(end));
  // A comma with no digit on one side of it separates two numbers.
  if (!whole || (rest.starts_with(',') && (whole->empty() || rest.find_first_of(decimalDigits) != 1)))
    return std::nullopt;
  if (rest.starts_with(decimal)) rest[0] = '.';
  if (whole->empty() && !rest.starts_with('.')) return std::nullopt;
  if (rest.size() > 1 && rest.ends_with('f')) rest.pop_back();
  std::replace(rest.begin(), rest.end(), 'd', 'e');
  return parsePlain(*whole + rest, type);
}

}  // namespace

std::optional<Number> parseWrittenNumber(std::string_view text, char decimal, ElementType type) {
  if (decimal == '.' || !contains(text, "."))
    if (const auto plain = parsePlain(text, type)) return plain;
  if (text.size() > 400) return std::nullopt;
  const std::string ascii = inAscii(text);
  const size_t sign = ascii.find_first_of("+-") == 0 ? 1 : 0;
  const std::optional<Number> magnitude = parseMagnitude(std::string_view(ascii).substr(sign), decimal, type);
  return magnitude && ascii.starts_with('-') ? -*magnitude : magnitude;
}

bool mayGroupThousands(std::string_view text) {
  if (text.size() < 5 || text[text.size() - 4] != '.') return false;
  return withoutGrouping(text.substr(text.find_first_of("+-") == 0 ? 1 : 0)).has_value();
}

}  // namespace launchlab::experiment
