#pragma once

#include "core/experiment/draft/type.h"

namespace launchlab::experiment::draft {

struct Block;
struct Scope;
using ScopePointer = std::shared_ptr<Scope>;

/// What reading can tell about one of the host program's expressions.
struct Value {
  /// A Place is a variable, a member or an element, which has not been loaded. A struct is only ever a Place.
  enum class Kind : uint8_t { Unknown, Number, Pointer, Place, List, Function, Type };
  Kind kind = Kind::Unknown;
  TypePointer type = unknownType();
  /// A Number is scale * term / divisor, which keeps ceil(n / 256.0) a formula. A Pointer's or a Place's offset in
  /// bytes. For an Unknown, the last value that was known.
  Term term;
  Term divisor = 1;
  double scale = 1;
  /// Null for a null Pointer.
  Block* block = nullptr;
  /// Where an Unknown came from, a List's opening bracket, or else its name. An array's elements have no name.
  std::string text;
  /// Of a List, or a Function's template arguments.
  std::vector<Value> items;
  std::shared_ptr<const Function> lambda;
  ScopePointer captured;
  Span written;

  [[nodiscard]] bool isNumber() const { return kind == Kind::Number; }
  [[nodiscard]] bool isUnknown() const { return kind == Kind::Unknown; }
  [[nodiscard]] bool isPlace() const { return kind == Kind::Place; }
  [[nodiscard]] bool isList() const { return kind == Kind::List; }
  [[nodiscard]] bool isFunction() const { return kind == Kind::Function; }
  [[nodiscard]] bool isType() const { return kind == Kind::Type; }
  [[nodiscard]] bool isAddress() const { return kind == Kind::Pointer && block != nullptr; }
  [[nodiscard]] bool isFormula() const { return scale == 1 && divisor == 1; }
  [[nodiscard]] bool isReal() const { return type->kind == Type::Kind::Real; }
  [[nodiscard]] bool isWhole() const { return isNumber() && !isReal(); }
  [[nodiscard]] bool isCertain() const { return isNumber() && !term.isGuessed() && !divisor.isGuessed(); }
  [[nodiscard]] bool isZero() const { return isNumber() && number() == 0; }
  [[nodiscard]] double number() const { return scale * term.value() / divisor.value(); }
};
using Values = std::vector<Value>;

/// The offset of an element whose index is not known. It stays far below zero, whatever is added.
inline constexpr int64_t anywhere = -(int64_t{1} << 60);

inline Value unknown(std::string origin = {}) { return {.text = std::move(origin)}; }
inline Value typeValue(TypePointer type) { return {Value::Kind::Type, std::move(type)}; }
inline Value functionNamed(std::string name) { return {.kind = Value::Kind::Function, .text = std::move(name)}; }
inline Value listOf(Values items, std::string bracket = "{") {
  return {.kind = Value::Kind::List, .text = std::move(bracket), .items = std::move(items)};
}
inline Value integer(const Term& term, const TypePointer& type = builtInType("int")) {
  return {Value::Kind::Number, type, term};
}

Value pointer(Block* block, Term offset, const TypePointer& pointee, std::string name = {});
Value literal(const std::string& text);

/// The Place that a Pointer points to, or else an Unknown.
Value pointee(const Value& address);
inline Value addressOf(const Value& place) { return pointer(place.block, place.term, place.type, place.text); }
/// Of a List or an array.
Value itemOf(const Value& range, const Value& position);
Value memberOf(Value record, const Field& field);
/// As C converts it.
Value converted(Value value, const TypePointer& type);
/// C's binary operators, "min" and "max".
Value combine(const std::string& symbol, const Value& a, const Value& b);
/// A whole number that is zero only if the value is.
inline Value truthOf(const Value& value) { return value.isWhole() ? value : combine("!=", value, integer(0)); }
/// Between whole numbers, the choice goes on following the condition's parameters.
Value select(const Term& condition, const Value& chosen, const Value& otherwise);
/// Nothing when `name` is not a function of <cmath>.
std::optional<Value> callMathematics(std::string name, const Values& arguments);

}  // namespace launchlab::experiment::draft
