#include "core/experiment/expression.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "core/base/error.h"
#include "core/base/text.h"

namespace launchlab {
namespace {

constexpr size_t longestText = 2000;
constexpr int deepestNesting = 100;

struct Operator {
  std::string_view symbol;
  int precedence;
};
// Longer symbols come first, so that "<=" is not read as "<".
constexpr std::array<Operator, 13> binaryOperators{{{"||", 1},
                                                    {"&&", 2},
                                                    {"==", 3},
                                                    {"!=", 3},
                                                    {"<=", 4},
                                                    {">=", 4},
                                                    {"<", 4},
                                                    {">", 4},
                                                    {"+", 5},
                                                    {"-", 5},
                                                    {"*", 6},
                                                    {"/", 6},
                                                    {"%", 6}}};

int64_t narrowed(__int128_t value) {
  if (value < INT64_MIN || value > INT64_MAX) throw InputError("the result overflows 64 bits.");
  return static_cast<int64_t>(value);
}

__int128_t applyBinary(std::string_view symbol, __int128_t a, __int128_t b) {
  if (symbol == "+") return a + b;
  if (symbol == "-") return a - b;
  if (symbol == "*") return a * b;
  if (symbol == "min") return std::min(a, b);
  if (symbol == "max") return std::max(a, b);
  if (symbol == "==") return a == b;
  if (symbol == "!=") return a != b;
  if (symbol == "<") return a < b;
  if (symbol == "<=") return a <= b;
  if (symbol == ">") return a > b;
  if (symbol == ">=") return a >= b;
  if (b == 0) throw InputError("it divides by zero.");
  if (symbol == "/") return a / b;
  if (symbol == "%") return a % b;
  return (a / b) + (a % b != 0 && (a < 0) == (b < 0) ? 1 : 0);
}

}  // namespace

class Expression::Parser {
 public:
  Parser(std::string_view text, std::vector<Node>& nodes) : m_text(text), m_nodes(nodes) {}

  void parseAll() {
    if (m_text.size() > longestText) throw InputError(fmt::format("it is longer than {} characters.", longestText));
    conditional();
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
      const auto* next = std::find_if(binaryOperators.begin(), binaryOperators.end(),
                                      [&](const Operator& known) { return rest().starts_with(known.symbol); });
      if (next == binaryOperators.end() || next->precedence < weakest) return left;
      const size_t position = m_at;
      m_at += next->symbol.size();
      left = operation(next->symbol, {left, binary(next->precedence + 1)}, m_depth == 1 ? position : 0);
    }
  }

  size_t unary() {
    if (accept("+")) return unary();
    if (accept("-")) return operation("negate", {unary()});
    if (accept("!")) return operation("!", {unary()});
    if (!accept("(")) return primary();
    const size_t inner = conditional();
    expect(")");
    return inner;
  }

  size_t primary() {
    const std::string_view text = rest();
    const auto* end = std::find_if(text.begin(), text.end(), [](unsigned char letter) {
      return std::isalnum(letter) == 0 && letter != '_' && letter != '.';
    });
    const std::string word(text.begin(), end);
    if (word.empty()) fail("a number or a name");
    m_at += word.size();
    if (std::isdigit(static_cast<unsigned char>(word[0])) != 0) {
      const auto number = parseNumber<int64_t>(word);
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
  if (node.symbol == "negate") return narrowed(-__int128_t{first});
  if (node.symbol == "!") return first == 0;
  if (node.symbol == "?") return operand(first != 0 ? 1 : 2);
  if (node.symbol == "&&") return first != 0 && operand(1) != 0;
  if (node.symbol == "||") return first != 0 || operand(1) != 0;
  return narrowed(applyBinary(node.symbol, first, operand(1)));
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

}  // namespace launchlab
