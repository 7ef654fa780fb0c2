#include <algorithm>
#include <ranges>

#include "core/base/text.h"
#include "core/experiment/draft/reading.h"

namespace launchlab::experiment::draft {
namespace {

constexpr std::string_view arithmeticWords = "unsigned signed long short int char float double bool void";
constexpr std::string_view tagWords = "struct class union enum";
constexpr std::string_view specifierWords =
    "const constexpr static volatile inline extern register mutable typename typedef restrict __restrict __restrict__ "
    "__device__ __host__ __shared__ __constant__ __managed__ __forceinline__ __grid_constant__";

bool skipSpecifier(Cursor& words) {
  const bool hasList = isListed(words.peek(), "__launch_bounds__ __attribute__ __declspec __align__ alignas");
  if (!hasList && !isListed(words.peek(), specifierWords)) return false;
  words.next();
  if (hasList) words.group();
  return true;
}

TypePointer arithmeticType(const std::multiset<std::string>& words) {
  std::string name = "int";
  for (const char* other : {"long", "short", "char", "float", "double", "bool", "void"})
    if (words.contains(other)) name = other;
  if (words.count("long") > 1) name = "long long";
  const TypePointer withSign = builtInType((words.contains("unsigned") ? "unsigned " : "signed ") + name);
  return withSign && words.count("unsigned") + words.count("signed") != 0 ? withSign : builtInType(name);
}

/// What a template's parameter must be for a declaration that mentions it to describe `actual`. Null when that fails.
TypePointer deduce(Cursor declaration, TypePointer actual) {
  while (!declaration.rest.empty() && actual)
    if (isListed(declaration.next(), "* [ <"))
      actual = actual->arguments.empty() ? actual->inner : actual->arguments[0].second;
  return actual && !actual->isUnknown() ? actual : nullptr;
}

}  // namespace

bool Types::knows(const std::string& name) const {
  if (const Value* found = m_reading.scope->find(name)) return found->isType();
  return m_unit.records.contains(name) || builtInType(name) || name.ends_with("vector") || name.ends_with("_t");
}

bool Types::sees(Cursor words, bool asDeclaration) const try {
  if (skipSpecifier(words) || isListed(words.peek(), tagWords)) return true;
  if (isListed(words.peek(), arithmeticWords)) return !isListed(words.peek(1), "( {") || words.peek(2) == "*";
  if (!words.seesName() || isListed(words.peek(), "new delete sizeof using")) return false;
  const std::string name = lastName(words.qualifiedName());
  const bool isKnown = knows(name);
  if (!isKnown && (m_reading.scope->find(name) != nullptr || m_unit.functionsByName.contains(name))) return false;
  const size_t plainEnd = words.rest.first;
  words.rest.first = m_unit.afterAngles(plainEnd);
  while (words.accept("*") || words.accept("&") || skipSpecifier(words)) continue;
  if (asDeclaration) return words.seesName() && (words.peek(1).empty() || isListed(words.peek(1), "= , ( [ {"));
  return (isKnown || words.rest.first != plainEnd) && (words.rest.empty() || words.peek(1) == "]");
} catch (const Cursor::Mismatch&) {
  return false;
}

TypePointer Types::base(Cursor& words) {
  m_reading.spend();
  const Setting depth(m_reading.depth, m_reading.depth + 10);
  if (m_reading.depth > Reading::deepest) throw Cursor::Mismatch{};
  TypePointer type;
  std::multiset<std::string> numbers;
  for (;;) {
    if (skipSpecifier(words)) continue;
    if (!type && isListed(words.peek(), arithmeticWords)) {
      numbers.insert(words.next());
    } else if (type || !numbers.empty()) {
      return type ? type : arithmeticType(numbers);
    } else if (isListed(words.peek(), tagWords)) {
      type = tagged(words);
    } else {
      const std::string name = words.qualifiedName();
      if (name == "decltype") words.group();
      type = named(name, words.peek() == "<" ? templateArguments(words.group()) : Values());
    }
  }
}

TypePointer Types::tagged(Cursor& words) {
  const bool isEnumeration = words.next() == "enum";
  while (skipSpecifier(words) || words.accept("class")) continue;
  const std::string own = words.seesName() ? words.qualifiedName() : "";
  TypePointer type = isEnumeration && words.accept(":") ? base(words) : builtInType("int");
  if (!isListed(words.peek(), "{ : final")) return named(own, {});
  words.rest.first = m_unit.find(words.rest, "{");
  const Span body = words.group().rest;
  // One with no name goes by its alias.
  const std::string name = own.empty() ? std::string(words.peek()) : own;
  if (!isEnumeration) return named(name, {});
  m_reading.scope->names[name] = typeValue(type);
  Value value = integer(-1);
  for (const Span item : m_unit.splitAtCommas(body)) {
    value = m_unit.has(item, "=") ? m_reading.valueOf({item.first + 2, item.last}) : combine("+", value, integer(1));
    value.text = m_unit[item.first];
    m_reading.scope->names[value.text] = m_parameters.named(value.text, value);
  }
  return type;
}

Field Types::declarator(Cursor& words, TypePointer type) {
  constexpr int mostLevels = 8;
  for (int level = 0; level < mostLevels; ++level) {
    if (words.accept("*")) type = pointerTo(type);
    while (skipSpecifier(words) || words.accept("&") || words.accept("&&")) continue;
  }
  // As in (*rows)[4], or a pointer to a function.
  const bool isWrapped = words.peek() == "(" && isListed(words.peek(1), "* &");
  const bool isPointer = isWrapped && words.peek(1) == "*";
  if (isWrapped) words.rest.first += 2;
  const std::string name = words.seesName() ? lastName(words.qualifiedName()) : "";
  if (isWrapped && words.accept(")") && words.peek() == "(") words.group();
  std::vector<Span> extents;
  while (words.peek() == "[" && extents.size() < mostLevels) extents.push_back(words.group().rest);
  for (const Span extent : std::views::reverse(extents))
    type = arrayOf(type, extent.empty() ? 0 : m_parameters.integerOf(m_reading.valueOf(extent), "n"));
  while (skipSpecifier(words)) continue;
  return {name, isPointer ? pointerTo(type) : type};
}

TypePointer Types::of(Span declaration) try {
  Cursor words{m_unit, declaration};
  return declarator(words, base(words)).type;
} catch (const Cursor::Mismatch&) {
  return unknownType();
}

TypePointer Types::named(const std::string& written, const Values& arguments) {
  const std::string name = lastName(written);
  if (const Value* found = m_reading.scope->find(name); found && found->isType()) return found->type;
  if (m_unit.records.contains(name)) return instantiate(name, m_unit.records.at(name), arguments);
  if (TypePointer known = builtInType(name)) return known;
  if (arguments.empty() || !arguments[0].isType()) return unknownType(written);
  const TypePointer& element = arguments[0].type;
  if (name == "array" && arguments.size() == 2) return arrayOf(element, m_parameters.integerOf(arguments[1], "n"));
  if (name.ends_with("_ptr")) return pointerTo(innermost(element));
  if (name == "complex") return builtInType(element->name == "float" ? "float2" : "double2");
  const Type::Kind kind = name.ends_with("vector") || name == "valarray" ? Type::Kind::Container : Type::Kind::Unknown;
  return std::make_shared<Type>(Type{.kind = kind, .name = name, .inner = element});
}

Values Types::templateArguments(const Cursor& inside) {
  Values arguments;
  for (const Span item : m_unit.splitAtCommas(inside.rest)) {
    arguments.push_back(sees({m_unit, item}, false) ? typeValue(of(item)) : m_reading.valueOf(item));
    if (arguments.back().text == m_unit[item.last - 1]) arguments.back().text = m_unit.spelling(item);  // an enumerator
  }
  return arguments;
}

Values Types::bindTemplate(const Function& function, Values given, const Values& arguments) {
  for (size_t i = 0; const Formal& parameter : function.templateParameters) {
    for (size_t k = 0; given.size() == i && k < std::min(arguments.size(), function.parameters.size()); ++k)
      if (const Span words = function.parameters[k].declaration; m_unit.has(words, parameter.name))
        if (const TypePointer type = deduce({m_unit, words}, arguments[k].type)) given.push_back(typeValue(type));
    if (given.size() == i && !parameter.defaultValue.empty())
      given.push_back(templateArguments({m_unit, parameter.defaultValue})[0]);
    Value& value = given.size() == i++ ? given.emplace_back() : given[i - 1];
    const bool isType = m_unit.has(parameter.declaration, "class typename");
    value = isType ? typeValue(value.type) : converted(value, of(parameter.declaration));
    m_reading.scope->names[parameter.name] = value;
  }
  return given;
}

TypePointer Types::instantiate(const std::string& name, const Record& record, const Values& arguments) {
  // Entered first, so that a struct which points to its own kind ends.
  if (const auto [known, isNew] = m_records.emplace(name, unknownType(name)); !isNew) return known->second;
  const auto inside = m_reading.enter(m_reading.globals);
  std::vector<std::string> spelt;
  for (const Value& argument : bindTemplate({.templateParameters = record.templateParameters}, arguments, {}))
    spelt.push_back(argument.isType() ? argument.type->name : std::to_string(argument.term.value()));
  std::vector<Field> fields;
  for (Span parent : m_unit.splitAtCommas({m_unit.find(record.head, ":") + 1, record.head.last})) {
    while (isListed(m_unit[parent.first], "public protected private virtual")) ++parent.first;
    for (const Field& field : std::vector(of(parent)->fields)) fields.push_back(field);
  }
  for (const Span declaration : record.fields) {
    Cursor words{m_unit, declaration};
    for (const TypePointer type = base(words); !words.rest.empty(); words.rest.first = fields.back().start.last + 1) {
      fields.push_back(declarator(words, type));
      words.accept("=");
      fields.back().start = {words.rest.first, m_unit.find(words.rest, ", ;")};
    }
  }
  const size_t aligner = m_unit.find(record.head, "alignas __align__");
  const Value alignment = m_reading.valueOf({aligner + 1, std::min(m_unit.after(aligner + 1), record.head.last)});
  const std::string suffix = spelt.empty() ? "" : "<" + joined(spelt, ", ") + ">";
  Type type = *recordOf(record.scope + name + suffix, std::move(fields), alignment.term.value());
  type.isAggregate = !m_unit.functionsByName.contains(name);
  for (const auto& [parameter, value] : m_reading.scope->names)
    if (value.isType()) type.arguments.emplace_back(parameter, value.type);
  TypePointer made = m_records[name] = std::make_shared<Type>(std::move(type));
  if (!spelt.empty()) m_records.erase(name);
  return made;
}

const Function* Types::findOverload(const std::string& name, const std::string& owner, const Values& arguments,
                                    bool isKernel) {
  const Function* best = nullptr;
  int bestScore = -1;
  const size_t count = arguments.size();
  for (auto [entry, end] = m_unit.functionsByName.equal_range(lastName(name)); entry != end; ++entry) {
    m_reading.spend();
    const Function& function = m_unit.functions[entry->second];
    const std::vector<Formal>& parameters = function.parameters;
    if (function.isKernel != isKernel || (function.owner != owner && owner.empty() && name == function.name)) continue;
    const bool fits =
        count == parameters.size() || (count < parameters.size() && !parameters[count].defaultValue.empty());
    if (!isKernel && !fits) continue;
    int score = (parameters.size() == count ? 100 : 0) + (function.owner == owner ? 400 : 0) +
                ((function.scope + function.name).ends_with(name) ? 200 : 0);
    for (size_t i = 0; i < std::min(parameters.size(), arguments.size()); ++i) {
      const TypePointer& given = arguments[i].type;
      score += static_cast<int>(m_unit.has(parameters[i].declaration, (given->inner ? given->inner : given)->name));
    }
    if (score > bestScore) best = &function;
    bestScore = std::max(score, bestScore);
  }
  return best;
}

}  // namespace launchlab::experiment::draft
