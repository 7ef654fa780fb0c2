#include "core/base/json.h"

#include <ranges>

namespace launchlab {

std::string toBinary(const Wire& value) {
  std::string bytes;
  Wire::to_cbor(value, bytes);
  return bytes;
}

Wire fromBinary(std::string_view bytes) {
  // The library follows nested lists, maps and strings by recursion and sets no limit. So it is handed no more bytes
  // once it has used this much stack.
  constexpr ptrdiff_t mostStack = 512 << 10;
  const auto* top = static_cast<const char*>(__builtin_frame_address(0));
  const auto guarded = bytes | std::views::transform([top](char byte) {
                         if (top - static_cast<const char*>(__builtin_frame_address(0)) > mostStack)
                           throw Wire::parse_error::create(0, 0, "values are nested too deeply", nullptr);
                         return byte;
                       });
  return Wire::from_cbor(guarded.begin(), guarded.end());
}

}  // namespace launchlab
