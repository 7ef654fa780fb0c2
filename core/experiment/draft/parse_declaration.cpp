#include <utility>

#include "core/experiment/draft/parser.h"

namespace launchlab::experiment::draft {

using Kind = Node::Kind;

Node Parser::declarator(TypeName type, bool needsName) {
  const size_t first = m_at;
  if (type.pointers == 0) pointers(type);
  type.pointsToArray = sees("(") && (sees("*", 1) || sees("&", 1));
  if (type.pointsToArray) m_at += 2;
  const std::string name = needsName || word().isName() ? lastName(qualifiedName()) : "";
  if (type.pointsToArray) expect(")");
  if (type.pointsToArray && !sees("(") && !sees("[")) throw Mismatch{};
  if (type.pointsToArray && sees("(")) skipGroup();
  for (; accept("["); expect("]")) type.extents.push_back(sees("]") ? Node{} : expression());
  for (TypeName ignored; sees("__attribute__");) skipSpecifier(ignored);
  std::vector<Node> start;
  if (accept("="))
    start.push_back(assignment());
  else if (needsName && (sees("(") || sees("{")))
    start.push_back(list(sees("(") ? ")" : "}"));
  m_variables.insert(name);
  return typed(node(Kind::Declare, first, name, std::move(start)), std::move(type));
}

Node Parser::declarators(const TypeName& type, bool areAliases) {
  Node all = node(Kind::Sequence, m_at);
  for (bool more = !sees(";"); more; more = accept(",")) {
    Node& declared = all.parts.emplace_back(declarator(type, true));
    if (!areAliases) continue;
    declared.kind = Kind::Alias;
    m_variables.erase(declared.text);
    m_types.insert(declared.text);
  }
  return all;
}

bool Parser::declaration(Node& into) {
  const size_t first = m_at;
  if (sees("using") && sees("=", 2)) {
    const std::string name = word(1).text;
    m_at += 3;
    into = declarator(baseType(), false);
    into.kind = Kind::Alias;
    m_types.insert(into.text = name);
    return true;
  }
  if (!word().isName() || (m_variables.contains(word().text) && !m_types.contains(word().text))) return false;
  if (sees("(", 1) && !word().text.starts_with("__") && !sees("alignas") && !isKnownType(word().text)) return false;
  return attempt([&] {
    const bool areAliases = accept("typedef");
    TypeName type;
    if (!definesType(type, {})) type = baseType();
    into = declarators(type, areAliases);
    into.first = first;
    return sees(";") || sees(":") || (!into.parts.empty() && !into.parts.back().parts.empty());
  });
}

std::vector<Node> Parser::parameters() {
  expect("(");
  std::vector<Node> all;
  if (sees("void") && sees(")", 1)) next();
  while (!accept(")")) {
    if (!all.empty()) expect(",");
    if (accept("...")) continue;
    const size_t first = m_at;
    const TypeName type = baseType();
    all.push_back(declarator(type, false));
    all.back().first = first;
  }
  return all;
}

std::vector<Node> Parser::templateParameters() {
  std::vector<Node> all;
  expect("<");
  const Setting angles(m_inAngles, true);
  while (!accept(">")) {
    if (!all.empty()) expect(",");
    if (!accept("class") && !accept("typename")) {
      all.push_back(declarator(baseType(), false));
      continue;
    }
    accept("...");
    Node parameter = node(Kind::Declare, m_at);
    if (word().isName()) m_types.insert(parameter.text = next().text);
    if (accept("=")) parameter.parts.push_back({.kind = Kind::Type, .type = declarator(baseType(), false).type});
    all.push_back(std::move(parameter));
  }
  return all;
}

void Parser::enumerators() {
  expect("{");
  Node value = node(Kind::Number, m_at, "0");
  while (!accept("}")) {
    const std::string name = next().text;
    if (accept("=")) value = assignment();
    m_unit.globals.push_back(typed(node(Kind::Declare, m_at - 1, name, {value}), {.name = "int", .isConst = true}));
    m_unit.enumerators.insert(name);
    value = node(Kind::Binary, m_at, "+", {node(Kind::Name, m_at, name), node(Kind::Number, m_at, "1")});
    accept(",");
  }
}

bool Parser::definesType(TypeName& type, const std::vector<Node>& templated) {
  if (!isOneOf(word().text, {"struct", "class", "union", "enum"})) return false;
  return attempt([&] {
    const Setting depth(m_depth, deeper());
    const bool isEnumeration = next().text == "enum";
    Record record{m_scope, templated};
    if ((sees("__align__") || sees("alignas")) && sees("(", 1)) {
      next();
      record.alignment = primary();
    }
    for (TypeName ignored; skipSpecifier(ignored);) continue;
    const std::string name = word().isName() ? next().text : "unnamed" + std::to_string(m_at);
    accept("final");
    while (accept(":") || (!record.bases.empty() && accept(","))) {
      if (isOneOf(word().text, {"public", "private", "protected"})) next();
      record.bases.push_back(baseType());
    }
    if (!sees("{")) return false;
    m_types.insert(type.name = name);
    if (isEnumeration) {
      m_unit.globals.push_back(
          typed(node(Kind::Alias, m_at, name), record.bases.empty() ? TypeName{"int"} : record.bases[0]));
      enumerators();
      return true;
    }
    const std::string outer = std::exchange(m_owner, name);
    for (++m_at; !done() && !sees("}");)
      for (Node& member : outerDeclaration().parts)
        (member.kind == Kind::Declare && !member.type->isStatic ? record.fields : m_unit.globals).push_back(member);
    m_owner = outer;
    m_unit.records.emplace(name, std::move(record));
    return accept("}");
  });
}

bool Parser::function(const TypeName& result, const std::vector<Node>& templated, size_t first) {
  Function found{.scope = m_scope, .owner = m_owner, .templateParameters = templated, .result = result, .first = first};
  const bool declared = attempt([&] {
    pointers(found.result);
    found.at = m_at;
    // A constructor's name was taken for its type.
    const std::string name = sees("(") ? result.name : qualifiedName();
    found.name = lastName(name);
    if (const std::string before = name.substr(0, name.size() - found.name.size()); !before.empty()) {
      const std::string owner = lastName(before.substr(0, before.size() - 2));
      if (m_unit.records.contains(owner))
        found.owner = owner;
      else
        found.scope += before;
    }
    if (sees("<")) templateArguments();
    found.parameters = parameters();
    while (isOneOf(word().text, {"const", "noexcept", "override", "final", "try"})) next();
    if (accept("->")) found.result = *declarator(baseType(), false).type;
    while (accept(":") || (!found.initializers.empty() && accept(",")))
      found.initializers.push_back(declarator({}, true));
    return sees("{");
  });
  if (!declared) return false;
  bool onHost = false;
  for (size_t at = first; at < found.at; ++at) {
    found.isKernel = found.isKernel || m_words[at].text == "__global__";
    onHost = onHost || m_words[at].text == "__host__";
  }
  found.isOnDevice = found.isKernel || result.onDevice;
  if (const size_t open = m_at; found.isOnDevice && !onHost) {
    skipGroup();
    found.body = node(Kind::Nothing, open);
  } else {
    found.body = block();
  }
  const Function& kept = m_unit.functions.emplace_back(std::move(found));
  m_unit.functionsByName.emplace(kept.name, &kept);
  return true;
}

Node Parser::outerDeclaration() {
  const size_t first = m_at;
  Node found;
  if (sees(";") || (isOneOf(word().text, {"public", "private", "protected"}) && sees(":", 1))) {
    m_at += sees(";") ? 1 : 2;
    return found;
  }
  const bool parsed = attempt([&] {
    const std::vector<Node> templated = accept("template") ? templateParameters() : std::vector<Node>();
    if (Node alias; sees("using") && declaration(alias)) {
      found.parts.push_back(std::move(alias));
      return true;
    }
    const bool areAliases = accept("typedef");
    TypeName type;
    if (!definesType(type, templated)) type = baseType();
    if (function(type, templated, first)) return true;
    found = declarators(type, areAliases);
    const auto isPrototype = [&](const Node& declared) {
      const Node* start = declared.firstPart();
      return start != nullptr && start->kind == Kind::List && start->text == "(" &&
             (start->parts.empty() || !m_owner.empty() || type.name == "void");
    };
    std::erase_if(found.parts, isPrototype);
    return accept(";") && (!m_asStatements || !found.parts.empty() || m_types.contains(type.name));
  });
  if (parsed) return found;
  // A macro from a missing header, as in "API __global__ void f()", must not hide the kernel after it.
  for (size_t ahead = 1; ahead < 12 && !isOneOf(word(ahead - 1).text, {";", "{", "}", "template"}); ++ahead) {
    if (!sees("__global__", ahead) && !sees("template", ahead)) continue;
    m_at += ahead;
    return {};
  }
  if (m_asStatements && m_owner.empty()) return {.parts = {statement()}};
  skipStatement();
  return {};
}

void Parser::parseDeclarations() {
  std::vector<std::string> outerScopes;
  while (!done()) {
    size_t ahead = 1;
    while (sees("namespace") && (word(ahead).isName() || sees("::", ahead))) ++ahead;
    if (sees("extern") && word(1).kind == cuda::source::Token::Kind::String) ahead = 2;
    if ((sees("namespace") || sees("extern")) && sees("{", ahead)) {
      outerScopes.push_back(m_scope);
      for (size_t i = 1; i < ahead; ++i)
        if (word(i).isName()) m_scope += word(i).text + "::";
      m_at += ahead + 1;
    } else if (sees("}") || (sees("inline") && sees("namespace", 1))) {
      if (sees("}") && !outerScopes.empty()) {
        m_scope = outerScopes.back();
        outerScopes.pop_back();
      }
      ++m_at;
    } else {
      for (Node& declared : outerDeclaration().parts) m_unit.globals.push_back(std::move(declared));
    }
  }
}

std::unique_ptr<Unit> parseUnit(Preprocessed text, bool asStatements) {
  auto unit = std::make_unique<Unit>();
  unit->text = std::move(text);
  Parser(*unit, asStatements).parseDeclarations();
  return unit;
}

}  // namespace launchlab::experiment::draft
