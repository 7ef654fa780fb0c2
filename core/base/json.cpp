#include "core/base/json.h"

namespace launchlab::inline base {
namespace {

/// The library follows nested lists, maps and strings by recursion and sets no limit. So this hands it no more bytes
/// once the stack has grown down to `deepest`.
struct GuardedBytes {
  using value_type = char;
  using difference_type = ptrdiff_t;

  const char* at = nullptr;
  const void* deepest = nullptr;

  char operator*() const {
    if (__builtin_frame_address(0) < deepest) refuse();
    return *at;
  }
  GuardedBytes& operator++() {
    ++at;
    return *this;
  }
  GuardedBytes operator++(int) { return {at++, deepest}; }
  bool operator==(const GuardedBytes& other) const { return at == other.at; }
  [[noreturn]] static void refuse() { throw Wire::parse_error::create(0, 0, "values are nested too deeply", nullptr); }
};

}  // namespace

std::string toBinary(const Wire& value) {
  std::string bytes;
  Wire::to_cbor(value, bytes);
  return bytes;
}

Wire fromBinary(std::string_view bytes) {
  constexpr ptrdiff_t mostStack = 512 << 10;
  const void* deepest = static_cast<const char*>(__builtin_frame_address(0)) - mostStack;
  return Wire::from_cbor(GuardedBytes{bytes.begin(), deepest}, GuardedBytes{bytes.end()});
}

}  // namespace launchlab::inline base
