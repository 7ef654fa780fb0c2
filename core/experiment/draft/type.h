#pragma once

#include "core/experiment/draft/term.h"

namespace launchlab::experiment::draft {

struct Type;
using TypePointer = std::shared_ptr<const Type>;

struct Field {
  std::string name;
  TypePointer type;
  int64_t offset = 0;
};

/// A C++ type, laid out as on the GPU.
struct Type {
  /// A Container is a std::vector or its like, and is held as a pointer to its elements.
  enum class Kind : uint8_t { Unknown, Integer, Real, Pointer, Array, Record, Container };
  Kind kind = Kind::Unknown;
  /// As C++ spells it.
  std::string name;
  /// As an experiment spells it: "float32", "uchar4". Empty for the user's structs.
  std::string element;
  Term bytes = 8;
  int64_t alignment = 8;
  bool isUnsigned = false;
  /// What it points to, or holds.
  TypePointer inner;
  std::vector<Field> fields;
  /// A template's arguments, by the names of its parameters.
  std::vector<std::pair<std::string, TypePointer>> arguments;

  [[nodiscard]] bool isNumber() const { return kind == Kind::Integer || kind == Kind::Real; }
  [[nodiscard]] const Field* findField(const std::string& wanted) const;
};

/// C's numbers, the fixed-width ones, and CUDA's vectors. Null for any other name.
TypePointer builtInType(const std::string& name);
TypePointer unknownType(std::string name = {});
TypePointer pointerTo(TypePointer inner);
TypePointer arrayOf(TypePointer inner, const Term& count);
TypePointer recordOf(std::string name, std::vector<Field> fields, int64_t leastAlignment = 1);

/// The element of an array of arrays, or else the type itself.
TypePointer innermost(TypePointer type);
/// Its numbers and pointers, in order, with their offsets. It stops after a few thousand.
std::vector<Field> leavesOf(const TypePointer& type);

}  // namespace launchlab::experiment::draft
