#include "core/experiment/draft/value.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <map>

#include "core/base/text.h"

namespace launchlab::experiment::draft {
namespace {

bool compares(const std::string& symbol) { return isListed(symbol, "== != < > <= >= && ||"); }
Value unknownOf(const Value& a, const Value& b) { return unknown(a.isUnknown() ? a.text : b.text); }

/// A real number that keeps the guesses behind its parts, though not their formula.
Value realFrom(double number, const TypePointer& type, const Value& a = {}, const Value& b = {}) {
  const bool isWhole = std::abs(number) < 9e15 && number == std::floor(number);
  const Term term = Term::frozen(isWhole ? static_cast<int64_t>(number) : 1, {a.term, a.divisor, b.term, b.divisor});
  return {Value::Kind::Number, type, term, 1, isWhole ? 1 : number};
}

TypePointer commonType(const Value& a, const Value& b) {
  const auto rank = [](const Value& of) { return std::tuple(of.isReal(), of.type->bytes, of.type->isUnsigned); };
  const Value& wider = rank(a) < rank(b) ? b : a;
  return wider.type->bytes < 4 && !wider.isReal() ? builtInType("int") : wider.type;
}

double applyToReals(const std::string& symbol, double a, double b) {
  if (symbol == "+" || symbol == "-") return symbol == "+" ? a + b : a - b;
  if (symbol == "*" || symbol == "/") return symbol == "*" ? a * b : a / b;
  if (symbol == "min" || symbol == "max") return symbol == "min" ? std::min(a, b) : std::max(a, b);
  if (symbol == "&&" || symbol == "||") return static_cast<double>(Term::apply(symbol, {a != 0, b != 0}).value());
  return static_cast<double>(Term::apply(symbol, {a > b, a < b}).value());
}

Value combineReals(const std::string& symbol, const Value& a, const Value& b, const TypePointer& type) {
  const auto isSmall = [](const Term& term) { return term > -INT32_MAX && term < INT32_MAX; };
  const bool staysExact = std::ranges::all_of(std::vector{a.term, a.divisor, b.term, b.divisor}, isSmall);
  if (staysExact && symbol == "*") return {a.kind, type, a.term * b.term, a.divisor * b.divisor, a.scale * b.scale};
  if (staysExact && symbol == "/") return {a.kind, type, a.term * b.divisor, a.divisor * b.term, a.scale / b.scale};
  if (staysExact && a.isFormula() && b.isFormula()) return integer(Term::apply(symbol, {a.term, b.term}), type);
  return realFrom(applyToReals(symbol, a.number(), b.number()), type, a, b);
}

Value combinePointers(const std::string& symbol, const Value& a, const Value& b) {
  if (a.kind != Value::Kind::Pointer) return symbol == "-" ? Value{} : combinePointers(symbol, b, a);
  const Term& step = a.type->inner->bytes;
  if (b.kind != Value::Kind::Pointer && (symbol == "+" || symbol == "-"))
    return pointer(a.block, b.isNumber() ? Term::apply(symbol, {a.term, b.term * step}) : anywhere, a.type->inner);
  if (b.isUnknown() || std::min(a.term, b.term) < anywhere / 2) return {};
  if (b.kind == Value::Kind::Pointer && a.block == b.block)
    return integer(symbol == "-" ? (a.term - b.term).dividedBy(step.value()) : Term::apply(symbol, {a.term, b.term}));
  if (!compares(symbol)) return {};
  return integer(Term::apply(symbol, {a.block != nullptr ? 1 : 0, b.block != nullptr ? 2 : b.term}));
}

/// Rounded by `symbol`, which is "/" or "ceil_div", where that stays a formula.
std::optional<Term> roundedTerm(const Value& value, const char* symbol) {
  if (value.scale != 1 || value.term < 0 || value.divisor <= 0) return std::nullopt;
  return Term::apply(symbol, {value.term, value.divisor});
}

}  // namespace

Value pointer(Block* block, Term offset, const TypePointer& pointee, std::string name) {
  return {Value::Kind::Pointer, pointerTo(pointee), std::move(offset), 1, 1, block, std::move(name)};
}

Value literal(const std::string& text) {
  if (text.starts_with('\'')) return text.size() == 3 ? integer(text[1], builtInType("char")) : Value{};
  const std::string plain = lowerCase(replacedAll(text, "'", ""));
  if (plain.find_first_of(plain.starts_with("0x") ? ".p" : ".e") != std::string::npos) {
    const std::optional<double> number = parseNumber<double>(plain.substr(0, plain.find_last_not_of("fl") + 1));
    return number ? realFrom(*number, builtInType(plain.ends_with('f') ? "float" : "double")) : Value{};
  }
  const bool isBinary = plain.starts_with("0b");
  const uint64_t whole = std::strtoull(plain.c_str() + (isBinary ? 2 : 0), nullptr, isBinary ? 2 : 0);
  const bool isLong = contains(plain, "l") || whole > (contains(plain, "u") ? UINT32_MAX : INT32_MAX);
  const std::string sign = contains(plain, "u") ? "unsigned " : "";
  return integer(static_cast<int64_t>(whole), builtInType(sign + (isLong ? "long" : "int")));
}

Value pointee(const Value& address) {
  // The type counts even so, for sizeof *p.
  const TypePointer type = address.type->inner ? address.type->inner : unknownType();
  if (!address.isAddress()) return {.type = type, .text = address.text};
  return {Value::Kind::Place, type, address.term, 1, 1, address.block, address.text};
}

Value itemOf(const Value& range, const Value& position) {
  if (position.isNumber() && position.term >= 0 && position.term < std::ssize(range.items))
    return range.items[position.term.value()];
  return pointee(combine("+", range, position));
}

Value memberOf(Value record, const Field& field) {
  if (!record.text.empty()) record.text = record.type->name == "dim3" ? record.text + "_" + field.name : field.name;
  record.term = record.term + field.offset;
  record.type = field.type;
  return record;
}

Value converted(Value value, const TypePointer& type) {
  if (type->kind == Type::Kind::Pointer && value.isZero()) return pointer(nullptr, 0, type->inner);
  if (type->name == "bool") value = combine("!=", value, integer(0));
  if (!type->isNumber() && (type->kind != Type::Kind::Pointer || value.isFunction())) return value;
  if (!value.isUnknown() && value.kind != (type->isNumber() ? Value::Kind::Number : Value::Kind::Pointer)) value = {};
  if (type->isInteger() && value.isNumber()) {
    if (value.isReal())
      value = integer(roundedTerm(value, "/").value_or(realFrom(std::trunc(value.number()), type, value).term));
    const int64_t spare = 64 - (8 * type->bytes.value());
    const uint64_t high = static_cast<uint64_t>(value.term.value()) << spare;
    const auto wrapped = type->isUnsigned ? static_cast<int64_t>(high >> spare) : static_cast<int64_t>(high) >> spare;
    if (wrapped != value.term) value.term = Term::frozen(wrapped, {value.term});
  }
  value.type = type;
  return value;
}

Value combine(const std::string& symbol, const Value& a, const Value& b) {
  if (a.kind == Value::Kind::Pointer || b.kind == Value::Kind::Pointer) return combinePointers(symbol, a, b);
  if (a.type->kind == Type::Kind::Pointer && symbol == "+") return a;  // it is not known, but its type is
  if (!a.isNumber() || !b.isNumber()) {
    const Value& known = a.isNumber() ? a : b;
    const bool decides = known.isNumber() && symbol == (known.isZero() ? "&&" : "||");
    return decides ? combine("!=", known, integer(0)) : unknownOf(a, b);
  }
  const TypePointer type = compares(symbol) ? builtInType("int") : commonType(a, isListed(symbol, "<< >>") ? a : b);
  if (a.isReal() || b.isReal()) return combineReals(symbol, a, b, type);
  if ((symbol == "/" || symbol == "%") && b.isZero()) return unknown("a division by zero");
  return converted(integer(Term::apply(symbol, {a.term, b.term}), type), type);
}

Value select(const Term& condition, const Value& chosen, const Value& otherwise) {
  Value result = condition != 0 ? chosen : otherwise;
  if (chosen.isWhole() && otherwise.isWhole() && !condition.isPlain() && chosen.term.text() != otherwise.term.text())
    result.term = Term::apply("?:", {condition, chosen.term, otherwise.term});
  return result;
}

std::optional<Value> callMathematics(std::string name, const Values& arguments) {
  static const std::map<std::string, double (*)(double)> functions{
      {"ceil", std::ceil}, {"floor", std::floor}, {"round", std::round}, {"lround", std::round}, {"sqrt", std::sqrt},
      {"cbrt", std::cbrt}, {"log", std::log},     {"log2", std::log2},   {"log10", std::log10},  {"exp", std::exp},
      {"exp2", std::exp2}, {"sin", std::sin},     {"cos", std::cos},     {"abs", std::fabs},     {"fabs", std::fabs}};
  if (name.ends_with('f')) name.pop_back();
  if (arguments.size() != (isListed(name, "min max fmin fmax MIN MAX pow") ? 2U : 1U)) return std::nullopt;
  if (arguments.size() == 1 && !functions.contains(name)) return std::nullopt;
  const Value& a = arguments.front();
  const Value& b = arguments.back();
  const TypePointer type = name == "abs" ? a.type : builtInType("double");
  if (!a.isNumber() || !b.isNumber()) return unknownOf(a, b);
  if (name == "pow") return realFrom(std::pow(a.number(), b.number()), type, a, b);
  if (arguments.size() == 2) return combine(lowerCase(name.substr(name.size() - 3)), a, b);
  if (name == "ceil" || name == "floor")
    if (const auto whole = roundedTerm(a, name == "ceil" ? "ceil_div" : "/")) return integer(*whole, type);
  return realFrom(functions.at(name)(a.number()), type, a, b);
}

}  // namespace launchlab::experiment::draft
