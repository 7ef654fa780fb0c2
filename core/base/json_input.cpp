#include "core/base/json_input.h"

#include <fmt/core.h>
#include <simdjson.h>

#include <algorithm>
#include <bit>
#include <ranges>

#include "core/base/decoding.h"
#include "core/base/error.h"
#include "core/base/json_output.h"
#include "core/base/text.h"

namespace launchlab::inline base {
namespace {

namespace dom = simdjson::dom;

constexpr int deepestNesting = 100;

/// Counts the values that start before `wanted`, and says whether it is within `value`.
bool countValuesBefore(dom::element value, dom::element wanted, size_t& count) {
  if (std::bit_cast<std::array<uintptr_t, 2>>(value) == std::bit_cast<std::array<uintptr_t, 2>>(wanted)) return true;
  ++count;
  if (value.is_array())
    for (const dom::element item : dom::array(value))
      if (countValuesBefore(item, wanted, count)) return true;
  if (value.is_object())
    for (const dom::key_value_pair member : dom::object(value))
      if (countValuesBefore(member.value, wanted, count)) return true;
  return false;
}

}  // namespace

struct JsonValue::File {
  std::string name;
  std::string text;
  dom::document document;

  [[noreturn]] void failAt(size_t offset, std::string_view cause) const {
    const std::string_view before = std::string_view(text).substr(0, offset);
    throw InputError(fmt::format("{}:{}:{}: {}", name, std::ranges::count(before, '\n') + 1,
                                 before.size() - before.rfind('\n'), cause));
  }

  /// simdjson is ten times faster on a large sweep, but knows no places. So nlohmann reads a faulty file again, as
  /// far as its first mistake or the value with that number.
  [[noreturn]] void failAtValue(size_t number, std::string_view cause) const {
    using Event = Json::parse_event_t;
    size_t read = 0;
    size_t passed = 0;
    const auto letters = text | std::views::transform([&](char letter) { return ++read, letter; });
    const auto follow = [&](int depth, Event event, Json& /*value*/) {
      const bool opens = event == Event::object_start || event == Event::array_start;
      if (opens && depth == deepestNesting)
        failAt(read - 1, fmt::format("values are nested too deeply: the limit is {}.", deepestNesting));
      if ((opens || event == Event::value) && number-- == 0) failAt(text.find_first_not_of(" \t\r\n:,", passed), cause);
      passed = read;
      return opens || event == Event::key;  // keeps no value
    };
    try {
      std::ignore = Json::parse(letters.begin(), letters.end(), follow);
    } catch (const Json::exception& error) {
      if (const auto* syntax = dynamic_cast<const Json::parse_error*>(&error); syntax && syntax->byte > text.size())
        failAt(text.size(), "the file ends too soon.");
      std::string_view why = error.what();
      why = why.substr(0, std::min<size_t>(why.find("; last read"), 300));
      failAt(read - 1,
             fmt::format("this is not valid JSON: {}.", why.substr(why.find(contains(why, "- ") ? "- " : "] ") + 2)));
    }
    throw InputError(fmt::format("{}: {}", name, cause));
  }
};

JsonValue JsonValue::parse(std::string fileName, std::string_view bytes) {
  const auto file = std::make_shared<File>(File{std::move(fileName), decodeText(bytes)});
  dom::parser parser;
  dom::element root;
  simdjson::error_code error = parser.allocate(file->text.size(), deepestNesting + 1);
  if (error == simdjson::SUCCESS) error = parser.parse_into_document(file->document, file->text).get(root);
  if (error != simdjson::SUCCESS) file->failAtValue(SIZE_MAX, simdjson::error_message(error));
  return {file, std::bit_cast<Element>(root)};
}

template <class T>
T JsonValue::get(std::string_view expected) const {
  T value{};
  if (std::bit_cast<dom::element>(m_element).get(value) != simdjson::SUCCESS)
    fail(fmt::format("expected {}.", expected));
  return value;
}

std::optional<JsonValue> JsonValue::find(std::string_view key) const {
  dom::element member;
  if (get<dom::object>("an object").at_key(key).get(member) != simdjson::SUCCESS || member.is_null())
    return std::nullopt;
  return JsonValue(m_file, std::bit_cast<Element>(member));
}

JsonValue JsonValue::at(std::string_view key) const {
  const std::optional<JsonValue> member = find(key);
  if (!member) fail(fmt::format("\"{}\" is missing.", key));
  return *member;
}

std::vector<std::pair<std::string_view, JsonValue>> JsonValue::members() const {
  std::vector<std::pair<std::string_view, JsonValue>> all;
  for (const dom::key_value_pair member : get<dom::object>("an object"))
    all.emplace_back(member.key, JsonValue(m_file, std::bit_cast<Element>(member.value)));
  return all;
}

std::vector<JsonValue> JsonValue::items() const {
  std::vector<JsonValue> all;
  for (const dom::element item : get<dom::array>("a list")) all.push_back({m_file, std::bit_cast<Element>(item)});
  return all;
}

bool JsonValue::is(std::string_view text) const {
  return std::bit_cast<dom::element>(m_element).is_string() && get<std::string_view>("") == text;
}

void JsonValue::read(std::string& text) const { text = get<std::string_view>("text in quotes"); }

void JsonValue::read(bool& flag) const { flag = get<bool>("true or false"); }

void JsonValue::read(double& amount) const {
  amount = get<double>("a number, 0 or more");
  if (amount < 0) fail("expected a number, 0 or more.");
}

void JsonValue::read(std::variant<int64_t, double>& scalar) const {
  if (std::bit_cast<dom::element>(m_element).is_int64())
    scalar = get<int64_t>("");
  else if (is("inf") || is("-inf") || is("nan"))
    scalar = *parseNumber<double>(as<std::string>());
  else
    scalar = get<double>("a number");
}

uint64_t JsonValue::countUpTo(uint64_t most) const {
  const auto count = get<uint64_t>("a whole number, 0 or more");
  if (count > most) fail("this number is too large.");
  return count;
}

void JsonValue::fail(std::string_view cause) const {
  size_t number = 0;
  countValuesBefore(m_file->document.root(), std::bit_cast<dom::element>(m_element), number);
  m_file->failAtValue(number, cause);
}

}  // namespace launchlab::inline base
