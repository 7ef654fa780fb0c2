#include "core/sim/ptx/statement.h"

#include <algorithm>
#include <bit>

#include "core/base/text.h"
#include "core/sim/ptx/module.h"

namespace launchlab::sim::ptx {
namespace {

using Kind = Operand::Kind;

Operand parseLiteral(Cursor& cursor, bool negative) {
  const std::string word = lowerCase(cursor.peek());
  Operand literal;
  if (word.starts_with("0f") || word.starts_with("0d")) {
    const auto bits = parseInteger("0x" + word.substr(2));
    if (!bits) cursor.fail("a number");
    literal = {.kind = word[1] == 'f' ? Kind::Float32 : Kind::Float64, .bits = *bits};
  } else if (const auto integer = parseInteger(cursor.peek())) {
    literal.bits = *integer;
  } else if (const auto real = parseNumber<double>(word)) {
    literal = {.kind = Kind::Float64, .bits = std::bit_cast<uint64_t>(*real)};
  } else {
    cursor.fail("a number");
  }
  cursor.next();
  if (negative && literal.kind == Kind::Integer) literal.bits = -literal.bits;
  if (negative && literal.kind != Kind::Integer)
    literal.bits ^= uint64_t{1} << (literal.kind == Kind::Float32 ? 31 : 63);
  return literal;
}

Operand parseSimple(Cursor& cursor) {
  const bool negated = cursor.accept("!");
  const bool negative = cursor.accept("-");
  if (cursor.done()) cursor.fail("an operand");
  const char first = cursor.peek()[0];
  if (isDigit(first)) return parseLiteral(cursor, negative);
  if (!isNameLetter(first) && first != '%' && first != '$') cursor.fail("an operand");
  Operand name{.kind = Kind::Name, .name = cursor.next(), .negated = negated || negative};
  if (cursor.accept("+") || cursor.peek() == "-") name.bits = parseLiteral(cursor, cursor.accept("-")).bits;
  return name;
}

Operand parseList(Cursor& cursor, std::string_view close) {
  Operand list{Kind::List};
  while (!cursor.accept(close)) {
    if (!list.items.empty()) cursor.expect(",");
    // Only a texture's address nests a list, and only one level deep.
    list.items.push_back(close == "]" && cursor.accept("{") ? parseList(cursor, "}") : parseSimple(cursor));
  }
  return list;
}

}  // namespace

bool Statement::has(std::string_view modifier) const {
  return std::find(modifiers.begin(), modifiers.end(), modifier) != modifiers.end();
}

std::string_view Statement::oneOf(std::initializer_list<std::string_view> choices) const {
  const auto found = std::find_first_of(modifiers.begin(), modifiers.end(), choices.begin(), choices.end());
  return found != modifiers.end() ? *found : std::string_view();
}

std::vector<std::string_view> Statement::types() const {
  std::vector<std::string_view> found = modifiers;
  std::erase_if(found, [](std::string_view word) { return typeBytes(word) == 0 && word != "pred"; });
  return found;
}

Operand parseOperand(Cursor& cursor) {
  if (cursor.accept("(")) return parseList(cursor, ")");
  if (cursor.accept("[")) {
    Operand address = parseList(cursor, "]");
    return address.items.size() == 1 ? address.items[0] : address;
  }
  Operand first = cursor.accept("{") ? parseList(cursor, "}") : parseSimple(cursor);
  return cursor.accept("|") ? Operand{.kind = Kind::List, .items = {first, parseSimple(cursor)}} : first;
}

Statement parseStatement(Cursor& cursor) {
  Statement statement;
  if (cursor.accept("@")) statement.guard = parseSimple(cursor);
  statement.text = cursor.next();
  statement.modifiers = split(statement.text, '.');
  statement.opcode = statement.modifiers[0];
  statement.modifiers.erase(statement.modifiers.begin());
  while (cursor.peek().starts_with('.'))  // inline assembly may space them out
    for (const std::string_view modifier : split(cursor.next().substr(1), '.')) statement.modifiers.push_back(modifier);
  while (!cursor.accept(";")) {
    if (!statement.operands.empty()) cursor.expect(",");
    statement.operands.push_back(parseOperand(cursor));
  }
  return statement;
}

}  // namespace launchlab::sim::ptx
