#pragma once

#include "core/experiment/draft/term.h"
#include "core/experiment/draft/unit.h"

namespace launchlab::experiment::draft {

struct Type;
using TypePointer = std::shared_ptr<const Type>;

struct Field {
  std::string name;
  TypePointer type;
  int64_t offset = 0;
  /// Its default value.
  Span start;
};

/// A C++ type, laid out as on the GPU.
struct Type {
  /// A Container is a std::vector or its like, and is held as a pointer to its elements.
  enum class Kind : uint8_t { Unknown, Integer, Real, Pointer, Array, Record, Container };
  Kind kind = Kind::Unknown;
  /// As C++ spells it.
  std::string name;
  /// As an experiment spells it: "float32", "uchar4". Empty for the user's structs. A pointer is so many bits.
  std::string element = "uint64";
  Term bytes = 8;
  int64_t alignment = 8;
  /// What it points to, or holds.
  TypePointer inner;
  bool isUnsigned = false;
  /// It has no constructor.
  bool isAggregate = true;

  std::vector<Field> fields;
  /// A template's arguments, by the names of its parameters.
  std::vector<std::pair<std::string, TypePointer>> arguments;

  [[nodiscard]] bool isNumber() const { return kind == Kind::Integer || kind == Kind::Real; }
  [[nodiscard]] bool isUnknown() const { return kind == Kind::Unknown; }
  [[nodiscard]] bool isInteger() const { return kind == Kind::Integer; }
  [[nodiscard]] bool isArray() const { return kind == Kind::Array; }
  [[nodiscard]] bool isRecord() const { return kind == Kind::Record; }
  [[nodiscard]] Term countIn(const Term& room) const { return room.dividedBy(bytes.value()); }
  [[nodiscard]] std::string className() const { return lastName(name.substr(0, name.find('<'))); }
  [[nodiscard]] const Field* findField(const std::string& wanted) const;
};

/// C's numbers, the fixed-width ones, and CUDA's vectors. Null for any other name.
TypePointer builtInType(const std::string& name);
TypePointer unknownType(std::string name = {});
TypePointer pointerTo(const TypePointer& inner);
TypePointer arrayOf(const TypePointer& inner, const Term& count);
TypePointer recordOf(std::string name, std::vector<Field> fields, int64_t leastAlignment = 1);

/// As a parameter has it, so an array is a pointer.
inline TypePointer decayed(const TypePointer& type) { return type->isArray() ? pointerTo(type->inner) : type; }
/// The element of an array of arrays, or else the type itself.
inline TypePointer innermost(const TypePointer& type) { return type->isArray() ? innermost(type->inner) : type; }
/// Its numbers and pointers, in order, with their offsets. It stops after a few thousand.
std::vector<Field> leavesOf(const TypePointer& type);

}  // namespace launchlab::experiment::draft
