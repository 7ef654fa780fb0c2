#include "core/experiment/expression.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>

#include "core/base/error.h"
#include "core/base/text.h"

namespace launchlab::experiment {
namespace {

constexpr size_t longestText = 2000;
constexpr int deepestNesting = 100;

int64_t narrowed(__int128_t value) {
  if (value < INT64_MIN || value > INT64_MAX) throw InputError("the result overflows 64 bits.");
  return static_cast<int64_t>(value);
}

int64_t divisor(int64_t value) {
  if (value == 0) throw InputError("it divides by zero.");
  return value;
}

int64_t quotient(int64_t a, int64_t b) { return b == -1 ? narrowed(-__int128_t{a}) : a / divisor(b); }
int64_t remainder(int64_t a, int64_t b) { return b == -1 ? 0 : a % divisor(b); }

int64_t shiftCount(int64_t count) {
  if (count < 0 || count > 63) throw InputError(fmt::format("it shifts by {}, which is not from 0 to 63.", count));
  return count;
}

struct Operator {
  std::string_view symbol;
  /// Zero for a function.
  int precedence;
  int64_t (*apply)(int64_t, int64_t);
};

using Int = int64_t;
// Longer symbols come first, so that "<=" is not read as "<".
constexpr std::array<Operator, 21> operators{{
    {"||", 1, nullptr},
    {"&&", 2, nullptr},
    {"==", 6, [](Int a, Int b) -> Int { return a == b; }},
    {"!=", 6, [](Int a, Int b) -> Int { return a != b; }},
    {"<=", 7, [](Int a, Int b) -> Int { return a <= b; }},
    {">=", 7, [](Int a, Int b) -> Int { return a >= b; }},
    {"<<", 8, [](Int a, Int b) { return narrowed(__int128_t{a} << shiftCount(b)); }},
    {">>", 8, [](Int a, Int b) { return a >> shiftCount(b); }},
    {"|", 3, [](Int a, Int b) { return a | b; }},
    {"^", 4, [](Int a, Int b) { return a ^ b; }},
    {"&", 5, [](Int a, Int b) { return a & b; }},
    {"<", 7, [](Int a, Int b) -> Int { return a < b; }},
    {">", 7, [](Int a, Int b) -> Int { return a > b; }},
    {"+", 9, [](Int a, Int b) { return narrowed(__int128_t{a} + b); }},
    {"-", 9, [](Int a, Int b) { return narrowed(__int128_t{a} - b); }},
    {"*", 10, [](Int a, Int b) { return narrowed(__int128_t{a} * b); }},
    {"/", 10, quotient},
    {"%", 10, remainder},
    {"min", 0, [](Int a, Int b) { return std::min(a, b); }},
    {"max", 0, [](Int a, Int b) { return std::max(a, b); }},
    {"ceil_div", 0, [](Int a, Int b) { return quotient(a, b) + (remainder(a, b) != 0 && (a < 0) == (b < 0) ? 1 : 0); }},
}};

const Operator& operatorFor(std::string_view symbol) {
  return *std::ranges::find(operators, symbol, &Operator::symbol);
}

/// 1024, and as C and Python write it: 0x400, 1024u, 1'024, 1_024, 1e6.
std::optional<int64_t> integerLiteral(std::string word) {
  std::erase_if(word, [](char letter) { return letter == '_' || letter == '\''; });
  word = lowerCase(word);
  word.erase(word.find_last_not_of("ul") + 1);
  if (word.starts_with("0x")) {
    int64_t value = 0;
    const auto [end, error] = std::from_chars(word.data() + 2, word.data() + word.size(), value, 16);
    return error == std::errc{} && *end == '\0' ? std::optional(value) : std::nullopt;
  }
  if (!contains(word, "e")) return parseNumber<int64_t>(word);
  const double value = parseNumber<double>(word).value_or(0.5);
  return value == std::trunc(value) && value <= 0x1p53 ? std::optional(static_cast<int64_t>(value)) : std::nullopt;
}

}  // namespace

class Expression::Parser {
 public:
  Parser(std::string_view text, std::vector<Node>& nodes) : m_text(text), m_nodes(nodes) {}

  void parseAll() {
    if (m_text.size() > longestText) throw InputError(fmt::format("it is longer than {} characters.", longestText));
    conditional();
    if (rest().starts_with(','))
      throw InputError(
          fmt::format("a comma cannot stand at '{}'. Write a number without commas, as 1024, and several values as a "
                      "list, as [32, 8].",
                      rest().substr(0, 20)));
    if (!rest().empty()) fail("an operator");
  }

 private:
  std::string_view rest() {
    while (m_at < m_text.size() && std::isspace(static_cast<unsigned char>(m_text[m_at])) != 0) ++m_at;
    return m_text.substr(m_at);
  }

  bool accept(std::string_view symbol) {
    if (!rest().starts_with(symbol)) return false;
    m_at += symbol.size();
    return true;
  }

  void expect(std::string_view symbol) {
    if (!accept(symbol)) fail(fmt::format("'{}'", symbol));
  }

  [[noreturn]] void fail(std::string_view wanted) {
    if (rest().empty()) throw InputError(fmt::format("expected {} at the end.", wanted));
    throw InputError(fmt::format("expected {} at '{}'.", wanted, rest().substr(0, 20)));
  }

  size_t add(Node node) {
    m_nodes.push_back(std::move(node));
    return m_nodes.size() - 1;
  }

  size_t constant(int64_t number) { return add({Kind::Literal, {}, number}); }

  size_t operation(std::string_view symbol, std::vector<size_t> operands, size_t position = 0) {
    return add({Kind::Operation, std::string(symbol), 0, std::move(operands), position});
  }

  size_t conditional() {
    if (++m_depth > deepestNesting) throw InputError(fmt::format("it is nested more than {} deep.", deepestNesting));
    size_t node = binary(1);
    if (accept("?")) {
      const size_t chosen = conditional();
      expect(":");
      node = operation("?", {node, chosen, conditional()});
    }
    --m_depth;
    return node;
  }

  size_t binary(int weakest) {
    size_t left = unary();
    while (true) {
      const auto* next =
          std::ranges::find_if(operators, [&](const Operator& known) { return rest().starts_with(known.symbol); });
      if (next == operators.end() || next->precedence < weakest) return left;
      const size_t position = m_at;
      m_at += next->symbol.size();
      if (m_text.substr(position, 2) == "**") throw InputError("there is no power operator: write 1 << 20, or n * n.");
      const size_t right = binary(next->precedence + 1);
      if (next->symbol == "^") refusePower(m_nodes[left].symbol, m_nodes[right].symbol, m_text[position - 1] == ' ');
      left = operation(next->symbol, {left, right}, m_depth == 1 ? position : 0);
    }
  }

  /// "2^20" would quietly be 22.
  static void refusePower(const std::string& left, const std::string& right, bool isSpaced) {
    const bool isBase = left == "2" || left == "10";
    if (isSpaced ? isBase && parseNumber<int>(right) : isBase || parseNumber<int>(right).value_or(0) > 1)
      throw InputError(
          "'^' is exclusive or, as in C. For a power write 1 << 20, 1e6 or n * n; for exclusive or, i ^ 2 or 0x2 ^ "
          "20.");
  }

  size_t unary() {
    if (accept("+")) return unary();
    if (accept("-")) return operation("-", {constant(0), unary()});
    if (accept("!")) return operation("==", {constant(0), unary()});
    if (accept("~")) return operation("^", {constant(-1), unary()});
    if (!accept("(")) return primary();
    const size_t inner = conditional();
    expect(")");
    return inner;
  }

  size_t primary() {
    const std::string_view text = rest();
    const auto* end = std::find_if(
        text.begin(), text.end(), [](char letter) { return !isNameLetter(letter) && letter != '.' && letter != '\''; });
    const std::string word(text.begin(), end);
    if (word.empty()) fail("a number or a name");
    m_at += word.size();
    if (isDigit(word[0])) {
      const auto number = integerLiteral(word);
      if (!number) throw InputError(fmt::format("'{}' is not a 64-bit integer.", word));
      return add({Kind::Literal, word, *number});
    }
    return accept("(") ? call(word) : add({Kind::Name, word});
  }

  size_t call(const std::string& function) {
    const std::vector<std::string> known{"ceil_div", "min", "max"};
    if (std::find(known.begin(), known.end(), function) == known.end())
      throw InputError(fmt::format("there is no function '{}'.{}", function, didYouMean(function, known)));
    size_t node = conditional();
    expect(",");
    node = operation(function, {node, conditional()});
    while (function != "ceil_div" && accept(",")) node = operation(function, {node, conditional()});
    expect(")");
    return node;
  }

  std::string_view m_text;
  std::vector<Node>& m_nodes;
  size_t m_at = 0;
  int m_depth = 0;
};

Expression::Expression(std::string text) : m_text(std::move(text)) { Parser(m_text, m_nodes).parseAll(); }

int64_t Expression::evaluate(const Node& node, const Lookup& lookup) const {
  if (node.kind == Kind::Literal) return node.number;
  if (node.kind == Kind::Name) return lookup(node.symbol);
  const auto operand = [&](size_t i) { return evaluate(m_nodes[node.operands[i]], lookup); };
  const int64_t first = operand(0);
  if (node.symbol == "?") return operand(first != 0 ? 1 : 2);
  if (node.symbol == "&&") return first != 0 && operand(1) != 0;
  if (node.symbol == "||") return first != 0 || operand(1) != 0;
  return operatorFor(node.symbol).apply(first, operand(1));
}

Expression::Function Expression::asFunctionOf(const std::string& variable, const Lookup& lookup) const {
  return compile(m_nodes.back(), variable, lookup);
}

Expression::Function Expression::compile(const Node& node, const std::string& variable, const Lookup& lookup) const {
  if (node.kind == Kind::Name && node.symbol == variable) return [](Int i) { return i; };
  if (node.kind != Kind::Operation) return [value = evaluate(node, lookup)](Int) { return value; };
  const auto operand = [&](size_t i) { return compile(m_nodes[node.operands[i]], variable, lookup); };
  if (node.symbol == "?")
    return [a = operand(0), b = operand(1), c = operand(2)](Int i) { return a(i) != 0 ? b(i) : c(i); };
  if (node.symbol == "&&") return [a = operand(0), b = operand(1)](Int i) { return a(i) != 0 && b(i) != 0; };
  if (node.symbol == "||") return [a = operand(0), b = operand(1)](Int i) { return a(i) != 0 || b(i) != 0; };
  return [a = operand(0), b = operand(1), apply = operatorFor(node.symbol).apply](Int i) { return apply(a(i), b(i)); };
}

std::vector<std::string> Expression::names() const {
  std::vector<std::string> found;
  for (const Node& node : m_nodes)
    if (node.kind == Kind::Name) found.push_back(node.symbol);
  return found;
}

std::optional<std::string> Expression::soleName() const {
  if (m_nodes.back().kind != Kind::Name) return std::nullopt;
  return m_nodes.back().symbol;
}

std::optional<std::string> Expression::roundedUp() const {
  const Node& root = m_nodes.back();
  if (root.symbol != "/" || root.position == 0) return std::nullopt;  // 0 marks one inside parentheses
  const std::string_view text = m_text;
  return fmt::format("ceil_div({}, {})", trimmed(text.substr(0, root.position)),
                     trimmed(text.substr(root.position + 1)));
}

}  // namespace launchlab::experiment
