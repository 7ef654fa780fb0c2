#include "core/cuda/compile/request.h"

#include "core/base/text.h"

namespace launchlab::cuda {

bool isCubin(std::string_view path) { return lowerCase(path).ends_with(".cubin"); }

bool isCompiledCode(std::string_view path) { return isCubin(path) || lowerCase(path).ends_with(".ptx"); }

}  // namespace launchlab::cuda
