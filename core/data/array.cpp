#include "core/data/array.h"

#include <fmt/format.h>

#include <cmath>
#include <cstring>
#include <limits>

#include "core/base/arithmetic.h"
#include "core/base/error.h"
#include "core/base/units.h"

namespace launchlab {

uint64_t elementCount(const Shape& shape) {
  uint64_t count = 1;
  for (const uint64_t extent : shape) count = saturatingMultiply(count, extent);
  return count;
}

std::string formatShape(const Shape& shape) { return fmt::format("[{}]", fmt::join(shape, ", ")); }

std::string formatIndex(const Shape& shape, uint64_t index) {
  std::string text;
  for (size_t axis = shape.size(); axis > 1; --axis) {
    text.insert(0, fmt::format("[{}]", index % shape[axis - 1]));
    index /= shape[axis - 1];
  }
  return fmt::format("[{}]{}", index, text);
}

bool fits(Number value, ElementType type) {
  return withType(type, [&]<class T>(T) {
    if constexpr (std::is_integral_v<T>)
      return value == std::trunc(value) && value >= std::numeric_limits<T>::min() &&
             value <= std::numeric_limits<T>::max();
    else
      return !std::isfinite(value) || std::isfinite(static_cast<double>(T(static_cast<double>(value))));
  });
}

std::string formatElement(Number value, ElementType type) {
  if (type == ElementType::Float64) return fmt::format("{}", static_cast<double>(value));
  if (isFloat(type)) return fmt::format("{}", static_cast<float>(value));
  return fmt::format("{:.0f}", value);
}

Array::Array(ElementType type, Shape shape)
    : m_type(type), m_shape(std::move(shape)), m_bytes(saturatingMultiply(elementCount(m_shape), sizeOf(type))) {}

Number Array::at(size_t index) const {
  return withType(m_type, [&]<class T>(T value) -> Number {
    std::memcpy(&value, &m_bytes[index * sizeof value], sizeof value);
    if constexpr (std::is_same_v<T, Half>)
      return static_cast<double>(value);
    else
      return value;
  });
}

void Array::set(size_t index, Number value) {
  withType(m_type, [&]<class T>(T) {
    const auto element = static_cast<T>(value);
    std::memcpy(&m_bytes[index * sizeof element], &element, sizeof element);
  });
}

Array Array::converted(ElementType type, const Shape& shape) const {
  if (elementCount(shape) != size())
    throw InputError(fmt::format("it holds {} {}, but the shape {} needs {}.", counted(size(), "value"),
                                 formatShape(m_shape), formatShape(shape), withCommas(elementCount(shape))));
  Array result(type, shape);
  if (type == m_type) {
    result.m_bytes = m_bytes;
    return result;
  }
  for (size_t i = 0; i < size(); ++i) {
    const Number value = at(i);
    if (!fits(value, type))
      throw InputError(fmt::format("element {} is {}, which {} cannot hold.", formatIndex(m_shape, i),
                                   formatElement(value, m_type), nameOf(type)));
    result.set(i, value);
  }
  return result;
}

void Array::require(ElementType type, size_t count) const {
  if (type != m_type || count != size())
    throw InputError(fmt::format("it needs a buffer of {} {} values, but this one has {} of {}.", withCommas(count),
                                 nameOf(type), withCommas(size()), nameOf(m_type)));
}

}  // namespace launchlab
