#include "core/program/runtime/libraries/blas/cblas.h"

#include "core/base/error.h"
#include "core/base/shared_library.h"

namespace launchlab::runtime::cblas {

void* find(const std::string& routine) {
  static const SharedLibrary library("libopenblas.so.0");
  auto* found = library ? library.find<void()>(("cblas_" + routine).c_str()) : nullptr;
  if (found == nullptr)
    throw UnsupportedError("Without a GPU, cuBLAS's calls need OpenBLAS (sudo apt install libopenblas0). " +
                           library.error());
  return reinterpret_cast<void*>(found);
}

}  // namespace launchlab::runtime::cblas
