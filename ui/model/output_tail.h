#pragma once

#include <cstdint>
#include <mutex>
#include <string>
#include <string_view>

namespace launchlab {

/// The end of what a program prints. One thread may add to it while another reads.
class OutputTail {
 public:
  static constexpr size_t mostBytes = 64 << 10;

  /// True if this is the first since it was last read, so that a reader is told only once.
  bool add(std::string_view bytes);
  /// As printable text, whose first line says how much is left out, if any is.
  [[nodiscard]] std::string text();

 private:
  std::mutex m_mutex;
  std::string m_kept;
  uint64_t m_total = 0;
  bool m_isUnread = false;
};

}  // namespace launchlab
