#include <utility>

#include "core/experiment/draft/parser.h"
#include "core/experiment/draft/type.h"

namespace launchlab::experiment::draft {
namespace {

using Kind = Node::Kind;

bool isArithmeticWord(std::string_view text) {
  return isOneOf(text, {"unsigned", "signed", "long", "short", "int", "char", "float", "double", "bool", "void"});
}

bool isKeyword(std::string_view text) {
  return isOneOf(
      text, {"return", "if",   "else",  "for",   "while",     "do",       "switch",   "case",  "new",      "delete",
             "sizeof", "goto", "throw", "using", "namespace", "template", "operator", "break", "continue", "typedef"});
}

}  // namespace

Node Parser::typed(Node node, TypeName type) {
  node.type = std::make_shared<TypeName>(std::move(type));
  return node;
}

bool Parser::skipSpecifier(TypeName& type) {
  const std::string& text = word().text;
  type.isConst = type.isConst || text == "const" || text == "constexpr";
  type.isStatic = type.isStatic || text == "static";
  type.onDevice = type.onDevice || isOneOf(text, {"__constant__", "__device__", "__managed__"});
  if (isOneOf(text, {"__launch_bounds__", "__attribute__", "__declspec", "__align__", "alignas", "__cluster_dims__",
                     "__maxnreg__", "__block_size__"})) {
    next();
    if (sees("(")) skipGroup();
  } else if (text == "[" && sees("[", 1)) {
    skipGroup();
  } else if (isOneOf(text,
                     {"const",      "constexpr",  "static",       "volatile",     "inline",           "extern",
                      "register",   "mutable",    "virtual",      "explicit",     "friend",           "typename",
                      "struct",     "class",      "enum",         "union",        "__global__",       "__device__",
                      "__host__",   "__shared__", "__constant__", "__managed__",  "__inline__",       "__forceinline__",
                      "__restrict", "restrict",   "__restrict__", "__noinline__", "__grid_constant__"})) {
    if (next().text == "extern" && word().kind == cuda::source::Token::Kind::String) next();
  } else {
    return false;
  }
  return true;
}

std::string Parser::qualifiedName() {
  accept("::");
  if (!word().isName() || isKeyword(word().text)) throw Mismatch{};
  std::string name = next().text;
  while (sees("::") && word(1).isName() && !sees("operator", 1)) {
    next();
    name += "::" + next().text;
  }
  return name;
}

TypeName Parser::baseType() {
  TypeName type;
  std::multiset<std::string> words;
  for (;;) {
    if (isArithmeticWord(word().text) && type.name.empty()) {
      words.insert(next().text);
    } else if (!skipSpecifier(type)) {
      if (!words.empty() || !type.name.empty()) break;
      type.name = qualifiedName();
      if (type.name == "decltype" && sees("(")) skipGroup();
      if (sees("<") && !seesLaunch()) type.arguments = templateArguments();
      if (sees("::") && !type.arguments.empty()) type.name += "::" + qualifiedName();
    }
  }
  if (words.empty()) return type;
  type.name = "int";
  for (const char* name : {"long", "short", "char", "float", "double", "bool", "void"})
    if (words.contains(name)) type.name = name;
  if (words.count("long") > 1) type.name = "long long";
  if (words.contains("unsigned")) type.name.insert(0, "unsigned ");
  if (words.contains("signed") && type.name == "char") type.name = "signed char";
  return type;
}

void Parser::pointers(TypeName& type) {
  for (TypeName ofThePointer; accept("*") || (type.pointers != 0 && skipSpecifier(ofThePointer));)
    if (m_words[m_at - 1].text == "*") ++type.pointers;
  type.isReference = accept("&") || accept("&&");
}

bool Parser::isKnownType(const std::string& name) const {
  const std::string last = lastName(name);
  return m_types.contains(last) || (!m_variables.contains(last) && (builtInType(last) || last.ends_with("_t")));
}

std::optional<TypeName> Parser::typeBefore(std::initializer_list<std::string_view> followers) {
  TypeName type;
  const bool found = word().isName() && attempt([&] {
                       if (m_variables.contains(word().text) && !m_types.contains(word().text)) return false;
                       type = baseType();
                       pointers(type);
                       if (sees("(") && sees("*", 1)) type = *declarator(type, false).type;
                       while (sees("[") && sees("]", 1)) skipGroup();
                       const bool isType = type.pointers != 0 || type.pointsToArray || isKnownType(type.name) ||
                                           !type.arguments.empty();
                       return isType && isOneOf(word().text, followers);
                     });
  return found ? std::optional(std::move(type)) : std::nullopt;
}

std::vector<Node> Parser::templateArguments() {
  const Setting depth(m_depth, deeper());
  expect("<");
  const Setting angles(m_inAngles, true);
  std::vector<Node> arguments;
  while (!accept(">")) {
    if (!arguments.empty()) expect(",");
    const size_t first = m_at;
    if (std::optional<TypeName> type = typeBefore({",", ">"}))
      arguments.push_back(typed(node(Kind::Type, first), std::move(*type)));
    else
      arguments.push_back(assignment());
  }
  return arguments;
}

}  // namespace launchlab::experiment::draft
