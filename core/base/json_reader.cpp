#include "core/base/json_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <nlohmann/json.hpp>

#include "core/base/error.h"
#include "core/base/text.h"

namespace launchlab {
namespace {

constexpr int deepestNesting = 100;

bool isOfNumber(char letter) {
  return isDigit(letter) || letter == '.' || letter == '-' || letter == '+' || letter == 'e' || letter == 'E';
}

}  // namespace

std::string JsonReader::text() {
  std::string unescaped;
  return std::string(textIn(unescaped));
}

bool JsonReader::flag() {
  if (acceptWord("true")) return true;
  if (!acceptWord("false")) failExpecting("true or false");
  return false;
}

std::variant<int64_t, double> JsonReader::scalar() {
  if (peek() == '"') {
    if (acceptWord(R"("inf")")) return HUGE_VAL;
    if (acceptWord(R"("-inf")")) return -HUGE_VAL;
    if (acceptWord(R"("nan")")) return std::nan("");
  }
  const std::string_view digits = nextDigits();
  std::variant<int64_t, double> value;
  if (const auto whole = parseNumber<int64_t>(digits))
    value = *whole;
  else if (const auto real = parseNumber<double>(digits))
    value = *real;
  else
    failExpecting("a number");
  m_at += digits.size();
  return value;
}

double JsonReader::amount() {
  const std::string_view digits = nextDigits();
  const auto value = parseNumber<double>(digits);
  if (!value || *value < 0) failExpecting("a number, 0 or more");
  m_at += digits.size();
  return *value;
}

uint64_t JsonReader::count() {
  const std::string_view digits = nextDigits();
  const auto value = parseNumber<uint64_t>(digits);
  if (!value) failExpecting("a whole number, 0 or more");
  m_at += digits.size();
  return *value;
}

void JsonReader::finish() {
  peek();
  if (m_at != m_text.size()) failExpecting("the end of the file");
}

void JsonReader::fail(std::string_view cause) const {
  const std::string_view before = m_text.substr(0, m_text.find_first_not_of(" \n\r\t", m_at));
  const size_t lineStart = before.rfind('\n') + 1;
  throw InputError(fmt::format("{}:{}:{}: {}", m_fileName, std::ranges::count(before, '\n') + 1,
                               before.size() - lineStart + 1, cause));
}

bool JsonReader::acceptWord(std::string_view word) {
  if (peek() != word[0] || !m_text.substr(m_at).starts_with(word)) return false;
  m_at += word.size();
  return true;
}

std::string_view JsonReader::textIn(std::string& unescaped) {
  if (peek() != '"') failExpecting("text in quotes");
  bool escapes = false;
  size_t end = m_at + 1;
  for (; end < m_text.size() && m_text[end] != '"'; ++end) {
    if (m_text[end] != '\\') continue;
    escapes = true;
    ++end;
  }
  if (end >= m_text.size()) fail("the file ends too soon: this text is never closed.");
  const std::string_view quoted = m_text.substr(m_at, end + 1 - m_at);
  if (escapes) {
    const auto parsed = nlohmann::json::parse(quoted, nullptr, false);
    if (!parsed.is_string()) fail("this text is not valid JSON.");
    parsed.get_to(unescaped);
  }
  m_at = end + 1;
  return escapes ? unescaped : quoted.substr(1, quoted.size() - 2);
}

std::string_view JsonReader::nextDigits() {
  peek();
  size_t end = m_at;
  while (end < m_text.size() && isOfNumber(m_text[end])) ++end;
  return m_text.substr(m_at, end - m_at);
}

void JsonReader::skip(int depth) {
  if (depth > deepestNesting) fail(fmt::format("values are nested too deeply: the limit is {}.", deepestNesting));
  const char first = peek();
  if (first == '{') return object([&](std::string_view /*key*/) { skip(depth + 1); });
  if (first == '[') return list([&] { skip(depth + 1); });
  if (first == '"') {
    std::string unescaped;
    textIn(unescaped);
  } else if (const std::string_view digits = nextDigits(); !digits.empty()) {
    m_at += digits.size();
  } else if (!acceptNull() && !acceptWord("true") && !acceptWord("false")) {
    failExpecting("a value");
  }
}

void JsonReader::failExpecting(std::string_view what) const {
  const std::string_view rest = trimmed(m_text.substr(m_at));
  const bool cutShort = std::ranges::any_of(std::array<std::string_view, 3>{"true", "false", "null"},
                                            [&](std::string_view word) { return word.starts_with(rest); });
  fail(fmt::format("{}expected {}.", cutShort ? "the file ends too soon: " : "", what));
}

}  // namespace launchlab
