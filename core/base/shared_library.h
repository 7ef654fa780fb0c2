#pragma once

#include <string>

namespace launchlab::inline base {

/// A library loaded at run time. It is never unloaded: NVIDIA's keep threads running.
class SharedLibrary {
 public:
  explicit SharedLibrary(const std::string& nameOrPath);

  explicit operator bool() const { return m_handle != nullptr; }
  /// The loader's reason, when loading failed.
  [[nodiscard]] const std::string& error() const { return m_error; }

  /// Null when the library lacks it.
  template <class Function>
  Function* find(const char* name) const {
    return reinterpret_cast<Function*>(address(name));
  }

 private:
  void* address(const char* name) const;

  void* m_handle;
  std::string m_error;
};

}  // namespace launchlab::inline base
