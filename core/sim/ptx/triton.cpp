#include "core/sim/ptx/triton.h"

#include <algorithm>

#include "core/base/text.h"

namespace launchlab::sim::ptx {
namespace {

/// One for tensor maps that the kernel makes, and then one for the profiler.
constexpr size_t mostScratchParameters = 2;
/// A map takes 128 bytes, and one that is made in a pipelined loop has a copy for each stage.
constexpr uint64_t scratchForAMap = uint64_t{16} * 128;

}  // namespace

bool isFromTriton(const Module& module) {
  return module.variables().contains(tritonShared) ||
         std::ranges::any_of(module.files(), [](const auto& file) { return file.second.ends_with(".py"); });
}

bool isUsersPython(std::string_view path) {
  constexpr std::array libraries{"/triton/language/", "/triton/experimental/", "/triton/tools/",
                                 "/torch/_inductor/runtime/"};
  return path.ends_with(".py") &&
         std::ranges::none_of(libraries, [&](const char* folder) { return contains(path, folder); });
}

std::vector<uint64_t> scratchParameters(const Module& module, const Function& kernel) {
  if (!isFromTriton(module)) return {};
  const uint64_t maps = std::ranges::count_if(
      kernel.body, [](const Token& token) { return token.text.starts_with("tensormap.cp_fenceproxy"); });
  std::vector<uint64_t> scratch;
  for (size_t i = kernel.parameters.size(); i-- > 0 && scratch.size() < mostScratchParameters;) {
    const Variable& parameter = kernel.parameters[i];
    const bool isUsed = std::ranges::count(kernel.body, parameter.name, &Token::text) != 0;
    if (parameter.bytes != 8 || parameter.type == "f64" || (isUsed && maps == 0)) break;
    scratch.insert(scratch.begin(), isUsed ? maps * scratchForAMap : 0);
    if (isUsed) break;
  }
  return scratch;
}

}  // namespace launchlab::sim::ptx
