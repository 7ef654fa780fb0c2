#include "core/base/element_type.h"

#include <algorithm>

namespace launchlab::inline base {

const std::vector<std::string>& elementTypeNames() {
  static const std::vector<std::string> names{"int8",  "uint8",  "int16",   "uint16",  "int32",   "uint32",
                                              "int64", "uint64", "float16", "float32", "float64", "bfloat16"};
  return names;
}

const std::string& nameOf(ElementType type) { return elementTypeNames().at(static_cast<size_t>(type)); }

std::optional<ElementType> elementTypeNamed(std::string_view name) {
  const auto& names = elementTypeNames();
  const auto found = std::find(names.begin(), names.end(), name);
  if (found == names.end()) return std::nullopt;
  return static_cast<ElementType>(found - names.begin());
}

}  // namespace launchlab::inline base
