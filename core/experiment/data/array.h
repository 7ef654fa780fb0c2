#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/experiment/data/buffer_type.h"

namespace launchlab::experiment {

/// Outermost axis first, as in C.
using Shape = std::vector<uint64_t>;

/// Saturates rather than wraps.
uint64_t elementCount(const Shape& shape);
/// "[4, 100]"
std::string formatShape(const Shape& shape);
/// "[2][17]" for a flat index.
std::string formatIndex(const Shape& shape, uint64_t index);

/// Holds every value of every element type exactly.
using Number = long double;

/// Whether `type` holds `value`: exactly for integers, after rounding for floats.
bool fits(Number value, ElementType type);
bool fits(Number value, const Field& field);
/// "float32", or "the field id (int32)".
std::string describeField(const Field& field);

/// Host data of any element type, zero at first.
class Array {
 public:
  Array() = default;
  Array(BufferType type, Shape shape);

  [[nodiscard]] const BufferType& type() const { return m_type; }
  [[nodiscard]] const Shape& shape() const { return m_shape; }
  [[nodiscard]] size_t size() const { return m_bytes.size() / sizeOf(m_type); }
  /// How many numbers it holds: one for each field of each element.
  [[nodiscard]] size_t numbers() const { return size() * m_type.fields.size(); }
  std::span<char> bytes() { return m_bytes; }
  [[nodiscard]] std::span<const char> bytes() const { return m_bytes; }

  /// The numbers. Throws an InputError unless there are `count` of type T.
  template <class T>
  std::span<T> as(size_t count) {
    require(elementTypeOf<T>(), count);
    return {reinterpret_cast<T*>(m_bytes.data()), count};
  }
  template <class T>
  [[nodiscard]] std::span<const T> as(size_t count) const {
    require(elementTypeOf<T>(), count);
    return {reinterpret_cast<const T*>(m_bytes.data()), count};
  }

  /// The index counts numbers, not elements.
  [[nodiscard]] Number at(size_t index) const;
  /// The value must fit.
  void set(size_t index, Number value);

  /// The same numbers in another type and shape. Throws an InputError if the count differs or a value does not fit.
  [[nodiscard]] Array converted(const BufferType& type, const Shape& shape) const;

 private:
  void require(ElementType type, size_t count) const;

  BufferType m_type = ElementType::UInt8;
  Shape m_shape;
  std::vector<char> m_bytes;
};

/// The shortest text that reads back as the same value of `type`.
std::string formatElement(Number value, ElementType type);

}  // namespace launchlab::experiment
