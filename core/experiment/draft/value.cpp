#include "core/experiment/draft/value.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/base/text.h"

namespace launchlab::experiment::draft {
namespace {

bool isWhole(double number) { return std::abs(number) < 9e15 && number == std::floor(number); }
int64_t truncated(double number) { return std::abs(number) < 9e18 ? static_cast<int64_t>(number) : 0; }
bool compares(const std::string& symbol) { return isListed(symbol, "== != < > <= >= && ||"); }
Value unknownOf(const Value& a, const Value& b) { return unknown(a.kind == Value::Kind::Unknown ? a.text : b.text); }

/// In any base, with any suffix.
std::optional<uint64_t> integerLiteral(std::string text) {
  std::erase(text, '\'');
  text = lowerCase(text.substr(0, text.find_last_not_of("uUlL") + 1));
  const bool prefixed = text.starts_with("0x") || text.starts_with("0b");
  int base = text.starts_with('0') ? 8 : 10;
  if (prefixed) base = text[1] == 'x' ? 16 : 2;
  const char* end = text.data() + text.size();
  uint64_t value = 0;
  const auto read = std::from_chars(text.data() + (prefixed ? 2 : 0), end, value, base);
  return read.ec == std::errc{} && read.ptr == end ? std::optional(value) : std::nullopt;
}

/// A real number that keeps the origins of its parts, though not their formula.
Value realFrom(double number, const TypePointer& type, const std::vector<Value>& parts) {
  Value value = real(number, type);
  std::vector<Term> origins;
  for (const Value& part : parts) origins.insert(origins.end(), {part.term, part.divisor});
  value.term = Term::frozen(value.term.value(), origins);
  return value;
}

TypePointer commonType(const Value& a, const Value& b) {
  if (a.isReal() != b.isReal()) return a.isReal() ? a.type : b.type;
  const auto rank = [](const Value& value) { return std::pair(value.type->bytes.value(), value.type->isUnsigned); };
  const Value& wider = rank(a) < rank(b) ? b : a;
  return wider.type->bytes.value() < 4 && !wider.isReal() ? builtInType("int") : wider.type;
}

double applyToReals(const std::string& symbol, double a, double b) {
  if (symbol == "+" || symbol == "-") return symbol == "+" ? a + b : a - b;
  if (symbol == "*" || symbol == "/") return symbol == "*" ? a * b : a / b;
  if (symbol == "min" || symbol == "max") return symbol == "min" ? std::min(a, b) : std::max(a, b);
  if (symbol == "&&" || symbol == "||")
    return static_cast<double>(symbol == "&&" ? a != 0 && b != 0 : a != 0 || b != 0);
  const int order = static_cast<int>(a > b) - static_cast<int>(a < b);
  return static_cast<double>(Term::apply(symbol, {order, 0}).value());
}

Value combineRanges(const std::string& symbol, const Value& left, const Value& right) {
  if (compares(symbol)) return {.kind = Value::Kind::Range, .type = builtInType("int"), .high = 1};
  const Value a = asRange(left);
  const Value b = asRange(right);
  Value result{.kind = Value::Kind::Range, .type = commonType(left, right), .isRandom = a.isRandom && b.isRandom};
  if ((symbol == "%" || symbol == "&") && b.low >= 0) {
    result.high = symbol == "%" ? std::min(a.high, b.high - 1) : b.high;
    return result;
  }
  if (!isListed(symbol, "+ - * / min max") || (symbol == "/" && b.low <= 0 && b.high >= 0)) return {};
  const auto [low, high] = std::minmax({applyToReals(symbol, a.low, b.low), applyToReals(symbol, a.low, b.high),
                                        applyToReals(symbol, a.high, b.low), applyToReals(symbol, a.high, b.high)});
  result.low = result.isReal() ? low : std::trunc(low);
  result.high = result.isReal() ? high : std::trunc(high);
  return result;
}

/// Both as multiples of one step, which is `scale`; nothing when they have no decimal step in common.
std::optional<std::pair<Term, Term>> onOneScale(const Value& a, const Value& b, double& scale) {
  if (a.divisor.varies() || b.divisor.varies()) return std::nullopt;
  const double stepOfA = a.scale / static_cast<double>(a.divisor.value());
  const double stepOfB = b.scale / static_cast<double>(b.divisor.value());
  for (const double step : {1.0, stepOfA, stepOfB, 0.1, 0.01, 1e-3, 1e-4, 1e-6}) {
    const auto multiple = [&](double own) {
      return std::abs(own / step) < 1e9 &&
             std::abs(std::round(own / step) - (own / step)) < 1e-9 * std::abs(own / step);
    };
    if (!multiple(stepOfA) || !multiple(stepOfB)) continue;
    scale = step;
    return std::pair(a.term * std::llround(stepOfA / step), b.term * std::llround(stepOfB / step));
  }
  return std::nullopt;
}

Value combineReals(const std::string& symbol, const Value& a, const Value& b) {
  Value result{.kind = Value::Kind::Number, .type = compares(symbol) ? builtInType("int") : commonType(a, b)};
  if (symbol == "*" || symbol == "/") {
    const bool divides = symbol == "/";
    const Term& above = divides ? b.divisor : b.term;
    const Term& below = divides ? b.term : b.divisor;
    const auto isSmall = [](const Term& term) { return std::abs(static_cast<double>(term.value())) < 2e9; };
    result.term = a.term * above;
    result.divisor = a.divisor * below;
    result.scale = divides ? a.scale / b.scale : a.scale * b.scale;
    if (isSmall(a.term) && isSmall(above) && isSmall(a.divisor) && isSmall(below)) return result;
  } else if (const auto terms = onOneScale(a, b, result.scale);
             terms && (a.varies() || b.varies() || result.scale == 1)) {
    result.term = Term::apply(symbol, {terms->first, terms->second});
    if (compares(symbol)) result.scale = 1;
    return result;
  }
  if (a.varies() || b.varies()) return combineRanges(symbol, a, b);
  return realFrom(applyToReals(symbol, a.number(), b.number()), result.type, {a, b});
}

Value combinePointers(const std::string& symbol, const Value& a, const Value& b) {
  if (a.kind != Value::Kind::Pointer) return symbol == "-" ? Value{} : combinePointers(symbol, b, a);
  const Term& step = a.type->inner->bytes;
  if (b.isNumber() && (symbol == "+" || symbol == "-"))
    return pointer(a.block, Term::apply(symbol, {a.term, b.term * step}), a.type->inner);
  if (b.kind == Value::Kind::Pointer && a.block == b.block)
    return integer(symbol == "-" ? (a.term - b.term).dividedBy(step.value()) : Term::apply(symbol, {a.term, b.term}));
  if (!compares(symbol) || b.kind == Value::Kind::Unknown) return {};
  const bool bothSet = a.block != nullptr && b.block != nullptr;
  return integer(Term::apply(symbol, {a.block != nullptr ? 1 : 0, bothSet || b.block != nullptr ? 2 : b.term}));
}

/// Rounded by `symbol`, which is "/" or "ceil_div", where that stays a formula.
std::optional<Term> roundedTerm(const Value& value, const char* symbol) {
  if (value.scale != 1 || value.term.value() < 0 || (value.divisor.value() <= 0)) return std::nullopt;
  return Term::apply(symbol, {value.term, value.divisor});
}

}  // namespace

double Value::number() const {
  return scale * static_cast<double>(term.value()) / static_cast<double>(divisor.value());
}

Value unknown(std::string origin) { return {.text = std::move(origin)}; }
Value integer(Term term, TypePointer type) { return {Value::Kind::Number, std::move(type), std::move(term)}; }

Value real(double number, TypePointer type) {
  if (isWhole(number)) return {Value::Kind::Number, std::move(type), truncated(number)};
  return {Value::Kind::Number, std::move(type), 1, 1, number};
}

Value randomBetween(double low, double high, TypePointer type) {
  return {.kind = Value::Kind::Range, .type = std::move(type), .low = low, .high = high, .isRandom = true};
}

Value pointer(Block* block, Term offset, TypePointer pointee) {
  return {
      .kind = Value::Kind::Pointer, .type = pointerTo(std::move(pointee)), .term = std::move(offset), .block = block};
}

Value literal(const std::string& text) {
  if (text.starts_with('\'')) {
    if (text.size() == 3) return integer(text[1], builtInType("char"));
    const size_t escape = text.size() == 4 ? std::string_view("0??????abtnvfr").find(text[2]) : std::string::npos;
    return escape == std::string::npos ? Value{} : integer(static_cast<int64_t>(escape), builtInType("char"));
  }
  if (const std::optional<uint64_t> whole = integerLiteral(text)) {
    const bool isUnsigned = text.find_first_of("uU") != std::string::npos;
    const bool isLong = text.find_first_of("lL") != std::string::npos || *whole > (isUnsigned ? UINT32_MAX : INT32_MAX);
    return integer(static_cast<int64_t>(*whole),
                   builtInType(std::string(isUnsigned ? "unsigned " : "") + (isLong ? "long" : "int")));
  }
  const std::string digits = text.substr(0, text.find_last_not_of("fFlL") + 1);
  const std::optional<double> number = parseNumber<double>(digits);
  return number ? real(*number, builtInType(lowerCase(text).ends_with('f') ? "float" : "double")) : Value{};
}

Value asRange(const Value& value) {
  if (!value.isNumber()) return value;
  Value range = randomBetween(value.number(), value.number(), value.type);
  range.isRandom = !value.varies();
  constexpr int samples = 37;
  for (int i = 0; i <= samples && value.varies(); ++i) {
    const double along = i / double{samples};
    const double number = value.scale * static_cast<double>(value.term.valueAlong(along)) /
                          static_cast<double>(value.divisor.valueAlong(along));
    range.low = std::min(range.low, number);
    range.high = std::max(range.high, number);
  }
  return range;
}

Value converted(Value value, const TypePointer& type) {
  if (type->kind == Type::Kind::Pointer && value.isFixed() && value.term.value() == 0)
    value.kind = Value::Kind::Pointer;
  if (type->kind == Type::Kind::Pointer && value.isNumeric()) return {};
  if (type->name == "bool" && value.kind != Value::Kind::Range) value = combine("!=", value, integer(0));
  const bool retyped = type->isNumber() ? value.isNumeric() : type->kind == Type::Kind::Pointer;
  if (!retyped && value.kind != Value::Kind::Unknown) return type->isNumber() ? Value{} : value;
  if (type->kind == Type::Kind::Integer && value.isNumber() && value.isReal()) {
    const std::optional<Term> whole = roundedTerm(value, "/");
    if (!whole && value.varies()) return converted(asRange(value), type);
    value = integer(whole.value_or(Term::frozen(truncated(value.number()), {value.term, value.divisor})));
  }
  if (type->kind == Type::Kind::Integer && value.kind == Value::Kind::Range) {
    value.low = std::trunc(value.low);
    value.high = std::trunc(value.high);
  }
  if (const int64_t spare = 64 - (8 * type->bytes.value()); type->kind == Type::Kind::Integer && value.isFixed()) {
    const uint64_t high = static_cast<uint64_t>(value.term.value()) << spare;
    const int64_t wrapped =
        type->isUnsigned ? static_cast<int64_t>(high >> spare) : static_cast<int64_t>(high) >> spare;
    if (wrapped != value.term.value()) value.term = Term::frozen(wrapped, {value.term});
  }
  if (value.kind != Value::Kind::Record && value.kind != Value::Kind::Function) value.type = type;
  return value;
}

Value combine(const std::string& symbol, const Value& a, const Value& b) {
  if (a.kind == Value::Kind::Pointer || b.kind == Value::Kind::Pointer) return combinePointers(symbol, a, b);
  if (!a.isNumeric() || !b.isNumeric()) {
    const Value& known = a.isNumeric() ? a : b;
    const bool decides = known.isFixed() && (known.number() != 0 ? symbol == "||" : symbol == "&&");
    return decides ? combine("!=", known, integer(0)) : unknownOf(a, b);
  }
  if (a.kind == Value::Kind::Range || b.kind == Value::Kind::Range) return combineRanges(symbol, a, b);
  if (a.isReal() || b.isReal()) return combineReals(symbol, a, b);
  if ((symbol == "/" || symbol == "%") && b.isFixed() && b.term.value() == 0) return unknown("a division by zero");
  const bool shifts = symbol == "<<" || symbol == ">>";
  const TypePointer type = compares(symbol) ? builtInType("int") : commonType(a, shifts ? a : b);
  return converted(integer(Term::apply(symbol, {a.term, b.term}), type), type);
}

Value either(const Value& a, const Value& b) {
  if (!a.isNumeric() || !b.isNumeric()) return unknownOf(a, b);
  if (a.isFixed() && b.isFixed() && a.number() == b.number()) return a;
  Value range = asRange(a);
  const Value other = asRange(b);
  range.isRandom = range.isRandom && other.isRandom && a.kind == Value::Kind::Range && b.kind == Value::Kind::Range &&
                   range.low == other.low && range.high == other.high;
  range.low = std::min(range.low, other.low);
  range.high = std::max(range.high, other.high);
  range.type = commonType(a, b);
  return range;
}

Value select(const Term& condition, const Value& chosen, const Value& otherwise) {
  if (!condition.varies()) return condition.value() != 0 ? chosen : otherwise;
  Value result{.kind = Value::Kind::Number};
  const auto terms =
      chosen.isNumber() && otherwise.isNumber() ? onOneScale(chosen, otherwise, result.scale) : std::nullopt;
  if (!terms) return either(chosen, otherwise);
  result.type = commonType(chosen, otherwise);
  result.term = Term::apply("?:", {condition, terms->first, terms->second});
  return result.term.symbol().empty() ? either(chosen, otherwise) : result;
}

std::optional<Value> callMathematics(std::string name, const std::vector<Value>& arguments) {
  static const std::map<std::string, double (*)(double)> functions{
      {"ceil", std::ceil}, {"floor", std::floor}, {"round", std::round}, {"lround", std::round}, {"sqrt", std::sqrt},
      {"cbrt", std::cbrt}, {"log", std::log},     {"log2", std::log2},   {"log10", std::log10},  {"exp", std::exp},
      {"exp2", std::exp2}, {"sin", std::sin},     {"cos", std::cos},     {"tan", std::tan},      {"tanh", std::tanh},
      {"atan", std::atan}, {"acos", std::acos},   {"abs", std::fabs},    {"fabs", std::fabs}};
  if (name.ends_with('f')) name.pop_back();
  if (arguments.size() == 2 && isListed(name, "min max fmin fmax MIN MAX"))
    return combine(lowerCase(name.substr(name.size() - 3)), arguments[0], arguments[1]);
  if (arguments.size() == 2 && name == "pow") {
    if (!arguments[0].isFixed() || !arguments[1].isFixed()) return unknownOf(arguments[0], arguments[1]);
    return realFrom(std::pow(arguments[0].number(), arguments[1].number()), builtInType("double"), arguments);
  }
  const auto function = functions.find(name);
  if (function == functions.end() || arguments.size() != 1) return std::nullopt;
  const Value& given = arguments[0];
  const TypePointer type = name == "abs" ? given.type : builtInType("double");
  if (!given.isNumeric()) return unknown(given.text);
  if (given.isNumber() && (name == "ceil" || name == "floor"))
    if (const auto whole = roundedTerm(given, name == "ceil" ? "ceil_div" : "/")) return integer(*whole, type);
  if (given.isFixed()) return realFrom(function->second(given.number()), type, arguments);
  const Value range = asRange(given);
  const bool oscillates = name == "sin" || name == "cos";
  const auto [low, high] = std::minmax({function->second(range.low), function->second(range.high)});
  return Value{.kind = Value::Kind::Range, .type = type, .low = oscillates ? -1 : low, .high = oscillates ? 1 : high};
}

}  // namespace launchlab::experiment::draft
