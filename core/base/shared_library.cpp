#include "core/base/shared_library.h"

#include <dlfcn.h>

namespace launchlab::inline base {

SharedLibrary::SharedLibrary(const std::string& nameOrPath) : m_handle(dlopen(nameOrPath.c_str(), RTLD_LAZY)) {
  if (m_handle == nullptr) m_error = dlerror();
}

void* SharedLibrary::address(const char* name) const { return m_handle != nullptr ? dlsym(m_handle, name) : nullptr; }

}  // namespace launchlab::inline base
