#pragma once

#include "core/experiment/draft/type.h"

namespace launchlab::experiment::draft {

struct Block;

/// What the reader knows about one of the host program's values.
struct Value {
  /// A Range is a number of which only the bounds are known.
  enum class Kind : uint8_t { Unknown, Number, Range, Pointer, Record, Function };
  Kind kind = Kind::Unknown;
  TypePointer type = unknownType();
  /// A Number is scale * term / divisor, which keeps ceil(n / 256.0) a formula. A Pointer's or a Record's
  /// offset in bytes, or a Function's number among the reader's callables.
  Term term;
  Term divisor = 1;
  double scale = 1;
  double low = 0;
  double high = 0;
  /// The Range is a random number in the program too, so other random numbers serve as well.
  bool isRandom = false;
  /// Null for a null Pointer.
  Block* block = nullptr;
  /// Where an Unknown came from.
  std::string text;

  [[nodiscard]] bool isNumber() const { return kind == Kind::Number; }
  [[nodiscard]] bool isNumeric() const { return kind == Kind::Number || kind == Kind::Range; }
  [[nodiscard]] bool isReal() const { return type->kind == Type::Kind::Real; }
  [[nodiscard]] bool varies() const { return term.varies() || divisor.varies(); }
  /// One number, the same for every element.
  [[nodiscard]] bool isFixed() const { return isNumber() && !varies(); }
  [[nodiscard]] double number() const;
};

Value unknown(std::string origin = {});
Value integer(Term term, TypePointer type = builtInType("int"));
Value real(double number, TypePointer type = builtInType("double"));
Value randomBetween(double low, double high, TypePointer type);
Value pointer(Block* block, Term offset, TypePointer pointee);
Value literal(const std::string& text);

/// As C converts it.
Value converted(Value value, const TypePointer& type);
/// C's binary operators, "min" and "max".
Value combine(const std::string& symbol, const Value& a, const Value& b);
Value select(const Term& condition, const Value& chosen, const Value& otherwise);
/// Bounds that hold both.
Value either(const Value& a, const Value& b);
Value asRange(const Value& value);
/// Nothing when `name` is not a function of <cmath>.
std::optional<Value> callMathematics(std::string name, const std::vector<Value>& arguments);

}  // namespace launchlab::experiment::draft
