#pragma once

#include <sys/mman.h>

#include <cstdlib>
#include <memory>
#include <new>

#include "core/base/arithmetic.h"

namespace launchlab::inline base {

/// Zeros that take no memory until they are touched.
template <class T>
class Zeroed {
 public:
  Zeroed() = default;
  explicit Zeroed(size_t count) {
    // Linux refuses calloc more than it has in all, however little of that will be touched.
    constexpr size_t mostFromCalloc = 32 << 20;
    if (count > mostFromCalloc / sizeof(T))
      map(saturatingAdd(count, 1), MAP_ANONYMOUS, -1);
    else
      m_items.reset(static_cast<T*>(std::calloc(count + 1, sizeof(T))));
    if (!m_items) throw std::bad_alloc();
  }
  /// Uses memory that someone else owns.
  static Zeroed borrowing(T* items) {
    Zeroed borrowed;
    borrowed.m_items = {items, Free{false, 0}};
    return borrowed;
  }
  /// Starts as a file's contents, and takes memory only for the pages that are written. False if it cannot be mapped.
  static Zeroed copyOf(int file, size_t count) {
    Zeroed copy;
    copy.map(count, 0, file);
    return copy;
  }
  explicit operator bool() const { return m_items != nullptr; }
  T& operator[](size_t index) const { return m_items.get()[index]; }
  [[nodiscard]] bool isBorrowed() const { return !m_items.get_deleter().owns; }
  /// All of it is about to be written, which huge pages make quicker.
  void expectFilling() const {
    if (const size_t bytes = m_items.get_deleter().mappedBytes; bytes != 0)
      madvise(m_items.get(), bytes, MADV_HUGEPAGE);
  }

 private:
  struct Free {
    bool owns;
    size_t mappedBytes;
    void operator()(T* items) const {
      if (mappedBytes != 0)
        munmap(items, mappedBytes);
      else if (owns)
        std::free(items);
    }
  };

  void map(size_t count, int flags, int file) {
    const size_t bytes = saturatingMultiply(count, sizeof(T));
    void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, flags | MAP_PRIVATE | MAP_NORESERVE, file, 0);
    if (pages != MAP_FAILED) m_items = {static_cast<T*>(pages), Free{true, bytes}};
  }

  std::unique_ptr<T, Free> m_items{nullptr, Free{true, 0}};
};

}  // namespace launchlab::inline base
