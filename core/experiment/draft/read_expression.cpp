#include <cfloat>
#include <numbers>

#include "core/base/text.h"
#include "core/experiment/draft/reader.h"

namespace launchlab::experiment::draft {
namespace {

using Kind = Node::Kind;

std::optional<Value> libraryConstant(const std::string& name) {
  static const std::map<std::string, int64_t> integers{{"true", 1},
                                                       {"false", 0},
                                                       {"NULL", 0},
                                                       {"nullptr", 0},
                                                       {"cudaSuccess", 0},
                                                       {"warpSize", 32},
                                                       {"EXIT_SUCCESS", 0},
                                                       {"INT_MAX", INT32_MAX},
                                                       {"INT_MIN", INT32_MIN},
                                                       {"RAND_MAX", INT32_MAX},
                                                       {"UINT_MAX", UINT32_MAX},
                                                       {"cudaLaunchAttributeCooperative", cooperativeAttribute},
                                                       {"cudaLaunchAttributeClusterDimension", clusterAttribute}};
  static const std::map<std::string, double> reals{
      {"M_PI", std::numbers::pi}, {"FLT_MAX", FLT_MAX}, {"FLT_MIN", FLT_MIN}, {"DBL_MAX", DBL_MAX}};
  if (const auto found = integers.find(name); found != integers.end())
    return integer(found->second, builtInType(name == "UINT_MAX" ? "uint" : "int"));
  if (const auto found = reals.find(name); found != reals.end()) return real(found->second);
  return std::nullopt;
}

}  // namespace

Value Reader::valueOf(const Operand& operand) {
  Value value = operand.place ? load(*operand.place) : operand.value;
  if (value.kind == Value::Kind::Unknown && value.text.empty() && operand.node != nullptr && m_pace != Pace::Stepping)
    value.text = quote(*operand.node);
  return value;
}

Reader::Operand Reader::evaluateName(const Node& node) {
  if (const Place* variable = findVariable(lastName(node.text))) return {*variable};
  if (m_unit.functionsByName.contains(lastName(node.text)))
    return {.value = callable({node.text, templateArguments(node.parts)})};
  if (std::optional<Value> constant = libraryConstant(node.text)) return {.value = *constant};
  if (m_options.isFragment) return {askForVariable(lastName(node.text))};
  return {};
}

Reader::Operand Reader::assign(const Node& node, const std::string& symbol, const Operand& target, Value value) {
  if (!target.place) return {};
  const Place& place = *target.place;
  if (!symbol.empty() && place.type->kind == Type::Kind::Container) {
    loseTrackOf(load(place), node);
    return target;
  }
  if (!symbol.empty()) {
    const bool accumulates = m_pace == Pace::Sketching && place.name.empty() && m_loops.size() > 1;
    value = accumulates ? unknown(quote(node)) : combine(symbol, load(place), value);
  }
  if (value.kind == Value::Kind::Unknown && value.text.empty() && m_pace != Pace::Stepping) value.text = quote(node);
  const bool isAxis = place.name.size() == 1 && place.name >= "x";
  const bool isSetting = symbol.empty() && place.type->kind == Type::Kind::Integer && !isAxis;
  store(place, isSetting ? named(place.name, value) : value);
  return target;
}

Reader::Operand Reader::evaluateAssignment(const Node& node) {
  const Node& left = node.parts[0];
  if (m_options.isFragment && node.text.empty() && left.kind == Kind::Name &&
      findVariable(lastName(left.text)) == nullptr)
    return assignUndeclared(node);
  const Operand target = evaluate(left);
  if (node.parts[1].kind != Kind::List || !target.place) return assign(node, node.text, target, valueOf(node.parts[1]));
  initialize(*target.place, &node.parts[1]);
  return {};
}

Value Reader::sizeOf(const Node& node) {
  const Node* inner = node.type ? nullptr : node.firstPart();
  const Operand operand = inner != nullptr ? evaluate(*inner) : Operand{};
  TypePointer type = operand.place ? operand.place->type : operand.value.type;
  if (node.type) type = resolve(*node.type);
  // sizeof *p is asked before p points anywhere.
  if (type->kind == Type::Kind::Unknown && inner != nullptr && !inner->parts.empty() &&
      (inner->kind == Kind::Index || inner->text == "*"))
    if (const Value address = valueOf(inner->parts[0]); address.type->inner) type = address.type->inner;
  const TypePointer size = builtInType("size_t");
  const bool isKnown = type->kind != Type::Kind::Unknown;
  // What a fragment does not declare passes for an int, but may be anything.
  const bool isStandIn =
      operand.place ? m_askedFor.contains(operand.place->block) : inner != nullptr && inner->kind == Kind::Member;
  if (m_options.isFragment && (!isKnown || isStandIn)) return askForExpression(node, size);
  return isKnown ? integer(type->bytes, size) : Value{};
}

Reader::Operand Reader::evaluateUnary(const Node& node) {
  const std::string& symbol = node.text;
  Operand operand = evaluate(node.parts[0]);
  if (symbol == "&") {
    if (!operand.place) return operand;
    return {.value = pointer(operand.place->block, operand.place->offset, operand.place->type)};
  }
  const Value value = valueOf(operand);
  if (symbol == "*") return value.kind == Value::Kind::Function ? operand : pointee(value);
  if (symbol == "++" || symbol == "--") {
    const Operand after = assign(node, symbol.substr(1), operand, integer(1));
    return node.kind == Kind::Postfix ? Operand{.value = value} : after;
  }
  if (symbol == "!") return {.value = combine("==", value, integer(0))};
  if (symbol == "~") return {.value = combine("-", integer(-1), value)};
  return {.value = symbol == "-" ? combine("*", value, integer(-1)) : value};
}

Reader::Operand Reader::evaluateBinary(const Node& node) {
  const std::string& symbol = node.text;
  const Value left = valueOf(node.parts[0]);
  if (symbol == ",") return evaluate(node.parts[1]);
  const bool isDecided =
      left.isFixed() && left.term.isPlain() && (left.number() != 0 ? symbol == "||" : symbol == "&&");
  if (isDecided) return {.value = combine("!=", left, integer(0))};
  const Operand right = evaluate(node.parts[1]);
  const bool isStream = left.kind == Value::Kind::Unknown && !left.type->isNumber();
  if (symbol == ">>" && isStream && right.place) forget(right, node);
  if ((symbol == ">>" || symbol == "<<") && isStream) return {};
  return {.value = combine(symbol, left, valueOf(right))};
}

Value Reader::textOf(const Node& node) {
  const TypePointer letter = builtInType("char");
  spend(std::ssize(node.text));
  Block& block = allocate({}, Block::Space::Heap, std::ssize(node.text) + 1, letter);
  block.contents = Contents::filledWith(integer(0));
  for (int64_t at = 0; const char written : node.text) block.contents.cells[at++] = integer(written, letter);
  return pointer(&block, 0, letter);
}

Value Reader::choose(const Node& node) {
  const Value condition = valueOf(node.parts[0]);
  const bool isOpen = isUndecided(node.parts[0], condition);
  if (!isOpen && condition.isFixed() && (condition.term.isPlain() || condition.term.isGuessed()))
    return valueOf(node.parts[condition.number() != 0 ? 1 : 2]);
  const Value chosen = valueOf(node.parts[1]);
  const Value otherwise = valueOf(node.parts[2]);
  if (!condition.isNumber()) return either(chosen, otherwise);
  const Term holds = condition.isReal() ? combine("!=", condition, integer(0)).term : condition.term;
  if (holds.varies() || !chosen.isNumber() || !otherwise.isNumber() || chosen.isReal() || otherwise.isReal())
    return isOpen ? Value{} : select(holds, chosen, otherwise);
  // The usual way to round a grid up, which should go on following its parameters.
  return integer(Term::apply("?:", {holds, chosen.term, otherwise.term}), chosen.type);
}

Reader::Operand Reader::evaluateMember(const Node& node) {
  const Operand object = evaluate(node.parts[0]);
  const bool isValue = !object.place && object.value.kind == Value::Kind::Record;
  const std::optional<Place> whole =
      isValue ? Place{object.value.block, object.value.term, object.value.type} : object.place;
  if (const Field* field = whole ? whole->type->findField(node.text) : nullptr) {
    const bool isAxis = whole->type->name == "dim3";
    const std::string name = isAxis ? whole->name + "_" + node.text : node.text;
    return {Place{whole->block, whole->offset + field->offset, field->type, whole->name.empty() ? "" : name}};
  }
  if (const std::optional<int64_t> usual = usualProperty(node.text); usual && m_pace == Pace::Outside)
    return {.value = integer(guess(node.text, "The program asks the card: " + quote(node) + ".", usual))};
  if (m_options.isFragment) return {.value = askForExpression(node, builtInType("int"))};
  if (isListed(node.text, "rows cols width height") && m_pace == Pace::Outside)
    return {.value = integer(guess(node.text, "It comes from " + quote(node) + "."))};
  return {};
}

Reader::Operand Reader::evaluate(const Node& node) {
  spend();
  const Setting depth(m_depth, m_depth + 1);
  Operand result;
  switch (m_depth > deepestReading ? Kind::Nothing : node.kind) {
    case Kind::Number: result.value = literal(node.text); break;
    case Kind::Text: result.value = textOf(node); break;
    case Kind::Name: result = evaluateName(node); break;
    case Kind::Macro: result.value = named(node.text, valueOf(node.parts[0]), true); break;
    case Kind::Unary:
    case Kind::Postfix: result = evaluateUnary(node); break;
    case Kind::Binary: result = evaluateBinary(node); break;
    case Kind::Assign: result = evaluateAssignment(node); break;
    case Kind::Conditional: result.value = choose(node); break;
    case Kind::Call: result = call(node); break;
    case Kind::Index: {
      const Value array = valueOf(node.parts[0]);
      const Value index = valueOf(node.parts[1]);
      if (array.block == nullptr || index.isNumber()) {
        result = pointee(combine("+", array, index));
      } else if (array.kind == Value::Kind::Pointer) {  // somewhere in it
        const Term anywhere = Term::frozen(0, {Term::index("#", 0, 0)});
        result.place = {array.block, anywhere, array.type->inner};
      }
      break;
    }
    case Kind::Member: result = evaluateMember(node); break;
    case Kind::Cast: {
      const Operand operand = evaluate(node.parts[0]);
      const TypePointer type = resolve(*node.type);
      const bool keepsPlace = operand.place && (node.type->isReference || node.type->name == "void") &&
                              operand.place->type->kind == type->kind;
      result = keepsPlace ? operand : Operand{.value = converted(valueOf(operand), type)};
      break;
    }
    case Kind::SizeOf: result.value = sizeOf(node); break;
    case Kind::New: {
      const TypePointer type = resolve(*node.type);
      const TypePointer element = node.type->extents.empty() ? type : type->inner;
      Block& block = allocate({}, Block::Space::Heap, type->bytes, innermost(element));
      initialize({&block, 0, type, node.type->extents.empty() ? "new" : ""}, node.firstPart());
      result.value = pointer(&block, 0, element);
      break;
    }
    case Kind::Lambda:
      result.value = callable({.lambda = node.lambda, .captured = m_frame ? m_frame->scopes : std::vector<Scope>(1)});
      break;
    case Kind::Launch: launch(node); break;
    default: break;
  }
  result.node = &node;
  return result;
}

}  // namespace launchlab::experiment::draft
