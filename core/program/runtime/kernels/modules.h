#pragma once

#include <map>
#include <memory>
#include <unordered_map>

#include "core/cuda/launch/occupancy.h"
#include "core/program/binary/card_code.h"
#include "core/program/runtime/context.h"
#include "core/program/runtime/kernels/registry.h"
#include "core/program/runtime/symbols.h"

namespace launchlab::runtime {

/// A fat binary as this card has it.
struct Module {
  const RegisteredBinary* binary = nullptr;
  /// Its PTX has moved to `described`.
  program::CardCode code;
  /// Null when there is no PTX.
  sim::LoadedModule* loaded = nullptr;
  std::shared_ptr<const cuda::Program> described;
  uint64_t constantBytes = 0;
};

/// What cudaFuncSetAttribute has said.
struct FunctionSettings {
  std::optional<uint64_t> mostDynamicShared;
  std::optional<int> carveout;
  bool nonPortableCluster = false;
  Dim3 cluster{0, 0, 0};
  bool needsCluster = false;
  int clusterPolicy = 0;
};

/// A kernel that the program has used.
struct Function {
  /// What a launch needs beyond the rules. It is worked out for the first.
  struct Decoded {
    const sim::Code* code = nullptr;
    /// For each parameter: whether anything may be written through it.
    std::vector<bool> writes;
    std::vector<Use> variables;
  };

  Module* module = nullptr;
  /// Among those used so far.
  int number = 0;
  /// As the module's Program has it, and as a sentence does.
  std::string name;
  std::string shortName;
  cuda::Kernel kernel;
  /// It is one of Thrust's or CUB's, whatever functor of the user's it calls.
  bool isLibrary = false;
  FunctionSettings settings;
  std::optional<Decoded> decoded;

  /// With its settings, for a grid of one block of one thread.
  [[nodiscard]] cuda::LaunchOnCard on(const cuda::Device& device) const;
  [[nodiscard]] uint64_t mostDynamicShared(const cuda::Device& device) const;
  const Decoded& decode(sim::GlobalMemory& memory);
};

/// Loads the program's device code, a fat binary at a time, when it is first used.
class Modules final : public Part {
 public:
  explicit Modules(Context& context) : m_context(context) {}

  /// Refuses the call for an address that is no kernel's. The card may not be able to run it.
  Function& function(Call& call, const void* hostFunction);
  /// The same, but it refuses that too.
  Function& usableFunction(Call& call, const void* hostFunction);
  /// For a kernel that a kernel launches, with any settings that the program has given it.
  cuda::LaunchOnCard childOn(const Module& module, const std::string& symbol);
  std::optional<Symbol> symbol(Call& call, const void* hostAddress);
  /// Host code can then use its __managed__ variables.
  void placeManagedVariables(const RegisteredBinary& binary);

  /// Variables get their first values again, and kernels lose their settings.
  void reset() override;

 private:
  Module& load(const RegisteredBinary& binary);
  void placeManaged(Module& module);
  void requirePtx(const Module& module, std::string_view user);
  void requireRunnable(Call& call, const Module& module);

  Context& m_context;
  std::map<const RegisteredBinary*, Module> m_modules;
  std::unordered_map<const RegisteredName*, Function> m_functions;
  /// By their address.
  std::map<uint64_t, Symbol> m_managed;
};

}  // namespace launchlab::runtime
