#pragma once

#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace launchlab::inline base {

/// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : m_number(number) {}
  Descriptor(Descriptor&& other) noexcept : m_number(std::exchange(other.m_number, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(m_number, other.m_number);
    return *this;
  }
  ~Descriptor();

  explicit operator bool() const { return m_number >= 0; }
  [[nodiscard]] int get() const { return m_number; }

  [[nodiscard]] bool writeAll(std::string_view bytes) const;
  /// False when the input ends first.
  [[nodiscard]] bool readExactly(std::span<char> bytes) const;
  [[nodiscard]] std::string readToEnd() const;
  /// True once a read would not block.
  [[nodiscard]] bool waitReadable(int milliseconds) const;

 private:
  int m_number;
};

}  // namespace launchlab::inline base
