#include "core/program/runtime/kernels/module_description.h"

#include <algorithm>
#include <filesystem>

#include "core/base/text.h"
#include "core/cuda/compile/describe.h"
#include "core/cuda/compile/signature.h"
#include "core/program/runtime/source/host_code.h"
#include "core/sim/decode/source_map.h"

namespace launchlab::runtime {
namespace {

/// With no cubin at all, nothing tells. Few kernels need less, and any block fits with it.
constexpr uint64_t usualRegisters = 32;

std::vector<std::string> filesNamedIn(std::string_view ptx) {
  std::vector<std::string> files;
  for (size_t at = ptx.find(".file"); at != notFound; at = ptx.find(".file", at + 1)) {
    const std::string_view line = ptx.substr(at, ptx.find('\n', at) - at);
    const size_t open = line.find('"');
    if (open != notFound) files.push_back(sim::unescapedFileName(line.substr(open + 1, line.rfind('"') - open - 1)));
  }
  return files;
}

cuda::KernelFacts factsOf(const sim::ptx::Module& ptx, const sim::ptx::Function& kernel,
                          const program::CardCode& code) {
  const auto assembled = code.facts.find(std::string(kernel.name));
  cuda::KernelFacts facts = assembled != code.facts.end() ? assembled->second : cuda::factsInPtx(ptx, kernel);
  if (facts.registers == 0) {
    facts.registers = usualRegisters;
    facts.registersEstimated = true;
  }
  facts.builtFor = code.builtFor;
  return facts;
}

void addKernels(cuda::Program& described, const sim::ptx::Module& ptx, const program::CardCode& code) {
  std::multimap<std::string, const sim::ptx::Function*> byName;
  for (const auto& [symbol, function] : ptx.functions())
    if (function.isKernel) byName.emplace(cuda::kernelNameOf(sim::withoutFilePrefix(symbol)), &function);
  for (const auto& [name, function] : byName) {
    const std::string declaration = demangle(sim::withoutFilePrefix(function->name));
    cuda::Kernel kernel = cuda::describeKernel(*function, declaration, factsOf(ptx, *function, code));
    // Overloads differ in their parameters, and static kernels of linked files only in their symbols.
    const std::string overload = byName.count(name) == 1 ? name : cuda::formatSignature(name, kernel);
    const std::string unique = described.kernels.contains(overload) ? kernel.symbol : overload;
    described.kernels[unique] = std::move(kernel);
  }
}

}  // namespace

std::vector<std::string> filesToCite(std::string_view ptx, const std::vector<std::string>& userFiles) {
  std::vector<std::string> named = filesNamedIn(ptx);
  std::vector<std::string> own = userFiles;
  std::erase_if(own, [&](const std::string& file) {
    return std::ranges::none_of(named, [&](const std::string& other) {
      return other == file ||
             (!isToolsFile(other) && std::filesystem::path(other).filename() == std::filesystem::path(file).filename());
    });
  });
  std::erase_if(named, isToolsFile);
  return userFiles.empty() ? named : own;
}

cuda::Program describeModule(const sim::ptx::Module& ptx, program::CardCode& code, const RegisteredBinary& binary) {
  cuda::Program described{.architecture = code.ptxArchitecture, .ptx = std::move(code.ptx)};
  addKernels(described, ptx, code);
  for (const RegisteredBinary::Variable& variable : binary.variables)
    if (ptx.variables().contains(variable.symbol))
      described.variables[demangle(sim::withoutFilePrefix(variable.symbol))] = {variable.symbol, variable.bytes};
  for (const auto& [symbol, variable] : ptx.variables())
    if (variable.space == "global" && !symbol.starts_with('$'))  // $ marks a string literal
      described.mutableVariables.push_back({std::string(symbol), variable.bytes});
  return described;
}

}  // namespace launchlab::runtime
