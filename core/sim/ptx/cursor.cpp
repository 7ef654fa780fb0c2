#include "core/sim/ptx/cursor.h"

#include <fmt/core.h>

#include <charconv>

#include "core/base/error.h"

namespace launchlab::sim::ptx {

std::optional<uint64_t> parseInteger(std::string_view word) {
  if (word.ends_with('U')) word.remove_suffix(1);
  int base = word.starts_with('0') ? 8 : 10;
  if (word.starts_with("0x") || word.starts_with("0X")) base = 16;
  if (word.starts_with("0b") || word.starts_with("0B")) base = 2;
  if (base == 16 || base == 2) word.remove_prefix(2);
  uint64_t value = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value, base);
  if (error != std::errc{} || end != word.data() + word.size()) return std::nullopt;
  return value;
}

Tokens Cursor::take(size_t count) {
  const Tokens taken = m_rest.first(count);
  if (count != 0) m_lastLine = taken.back().line;
  m_rest = m_rest.subspan(count);
  return taken;
}

std::string_view Cursor::next() {
  if (done()) fail("more");
  return take(1)[0].text;
}

bool Cursor::accept(std::string_view text) {
  if (peek() != text) return false;
  take(1);
  return true;
}

void Cursor::expect(std::string_view text) {
  if (!accept(text)) fail(fmt::format("'{}'", text));
}

uint64_t Cursor::integer() {
  const auto value = parseInteger(peek());
  if (!value) fail("an integer");
  take(1);
  return *value;
}

Tokens Cursor::until(std::string_view end) {
  int depth = 0;
  for (size_t i = 0; i < m_rest.size(); ++i) {
    const std::string_view text = m_rest[i].text;
    if (depth == 0 && text == end) return take(i + 1).first(i);
    if (text[0] == '{') ++depth;
    if (text[0] == '}') --depth;
  }
  take(m_rest.size());
  fail(fmt::format("'{}'", end));
}

Tokens Cursor::restOfLine() {
  size_t count = 0;
  while (count < m_rest.size() && m_rest[count].line == m_lastLine) ++count;
  return take(count);
}

void Cursor::fail(std::string_view wanted) const {
  if (done()) throw InputError(fmt::format("PTX line {}: expected {} before the end.", line(), wanted));
  throw InputError(fmt::format("PTX line {}: expected {}, not '{}'.", line(), wanted, peek().substr(0, 40)));
}

}  // namespace launchlab::sim::ptx
