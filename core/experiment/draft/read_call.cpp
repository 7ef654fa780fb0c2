#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/base/text.h"
#include "core/experiment/draft/reader.h"

namespace launchlab::experiment::draft {
namespace {

using Kind = Node::Kind;

/// What `name` must be for `written` to describe `actual`; null when `written` does not say.
TypePointer deduce(const std::string& name, const TypeName& written, TypePointer actual) {
  for (size_t i = 0; i < written.pointers + written.extents.size() && actual; ++i) actual = actual->inner;
  if (!actual || actual->kind == Type::Kind::Unknown) return nullptr;
  if (written.name == name) return actual;
  if (written.arguments.empty() || !written.arguments[0].type) return nullptr;
  return deduce(name, *written.arguments[0].type,
                actual->arguments.empty() ? actual->inner : actual->arguments[0].second);
}

constexpr int64_t stepsForOneRecursion = 100'000;

struct LongRecursion {
  const Function* function;
};

}  // namespace

Reader::Operands Reader::evaluateAll(const std::vector<Node>& nodes, size_t from) {
  Operands operands;
  for (size_t i = from; i < nodes.size(); ++i) operands.push_back(evaluate(nodes[i]));
  return operands;
}

Value Reader::callable(Callable target) {
  for (const Scope& scope : target.captured) spend(static_cast<int64_t>(scope.variables.size()));
  m_callables.push_back(std::move(target));
  return {.kind = Value::Kind::Function, .term = static_cast<int64_t>(m_callables.size()) - 1};
}

const Function* Reader::findOverload(const std::string& name, const std::string& owner, const Operands& arguments,
                                     bool isKernel) {
  const Function* best = nullptr;
  int bestScore = -1;
  for (auto [entry, end] = m_unit.functionsByName.equal_range(lastName(name)); entry != end; ++entry) {
    spend();
    const Function& function = *entry->second;
    const std::vector<Node>& parameters = function.parameters;
    if (function.isKernel != isKernel || (!isKernel && function.body.kind == Kind::Nothing)) continue;
    if (function.owner != owner && (owner.empty() ? name == function.name : function.name == function.owner)) continue;
    if (function.name == function.owner && arguments.size() < parameters.size() &&
        parameters[arguments.size()].parts.empty())
      continue;
    int score = (parameters.size() == arguments.size() ? 100 : 0) + (function.owner == owner ? 400 : 0) +
                ((function.scope + function.name).ends_with(name) ? 200 : 0) +
                (&function == m_options.kernel && arguments.empty() ? 1000 : 0);
    for (size_t i = 0; i < std::min(parameters.size(), arguments.size()); ++i) {
      const TypePointer given = arguments[i].place ? arguments[i].place->type : arguments[i].value.type;
      const TypePointer wanted = findType(lastName(parameters[i].type->name));
      score += static_cast<int>(wanted && wanted->name == (given->inner ? given->inner : given)->name);
    }
    if (score > bestScore && (isKernel || arguments.size() <= parameters.size())) {
      best = &function;
      bestScore = score;
    }
  }
  return best;
}

std::vector<Reader::TemplateArgument> Reader::bindTemplate(const Function& function,
                                                           std::vector<TemplateArgument> given,
                                                           const Operands& arguments) {
  for (size_t i = 0; i < function.templateParameters.size(); ++i) {
    const Node& parameter = function.templateParameters[i];
    if (i == given.size()) {
      TemplateArgument found;
      for (size_t k = 0; k < std::min(arguments.size(), function.parameters.size()) && !found.type; ++k) {
        const TypePointer type = arguments[k].place ? arguments[k].place->type : arguments[k].value.type;
        if (!parameter.type) found.type = deduce(parameter.text, *function.parameters[k].type, type);
      }
      given.push_back(found.type || parameter.parts.empty() ? found : templateArguments(parameter.parts)[0]);
    }
    if (!parameter.type) {
      m_frame->scopes[0].types[parameter.text] = given[i].type ? given[i].type : unknownType();
      continue;
    }
    const TypePointer type = resolve(*parameter.type);
    const Place place = temporary(type->isNumber() ? type : builtInType("int"), parameter.text);
    store(place, given[i].value);
    given[i].value = load(place);
    m_frame->scopes[0].variables[parameter.text] = place;
  }
  return given;
}

void Reader::bindMembers(const Function& function, const Place& object) {
  Scope& scope = m_frame->scopes[0];
  for (const Field& field : object.type->fields)
    scope.variables[field.name] = {object.block, object.offset + field.offset, field.type, field.name};
  scope.types.insert(object.type->arguments.begin(), object.type->arguments.end());
  const Place self = scope.variables["this"] = temporary(pointerTo(object.type), function.owner);
  store(self, pointer(object.block, object.offset, object.type));
}

Value Reader::readCall(const Function& function, const Callable& target, const Operands& arguments,
                       const Place* object) {
  const Setting depth(m_depth, m_depth + depthOfACall);
  if (m_depth > deepestReading) return {};
  std::vector<Value> values;
  for (size_t i = 0; i < std::min(arguments.size(), function.parameters.size()); ++i)
    values.push_back(function.parameters[i].type->isReference && arguments[i].place ? Value{} : valueOf(arguments[i]));
  Frame frame;
  frame.launches = m_pace == Pace::Outside && reaches(function.body, false);
  if (target.lambda != nullptr) frame.scopes = target.captured;
  const Setting inside(m_frame, &frame);
  const TypePointer result = findType(lastName(function.result.name));
  const bool isArithmetic =
      function.name.empty() || (function.result.pointers == 0 && (result ? result->isNumber() || result->name == "dim3"
                                                                         : !function.templateParameters.empty()));
  // A helper's own constants, such as the divisor in a rounding function, are not the program's settings.
  const Setting names(m_names,
                      m_names && (frame.launches || object != nullptr || function.parameters.empty() || !isArithmetic));
  if (object != nullptr) bindMembers(function, *object);
  bindTemplate(function, target.arguments, arguments);
  frame.scopes.emplace_back();
  for (size_t i = 0; i < function.parameters.size(); ++i) {
    const Node& parameter = function.parameters[i];
    if (i < arguments.size() && parameter.type->isReference && arguments[i].place) {
      frame.scopes.back().variables[parameter.text] = *arguments[i].place;
      continue;
    }
    TypePointer type = resolve(*parameter.type);
    if (type->kind == Type::Kind::Array) type = parameter.type->isReference ? type : pointerTo(type->inner);
    if (type->kind == Type::Kind::Unknown && i < values.size()) type = values[i].type;
    const Place place = temporary(type, parameter.text);
    const Setting sure(m_inDoubt, false);
    if (i < values.size() && arguments[i].node != nullptr && arguments[i].node->kind == Kind::List)
      initialize(place, arguments[i].node);
    else if (i < values.size())
      store(place, type->kind == Type::Kind::Integer ? named(parameter.text, values[i]) : values[i]);
    else if (!parameter.parts.empty())
      initialize(place, parameter.firstPart());
    else
      store(place, unknown("whatever calls " + function.name + ", at " + m_unit.text.placeOf(function.at)));
    frame.scopes.back().variables[parameter.text] = place;
  }
  for (const Node& initializer : function.initializers)
    if (const auto member = frame.scopes[0].variables.find(initializer.text); member != frame.scopes[0].variables.end())
      initialize(Place(member->second), initializer.firstPart());
  const bool wasInDoubt = m_inDoubt;
  execute(function.body);
  // A return inside a branch that could not be decided was passed over.
  if (std::exchange(m_inDoubt, wasInDoubt) && !wasInDoubt) return {};
  const TypePointer returned = resolve(function.result);
  if (returned->kind != Type::Kind::Record || frame.result.kind == Value::Kind::Record)
    return converted(frame.result, returned);
  const Place place = temporary(returned);
  store(place, frame.result);
  return load(place);
}

Reader::Operand Reader::callMethod(const Node& node, const Operands& arguments) {
  const Node& member = node.parts[0];
  const Operand object = evaluate(member.parts[0]);
  const TypePointer type = object.place ? object.place->type : object.value.type;
  if (type->kind == Type::Kind::Record && object.place) {
    const std::string owner = lastName(type->name.substr(0, type->name.find('<')));
    if (const Function* method = findOverload(member.text, owner, arguments, false))
      return {.value = invoke(*method, {}, arguments, &*object.place)};
  }
  if (type->kind != Type::Kind::Record && type->kind != Type::Kind::Unknown)
    return callContainer(member.text, object, arguments);
  if (member.text == "read" && !arguments.empty()) forget(arguments[0], node);
  if (!isListed(member.text, "size numel length total rows cols width height") || m_pace != Pace::Outside) return {};
  const std::string axis = arguments.empty() ? "" : valueOf(arguments[0]).term.text();
  return {.value =
              integer(guess(member.parts[0].text + "_" + member.text + axis, "It comes from " + quote(node) + "."))};
}

Reader::Operand Reader::call(const Node& node) {
  const Node& callee = node.parts[0];
  Operands arguments = evaluateAll(node.parts, 1);
  if (callee.kind == Kind::Member) return callMethod(node, arguments);
  const std::string name = lastName(callee.text);
  if (m_options.isFragment) noteMemoryCall(name, arguments);
  const bool isPlainName = callee.kind == Kind::Name && findVariable(name) == nullptr;
  if (isPlainName &&
      (findType(name) || m_unit.records.contains(name) || name.ends_with("vector") || name.ends_with("distribution"))) {
    const Place made = temporary(resolve({callee.text, callee.parts}));
    const Setting names(m_names, false);
    construct(made, arguments, false);
    return {.value =
                made.type->isNumber() && !arguments.empty() ? converted(valueOf(arguments[0]), made.type) : load(made)};
  }
  if (isPlainName && (callee.text.starts_with("std::") || !m_unit.functionsByName.contains(name)))
    return {.value = callLibrary(node, name, arguments)};

  const Value target = valueOf(callee);
  if (target.kind != Value::Kind::Function) return {.value = target.kind == Value::Kind::Range ? target : Value{}};
  const Callable& function = m_callables[target.term.value()];
  if (function.lambda != nullptr) return {.value = invoke(*function.lambda, function, arguments, nullptr)};
  if (const Place* self = findVariable("this"))
    if (const Operand object = pointee(load(*self)); object.place)
      if (const Function* method = findOverload(function.name, self->name, arguments, false);
          method && !method->owner.empty())
        return {.value = invoke(*method, function, arguments, &*object.place)};
  const Function* found = findOverload(function.name, {}, arguments, false);
  return {.value =
              found != nullptr ? invoke(*found, function, arguments, nullptr) : callLibrary(node, name, arguments)};
}

Value Reader::invoke(const Function& function, const Callable& target, const Operands& arguments, const Place* object) {
  std::optional<int64_t>& began = m_callsBegan[&function];
  if (began) {
    if (m_steps - *began > stepsForOneRecursion) throw LongRecursion{&function};
    return readCall(function, target, arguments, object);
  }
  const int64_t start = m_steps;
  const size_t blocks = m_recording.memory->size();
  const size_t launches = m_recording.launches.size();
  try {
    const Setting outermost(began, start);
    const Setting doubt(m_inDoubt, m_inDoubt);
    return readCall(function, target, arguments, object);
  } catch (const LongRecursion& recursion) {
    if (recursion.function != &function) throw;
  }
  const std::string cause = "the recursion at " + m_unit.text.placeOf(function.at);
  if (m_recording.launches.size() > launches)
    m_recording.launches.back().doubts["repeat"] = fmt::format("Only the first launches of {} are here.", cause);
  forgetChangesSince(start, blocks, cause);
  return unknown(cause);
}

void Reader::forgetChangesSince(int64_t step, size_t blocks, const std::string& cause) {
  spend(static_cast<int64_t>(blocks / 16));
  for (size_t i = 0; i < blocks; ++i) {
    Block& block = (*m_recording.memory)[i];
    if (block.changedAt <= step || block.space == Block::Space::Device) continue;
    Contents left = Contents::filledWith(unknown(cause));
    // An object that counts the calls may also hold the program's buffers.
    for (const auto& [offset, value] : block.contents.cells)
      if (value.kind == Value::Kind::Pointer) left.cells[offset] = value;
    contentsToChange(block) = std::move(left);
  }
}

}  // namespace launchlab::experiment::draft
