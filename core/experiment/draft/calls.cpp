#include "core/experiment/draft/calls.h"

#include "core/base/text.h"

namespace launchlab::experiment::draft {

std::optional<Value> Calls::call(const Value& callee, const Values& arguments, const Value& object) {
  if (!callee.isFunction() || callee.text.starts_with("std::")) return std::nullopt;
  // CUDA's headers have these for numbers, whatever the program adds for vectors.
  if (isListed(callee.text, "min max") && !arguments.empty() && !arguments[0].type->isRecord()) return std::nullopt;
  if (callee.lambda) return invoke(*callee.lambda, callee, arguments);
  const Value* self = m_reading.scope->find("this");
  const Value owner = object.block == nullptr && self != nullptr ? pointee(*self) : object;
  const Function* found = m_types.findOverload(callee.text, owner.type->className(), arguments);
  if (found == nullptr || (found->owner.empty() && object.block != nullptr)) return std::nullopt;
  return invoke(*found, callee, arguments, found->owner.empty() ? Value{} : owner);
}

Value Calls::invoke(const Function& function, const Value& callee, const Values& arguments, const Value& object) {
  const Unit& unit = m_reading.unit;
  const Setting depth(m_reading.depth, m_reading.depth + 10);
  const auto members = m_reading.enter(callee.captured ? callee.captured : m_reading.globals);
  std::map<std::string, Value>& names = m_reading.scope->names;
  for (const Field& field : object.type->fields) names[field.name] = memberOf(object, field);
  for (const auto& [name, type] : object.type->arguments) names[name] = typeValue(type);
  if (object.block != nullptr) names["this"] = addressOf(object);
  m_types.bindTemplate(function, callee.items, arguments);
  const TypePointer result = unit.has(function.head, "&") ? unknownType() : m_types.of(function.head);
  // A helper's own constants, such as the divisor in a rounding function, are not the program's settings.
  const bool isHelper = (function.name.empty() || result->isNumber() || result->name == "dim3") && !arguments.empty() &&
                        object.block == nullptr && !m_control.reaches(function.body, false);
  const Setting naming(m_reading.namesConstants, m_reading.namesConstants && !isHelper);
  const auto inside = m_reading.enter(m_reading.scope);
  const Span ownName{function.head.last, function.head.last + 1};
  for (size_t i = 0; const auto& [name, declaration, start] : function.parameters) {
    Value argument = i < arguments.size() ? arguments[i++] : m_reading.valueOf(start);
    if (arguments.empty() && start.empty()) argument = unknown("whatever calls " + unit.quote(ownName));
    declare({name, decayed(m_types.of(declaration))}, {}, unit.has(declaration, "& &&"), argument);
  }
  for (const Span initializer : unit.splitAtCommas(function.initializers)) {
    Value list = listOf({}, std::string(unit[initializer.first + 1]));
    for (const Span item : unit.splitAtCommas(unit.inside(initializer.first + 1)))
      list.items.push_back(m_reading.valueOf(item));
    if (const auto member = names.find(std::string(unit[initializer.first])); member != names.end())
      initialize(member->second, list);
  }
  const Value returned = m_control.run(function.body);
  if (!result->isRecord() || function.name == function.owner) return converted(returned, result);
  Value made = m_memory.variable(result);
  initialize(made, returned);
  return made;
}

void Calls::declare(const Field& declared, Span specifiers, bool isReference, std::optional<Value> start) {
  const auto has = [&](std::string_view words) { return m_reading.unit.has(specifiers, words); };
  const std::string& name = declared.name;
  TypePointer type = declared.type;
  const bool isDeduced = isListed(type->name, "auto auto* decltype");

  if (start && start->isList() && start->items.size() == 1 && isDeduced) start = Value(start->items[0]);
  if (has("typedef") || (start && isReference && start->isPlace())) {
    m_reading.scope->names[name] = has("typedef") ? typeValue(type) : *start;
    return;
  }
  if (start && isDeduced) type = m_memory.load(*start).type;
  if (start && type->isArray() && type->bytes == 0)
    type = start->isList() ? arrayOf(type->inner, std::ssize(start->items)) : start->type;
  const Value place = m_reading.scope->names[name] = m_memory.variable(type, name);
  if (m_reading.scope == m_reading.globals || has("static")) {
    place.block->space = has("__constant__ __device__ __managed__") ? MemorySpace::Symbol : MemorySpace::Heap;
    // A fragment's variable is set somewhere that was left out, and an extern one in another file.
    if (!m_reading.options.isFragment && !has("extern")) m_memory.fill(*place.block, integer(0));
  }
  initialize(place, start);
  place.block->changed = false;
}

Value Calls::make(const TypePointer& type, const std::optional<Value>& start) {
  Block& block = m_memory.allocate({}, MemorySpace::Heap, type->bytes, innermost(type));
  const Value place = pointee(pointer(&block, 0, type, "new"));
  initialize(place, start);
  return type->isArray() ? m_memory.load(place) : addressOf(place);
}

std::optional<Value> Calls::construct(const Value& callee, const Value& list) {
  const std::string name = lastName(callee.text);
  const std::string typeName = name.starts_with("make_") && builtInType(name.substr(5)) ? name.substr(5) : name;
  const TypePointer type = m_types.knows(typeName) ? m_types.named(typeName, callee.items) : unknownType();
  if (type->isUnknown() || !callee.isFunction()) return std::nullopt;
  if (type->isNumber() && !list.items.empty()) return converted(m_memory.load(list.items[0]), type);
  Value made = m_memory.variable(type);
  const Setting naming(m_reading.namesConstants, false);
  initialize(made, list);
  return made;
}

void Calls::initialize(const Value& place, const std::optional<Value>& start) {
  const Type& type = *place.type;
  const Value list = start.value_or(listOf({}));
  if (type.isInteger() && start) {
    const Value first = m_memory.load(!list.isList() ? list : (list.items.empty() ? integer(0) : list.items[0]));
    return m_memory.store(place, m_parameters.named(place.text, converted(first, place.type)));
  }
  const bool isCopy = !list.isList() || (list.items.size() == 1 && list.items[0].type->name == type.name);
  if (!type.isRecord() || !type.element.empty() || isCopy) {
    if (start || type.kind == Type::Kind::Container || type.name == "dim3") m_memory.store(place, list);
    return;
  }
  if (start) m_memory.store(place, listOf({}));
  for (const Field& field : type.fields)
    initialize(memberOf(place, field), field.start.empty() ? std::optional<Value>() : m_reading.valueOf(field.start));
  if (type.isAggregate) return m_memory.storeItems(place, list.items);
  call(functionNamed(type.className()), list.items, place);
}

}  // namespace launchlab::experiment::draft
