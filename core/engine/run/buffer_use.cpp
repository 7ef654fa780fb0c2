#include "core/engine/run/buffer_use.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/experiment/check/texture_argument.h"

namespace launchlab::engine {
namespace {

void addUse(sim::ptx::MemoryUse& total, sim::ptx::MemoryUse more) {
  total = {total.reads || more.reads, total.writes || more.writes};
}

std::map<std::string, sim::ptx::MemoryUse> usesOfLaunch(const experiment::LaunchPlan& launch,
                                                        const cuda::Kernel& kernel,
                                                        const std::vector<sim::ptx::MemoryUse>& byParameter) {
  std::map<std::string, sim::ptx::MemoryUse> uses;
  const std::vector<experiment::Argument>& arguments = launch.steps.front().arguments;
  for (size_t i = 0; i < arguments.size(); ++i) {
    sim::ptx::MemoryUse use = i < byParameter.size() ? byParameter[i] : sim::ptx::MemoryUse{true, true};
    use.writes = use.writes && kernel.parameters.at(i).mayWrite;
    if (arguments[i].kind == experiment::Argument::Kind::Texture)
      use = {!isSurface(arguments[i]), isSurface(arguments[i])};
    addUse(uses[arguments[i].buffer], use);
    for (const experiment::Argument& field : arguments[i].fields) addUse(uses[field.buffer], use);
  }
  for (const std::string& name : launch.reached) uses[name] = {true, true};
  return uses;
}

}  // namespace

BufferUse::BufferUse(const experiment::Plan& plan, const cuda::Program& program) {
  std::map<std::string, std::vector<sim::ptx::MemoryUse>> bySymbol;
  try {
    const sim::ptx::Module module(program.ptx);
    for (const auto& [name, kernel] : program.kernels) {
      const auto function = module.functions().find(kernel.symbol);
      if (function == module.functions().end()) continue;
      const auto uses = sim::ptx::memoryUses(module, function->second);
      for (const sim::ptx::Variable& parameter : function->second.parameters)
        bySymbol[kernel.symbol].push_back(uses.at(parameter.name));
    }
    findUnsetVariables(plan, program, module);
  } catch (const InputError&) {
    bySymbol.clear();  // a GPU runs PTX that launchlab cannot read, and then a kernel may do anything
  }
  for (const experiment::LaunchPlan& launch : plan.launches) {
    const cuda::Kernel& kernel = program.kernels.at(launch.kernel);
    m_uses[launch.index] = usesOfLaunch(launch, kernel, bySymbol[kernel.symbol]);
  }
  findUnsetBuffers(plan);
}

sim::ptx::MemoryUse BufferUse::of(const experiment::LaunchPlan& launch, const std::string& buffer) const {
  const auto& uses = m_uses.at(launch.index);
  const auto found = uses.find(buffer);
  return found != uses.end() ? found->second : sim::ptx::MemoryUse{};
}

void BufferUse::findUnsetBuffers(const experiment::Plan& plan) {
  for (const experiment::BufferPlan& buffer : plan.buffers) {
    if (buffer.init.hasContents() && buffer.init.kind != experiment::Init::Kind::Zeros) continue;
    sim::ptx::MemoryUse total;
    bool isFilled = false;
    for (const experiment::LaunchPlan& launch : plan.launches) {
      const sim::ptx::MemoryUse use = of(launch, buffer.name);
      isFilled = isFilled || (use.writes && !use.reads);
      addUse(total, use);
    }
    if (total.reads && !isFilled) (total.writes ? m_blank : m_unset).push_back(buffer.name);
  }
}

void BufferUse::findUnsetVariables(const experiment::Plan& plan, const cuda::Program& program,
                                   const sim::ptx::Module& module) {
  std::map<std::string_view, sim::ptx::MemoryUse> total;
  for (const auto& [name, function] : module.functions()) {
    const auto isIt = [symbol = name](const auto& entry) { return entry.second.symbol == symbol; };
    const bool mayRun = !function.isKernel || std::ranges::any_of(program.kernels, isIt);
    for (const auto& [used, use] : sim::ptx::memoryUses(module, function))
      addUse(total[used], {use.reads && mayRun, use.writes});
  }
  for (const auto& [name, variable] : module.variables()) {
    const auto fillsIt = [&, symbol = name](const auto& entry) {
      return program.variables.at(entry.first).symbol == symbol &&
             entry.second.init.kind != experiment::Init::Kind::Zeros;
    };
    const bool isData = variable.space == "const" || (variable.space == "global" && !total[name].writes);
    if (isData && total[name].reads && variable.initializer.empty() && std::ranges::none_of(plan.symbols, fillsIt))
      m_unset.emplace_back(name);
  }
}

std::set<std::string> writtenBuffers(const experiment::Plan& plan, const cuda::Program& program) {
  std::set<std::string> written;
  for (const experiment::LaunchPlan& launch : plan.launches) {
    written.insert(launch.clear.begin(), launch.clear.end());
    written.insert(launch.reached.begin(), launch.reached.end());
    const std::vector<experiment::Argument>& arguments = launch.steps.front().arguments;
    for (size_t i = 0; i < arguments.size(); ++i) {
      if (program.kernels.at(launch.kernel).parameters.at(i).mayWrite) written.insert(arguments[i].buffer);
      if (arguments[i].kind == experiment::Argument::Kind::Texture && !isSurface(arguments[i])) continue;
      for (const experiment::Argument& field : arguments[i].fields) written.insert(field.buffer);
    }
  }
  written.erase("");  // what arguments that are no buffers name
  return written;
}

}  // namespace launchlab::engine
