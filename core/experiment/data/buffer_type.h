#pragma once

#include <utility>

#include "core/base/element_type.h"

namespace launchlab::experiment {

/// One number within an element.
struct Field {
  /// As C reaches it from the element: ".x", ".pos[2]", ".v.y". Empty when the element is the number.
  std::string name;
  ElementType type = ElementType::Float32;
  uint32_t offset = 0;
  /// A uint8 that holds 0 or 1.
  bool isBool = false;

  bool operator==(const Field&) const = default;
};

/// What one element of a buffer is: a number, one of CUDA's vectors, or a struct laid out as C does.
struct BufferType {
  BufferType(ElementType number = ElementType::Float32);  // NOLINT(google-explicit-constructor)

  /// As experiment files write it: float32, float4, or { x = "float32", id = "int32" }.
  std::string name;
  uint32_t bytes = 0;
  uint32_t alignment = 0;
  /// In memory order, and never empty.
  std::vector<Field> fields;

  [[nodiscard]] bool isNumber() const { return fields.front().name.empty(); }
  [[nodiscard]] bool isStruct() const { return name.starts_with('{'); }
  /// The first field's type, which for a number or a vector is every field's.
  [[nodiscard]] ElementType number() const { return fields.front().type; }
  /// Numbers of one type, with no padding.
  [[nodiscard]] bool isUniform() const;

  bool operator==(const BufferType&) const = default;
};

inline size_t sizeOf(const BufferType& type) { return type.bytes; }
inline const std::string& nameOf(const BufferType& type) { return type.name; }

/// Every name that `bufferTypeNamed` knows: the numbers, bool, and then the vectors.
const std::vector<std::string>& bufferTypeNames();
std::optional<BufferType> bufferTypeNamed(std::string_view name);

struct Member {
  std::string name;
  BufferType type;
  /// Empty unless it is an array.
  std::vector<uint64_t> extents;
};

/// Throws an InputError when it is empty or too large. An alignment of zero means the members' own.
BufferType structOf(const std::vector<Member>& members, uint32_t alignment = 0);

}  // namespace launchlab::experiment
