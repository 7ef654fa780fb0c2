#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string>

namespace launchlab::experiment {

/// A flag for each element of an array. One that is empty has none set.
struct BitSet {
  /// A string, because that is what travels fastest between processes.
  std::string bytes;

  /// There is room to read a whole word from any flag.
  static BitSet ofSize(uint64_t count) { return {std::string((count / 8) + 16, '\0')}; }

  [[nodiscard]] bool empty() const { return bytes.empty(); }
  /// Threads may share the set, but not a byte of it.
  void set(uint64_t index) { bytes[index / 8] = static_cast<char>(bytes[index / 8] | (1 << (index % 8))); }
  [[nodiscard]] bool has(uint64_t index) const { return (flagsFrom(index) & 1) != 0; }

  [[nodiscard]] uint64_t count() const {
    uint64_t total = 0;
    for (const char flags : bytes) total += std::popcount(static_cast<uint8_t>(flags));
    return total;
  }

  static constexpr uint64_t flagsPerRead = 56;
  /// The next flagsPerRead flags, lowest first.
  [[nodiscard]] uint64_t flagsFrom(uint64_t index) const {
    uint64_t word = 0;
    if ((index / 8) + sizeof word <= bytes.size()) std::memcpy(&word, &bytes[index / 8], sizeof word);
    return (word >> (index % 8)) & ((uint64_t{1} << flagsPerRead) - 1);
  }
};

}  // namespace launchlab::experiment
