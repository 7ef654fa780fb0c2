#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

namespace launchlab::runtime {

/// Visits whatever may be a pointer in a struct or a buffer: each aligned 8-byte word, with its offset.
template <class Visit>
void forEachWord(std::string_view bytes, const Visit& visit) {
  for (size_t offset = 0; offset + sizeof(uint64_t) <= bytes.size(); offset += sizeof(uint64_t)) {
    uint64_t word = 0;
    std::memcpy(&word, &bytes[offset], sizeof word);
    visit(word, offset);
  }
}

}  // namespace launchlab::runtime
