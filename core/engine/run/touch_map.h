#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace launchlab::engine {

/// The first thread that read an element, or the first that wrote it.
struct [[gnu::packed]] Touch {
  static constexpr unsigned lastLine = (1U << 13) - 1;

  /// One more than the thread's number in the grid, counting block by block; zero for nobody.
  uint32_t who = 0;
  /// Indexes AccessLog::lines.
  uint16_t line : 13 = 0;
  uint16_t othersToo : 1 = 0;
  uint16_t isAtomic : 1 = 0;
  /// Of a read: nothing had written the element yet.
  uint16_t wasUndefined : 1 = 0;

  explicit operator bool() const { return who != 0; }
  [[nodiscard]] uint64_t thread() const { return who - 1; }
  bool operator==(const Touch&) const = default;
};

/// A Touch for each element. Neighbours are usually touched by evenly spaced threads, and then take a byte each.
struct TouchMap {
  /// Both are empty when nothing was touched.
  std::string groups;
  std::string irregular;

  static TouchMap of(std::span<const Touch> touches);
  /// Nobody, past the end.
  [[nodiscard]] Touch at(uint64_t index) const;
};

}  // namespace launchlab::engine
