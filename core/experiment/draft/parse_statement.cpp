#include "core/experiment/draft/parser.h"

namespace launchlab::experiment::draft {

using Kind = Node::Kind;

Parser::Parser(Unit& unit, bool asStatements)
    : m_unit(unit), m_words(unit.text.words), m_asStatements(asStatements), m_fuel((m_words.size() * 40) + 10'000) {}

const Word& Parser::word(size_t ahead) const {
  static const Word end;
  return m_at + ahead < m_words.size() ? m_words[m_at + ahead] : end;
}

const Word& Parser::next() {
  if (done() || m_fuel == 0) throw Mismatch{};
  --m_fuel;
  return m_words[m_at++];
}

bool Parser::accept(std::string_view text) {
  if (!sees(text)) return false;
  next();
  return true;
}

void Parser::expect(std::string_view text) {
  if (!accept(text)) throw Mismatch{};
}

int Parser::deeper() const {
  constexpr int deepest = 200;
  if (m_depth >= deepest) throw Mismatch{};
  return m_depth + 1;
}

void Parser::skipGroup() {
  const std::string open = word().text;
  const char* close = open == "(" ? ")" : (open == "[" ? "]" : "}");
  for (int depth = 0; !done();) {
    depth += static_cast<int>(sees(open)) - static_cast<int>(sees(close));
    ++m_at;
    m_fuel -= static_cast<size_t>(m_fuel != 0);
    if (depth == 0) return;
  }
}

void Parser::skipStatement() {
  // Prose around a pasted fragment has no semicolons.
  const int line = word().line;
  for (const size_t first = m_at; !done() && (m_at == first || !sees("}")); ++m_at) {
    if (m_asStatements && word().line != line) return;
    if (sees("{")) return skipGroup();
    if (!sees(";")) continue;
    ++m_at;
    return;
  }
}

Node Parser::node(Kind kind, size_t first, std::string text, std::vector<Node> parts) const {
  return {kind, std::move(text), std::move(parts), nullptr, nullptr, first, m_at};
}

Node Parser::block() {
  const size_t first = m_at;
  expect("{");
  std::vector<Node> statements;
  while (!done() && !sees("}")) statements.push_back(statement());
  if (!done()) ++m_at;
  return node(Kind::Block, first, {}, std::move(statements));
}

Node Parser::statement() {
  Node result;
  const bool parsed = attempt([&] {
    const Setting depth(m_depth, deeper());
    if (accept(";")) return true;
    result = control();
    if (result.kind != Kind::Nothing) return true;
    if (!declaration(result)) result = expression();
    // A forgotten semicolon should not cost the next line too.
    return accept(";") || word().line != m_words[m_at - 1].line || sees("}") || result.kind == Kind::Launch;
  });
  if (parsed) return result;
  skipStatement();
  return {};
}

Node Parser::loop() {
  const size_t first = m_at;
  const std::string keyword = next().text;
  std::vector<Node> parts(4);
  if (keyword == "do") {
    parts[3] = statement();
    expect("while");
  }
  expect("(");
  if (keyword == "for") {
    if (!sees(";") && !declaration(parts[0])) parts[0] = expression();
    if (accept(":")) {
      parts[1] = expression();
      expect(")");
      parts[3] = statement();
      return node(Kind::ForEach, first, {}, std::move(parts));
    }
    expect(";");
  }
  if (!sees(";")) parts[1] = expression();
  if (keyword == "for" && accept(";") && !sees(")")) parts[2] = expression();
  expect(")");
  if (keyword != "do") parts[3] = statement();
  return node(Kind::For, first, keyword, std::move(parts));
}

Node Parser::control() {
  const size_t first = m_at;
  if (sees("{")) return block();
  if (isOneOf(word().text, {"for", "while", "do"})) return loop();
  std::vector<Node> parts;
  if (sees("if") || sees("switch")) {
    const bool isIf = next().text == "if";
    accept("constexpr");
    expect("(");
    parts.push_back(expression());
    expect(")");
    parts.push_back(statement());
    parts.push_back(isIf && accept("else") ? statement() : Node{});
    return node(isIf ? Kind::If : Kind::Switch, first, {}, std::move(parts));
  }
  if (accept("try")) {
    Node tried = block();
    for (; accept("catch"); skipGroup()) skipGroup();
    return tried;
  }
  if (word().isName() && (sees("case") || sees(":", 1))) {
    const std::string label = next().text;
    if (label == "case") parts.push_back(binary(1));
    expect(":");
    return node(label == "case" || label == "default" ? Kind::Case : Kind::Sequence, first, {}, std::move(parts));
  }
  if (!isOneOf(word().text, {"return", "break", "continue", "throw", "goto"})) return {};
  const std::string keyword = next().text;
  if (!sees(";")) parts.push_back(expression());
  accept(";");
  if (keyword == "break" || keyword == "continue")
    return node(keyword == "break" ? Kind::Break : Kind::Continue, first);
  return node(Kind::Return, first, keyword, std::move(parts));
}

}  // namespace launchlab::experiment::draft
