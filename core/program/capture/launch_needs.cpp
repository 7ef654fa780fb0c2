#include "core/program/capture/launch_needs.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/cuda/compile/signature.h"
#include "core/engine/simulation/simulator.h"
#include "core/program/capture/captured_texture.h"
#include "core/sim/ptx/memory_use.h"
#include "core/sim/textures/instructions.h"

namespace launchlab::program::capture {
namespace {

using sim::ptx::Function;

/// The kernel and whatever it names, directly or not.
std::vector<const Function*> functionsReached(const sim::ptx::Module& module, const Function& kernel) {
  std::vector<const Function*> reached{&kernel};
  std::set<const Function*> seen{&kernel};
  for (size_t next = 0; next < reached.size(); ++next)
    for (const sim::ptx::Token& token : reached[next]->body)
      if (const auto called = module.functions().find(token.text);
          called != module.functions().end() && seen.insert(&called->second).second)
        reached.push_back(&called->second);
  return reached;
}

/// Loading its code sets such a variable, with that run's addresses.
bool startsWithAddresses(const sim::ptx::Module& module, const sim::ptx::Variable& variable) {
  return std::ranges::any_of(variable.initializer, [&](const sim::ptx::Token& token) {
    return module.variables().contains(token.text) || module.functions().contains(token.text);
  });
}

void dropUnchanged(std::set<std::string>& variables, const cuda::Launch& launch, const cuda::Device& device) {
  const auto simulator = engine::makeSimulator(device, {.checks = false}, [](const engine::Progress& /*progress*/) {});
  simulator->load(*launch.code);
  for (const cuda::Launch::Allocation& allocation : *launch.memory) {
    const auto address = allocation.isVariable && variables.contains(allocation.name)
                             ? simulator->findVariable(allocation.name)
                             : std::nullopt;
    std::string first(address ? allocation.contents.size() : 0, '\0');
    if (address) simulator->download(first, *address);
    if (address && first == allocation.contents) variables.erase(allocation.name);
  }
}

}  // namespace

std::string shortestNameOf(const std::string& symbol, const std::vector<std::string>& kernels) {
  for (const auto nameOf : {cuda::kernelStemOf, cuda::kernelNameOf})
    if (const std::string name = nameOf(symbol);
        name.find_first_of("{}") == notFound && std::ranges::count(kernels, name, nameOf) == 1)
      return name;
  return symbol;
}

LaunchNeeds needsOf(const cuda::Launch& launch, const cuda::Device& device) {
  const std::string& symbol = launch.code->kernels.at(launch.kernel).symbol;
  const sim::ptx::Module module(launch.code->ptx);
  const auto kernel = module.functions().find(symbol);
  if (kernel == module.functions().end()) throw UnsupportedError("The program has no PTX for " + launch.kernel + ".");
  std::vector<std::string> kernels;
  for (const auto& [name, function] : module.functions())
    if (function.isKernel) kernels.emplace_back(name);
  LaunchNeeds needs{.nameInPtx = shortestNameOf(symbol, kernels)};
  const auto uses = sim::ptx::memoryUses(module, kernel->second);
  for (const sim::ptx::Variable& parameter : kernel->second.parameters)
    needs.writesThrough.push_back(uses.at(parameter.name).writes);

  std::vector<const Function*> functions = functionsReached(module, kernel->second);
  const auto mentions = [&](const auto& matches) {
    return std::ranges::any_of(functions, [&](const Function* function) {
      return std::ranges::any_of(function->body, matches, &sim::ptx::Token::text);
    });
  };
  needs.usesTextures = mentions(sim::texture::usesObject);
  if (needs.usesTextures) requireTexturesOfAnExperiment(launch);
  if (std::ranges::any_of(*launch.memory, sim::address::isHeap, &cuda::Launch::Allocation::address))
    throw UnsupportedError(
        "The kernel uses what an earlier launch allocated on the device heap, so its launch cannot be made an "
        "experiment.");
  needs.callsThroughPointers = mentions([](std::string_view word) { return word == ".callprototype"; });
  for (const auto& [name, function] : module.functions())
    if (needs.callsThroughPointers && !function.isKernel) functions.push_back(&function);
  needs.addsFloatsAtomically = mentions([](std::string_view word) {
    return (word.starts_with("atom.") || word.starts_with("red.")) && (contains(word, ".f") || contains(word, ".bf"));
  });
  for (const Function* function : functions)
    for (const sim::ptx::Token& token : function->body)
      if (const auto used = module.variables().find(token.text); used != module.variables().end() &&
                                                                 used->second.space != "shared" &&
                                                                 !startsWithAddresses(module, used->second))
        needs.variables.emplace(token.text);
  if (!needs.variables.empty()) dropUnchanged(needs.variables, launch, device);
  return needs;
}

}  // namespace launchlab::program::capture
