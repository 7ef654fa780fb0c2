#include "core/program/runtime/kernels/registry.h"

#include <cuda_runtime_api.h>
#include <fatbinary_section.h>

#include <deque>
#include <mutex>
#include <unordered_map>

namespace launchlab::runtime {
namespace {

class Registry {
 public:
  using Names = std::unordered_map<const void*, const RegisteredName*>;

  /// It is never destroyed, since the program's own destructors may launch.
  static Registry& get() {
    static auto* const registry = new Registry;
    return *registry;
  }

  RegisteredBinary& addBinary() {
    const std::scoped_lock held(m_lock);
    return m_binaries.emplace_back();
  }
  /// A library that is loaded where an unloaded one was takes over its addresses.
  void add(Names& names, const void* hostAddress, void** handle, const char* symbol) {
    const std::scoped_lock held(m_lock);
    names[hostAddress] = &m_names.emplace_back(RegisteredName{reinterpret_cast<RegisteredBinary*>(handle), symbol});
  }
  const RegisteredName* find(const Names& names, const void* hostAddress) {
    const std::scoped_lock held(m_lock);
    const auto found = names.find(hostAddress);
    return found != names.end() ? found->second : nullptr;
  }

  Names kernels;
  Names variables;

 private:
  std::mutex m_lock;
  std::deque<RegisteredBinary> m_binaries;
  std::deque<RegisteredName> m_names;
};

void registerVariable(void** handle, const void* hostAddress, RegisteredBinary::Variable variable) {
  Registry& registry = Registry::get();
  registry.add(registry.variables, hostAddress, handle, variable.symbol.c_str());
  reinterpret_cast<RegisteredBinary*>(handle)->variables.push_back(std::move(variable));
}

}  // namespace

const RegisteredName* registeredKernel(const void* hostFunction) {
  return Registry::get().find(Registry::get().kernels, hostFunction);
}

const RegisteredName* registeredVariable(const void* hostAddress) {
  return Registry::get().find(Registry::get().variables, hostAddress);
}

// NOLINTBEGIN(readability-identifier-naming): nvcc's stubs call these names
extern "C" void** __cudaRegisterFatBinary(void* wrapped) {
  const auto& wrapper = *static_cast<const __fatBinC_Wrapper_t*>(wrapped);
  RegisteredBinary& binary = Registry::get().addBinary();
  binary.fatBinary = wrapper.data;
  if (wrapper.version == FATBINC_LINK_VERSION)
    for (auto* const* part = static_cast<void* const*>(wrapper.filename_or_fatbins); *part != nullptr; ++part)
      binary.parts.push_back(*part);
  return reinterpret_cast<void**>(&binary);
}

extern "C" void __cudaRegisterFatBinaryEnd(void** /*handle*/) {}

/// Its kernels may still be queued, and they have their own copy of the code.
extern "C" void __cudaUnregisterFatBinary(void** /*handle*/) {}

extern "C" void __cudaRegisterFunction(void** handle, const char* hostFunction, char* /*deviceFunction*/,
                                       const char* symbol, int /*threadLimit*/, uint3* /*thread*/, uint3* /*block*/,
                                       dim3* /*blockSize*/, dim3* /*gridSize*/, int* /*warpSize*/) {
  Registry::get().add(Registry::get().kernels, hostFunction, handle, symbol);
}

extern "C" void __cudaRegisterVar(void** handle, char* hostVariable, char* /*deviceAddress*/, const char* symbol,
                                  int /*isExtern*/, size_t bytes, int /*isConstant*/, int /*isGlobal*/) {
  registerVariable(handle, hostVariable, {symbol, bytes});
}

extern "C" void __cudaRegisterManagedVar(void** handle, void** hostPointer, char* /*deviceAddress*/, const char* symbol,
                                         int /*isExtern*/, size_t bytes, int /*isConstant*/, int /*isGlobal*/) {
  registerVariable(handle, static_cast<const void*>(hostPointer), {symbol, bytes, hostPointer});
}
// NOLINTEND(readability-identifier-naming)

}  // namespace launchlab::runtime
