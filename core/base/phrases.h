#pragma once

#include <string>
#include <string_view>

#include "core/base/decoding.h"
#include "core/base/units.h"

namespace launchlab::inline base {

/// As `counted`, for a plural that is not made with an s.
inline std::string countedAs(uint64_t number, std::string_view one, std::string_view many) {
  return withCommas(number).append(" ").append(number == 1 ? one : many);
}

/// The whole characters that fit in so many bytes, and an ellipsis for any others.
inline std::string clipped(std::string_view line, size_t mostBytes) {
  if (line.size() <= mostBytes) return std::string(line);
  size_t end = 0;
  for (size_t next = 0; next <= mostBytes; next += firstCharacter(line.substr(next)).bytes) end = next;
  return std::string(line.substr(0, end)) + "…";
}

}  // namespace launchlab::inline base
