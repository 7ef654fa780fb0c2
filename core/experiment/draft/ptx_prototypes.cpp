#include <fmt/core.h>

#include <algorithm>

#include "core/base/text.h"
#include "core/cuda/compile/signature.h"
#include "core/experiment/draft/type.h"
#include "core/sim/ptx/triton.h"

namespace launchlab::experiment::draft {
namespace {

std::string typeInC(std::string_view ptxType) {
  static const std::map<std::string_view, std::string> floats{{"f16", "half"}, {"f32", "float"}, {"f64", "double"}};
  if (const auto found = floats.find(ptxType); found != floats.end()) return found->second;
  return fmt::format("int{}_t", std::clamp<uint64_t>(sim::ptx::typeBytes(ptxType), 1, 8) * 8);
}

bool mentions(const sim::ptx::Function& kernel, std::string_view part) {
  return std::ranges::any_of(kernel.body, [&](auto& token) { return contains(token.text, part); });
}

/// Where a name does not spell out the types, what the kernel loads and stores is the only clue.
std::string likeliestElement(const sim::ptx::Function& kernel) {
  if (mentions(kernel, ".f64")) return "double";
  if (mentions(kernel, ".f32")) return "float";
  for (const sim::ptx::Token& token : kernel.body)
    if (token.text.starts_with("st.global")) return typeInC(token.text.substr(token.text.rfind('.') + 1));
  return "int";
}

bool isUsedAsAddress(const sim::ptx::Function& kernel, std::string_view parameter) {
  const sim::ptx::Tokens& body = kernel.body;
  for (size_t load = 3; load < body.size(); ++load) {
    if (body[load].text != parameter) continue;
    for (size_t at = load; at + 3 < body.size(); ++at)
      if (body[at].text.starts_with("cvta") && body[at + 3].text == body[load - 3].text) return true;
  }
  return !mentions(kernel, "cvta");
}

std::string prototype(const sim::ptx::Module& module, const sim::ptx::Function& kernel) {
  const size_t count = kernel.parameters.size() - sim::ptx::scratchParameters(module, kernel).size();
  const std::string declaration = demangle(kernel.name);
  std::string name = declaration.substr(0, declaration.find('('));
  if (name.find_first_of("<: ") != std::string::npos || name.empty()) name = kernel.name;
  std::vector<std::string> parameters;
  int sizes = 0;
  std::vector<std::string> arrays;
  const std::vector<cuda::KernelParameter> described = cuda::describeParameters(kernel, declaration);
  for (size_t i = 0; i < count; ++i) {
    const sim::ptx::Variable& variable = kernel.parameters[i];
    std::string type = described[i].typeName;
    const bool isAddress =
        variable.isPointer || (variable.bytes == 8 && variable.type != "f64" && isUsedAsAddress(kernel, variable.name));
    if (type == variable.type) type = isAddress ? likeliestElement(kernel) + "*" : typeInC(variable.type);
    const TypePointer known = builtInType(type);
    const bool isSize = known && known->isInteger();
    std::string own = fmt::format("arg{}", i);
    if (isSize) own = ++sizes == 1 ? "n" : fmt::format("n{}", sizes);
    if (contains(type, "*")) arrays.push_back(own);
    std::erase_if(type = type.substr(0, type.find(" restrict")), [](char letter) { return letter == '\n'; });
    parameters.push_back(fmt::format("{} {}", type, own));
  }
  std::string body = mentions(kernel, "%ctaid.y") || mentions(kernel, "%tid.y") ? "threadIdx.y;" : "";
  if (kernel.largestBlock) name = fmt::format("__launch_bounds__({}) {}", volume(*kernel.largestBlock), name);
  if (const auto& block = kernel.requiredBlock)
    name = fmt::format("__block_size__(({}, {}, {})) {}", (*block)[0], (*block)[1], (*block)[2], name);
  for (const std::string& array : arrays) body += array + (sizes > 1 ? "[row * n] += 1;" : "[at] += 1;");
  if (mentions(kernel, ".shared")) body += "extern __shared__ double room[];";
  return fmt::format("__global__ void {}({}) {{ {} }}", name, joined(parameters, ", "), body);
}

}  // namespace

std::string prototypesOfPtx(const std::string& ptx) {
  const sim::ptx::Module module(ptx);
  std::vector<std::string> lines(std::count(ptx.begin(), ptx.end(), '\n') + 1);
  for (const auto& [name, function] : module.functions()) {
    const size_t at = std::min(ptx.find(name, ptx.find(".entry")), ptx.size());
    if (function.isKernel)
      lines[std::ranges::count(std::string_view(ptx).substr(0, at), '\n')] += prototype(module, function);
  }
  return joined(lines, "\n");
}

}  // namespace launchlab::experiment::draft
