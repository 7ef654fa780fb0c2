#pragma once

#include "core/sim/code.h"
#include "core/sim/global_memory.h"
#include "core/sim/ptx/module.h"

namespace launchlab::sim {

/// A PTX module in the simulator's memory. A variable is placed when it is first needed, since headers declare many.
class LoadedModule {
 public:
  LoadedModule(std::string ptx, std::vector<std::string> userFiles, GlobalMemory& memory, bool checks = true);
  LoadedModule(const LoadedModule&) = delete;
  LoadedModule& operator=(const LoadedModule&) = delete;
  /// Frees its variables, so that what they held is not blamed on the next module.
  ~LoadedModule();

  [[nodiscard]] const ptx::Module& ptx() const { return m_ptx; }
  /// The source and the user's own headers.
  [[nodiscard]] const std::vector<std::string>& userFiles() const { return m_userFiles; }
  /// It was compiled with -G.
  [[nodiscard]] bool isForDebugging() const { return m_isForDebugging; }
  /// It is decoded when first asked for. Throws an InputError when there is none.
  const Code& kernel(const std::string& symbol);
  /// Of a function, or a global or constant variable.
  std::optional<uint64_t> addressOf(std::string_view name);
  /// Puts a variable that has no address yet in a region that the caller has made, which the module then frees.
  void place(const ptx::Variable& variable, Region& region);
  /// Where every kernel finds its parameters.
  [[nodiscard]] uint64_t parameterAddress() const { return m_parameters.address; }

  static constexpr uint64_t parameterRoom = 32768;

 private:
  void initialise(const ptx::Variable& variable, Region& region);
  uint64_t initialValue(ptx::Cursor& cursor, std::string_view type);

  bool m_checks;
  bool m_isForDebugging;
  ptx::Module m_ptx;
  std::vector<std::string> m_userFiles;
  GlobalMemory& m_memory;
  Region& m_parameters;
  std::map<std::string, Code> m_kernels;
  std::map<std::string, uint64_t, std::less<>> m_addresses;
};

/// Separate compilation puts a prefix on the symbols that only one file sees.
std::string_view withoutFilePrefix(std::string_view symbol);

/// "tile" for the mangled name of a kernel's own array.
std::string sourceNameOf(std::string_view symbol);

}  // namespace launchlab::sim
