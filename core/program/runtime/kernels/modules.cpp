#include "core/program/runtime/kernels/modules.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "core/base/text.h"
#include "core/cuda/compile/signature.h"
#include "core/cuda/launch/rules.h"
#include "core/program/runtime/kernels/module_description.h"
#include "core/program/watch/judge_trace.h"
#include "core/sim/ptx/memory_use.h"

namespace launchlab::runtime {
namespace {

program::CardCode codeIn(const RegisteredBinary& binary, int card) {
  const auto imagesAt = [](const void* start) { return program::imagesIn(program::fatBinaryAt(start)); };
  std::vector<std::vector<program::CodeImage>> parts(binary.parts.size());
  std::ranges::transform(binary.parts, parts.begin(), imagesAt);
  return program::codeForCard(card, imagesAt(binary.fatBinary), parts);
}

bool isLibraryKernel(std::string_view symbol) {
  return symbol.starts_with("_ZN3cub") || symbol.starts_with("_ZN6thrust") || symbol.starts_with("_ZN4cuda");
}

}  // namespace

uint64_t Function::mostDynamicShared(const cuda::Device& device) const {
  const uint64_t usual = device.limits.sharedPerBlock;
  return settings.mostDynamicShared.value_or(usual - std::min(usual, kernel.facts.staticShared));
}

cuda::LaunchOnCard Function::on(const cuda::Device& device) const {
  cuda::LaunchOnCard launch{
      {.carveout = settings.carveout, .nonPortableCluster = settings.nonPortableCluster}, kernel.facts, &device};
  launch.config.optIn = mostDynamicShared(device) + kernel.facts.staticShared > device.limits.sharedPerBlock;
  if (volume(settings.cluster) != 0) launch.facts.requiredCluster = settings.cluster;
  launch.facts.needsCluster |= settings.needsCluster;
  return launch;
}

const Function::Decoded& Function::decode(sim::GlobalMemory& memory) {
  if (decoded) return *decoded;
  sim::LoadedModule& loaded = *module->loaded;
  Decoded made{&loaded.kernel(kernel.symbol)};
  const sim::ptx::Function& entry = loaded.ptx().functions().at(kernel.symbol);
  auto uses = sim::ptx::memoryUses(loaded.ptx(), entry);
  for (size_t i = 0; i < entry.parameters.size(); ++i)
    made.writes.push_back(kernel.parameters[i].mayWrite && uses[entry.parameters[i].name].writes);
  // Only the kernel's own body was followed.
  const bool calls = made.code->functions.size() > 1 || made.code->queuesWork;
  for (const std::string& symbol : made.code->variables) {
    const sim::Region* region = memory.near(loaded.addressOf(symbol).value());
    if (region == nullptr || symbol.starts_with('$')) continue;
    made.variables.push_back({region->address, region->bytes, calls || uses[symbol].reads,
                              !region->readOnly && (calls || uses[symbol].writes)});
  }
  return decoded.emplace(std::move(made));
}

Module& Modules::load(const RegisteredBinary& binary) {
  if (const auto known = m_modules.find(&binary); known != m_modules.end()) return known->second;
  Module module{&binary};
  const std::vector<std::string>& userFiles = m_context.settings.userFiles;
  try {
    module.code = codeIn(binary, m_context.device.architecture);
    if (!module.code.ptx.empty())
      module.loaded = &m_context.gpu.load(module.code.ptx, filesToCite(module.code.ptx, userFiles));
  } catch (const InputError& error) {
    throw UnsupportedError(fmt::format("The simulator cannot read the program's kernels. {}", error.what()));
  }
  if (module.loaded != nullptr) {
    cuda::Program described = describeModule(module.loaded->ptx(), module.code, binary);
    described.sourceFiles = module.loaded->userFiles();
    module.described = std::make_shared<const cuda::Program>(std::move(described));
    for (const auto& [symbol, variable] : module.loaded->ptx().variables())
      module.constantBytes += variable.space == "const" ? variable.bytes : 0;
    placeManaged(module);
  }
  return m_modules[&binary] = std::move(module);
}

void Modules::placeManaged(Module& module) {
  std::map<std::string_view, void*> placed;
  for (const auto& [symbol, bytes, hostPointer] : module.binary->variables) {
    const auto variable = module.loaded->ptx().variables().find(symbol);
    if (hostPointer == nullptr || variable == module.loaded->ptx().variables().end()) continue;
    // Each linked file that declares it has a pointer of its own.
    if (!placed.contains(symbol)) {
      const Allocation& made =
          m_context.memory.allocateManagedVariable(sim::sourceNameOf(symbol), variable->second.bytes);
      module.loaded->place(variable->second, *m_context.gpu.memory().near(made.address));
      m_managed[made.address] = {made.address, made.bytes};
      placed[symbol] = std::bit_cast<void*>(made.address);
    }
    *hostPointer = placed[symbol];
  }
}

void Modules::placeManagedVariables(const RegisteredBinary& binary) {
  if (std::ranges::any_of(binary.variables, [](const auto& variable) { return variable.managedPointer != nullptr; }))
    requirePtx(load(binary), "a __managed__ variable");
}

void Modules::requirePtx(const Module& module, std::string_view user) {
  if (module.loaded != nullptr) return;
  std::vector<std::string> built;
  built.reserve(module.code.builtFor.size());
  for (const cuda::CodeTarget& target : module.code.builtFor) built.push_back(target.name());
  throw UnsupportedError(
      fmt::format("The simulator runs PTX, and the program has {} for {}. Build it with -arch=sm_{}, which keeps PTX, "
                  "and without -dlto.",
                  built.empty() ? "none" : fmt::format("only machine code ({})", joined(built, ", ")), user,
                  m_context.device.architecture));
}

void Modules::requireRunnable(Call& call, const Module& module) {
  if (module.code.runs || module.code.builtFor.empty()) return;
  call.refuse(cudaErrorNoKernelImageForDevice,
              cuda::brokenRules({.facts = {.builtFor = module.code.builtFor}, .device = &m_context.device}));
}

Function& Modules::function(Call& call, const void* hostFunction) {
  const RegisteredName* registered = registeredKernel(hostFunction);
  if (registered == nullptr)
    call.refuse(hostFunction == nullptr ? cudaErrorInvalidDeviceFunction : cudaErrorInvalidResourceHandle,
                Finding{.kind = FindingKind::Refused,
                        .message = fmt::format("{} is given something that is not a kernel. Pass the __global__ "
                                               "function itself, and not its name or a __device__ function.",
                                               call.name())});
  if (const auto known = m_functions.find(registered); known != m_functions.end()) return known->second;

  Module& module = load(*registered->binary);
  const std::string_view symbol = sim::withoutFilePrefix(registered->symbol);
  Function made{.module = &module,
                .number = static_cast<int>(m_functions.size()),
                .name = cuda::kernelNameOf(symbol),
                .kernel = {registered->symbol, {.builtFor = module.code.builtFor}},
                .isLibrary = isLibraryKernel(symbol)};
  made.shortName = program::shortKernelName(made.name);
  if (module.code.runs || module.code.builtFor.empty()) requirePtx(module, "the kernel " + made.shortName);
  if (module.described) {
    const auto& kernels = module.described->kernels;
    const auto found = std::ranges::find(kernels, registered->symbol, [](const auto& it) { return it.second.symbol; });
    if (found == kernels.end())
      throw UnsupportedError(fmt::format("The program's PTX lacks the kernel {}. Build all its files with -arch=sm_{}.",
                                         made.shortName, m_context.device.architecture));
    std::tie(made.name, made.kernel) = *found;
  }
  return m_functions[registered] = std::move(made);
}

Function& Modules::usableFunction(Call& call, const void* hostFunction) {
  Function& found = function(call, hostFunction);
  requireRunnable(call, *found.module);
  return found;
}

cuda::LaunchOnCard Modules::childOn(const Module& module, const std::string& symbol) {
  for (const auto& [name, used] : m_functions)
    if (used.module == &module && used.kernel.symbol == symbol) return used.on(m_context.device);
  const auto found =
      std::ranges::find(module.described->kernels, symbol, [](const auto& it) { return it.second.symbol; });
  return {.facts = found->second.facts, .device = &m_context.device};
}

std::optional<Symbol> Modules::symbol(Call& call, const void* hostAddress) {
  if (const auto managed = m_managed.find(reinterpret_cast<uint64_t>(hostAddress)); managed != m_managed.end())
    return managed->second;
  const RegisteredName* registered = registeredVariable(hostAddress);
  if (registered == nullptr) return std::nullopt;
  const Module& module = load(*registered->binary);
  requireRunnable(call, module);
  requirePtx(module, fmt::format("the variable {}", sim::sourceNameOf(registered->symbol)));
  const std::optional<uint64_t> address = module.loaded->addressOf(registered->symbol);
  if (!address) return std::nullopt;
  return Symbol{*address, module.loaded->ptx().variables().at(registered->symbol).bytes};
}

void Modules::reset() {
  for (auto& [name, function] : m_functions) function.settings = {};
  sim::GlobalMemory& memory = m_context.gpu.memory();
  for (auto& [binary, module] : m_modules) {
    if (module.loaded == nullptr) continue;
    for (const auto& [symbol, variable] : module.loaded->ptx().variables()) {
      if (variable.space == "shared" || variable.bytes == 0 || symbol.starts_with('$')) continue;
      sim::Region& region = *memory.near(module.loaded->addressOf(symbol).value());
      std::memset(m_context.memory.contents(region.address, region.bytes, true), 0, region.bytes);
      module.loaded->place(variable, region);
    }
  }
}

std::optional<Symbol> findSymbol(Call& call, const void* hostAddress) {
  return call.context.part<Modules>().symbol(call, hostAddress);
}

/// Host code calls it before it first touches a __managed__ variable.
extern "C" char __cudaInitModule(void** handle) {  // NOLINT(readability-identifier-naming)
  const cudaError_t error = enter({.name = "a __managed__ variable", .survivesFault = true}, [&](Call& call) {
    call.context.part<Modules>().placeManagedVariables(*reinterpret_cast<const RegisteredBinary*>(handle));
  });
  return error == cudaSuccess ? 1 : 0;
}

}  // namespace launchlab::runtime
