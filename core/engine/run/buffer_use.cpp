#include "core/engine/run/buffer_use.h"

#include <algorithm>

#include "core/base/error.h"

namespace launchlab {
namespace {

void addUse(ptx::MemoryUse& total, ptx::MemoryUse more) {
  total = {total.reads || more.reads, total.writes || more.writes};
}

std::map<std::string, ptx::MemoryUse> usesOfLaunch(const LaunchPlan& launch, const Kernel& kernel,
                                                   const std::vector<ptx::MemoryUse>& byParameter) {
  std::map<std::string, ptx::MemoryUse> uses;
  const std::vector<Argument>& arguments = launch.steps.front().arguments;
  for (size_t i = 0; i < arguments.size(); ++i) {
    ptx::MemoryUse use = i < byParameter.size() ? byParameter[i] : ptx::MemoryUse{true, true};
    use.writes = use.writes && kernel.parameters.at(i).mayWrite;
    addUse(uses[arguments[i].buffer], use);
    for (const Argument& field : arguments[i].fields) addUse(uses[field.buffer], use);
  }
  return uses;
}

}  // namespace

BufferUse::BufferUse(const Plan& plan, const Program& program) {
  std::map<std::string, std::vector<ptx::MemoryUse>> bySymbol;
  try {
    const ptx::Module module(program.ptx);
    for (const auto& [name, kernel] : program.kernels) {
      const auto function = module.functions().find(kernel.symbol);
      if (function == module.functions().end()) continue;
      const auto uses = ptx::memoryUses(module, function->second);
      for (const ptx::Variable& parameter : function->second.parameters)
        bySymbol[kernel.symbol].push_back(uses.at(parameter.name));
    }
    findUnsetVariables(plan, program, module);
  } catch (const InputError&) {
    bySymbol.clear();  // a GPU runs PTX that launchlab cannot read, and then a kernel may do anything
  }
  for (const LaunchPlan& launch : plan.launches) {
    const Kernel& kernel = program.kernels.at(launch.kernel);
    m_uses[launch.index] = usesOfLaunch(launch, kernel, bySymbol[kernel.symbol]);
  }
  findUnsetBuffers(plan);
}

ptx::MemoryUse BufferUse::of(const LaunchPlan& launch, const std::string& buffer) const {
  const auto& uses = m_uses.at(launch.index);
  const auto found = uses.find(buffer);
  return found != uses.end() ? found->second : ptx::MemoryUse{};
}

void BufferUse::findUnsetBuffers(const Plan& plan) {
  for (const BufferPlan& buffer : plan.buffers) {
    if (buffer.init.hasContents() && buffer.init.kind != Init::Kind::Zeros) continue;
    ptx::MemoryUse total;
    bool isFilled = false;
    for (const LaunchPlan& launch : plan.launches) {
      const ptx::MemoryUse use = of(launch, buffer.name);
      isFilled = isFilled || (use.writes && !use.reads);
      addUse(total, use);
    }
    if (total.reads && !isFilled) (total.writes ? m_blank : m_unset).push_back(buffer.name);
  }
}

void BufferUse::findUnsetVariables(const Plan& plan, const Program& program, const ptx::Module& module) {
  std::map<std::string_view, ptx::MemoryUse> total;
  for (const auto& [name, function] : module.functions())
    for (const auto& [used, use] : ptx::memoryUses(module, function)) addUse(total[used], use);
  for (const auto& [name, variable] : module.variables()) {
    const auto fillsIt = [&, symbol = name](const auto& entry) {
      return program.variables.at(entry.first).symbol == symbol && entry.second.init.kind != Init::Kind::Zeros;
    };
    const bool isData = variable.space == "const" || (variable.space == "global" && !total[name].writes);
    if (isData && total[name].reads && variable.initializer.empty() && std::ranges::none_of(plan.symbols, fillsIt))
      m_unset.emplace_back(name);
  }
}

}  // namespace launchlab
