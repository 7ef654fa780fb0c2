#include "core/sim/ptx/module.h"

#include <algorithm>

#include "core/base/text.h"

namespace launchlab::sim::ptx {
namespace {

std::vector<Variable> parseParameters(Cursor& cursor) {
  std::vector<Variable> parameters;
  if (!cursor.accept("(")) return parameters;
  while (!cursor.accept(")")) {
    if (!parameters.empty()) cursor.expect(",");
    parameters.push_back(parseVariable(cursor));
  }
  return parameters;
}

Dim3 parseExtents(Cursor& cursor) {
  Dim3 extents{cursor.integer(), 1, 1};
  for (size_t axis = 1; axis < 3 && cursor.accept(","); ++axis) extents[axis] = cursor.integer();
  return extents;
}

/// Nothing for a declaration without a body.
std::optional<Function> parseFunction(Cursor& cursor) {
  Function function{.isKernel = cursor.next() == ".entry"};
  if (cursor.accept(".attribute")) cursor.until(")");
  function.results = parseParameters(cursor);
  function.name = cursor.next();
  function.parameters = parseParameters(cursor);
  while (!cursor.accept("{")) {
    const std::string_view word = cursor.next();
    if (word == ";") return std::nullopt;
    if (word == ".pragma") cursor.until(";");
    if (word == ".maxntid") function.largestBlock = parseExtents(cursor);
    if (word == ".reqntid") function.requiredBlock = parseExtents(cursor);
    if (word == ".reqnctapercluster") function.requiredCluster = parseExtents(cursor);
    if (word == ".maxclusterrank") function.largestCluster = cursor.integer();
    if (word == ".explicitcluster") function.needsCluster = true;
    if (word == ".blocksareclusters") function.gridCountsClusters = true;
  }
  function.body = cursor.until("}");
  return function;
}

}  // namespace

uint64_t typeBytes(std::string_view type) {
  const bool isPair = type.ends_with("x2");
  if (isPair) type.remove_suffix(2);
  const size_t digits = type.find_first_of("0123456789");
  if (!isOneOf(type.substr(0, digits), {"b", "u", "s", "f", "bf", "tf"}) || digits == std::string_view::npos) return 0;
  const uint64_t bits = parseNumber<uint64_t>(type.substr(digits)).value_or(0);
  return bits <= 128 ? bits / 8 * (isPair ? 2 : 1) : 0;
}

Variable parseVariable(Cursor& cursor) {
  Variable variable;
  uint64_t lanes = 1;
  while (cursor.peek().starts_with('.')) {
    for (const std::string_view word : split(cursor.next().substr(1), '.')) {
      if (word == "ptr") variable.isPointer = true;
      if (word == "attribute") cursor.until(")");
      if (word == "align") {
        const uint64_t alignment = cursor.integer();
        if (!variable.isPointer) variable.alignment = std::max<uint64_t>(alignment, 1);
      }
      if (isOneOf(word, {"v2", "v4", "v8"})) lanes = word[1] - '0';
      if (variable.space.empty()) variable.space = word;
      if (typeBytes(word) != 0 || word == "pred") variable.type = word;
    }
  }
  variable.name = cursor.next();
  variable.bytes = typeBytes(variable.type) * lanes;
  variable.alignment = std::max(variable.alignment, variable.bytes);
  while (cursor.accept("[")) {
    variable.isArray = true;
    variable.bytes = saturatingMultiply(variable.bytes, cursor.peek() == "]" ? 0 : cursor.integer());
    cursor.expect("]");
  }
  return variable;
}

Module::Module(std::string text) : m_text(std::move(text)), m_tokens(tokenize(m_text)) {
  for (Cursor cursor(m_tokens); !cursor.done();) parseDirective(cursor);
}

std::string_view Module::textAfter(const Token& token) const {
  const std::string_view rest(token.text.end(), std::string_view(m_text).end());
  return rest.substr(0, rest.find('\n'));
}

void Module::parseDirective(Cursor& cursor) {
  const bool isExtern = cursor.accept(".extern");
  const std::string_view word = cursor.peek();
  if (word == ".entry" || word == ".func") {
    if (const auto function = parseFunction(cursor)) m_functions[function->name] = *function;
  } else if (isOneOf(word, {".global", ".const", ".shared"})) {
    Variable variable = parseVariable(cursor);
    cursor.accept("=");
    variable.initializer = cursor.until(";");
    if (!isExtern || !m_variables.contains(variable.name)) m_variables[variable.name] = variable;
  } else if (isOneOf(word, {".visible", ".weak", ".common", ";"})) {
    cursor.next();
  } else if (cursor.accept(".file")) {
    const uint64_t number = cursor.integer();
    const std::string_view quoted = cursor.next();
    m_files[number] = quoted.substr(1, quoted.size() - 2);
    cursor.restOfLine();
  } else if (cursor.accept(".target")) {
    do {
      if (const std::string_view item = cursor.next(); item.starts_with("sm_") || item.starts_with("compute_"))
        m_target = item;
    } while (cursor.accept(","));
  } else if (cursor.accept(".section")) {
    cursor.until("{");
    cursor.until("}");
  } else if (word.starts_with('.')) {
    cursor.next();
    cursor.restOfLine();
  } else {
    cursor.fail("a directive");
  }
}

}  // namespace launchlab::sim::ptx
