#include <utility>

#include "core/cuda/source/operators.h"
#include "core/experiment/draft/parser.h"

namespace launchlab::experiment::draft {
namespace {

using Kind = Node::Kind;

size_t wordsIn(std::string_view symbol) { return symbol.starts_with("<<") || symbol.starts_with(">>") ? 2 : 1; }

/// A braced list of Nodes would copy them.
template <class... Nodes>
std::vector<Node> partsOf(Nodes&&... nodes) {
  std::vector<Node> parts;
  (parts.push_back(std::forward<Nodes>(nodes)), ...);
  return parts;
}

std::string unescaped(std::string_view literal) {
  std::string text;
  for (size_t at = literal.find('"') + 1; at + 1 < literal.size(); ++at) {
    const size_t control =
        literal[at] == '\\' ? std::string_view("0      abtnvfr").find(literal[++at]) : std::string::npos;
    text += control == std::string::npos ? literal[at] : static_cast<char>(control);
  }
  return text;
}

}  // namespace

Node Parser::expression() {
  const Setting depth(m_depth, deeper());
  const size_t first = m_at;
  const Setting angles(m_inAngles, false);
  Node left = assignment();
  for (; accept(","); m_depth = deeper()) left = node(Kind::Binary, first, ",", partsOf(std::move(left), assignment()));
  return left;
}

std::string Parser::binaryOperator() const {
  const std::string& text = word().text;
  if (m_inAngles && text == ">" && !(sees(">", 1) && word(2).kind == cuda::source::Token::Kind::Number)) return {};
  if ((text == "<" || text == ">") && !word(1).afterSpace && word(1).text.starts_with(text)) return text + word(1).text;
  return text;
}

Node Parser::assignment() {
  const Setting depth(m_depth, deeper());
  const size_t first = m_at;
  Node left = binary(1);
  if (accept("?")) {
    Node chosen = expression();
    expect(":");
    return node(Kind::Conditional, first, {}, partsOf(std::move(left), std::move(chosen), assignment()));
  }
  const std::string symbol = binaryOperator();
  if (!isOneOf(symbol, {"=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>="})) return left;
  m_at += wordsIn(symbol);
  return node(Kind::Assign, first, symbol.substr(0, symbol.size() - 1), partsOf(std::move(left), assignment()));
}

Node Parser::binary(int weakest) {
  const Setting depth(m_depth, deeper());
  const size_t first = m_at;
  Node left = unary();
  for (std::string symbol = binaryOperator(); cuda::source::precedenceOf(symbol) >= weakest;
       symbol = binaryOperator()) {
    m_depth = deeper();
    m_at += wordsIn(symbol);
    Node right = binary(cuda::source::precedenceOf(symbol) + 1);
    left = node(Kind::Binary, first, symbol, partsOf(std::move(left), std::move(right)));
  }
  return left;
}

Node Parser::unary() {
  const Setting depth(m_depth, deeper());
  const size_t first = m_at;
  if (isOneOf(word().text, {"-", "+", "!", "~", "*", "&", "++", "--", "delete"})) {
    const std::string symbol = next().text;
    if (symbol == "delete" && sees("[")) skipGroup();
    return node(Kind::Unary, first, symbol, partsOf(unary()));
  }
  if (accept("new")) {
    if (sees("(")) skipGroup();
    TypeName type = baseType();
    pointers(type);
    for (; accept("["); expect("]")) type.extents.push_back(expression());
    std::vector<Node> start;
    if (sees("(") || sees("{")) start.push_back(list(sees("(") ? ")" : "}"));
    return typed(node(Kind::New, first, {}, std::move(start)), std::move(type));
  }
  const bool measures = accept("sizeof");
  if (const size_t open = m_at; sees("(") && word().macro.empty()) {
    next();
    if (std::optional<TypeName> type = typeBefore({")"})) {
      next();
      std::vector<Node> operand = measures ? std::vector<Node>() : partsOf(unary());
      return typed(node(measures ? Kind::SizeOf : Kind::Cast, first, {}, std::move(operand)), std::move(*type));
    }
    m_at = open;
  }
  return measures ? node(Kind::SizeOf, first, {}, partsOf(unary())) : postfix();
}

Node Parser::list(std::string_view close) {
  const size_t first = m_at;
  const std::string open = next().text;
  const Setting angles(m_inAngles, close == ">");
  std::vector<Node> items;
  while (!sees(close)) {
    std::string designator;
    if (close == "}" && sees(".") && sees("=", 2)) {
      designator = word(1).text;
      m_at += 3;
    }
    items.emplace_back(assignment()).designator = std::move(designator);
    if (!accept(",")) break;
  }
  expect(close);
  return node(Kind::List, first, open, std::move(items));
}

Node Parser::launch(Node kernel) {
  const size_t first = kernel.first;
  m_at += 2;
  Node configuration = list(">");
  expect(">");
  expect(">");
  // A pasted launch often has "..." for its arguments, or none.
  Node arguments;
  if (sees("(") && !attempt([&] { return (arguments = list(")")).kind == Kind::List; })) skipGroup();
  return node(Kind::Launch, first, {}, partsOf(std::move(kernel), std::move(configuration), std::move(arguments)));
}

Node Parser::postfix() {
  const Setting depth(m_depth, deeper());
  const size_t first = m_at;
  for (Node left = primary();; m_depth = deeper()) {
    if (seesLaunch()) {
      left = launch(std::move(left));
    } else if (sees("(") || (sees("{") && left.kind == Kind::Name && !m_variables.contains(left.text))) {
      std::vector<Node> parts = list(sees("(") ? ")" : "}").parts;
      parts.insert(parts.begin(), std::move(left));
      left = node(Kind::Call, first, {}, std::move(parts));
    } else if (accept("[")) {
      Node index = expression();
      expect("]");
      left = node(Kind::Index, first, {}, partsOf(std::move(left), std::move(index)));
    } else if (sees(".") || sees("->")) {
      if (next().text == "->") left = node(Kind::Unary, first, "*", partsOf(std::move(left)));
      accept("template");
      left = node(Kind::Member, first, named().text, partsOf(std::move(left)));
    } else if (sees("++") || sees("--")) {
      left = node(Kind::Postfix, first, next().text, partsOf(std::move(left)));
    } else {
      return left;
    }
  }
}

Node Parser::named() {
  const size_t first = m_at;
  std::string name = qualifiedName();
  std::vector<Node> arguments;
  const bool isFunction = m_unit.functionsByName.contains(lastName(name));
  if (sees("<") && !sees("<", 1) && (isFunction || !m_variables.contains(name)) && !attempt([&] {
        arguments = templateArguments();
        return isFunction || seesLaunch() || isOneOf(word().text, {"(", "{", "::"});
      }))
    arguments.clear();
  if (sees("::") && !arguments.empty()) name += "::" + qualifiedName();
  return node(Kind::Name, first, name, std::move(arguments));
}

Node Parser::primary() {
  using Token = cuda::source::Token::Kind;
  const size_t first = m_at;
  if (word().kind == Token::Number || word().kind == Token::Character) return node(Kind::Number, first, next().text);
  if (word().kind == Token::String) {
    std::string text;
    while (word().kind == Token::String) text += unescaped(next().text);
    return node(Kind::Text, first, text);
  }
  if (sees("{")) return list("}");
  if (sees("[")) return lambda();
  if (sees("(")) {
    const std::string macro = next().macro;
    Node inner = expression();
    expect(")");
    return macro.empty() ? inner : node(Kind::Macro, first, macro, partsOf(std::move(inner)));
  }
  if (!isOneOf(word().text, {"static_cast", "reinterpret_cast", "const_cast"})) return named();
  next();
  expect("<");
  TypeName type = baseType();
  pointers(type);
  expect(">");
  std::vector<Node> operand = list(")").parts;
  if (operand.size() != 1) throw Mismatch{};
  return typed(node(Kind::Cast, first, {}, std::move(operand)), std::move(type));
}

Node Parser::lambda() {
  Function function{.at = m_at, .first = m_at};
  skipGroup();
  for (TypeName ignored; skipSpecifier(ignored);) continue;
  if (sees("(")) function.parameters = parameters();
  while (!sees("{") && !sees(";")) next();
  const Setting angles(m_inAngles, false);
  function.body = block();
  Node result = node(Kind::Lambda, function.at);
  result.lambda = &m_unit.functions.emplace_back(std::move(function));
  return result;
}

}  // namespace launchlab::experiment::draft
