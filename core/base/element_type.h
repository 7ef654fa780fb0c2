#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "core/base/half.h"

namespace launchlab::inline base {

enum class ElementType : uint8_t {
  Int8,
  UInt8,
  Int16,
  UInt16,
  Int32,
  UInt32,
  Int64,
  UInt64,
  Float16,
  Float32,
  Float64,
  BFloat16
};

/// Calls `visitor` with a zero of the matching C++ type.
template <class Visitor>
constexpr decltype(auto) withType(ElementType type, Visitor&& visitor) {
  switch (type) {
    case ElementType::Int8: return visitor(int8_t{});
    case ElementType::UInt8: return visitor(uint8_t{});
    case ElementType::Int16: return visitor(int16_t{});
    case ElementType::UInt16: return visitor(uint16_t{});
    case ElementType::Int32: return visitor(int32_t{});
    case ElementType::UInt32: return visitor(uint32_t{});
    case ElementType::Int64: return visitor(int64_t{});
    case ElementType::UInt64: return visitor(uint64_t{});
    case ElementType::Float16: return visitor(Half{});
    case ElementType::Float32: return visitor(float{});
    case ElementType::BFloat16: return visitor(BFloat16{});
    case ElementType::Float64: break;
  }
  return visitor(double{});
}

template <class T>
constexpr ElementType elementTypeOf() {
  for (uint8_t i = 0;; ++i) {
    const auto type = static_cast<ElementType>(i);
    if (withType(type, []<class U>(U) { return std::is_same_v<T, U>; })) return type;
  }
}

constexpr size_t sizeOf(ElementType type) {
  return withType(type, [](auto zero) { return sizeof zero; });
}

constexpr bool isFloat(ElementType type) { return type >= ElementType::Float16; }

/// As experiment files write them, in the order of the enumeration.
const std::vector<std::string>& elementTypeNames();
const std::string& nameOf(ElementType type);
std::optional<ElementType> elementTypeNamed(std::string_view name);

}  // namespace launchlab::inline base
