#include "core/program/runtime/source/host_types.h"

#include <dwarf.h>

#include <algorithm>

#include "core/base/text.h"

namespace launchlab::runtime {
namespace {
using MaybeEntry = std::optional<Dwarf_Die>;
using TokenKind = cuda::source::Token::Kind;

int tagOf(MaybeEntry entry) { return entry ? dwarf_tag(&*entry) : 0; }

/// Without typedefs and qualifiers.
MaybeEntry typeOfEntry(MaybeEntry entry) {
  Dwarf_Attribute attribute;
  Dwarf_Die type;
  if (!entry || dwarf_formref_die(dwarf_attr_integrate(&*entry, DW_AT_type, &attribute), &type) == nullptr ||
      dwarf_peel_type(&type, &type) != 0)
    return std::nullopt;
  return type;
}

template <class Matches>
MaybeEntry lastChild(MaybeEntry parent, const Matches& matches) {
  MaybeEntry found;
  if (parent) forEachChild(*parent, [&](Dwarf_Die& child) { found = matches(child) ? child : found; });
  return found;
}

MaybeEntry memberNamed(MaybeEntry type, std::string_view name) {
  return lastChild(type, [&](Dwarf_Die& it) { return dwarf_tag(&it) == DW_TAG_member && nameOfEntry(it) == name; });
}

/// Of a standard container whose elements lie side by side.
MaybeEntry elementOfContainer(MaybeEntry type) {
  const std::string_view name = type ? nameOfEntry(*type) : "";
  if (!name.starts_with("vector<") && !name.starts_with("array<")) return std::nullopt;
  return typeOfEntry(lastChild(type, [](Dwarf_Die& it) {
    return dwarf_tag(&it) == DW_TAG_template_type_parameter && nameOfEntry(it) == "_Tp";
  }));
}

std::optional<uint64_t> bytesOfType(MaybeEntry type) {
  Dwarf_Word bytes = 0;
  return type && dwarf_aggregate_size(&*type, &bytes) == 0 && bytes != 0 ? std::optional<uint64_t>(bytes)
                                                                         : std::nullopt;
}

HostType describeType(MaybeEntry type) {
  using Kind = HostType::Kind;
  while (tagOf(type) == DW_TAG_array_type) type = typeOfEntry(type);
  const std::optional<uint64_t> bytes = bytesOfType(type);
  if (!bytes) return {};
  if (tagOf(type) == DW_TAG_pointer_type) return {Kind::Pointer, "pointer", *bytes};
  Dwarf_Attribute attribute;
  Dwarf_Word encoding = 0;
  dwarf_formudata(dwarf_attr(&*type, DW_AT_encoding, &attribute), &encoding);
  const Kind number = encoding == DW_ATE_float ? Kind::Float : Kind::Integer;
  const std::string_view name = nameOfEntry(*type);
  return {tagOf(type) == DW_TAG_base_type ? number : Kind::Record, std::string(name.empty() ? "struct" : name), *bytes};
}

std::optional<HostType> builtInType(TokenSpan words) {
  const auto has = [&](std::string_view word) { return std::ranges::count(words, word, &cuda::source::Token::text); };
  if (words.back() == "*") return HostType{HostType::Kind::Record, "pointer", sizeof(void*)};
  if (std::ranges::any_of(words, [](const auto& it) { return it.kind != TokenKind::Name; })) return std::nullopt;
  for (const auto& [word, bytes] : {std::pair{"double", 8U}, {"float", 4U}})
    if (has(word) != 0) return HostType{HostType::Kind::Float, word, has("long") != 0 ? 16 : bytes};
  for (const auto& [word, bytes] :
       {std::pair{"char", 1U}, {"bool", 1U}, {"short", 2U}, {"long", 8U}, {"int", 4U}, {"unsigned", 4U}})
    if (has(word) != 0) return HostType{HostType::Kind::Integer, word, bytes};
  return std::nullopt;
}

}  // namespace

size_t afterBrackets(TokenSpan tokens, size_t open) {
  int depth = 0;
  for (size_t i = open; i < tokens.size(); ++i) {
    depth += isOneOf(tokens[i].text, {"(", "[", "{"}) ? 1 : 0;
    if (isOneOf(tokens[i].text, {")", "]", "}"}) && --depth == 0) return i + 1;
  }
  return tokens.size();
}

TokenSpan withoutCasts(TokenSpan tokens) {
  while (tokens.size() > 2) {
    size_t open = 0;
    if (tokens[0].text.ends_with("_cast"))
      open = std::ranges::find(tokens, "(", &cuda::source::Token::text) - tokens.begin();
    if (open + 2 > tokens.size() || tokens[open].text != "(") break;
    const size_t end = afterBrackets(tokens, open);
    if (end == tokens.size())
      tokens = tokens.subspan(open + 1, end - open - 2);
    else if (open == 0 && tokens[end - 2].text.ends_with('*'))
      tokens = tokens.subspan(end);
    else
      break;
  }
  return tokens;
}

struct HostTypes::Value {
  MaybeEntry type;
  /// Of an array with several dimensions, how many have been given.
  int subscripts = 0;
  /// The size of the variable that it is the start of.
  std::optional<uint64_t> room;
  bool isParameter = false;

  void subscript(bool isZero) {
    const bool isArray = tagOf(type) == DW_TAG_array_type;
    if (!isArray || !isZero) room.reset();
    isParameter = false;
    int dimensions = 0;
    if (isArray) forEachChild(*type, [&](Dwarf_Die& /*range*/) { ++dimensions; });
    if (++subscripts < dimensions) return;
    subscripts = 0;
    type = isArray || tagOf(type) == DW_TAG_pointer_type ? typeOfEntry(type) : elementOfContainer(type);
  }
};

std::optional<Dwarf_Die> HostTypes::entryNamed(std::string_view name, std::initializer_list<int> tags) const {
  for (const Dwarf_Die& scope : m_scopes) {
    const bool isUnit = &scope == &m_scopes.back();
    const auto matches = [&](Dwarf_Die& entry) {
      int line = 0;
      return std::ranges::count(tags, dwarf_tag(&entry)) != 0 && nameOfEntry(entry) == name &&
             (isUnit || dwarf_decl_line(&entry, &line) != 0 || line <= m_line);
    };
    // A member hides a global of its name.
    if (isUnit && name != "this")
      if (const MaybeEntry self = entryNamed("this", {DW_TAG_formal_parameter}))
        return memberNamed(typeOfEntry(typeOfEntry(self)), name);
    int definitions = 0;
    const MaybeEntry found = lastChild(scope, [&](Dwarf_Die& entry) {
      const bool isMatch = matches(entry);
      definitions += isMatch && dwarf_hasattr(&entry, DW_AT_location) != 0 ? 1 : 0;
      return isMatch;
    });
    // The variables of all namespaces are defined side by side.
    if (found) return definitions > 1 ? std::nullopt : found;
  }
  return std::nullopt;
}

std::optional<Dwarf_Die> HostTypes::variableNamed(std::string_view name) const {
  return entryNamed(name, {DW_TAG_variable, DW_TAG_formal_parameter});
}

std::optional<HostTypes::Value> HostTypes::follow(TokenSpan& tokens) const {
  const MaybeEntry variable = tokens.empty() ? std::nullopt : variableNamed(tokens[0].text);
  if (!variable) return std::nullopt;
  Value value{typeOfEntry(variable)};
  if (tagOf(value.type) == DW_TAG_reference_type || tagOf(value.type) == DW_TAG_rvalue_reference_type) {
    value.type = typeOfEntry(value.type);
  } else if (tagOf(variable) != DW_TAG_member) {
    value.room = bytesOfType(value.type);
    value.isParameter = tagOf(variable) == DW_TAG_formal_parameter;
  }
  tokens = tokens.subspan(1);
  while (value.type && tokens.size() >= 2) {
    if (tokens[0] == "[") {
      const size_t end = afterBrackets(tokens, 0);
      value.subscript(end == 3 && tokens[1] == "0");
      tokens = tokens.subspan(end);
    } else if (isOneOf(tokens[0].text, {".", "->"}) && (tokens.size() == 2 || tokens[2].text != "(")) {
      const bool isDirect = tokens[0] == ".";
      value = {.type = typeOfEntry(memberNamed(isDirect ? value.type : typeOfEntry(value.type), tokens[1].text)),
               .isParameter = value.isParameter && isDirect};
      tokens = tokens.subspan(2);
    } else {
      break;
    }
  }
  return value.type ? std::optional(value) : std::nullopt;
}

Pointee HostTypes::pointeeOf(TokenSpan expression) const {
  TokenSpan rest = withoutCasts(expression);
  const bool takesAddress = !rest.empty() && rest[0] == "&";
  if (takesAddress) rest = withoutCasts(rest.subspan(1));
  const std::optional<Value> value = follow(rest);
  if (!value) return {};
  MaybeEntry target = value->type;
  bool isWhole = true;
  if (!takesAddress && rest.size() >= 4 && rest[1] == "data") {
    isWhole = nameOfEntry(*target).starts_with("array<");
    target = elementOfContainer(target);
    rest = rest.subspan(4);
  } else if (!takesAddress && tagOf(target) != DW_TAG_array_type) {
    isWhole = false;
    target = tagOf(target) == DW_TAG_pointer_type ? typeOfEntry(target) : std::nullopt;
  }
  if (!rest.empty() && rest[0].text != "+") return {};
  return {.type = describeType(target),
          .inner = tagOf(target) == DW_TAG_pointer_type ? describeType(typeOfEntry(target)) : HostType{},
          .room = isWhole && rest.empty() ? value->room : std::nullopt,
          .isParameter = takesAddress && value->isParameter};
}

HostType HostTypes::typeOf(TokenSpan operand) const {
  if (operand.empty()) return {};
  if (operand[0] == "*") return pointeeOf(operand.subspan(1)).type;
  if (const std::optional<HostType> builtIn = builtInType(operand)) return *builtIn;
  if (const std::optional<Value> value = follow(operand))
    return operand.empty() && tagOf(value->type) != DW_TAG_array_type ? describeType(value->type) : HostType{};
  MaybeEntry type =
      operand.size() != 1
          ? std::nullopt
          : entryNamed(operand[0].text, {DW_TAG_typedef, DW_TAG_structure_type, DW_TAG_class_type, DW_TAG_union_type});
  if (!type || dwarf_peel_type(&*type, &*type) != 0 || tagOf(type) == DW_TAG_array_type) return {};
  HostType named = describeType(type);
  // Only the size of a pointer variable is suspect.
  if (named.kind == HostType::Kind::Pointer) named.kind = HostType::Kind::Record;
  return named;
}

}  // namespace launchlab::runtime
