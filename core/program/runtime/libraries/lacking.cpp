#include "core/program/runtime/libraries/lacking.h"

#include <dlfcn.h>
#include <execinfo.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <set>

#include "core/program/runtime/context.h"
#include "core/program/runtime/driver/driver_call.h"
#include "core/program/runtime/queries/devices.h"

namespace launchlab::runtime {
namespace {

Dl_info ownLibrary() {
  Dl_info own{};
  dladdr(reinterpret_cast<void*>(&endForLackOf), &own);
  return own;
}

/// The outermost function of NVIDIA's other libraries that this thread is in, or else the library; empty for none.
std::string enteredLibraryFunction() {
  std::array<void*, 128> frames{};
  std::string entered;
  for (void* frame : std::span(frames.data(), backtrace(frames.data(), frames.size()))) {
    Dl_info place{};
    if (dladdr(frame, &place) == 0 || place.dli_fbase == ownLibrary().dli_fbase) continue;
    const std::string file = std::filesystem::path(place.dli_fname).filename();
    if (std::ranges::any_of(std::array{"libcu", "libnv", "libnpp", "libnccl"},
                            [&](const char* start) { return file.starts_with(start); }))
      entered = place.dli_sname != nullptr ? place.dli_sname : file;
  }
  // NCCL's functions have second names, for profilers.
  return entered.starts_with("pnccl") ? entered.substr(1) : entered;
}

/// Those that the stand-in lacks are here too, to be named if they are called.
void findDriverFunction(const char* symbol, void** function, cudaDriverEntryPointQueryResult* status) {
  require(symbol != nullptr);
  answer(function, driverFunction(symbol));
  if (*function == nullptr) *function = dlsym(dlopen(ownLibrary().dli_fname, RTLD_LAZY | RTLD_NOLOAD), symbol);
  if (status != nullptr)
    *status = *function != nullptr ? cudaDriverEntryPointSuccess : cudaDriverEntryPointSymbolNotFound;
}

}  // namespace

const char* nameAsWritten(const char* symbol) {
  static std::mutex guard;
  static std::set<std::string> names;
  const std::string_view whole = symbol;
  std::string name(whole.substr(0, std::min(whole.find("_v"), whole.find("_pt"))));
  if (name.size() != whole.size() && whole.ends_with("_64")) name += "_64";
  const std::scoped_lock held(guard);
  return names.insert(std::move(name)).first->c_str();
}

void endForLackOf(const char* symbol, const void* returnAddress) {
  const std::string entered = enteredLibraryFunction();
  const char* name = nameAsWritten(entered.empty() ? symbol : entered.c_str());
  // CMake's own probes link NVIDIA's runtime statically. They are not the user's program, and may find no GPU.
  if (std::string_view(name) == "cuGetProcAddress" && std::strstr(program_invocation_name, "/CMakeFiles/") != nullptr)
    std::_Exit(EXIT_FAILURE);
  const auto end = [&](Call& call) {
    if (std::string_view(name) == "cuGetProcAddress")
      call.context.endAsUnsupported(
          "The program asks the driver with cuGetProcAddress for functions that the simulator lacks. NVIDIA's "
          "runtime does that when it is linked statically: build with -cudart shared, or in CMake link "
          "CUDA::cudart.");
    call.unsupported();
  };
  enter(query(name), end, returnAddress);
  std::abort();
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the declarations are NVIDIA's
extern "C" cudaError_t cudaGetDriverEntryPoint(const char* symbol, void** function, unsigned long long /*flags*/,
                                               cudaDriverEntryPointQueryResult* status) {
  return enter(query(__func__), [&](Call&) { findDriverFunction(symbol, function, status); });
}
LAUNCHLAB_PTSZ(cudaGetDriverEntryPoint)

extern "C" cudaError_t cudaGetDriverEntryPointByVersion(const char* symbol, void** function, unsigned /*version*/,
                                                        unsigned long long /*flags*/,
                                                        cudaDriverEntryPointQueryResult* status) {
  return enter(query(__func__), [&](Call&) { findDriverFunction(symbol, function, status); });
}
LAUNCHLAB_PTSZ(cudaGetDriverEntryPointByVersion)
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

}  // namespace launchlab::runtime
