#include <algorithm>

#include "core/base/text.h"
#include "core/experiment/draft/reader.h"

namespace launchlab::experiment::draft {
namespace {

using Kind = Node::Kind;

}  // namespace

const Place* Reader::findVariable(const std::string& name) const {
  for (size_t i = m_frame != nullptr ? m_frame->scopes.size() : 0; i-- > 0;)
    if (const auto found = m_frame->scopes[i].variables.find(name); found != m_frame->scopes[i].variables.end())
      return &found->second;
  const auto found = m_globals.variables.find(name);
  return found == m_globals.variables.end() ? nullptr : &found->second;
}

void Reader::declare(const Node& node) {
  const auto scope = [&]() -> Scope& { return m_frame != nullptr ? m_frame->scopes.back() : m_globals; };
  const TypeName& written = *node.type;
  TypePointer type = resolve(written);
  if (node.kind == Kind::Alias) {
    // The compiler knows an unnamed struct only by its alias.
    if (contains(type->name, "unnamed") && type->kind == Type::Kind::Record) {
      m_plainRecords[lastName(written.name)] = type = std::make_shared<Type>(Type(*type));
      std::const_pointer_cast<Type>(type)->name = node.text;
    }
    scope().types[node.text] = type;
    return;
  }
  const Node* start = node.firstPart();
  std::optional<Operand> given;
  if (start != nullptr && (written.name == "auto" || written.name == "decltype" || written.isReference)) {
    given = evaluate(start->kind == Kind::List && start->parts.size() == 1 ? start->parts[0] : *start);
    if (written.isReference && given->place) {
      scope().variables[node.text] = *given->place;
      return;
    }
    given->value = valueOf(*given);
    if (!written.isReference || type->kind == Type::Kind::Unknown) type = given->value.type;
  }
  if (start != nullptr && type->kind == Type::Kind::Array && type->bytes.value() == 0)
    type = arrayOf(type->inner,
                   static_cast<int64_t>(start->kind == Kind::Text ? start->text.size() + 1 : start->parts.size()));
  const Place place = temporary(type, node.text);
  if (m_frame == nullptr || written.isStatic) {
    place.block->space = written.onDevice ? Block::Space::Symbol : Block::Space::Heap;
    // A fragment's variable is set somewhere that was left out.
    if (!m_options.isFragment) place.block->contents = Contents::filledWith(integer(0));
  }
  scope().variables[node.text] = place;
  const Setting sure(m_inDoubt, false);
  const Setting everywhere(m_condition, 1);
  if (given)
    store(place, named(node.text, given->value));
  else
    initialize(place, start);
  place.block->changed = false;
}

void Reader::fillAggregate(const Place& place, const Node& list) {
  const Type& type = *place.type;
  const bool isArray = type.kind == Type::Kind::Array;
  if (isArray && place.block->bytes.value() == type.bytes.value() && innermost(place.type)->kind != Type::Kind::Pointer)
    contentsToChange(*place.block) = Contents::filledWith(integer(0));
  else
    for (const Field& leaf : leavesOf(place.type))
      if (spend(); leaf.type->isNumber()) store({place.block, place.offset + leaf.offset, leaf.type}, integer(0));
  std::vector<Field> leaves;
  for (size_t i = 0; i < list.parts.size(); ++i) {
    const Node& item = list.parts[i];
    if (!isArray && i >= type.fields.size() && leaves.empty()) return;
    const Field member = isArray ? Field{"", type.inner, (type.inner->bytes * static_cast<int64_t>(i)).value()}
                                 : type.fields[std::min(i, type.fields.size() - 1)];
    const bool isWhole = member.type->kind == Type::Kind::Array || member.type->kind == Type::Kind::Record;
    const bool isNumber = item.kind == Kind::Number || item.kind == Kind::Unary || item.kind == Kind::Macro;
    // Inner braces may be left out, and std::array has a spare pair.
    if (i == 0 && isWhole && isNumber) leaves = leavesOf(place.type);
    if (i == 0 && !isWhole && isArray && item.kind == Kind::List) return fillAggregate(place, item);
    if (!leaves.empty() && i >= leaves.size()) return;
    const Field* designated = type.findField(item.designator);
    const Field& target = designated != nullptr ? *designated : leaves.empty() ? member : leaves[i];
    initialize({place.block, place.offset + target.offset, target.type, place.name.empty() ? "" : target.name}, &item);
  }
}

void Reader::initialize(const Place& place, const Node* start) {
  const Type& type = *place.type;
  const std::string record = lastName(type.name.substr(0, type.name.find('<')));
  const bool hasConstructor = type.kind == Type::Kind::Container || type.name == "dim3" ||
                              (type.kind == Type::Kind::Record && m_unit.functionsByName.contains(record));
  if (start == nullptr) {
    if (type.kind == Type::Kind::Record || hasConstructor) construct(place, {}, false);
  } else if (start->kind == Kind::Text && type.kind == Type::Kind::Array) {
    contentsToChange(*place.block) = textOf(*start).block->contents;
  } else if (start->kind != Kind::List) {
    const Value value = valueOf(*start);
    store(place, type.kind == Type::Kind::Integer ? named(place.name, converted(value, place.type)) : value);
  } else if (type.kind == Type::Kind::Array ||
             (type.kind == Type::Kind::Record && !hasConstructor && start->text == "{")) {
    fillAggregate(place, *start);
  } else if (type.isNumber() && start->parts.size() == 1) {
    initialize(place, start->firstPart());
  } else {
    construct(place, evaluateAll(start->parts), start->text == "{");
  }
}

void Reader::construct(const Place& place, const Operands& arguments, bool braced) {
  const Type& type = *place.type;
  const Value first = arguments.empty() ? integer(0) : valueOf(arguments[0]);
  const auto member = [&](const Field& field) {
    return Place{place.block, place.offset + field.offset, field.type, place.name.empty() ? "" : field.name};
  };
  if (type.kind == Type::Kind::Container) return constructContainer(place, arguments, braced);
  if (contains(type.name, "distribution")) {
    const double second = arguments.size() > 1 ? valueOf(arguments[1]).number() : 1;
    const TypePointer drawn = builtInType(contains(type.name, "_int_") ? "long" : "double");
    Value range = randomBetween(first.number(), second, drawn);
    if (!contains(type.name, "uniform"))
      range = {Value::Kind::Range, drawn, 0, 1, 1, range.low - second, range.low + second};
    return store(place, range);
  }
  if (type.kind != Type::Kind::Record || (arguments.size() == 1 && first.type->name == type.name))
    return store(place, type.kind == Type::Kind::Unknown ? Value{} : first);
  const std::string name = lastName(type.name.substr(0, type.name.find('<')));
  if (const auto record = m_unit.records.find(name); record != m_unit.records.end())
    for (const Node& declared : record->second.fields)
      if (const Field* field = type.findField(declared.text)) initialize(member(*field), declared.firstPart());
  if (const Function* constructor = findOverload(name, name, arguments, false)) {
    invoke(*constructor, {}, arguments, &place);
    return;
  }
  for (size_t i = 0; i < type.fields.size(); ++i)
    if (i < arguments.size() || type.name == "dim3")
      store(member(type.fields[i]), i < arguments.size() ? valueOf(arguments[i]) : integer(1));
}

}  // namespace launchlab::experiment::draft
