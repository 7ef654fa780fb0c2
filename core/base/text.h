#pragma once

#include <charconv>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace launchlab::inline base {

inline constexpr size_t notFound = std::string_view::npos;

std::string_view trimmed(std::string_view text);
std::string lowerCase(std::string_view text);
std::vector<std::string_view> split(std::string_view text, char separator);
std::string joined(const std::vector<std::string>& parts, std::string_view separator);
std::string replacedAll(std::string_view text, std::string_view from, std::string_view to);
std::string_view withoutByteOrderMark(std::string_view text);

inline bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

/// Unlike <cctype>, these ask no locale and take any char.
constexpr bool isAscii(char letter) { return static_cast<unsigned char>(letter) < 0x80; }
constexpr bool isDigit(char letter) { return letter >= '0' && letter <= '9'; }
constexpr bool isLetterOrDigit(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') || isDigit(letter);
}
constexpr bool isNameLetter(char letter) { return isLetterOrDigit(letter) || letter == '_'; }

bool isOneOf(std::string_view word, std::initializer_list<std::string_view> choices);
/// The same for a long list, written as one text with spaces between its words.
bool isListed(std::string_view word, std::string_view list);

/// " Did you mean 'x'?" for the nearest known name, or nothing when none is near.
std::string didYouMean(std::string_view name, const std::vector<std::string>& known);

/// Unchanged when it is not a mangled name.
std::string demangle(std::string_view symbol);

/// The whole text as a number, whatever the locale.
template <class Number>
std::optional<Number> parseNumber(std::string_view text) {
  if (text.size() > 1 && text[0] == '+' && text[1] != '-') text.remove_prefix(1);
  Number value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return value;
}

template <class Map>
std::vector<std::string> keysOf(const Map& map) {
  std::vector<std::string> keys;
  keys.reserve(map.size());
  for (const auto& entry : map) keys.emplace_back(entry.first);
  return keys;
}

}  // namespace launchlab::inline base
