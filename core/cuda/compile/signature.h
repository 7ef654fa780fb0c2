#pragma once

#include <string_view>

#include "core/cuda/compile/program.h"
#include "core/sim/ptx/module.h"

namespace launchlab::cuda {

/// The element type of "float", "unsigned int const" or "double [4][4]"; nothing for other types.
std::optional<ElementType> elementTypeOfCType(std::string_view type);

/// `declaration` is demangled text that ends with the parameter list. Without one, PTX's own types serve.
std::vector<KernelParameter> describeParameters(const sim::ptx::Function& kernel, std::string_view declaration);

/// Where the parameters of "add(float*, int)" start; npos for a plain name.
size_t parameterListOf(std::string_view declaration);

/// "ns::score<float>" for "void ns::score<float>(float*)", or for its mangled symbol.
std::string kernelNameOf(std::string_view declaration);
/// The same without template arguments, which a library's kernel has thousands of letters of.
std::string kernelStemOf(std::string_view declaration);

/// "saxpy(float*, float const*, int)"
std::string formatSignature(const std::string& name, const Kernel& kernel);

}  // namespace launchlab::cuda
