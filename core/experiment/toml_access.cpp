#include "core/experiment/toml_access.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/cuda/source/clean_source.h"

namespace launchlab::experiment {
namespace {

bool containsAny(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [&](std::string_view part) { return contains(text, part); });
}

std::string adviceOnValue(std::string_view value) {
  if (value.empty()) return "The value is missing.";
  if (lowerCase(value) == "true" || lowerCase(value) == "false") return "Write " + lowerCase(value) + " in lower case.";
  if (value.ends_with(';') || value.ends_with(',')) return fmt::format("Remove the '{}' at the end.", value.back());
  if (value.starts_with('(') && contains(value, ",")) return "A list goes in square brackets.";
  if (value.starts_with('[') && value.ends_with(']'))
    return R"(In a list, items are separated by commas, and names and expressions go in quotes: ["n", "n / 2", 0.5].)";
  if (value.find_first_of("\"'{[") == 0) return {};
  if (value.find_first_not_of("0123456789,.' +-eE") == std::string_view::npos || value.ends_with('f'))
    if (isDigit(value[0]) ? value.find_first_of("+-") == std::string_view::npos : value.find_first_of(".-") == 0)
      return "Write a number as 1024, 1_000_000, 1e6 or 0.5, and several as a list: [32, 8].";
  return fmt::format("Text and expressions go in quotes: \"{}\".", value.substr(0, 60));
}

/// What usually lies behind a syntax error on this line.
std::string adviceOn(std::string_view line) {
  line = trimmed(line);
  if (line.starts_with("//") || line.starts_with(';') || line.starts_with("/*")) return "A comment starts with #.";
  if (line.starts_with("```")) return "Remove the lines of backticks.";
  line = trimmed(line.substr(0, line.find(" #")));
  if (containsAny(line, {"“", "”", "‘", "’", "„", "«"})) return "It has typographic quotes: write \" instead.";
  if (containsAny(line, {"\u00A0", "\u202F", "\u3000", "\u200B", "\uFEFF"}))
    return "It has a non-breaking or invisible space: type the line again.";
  if (containsAny(line, {"−", "–"})) return "It has a typographic dash: write - instead.";
  if (contains(line, "\\")) return "A backslash in double quotes starts an escape: write a path with / instead.";
  if (contains(line, " //")) return "A comment starts with #.";
  if (line == "[launch]" || line == "[[launch]]") return "Write each launch under [[launch]], with double brackets.";
  if (line.starts_with('[')) return {};
  const size_t equals = line.find('=');
  if (equals == std::string_view::npos) return contains(line, ":") ? "Write key = value, not key: value." : "";
  return adviceOnValue(trimmed(line.substr(equals + 1)));
}

/// Just past the string that starts at `at`.
size_t endOfTomlString(std::string_view text, size_t at) {
  const char mark = text[at];
  const std::string quotes(text.substr(at, 3) == std::string(3, mark) ? 3 : 1, mark);
  for (at += quotes.size(); at < text.size(); ++at) {
    if (text[at] == '\\' && mark == '"')
      ++at;
    else if (text.substr(at).starts_with(quotes))
      return quotes.size() == 1 ? at + 1 : text.find_first_not_of(mark, at);
  }
  return notFound;
}

/// toml++ limits the nesting of brackets, but follows a dotted key until the stack runs out.
void requireShortKeys(std::string_view text, const std::string& file) {
  constexpr int mostParts = 16;
  int parts = 1;
  for (size_t at = 0; at < text.size();) {
    const char letter = text[at];
    if (letter == '.') ++parts;
    if (parts > mostParts && (letter == '=' || letter == ']'))
      throw InputError(fmt::format("{}:{}: this key has {} parts, and the limit is {}.", file,
                                   std::ranges::count(text.substr(0, at), '\n') + 1, parts, mostParts));
    if (contains("=,[]{}\n", {&letter, 1})) parts = 1;
    if (letter == '"' || letter == '\'')
      at = endOfTomlString(text, at);
    else
      at = letter == '#' ? text.find('\n', at) : at + 1;
  }
}

}  // namespace

EditableText decodeToml(std::string_view bytes) {
  EditableText decoded(bytes);
  if (!contains(decoded.text, "\n")) std::ranges::replace(decoded.text, '\r', '\n');
  return decoded;
}

toml::table parseToml(std::string_view text, const std::string& file) {
  const std::string bytes = cuda::source::withoutHalfCharacters(decodeToml(text).text);
  // Marked, so that a damaged wide file is refused here, and no edit is spliced into it.
  const std::string utf8 = decodeText(std::string("\uFEFF").append(withoutByteOrderMark(bytes)));
  requireShortKeys(utf8, file);
  try {
    return toml::parse(utf8, file);
  } catch (const toml::parse_error& error) {
    const toml::source_position place = error.source().begin;
    const std::vector<std::string_view> lines = split(utf8, '\n');
    const std::string_view line = place.line - 1 < lines.size() ? lines[place.line - 1] : "";
    const bool isRepeatedKey = contains(error.description(), "redefine") && contains(line, "=");
    const std::string advice = isRepeatedKey ? "" : adviceOn(line);
    throw InputError(fmt::format("{}:{}:{}: {}.{}{}", file, place.line, place.column, error.description(),
                                 advice.empty() ? "" : " ", advice));
  }
}

toml::table* findTable(toml::table& root, const std::vector<std::string>& path) {
  toml::node* node = &root;
  for (const std::string& step : path) {
    if (toml::array* list = node->as_array())
      node = list->get(parseNumber<size_t>(step).value_or(list->size()));
    else
      node = node->is_table() ? node->as_table()->get(step) : nullptr;
    if (node == nullptr) return nullptr;
  }
  return node->as_table();
}

std::string lineEndOf(std::string_view text) { return contains(text, "\r\n") ? "\r\n" : "\n"; }

size_t nextLine(std::string_view text, size_t at) { return std::min(text.find('\n', at), text.size() - 1) + 1; }

bool isWithinKey(const std::string& key, const std::string& outer) {
  return key == outer || key.starts_with(outer + ".");
}

}  // namespace launchlab::experiment
