#include "core/experiment/data/array.h"

#include <fmt/format.h>

#include <cmath>
#include <cstring>
#include <limits>

#include "core/base/arithmetic.h"
#include "core/base/error.h"
#include "core/base/resource_limits.h"
#include "core/base/units.h"

namespace launchlab::experiment {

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

bool fits(Number value, const Field& field) {
  return field.isBool ? value == 0 || value == 1 : fits(value, field.type);
}

std::string describeField(const Field& field) {
  const std::string type = field.isBool ? "bool" : nameOf(field.type);
  return field.name.empty() ? type : fmt::format("the field {} ({})", field.name.substr(1), type);
}

std::string formatElement(Number value, ElementType type) {
  if (type == ElementType::Float64) return fmt::format("{}", static_cast<double>(value));
  if (isFloat(type)) return fmt::format("{}", static_cast<float>(value));
  return fmt::format("{:.0f}", value);
}

Array::Array(BufferType type, Shape shape) : m_type(std::move(type)), m_shape(std::move(shape)) {
  const uint64_t bytes = saturatingMultiply(elementCount(m_shape), sizeOf(m_type));
  requireHostMemory(bytes, "An array");
  m_bytes.resize(bytes);
}

Number Array::at(size_t index) const {
  const Field& field = m_type.fields[index % m_type.fields.size()];
  return withType(field.type, [&]<class T>(T value) -> Number {
    std::memcpy(&value, &m_bytes[(index / m_type.fields.size() * m_type.bytes) + field.offset], sizeof value);
    if constexpr (std::is_class_v<T>)
      return static_cast<double>(value);
    else
      return value;
  });
}

void Array::set(size_t index, Number value) {
  const Field& field = m_type.fields[index % m_type.fields.size()];
  withType(field.type, [&]<class T>(T) {
    const auto number = static_cast<T>(value);
    std::memcpy(&m_bytes[(index / m_type.fields.size() * m_type.bytes) + field.offset], &number, sizeof number);
  });
}

Array Array::converted(const BufferType& type, const Shape& shape) const {
  if (const uint64_t needed = saturatingMultiply(elementCount(shape), type.fields.size()); needed != numbers())
    throw InputError(fmt::format("it holds {} {}, but the shape {}{} needs {}.", counted(numbers(), "value"),
                                 formatShape(m_shape), formatShape(shape), type.isNumber() ? "" : " of " + type.name,
                                 withCommas(needed)));
  Array result(type, shape);
  if (type == m_type) {
    result.m_bytes = m_bytes;
    return result;
  }
  for (size_t i = 0; i < numbers(); ++i) {
    const Number value = at(i);
    const Field& from = m_type.fields[i % m_type.fields.size()];
    const Field& to = type.fields[i % type.fields.size()];
    if (!fits(value, to))
      throw InputError(fmt::format("element {}{} is {}, which {} cannot hold.",
                                   formatIndex(m_shape, i / m_type.fields.size()), from.name,
                                   formatElement(value, from.type), describeField(to)));
    result.set(i, value);
  }
  return result;
}

void Array::require(ElementType type, size_t count) const {
  if (type != m_type.number() || !m_type.isUniform() || count != numbers())
    throw InputError(fmt::format("it needs a buffer of {} {} values, but this one has {} of {}.", withCommas(count),
                                 nameOf(type), withCommas(size()), nameOf(m_type)));
}

}  // namespace launchlab::experiment
