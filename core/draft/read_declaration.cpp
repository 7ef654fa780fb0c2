#include <fmt/core.h>
#include <functional>

#include <algorithm>
#include <ranges>

#include "core/base/text.h"
#include "core/draft/reader.h"

namespace launchlab::draft {
namespace {

using Kind = Node::Kind;

constexpr int64_t mostSteps = 3'000'000;

/// A value that is likely to work for a number with this name.
int64_t usualValue(const std::string& name) {
  const std::string lower = lowerCase(name);
  const auto has = [&](std::initializer_list<const char*> parts) {
    return std::any_of(parts.begin(), parts.end(), [&](const char* part) { return contains(lower, part); });
  };
  if (has({"offset", "start", "begin", "device", "verbose", "debug"})) return 0;
  if (has({"argc", "seed", "mode", "flag", "stride", "radius", "shift", "pad"})) return 1;
  if (has({"iter", "step", "rep", "round", "loop", "run", "trial", "gen", "stream", "chan", "batch"})) return 4;
  if (has({"thread", "tpb", "block", "bin"})) return 256;
  return has({"tile"}) ? 16 : 1024;
}

/// Names that device code or a type may depend on: all but those in host functions.
std::set<std::string> namesUsedOnDevice(const Unit& unit) {
  const std::vector<Word>& words = unit.text.words;
  std::set<std::string> used;
  const auto gather = [&](size_t first, size_t last) {
    std::set<std::string> names;
    for (size_t at = first; at < std::min(last, words.size()); ++at)
      names.insert(words[at].macro.empty() ? words[at].text : words[at].macro);
    return names;
  };
  for (const Function& function : unit.functions) {
    if (!function.isOnDevice && !function.result.isConst) continue;
    std::set<std::string> names = gather(function.first, function.body.last);
    for (const Node& parameter : function.parameters) names.erase(parameter.text);
    used.merge(names);
  }
  for (const auto& [name, record] : unit.records)
    for (const Node& field : record.fields) used.merge(gather(field.first + 1, field.last));
  for (const Node& global : std::views::reverse(unit.globals))
    if (global.type && (global.type->onDevice || global.kind == Kind::Alias || used.contains(global.text)))
      used.merge(gather(global.first, global.last));
  return used;
}

}  // namespace

Reader::Reader(const Unit& unit, const ReadingOptions& options)
    : m_unit(unit), m_options(options), m_stepLimit(mostSteps), m_usedOnDevice(namesUsedOnDevice(unit)) {
  m_recording.memory = std::make_shared<std::deque<Block>>();
}

Recording Reader::read() {
  try {
    for (const Node& global : m_unit.globals) execute(global);
    if (m_options.entry != nullptr) invoke(*m_options.entry, {}, {}, nullptr);
    if (m_options.inventsLaunch && m_recording.launches.empty())
      record({m_options.kernel->scope + m_options.kernel->name}, {}, {}, {});
  } catch (const OutOfSteps&) {
    if (!m_recording.launches.empty())
      m_recording.launches.back().doubts["repeat"] = "The program is too long to be read to its end.";
  }
  return std::move(m_recording);
}

Recording readProgram(const Unit& unit, const ReadingOptions& options) { return Reader(unit, options).read(); }

const Parameter* Recording::findParameter(const std::string& name) const {
  const auto found = std::find_if(parameters.begin(), parameters.end(), [&](auto& p) { return p.name == name; });
  return found == parameters.end() ? nullptr : &*found;
}

Term Reader::addParameter(Parameter parameter) {
  parameter.ownName = parameter.name;
  std::erase_if(parameter.name, std::not_fn(isNameLetter));
  const std::string wanted = parameter.name.empty() || std::isdigit(parameter.name[0]) != 0 ? "n" : parameter.name;
  const bool reserved = contains(" i iteration min max null ceil_div true false ", " " + wanted + " ");
  for (int copy = reserved ? 2 : 1;; ++copy) {
    spend(static_cast<int64_t>(m_recording.parameters.size() / 16));
    parameter.name = copy == 1 ? wanted : fmt::format("{}_{}", wanted, copy);
    const Parameter* other = m_recording.findParameter(parameter.name);
    if (other == nullptr) m_recording.parameters.push_back(parameter);
    if (other == nullptr || (other->value == parameter.value && other->doubt.empty() == parameter.doubt.empty() &&
                             other->isFixed == parameter.isFixed))
      return Term::parameter(parameter.name, parameter.value, !parameter.doubt.empty());
  }
}

Value Reader::named(const std::string& name, Value value, bool isMacro) {
  if (name.empty() || !value.isNumber() || value.isReal() || !value.term.isPlain() || value.term.value() < 2 ||
      (!isMacro && !m_names))
    return value;
  const bool onDevice = m_usedOnDevice.contains(name) && (isMacro || m_frame == nullptr);
  const bool isFixed = onDevice && (!isMacro || m_unit.text.fixedMacros.contains(name));
  value.term = addParameter({name, value.term.value(), {}, onDevice && !isFixed, isFixed});
  return value;
}

Term Reader::guess(const std::string& name, const std::string& doubt, std::optional<int64_t> value) {
  const auto given = m_options.values.find(name);
  if (given != m_options.values.end() && m_options.isFragment) return given->second;
  return addParameter(
      {name, given != m_options.values.end() ? given->second : value.value_or(usualValue(name)), doubt});
}

Term Reader::integerOf(const Value& value, const std::string& name) {
  const Value whole = converted(value, builtInType("long"));
  if (whole.isNumber()) return whole.varies() ? whole.term.valueAlong(0) : whole.term;
  if (whole.kind == Value::Kind::Range)
    return guess(name, "The program picks it at random.", converted(real(whole.high), whole.type).term.value());
  return guess(name,
               whole.text.empty() ? "Its value was not found in the program." : "It comes from " + whole.text + ".");
}

const Place* Reader::findVariable(const std::string& name) const {
  for (size_t i = m_frame != nullptr ? m_frame->scopes.size() : 0; i-- > 0;)
    if (const auto found = m_frame->scopes[i].variables.find(name); found != m_frame->scopes[i].variables.end())
      return &found->second;
  const auto found = m_globals.variables.find(name);
  return found == m_globals.variables.end() ? nullptr : &found->second;
}

TypePointer Reader::findType(const std::string& name) const {
  for (size_t i = m_frame != nullptr ? m_frame->scopes.size() : 0; i-- > 0;)
    if (const auto found = m_frame->scopes[i].types.find(name); found != m_frame->scopes[i].types.end())
      return found->second;
  const auto found = m_globals.types.find(name);
  if (found != m_globals.types.end()) return found->second;
  return m_unit.records.contains(name) ? nullptr : builtInType(name);
}

std::vector<Reader::TemplateArgument> Reader::templateArguments(const std::vector<Node>& nodes) {
  std::vector<TemplateArgument> arguments;
  for (const Node& node : nodes) {
    const bool isEnumerator = node.kind == Kind::Name && m_unit.enumerators.contains(lastName(node.text));
    if (node.kind == Kind::Type)
      arguments.push_back({resolve(*node.type)});
    else
      arguments.push_back({nullptr, valueOf(node), isEnumerator ? node.text : ""});
  }
  return arguments;
}

TypePointer Reader::instantiate(const std::string& name, const Record& record, const std::vector<Node>& nodes) {
  // Entered first, so that a struct which points to its own kind ends.
  if (const auto [known, isNew] = m_plainRecords.emplace(name, unknownType(name)); !isNew) return known->second;
  const Function asTemplate{.templateParameters = record.templateParameters};
  const std::vector<TemplateArgument> given = templateArguments(nodes);
  Frame frame;
  const Setting inside(m_frame, &frame);
  std::vector<std::string> spelt;
  for (const TemplateArgument& argument : bindTemplate(asTemplate, given, {}))
    spelt.push_back(argument.type ? argument.type->name : std::to_string(argument.value.term.value()));
  std::vector<Field> fields;
  for (const TypeName& base : record.bases)
    for (const Field& field : std::vector(resolve(base)->fields)) fields.push_back(field);
  for (const Node& field : record.fields) fields.push_back({field.text, resolve(*field.type)});
  Type type = *recordOf(record.scope + name + (spelt.empty() ? "" : "<" + joined(spelt, ", ") + ">"), std::move(fields),
                        valueOf(record.alignment).term.value());
  type.arguments.assign(frame.scopes[0].types.begin(), frame.scopes[0].types.end());
  if (spelt.empty()) return m_plainRecords[name] = std::make_shared<Type>(std::move(type));
  m_plainRecords.erase(name);
  return std::make_shared<Type>(std::move(type));
}

TypePointer Reader::resolveBase(const TypeName& written) {
  spend();
  const Setting depth(m_depth, m_depth + 10);
  const std::string name = lastName(written.name);
  if (TypePointer known = findType(name)) return known;
  if (m_depth > 600) return unknownType();
  if (const auto record = m_unit.records.find(name); record != m_unit.records.end())
    return instantiate(name, record->second, written.arguments);
  if (name == "string")
    return std::make_shared<Type>(Type{.kind = Type::Kind::Container, .name = name, .inner = builtInType("char")});
  const std::vector<TemplateArgument> arguments = templateArguments(written.arguments);
  if (arguments.empty() || !arguments[0].type) return unknownType(written.name);
  const TypePointer& element = arguments[0].type;
  if (name == "array" && arguments.size() == 2) return arrayOf(element, integerOf(arguments[1].value, "n"));
  if (name.ends_with("_ptr")) return pointerTo(element);
  if (name == "complex") return builtInType(element->name == "float" ? "float2" : "double2");
  Type type{.name = name, .inner = element};
  if (name.ends_with("vector") || name == "valarray") type.kind = Type::Kind::Container;
  return std::make_shared<Type>(std::move(type));
}

TypePointer Reader::resolve(const TypeName& written) {
  TypePointer type = resolveBase(written);
  for (int i = 0; i < std::min(written.pointers, 8); ++i) type = pointerTo(type);
  for (const Node& extent : std::views::reverse(written.extents))
    type = arrayOf(type, extent.kind == Kind::Nothing ? 0 : integerOf(valueOf(extent), "n"));
  return written.pointsToArray ? pointerTo(type) : type;
}

Block& Reader::allocate(const std::string& name, Block::Space space, const Term& bytes, TypePointer element) {
  spend(5);
  return m_recording.memory->emplace_back(Block{name, space, bytes, std::move(element)});
}

Place Reader::temporary(const TypePointer& type, const std::string& name) {
  Block& block = allocate(name, Block::Space::Stack, type->bytes, innermost(type));
  return {&block, 0, type, type->kind == Type::Kind::Array ? "" : (name.empty() ? "value" : name)};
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
    const Field& target = leaves.empty() ? member : leaves[i];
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

}  // namespace launchlab::draft
