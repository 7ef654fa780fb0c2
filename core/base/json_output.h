#pragma once

#include <functional>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>

// Heavy to compile: include it from .cpp files and their private headers only.

namespace launchlab::inline base {

using Json = nlohmann::ordered_json;

template <class T>
Json orNull(const std::optional<T>& value) {
  return value ? Json(*value) : Json(nullptr);
}

inline Json orNull(const std::string& text) { return text.empty() ? Json(nullptr) : Json(text); }

/// Kernels can print, and paths can hold, bytes that are not UTF-8. They become U+FFFD.
std::string dump(const Json& json);

/// A list too long to hold as a tree, which is made an item at a time in place of the member `key`.
struct LongList {
  std::string_view key;
  size_t size = 0;
  std::function<Json(size_t)> item;
};

/// The same for a record: a line for each of its members, and for each item of those that are lists.
std::string dumpByLines(const Json& record, const LongList& longList = {});

}  // namespace launchlab::inline base
