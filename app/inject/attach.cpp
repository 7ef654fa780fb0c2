#include <dlfcn.h>
#include <link.h>

#include <cstdio>
#include <cstdlib>

#include "app/inject/calls.h"
#include "app/inject/capture.h"
#include "app/inject/crashes.h"
#include "app/inject/kernel_times.h"
#include "app/inject/recorder.h"

namespace launchlab::inject {
namespace {

/// The path of a library that the program has loaded, by the start of its file name; empty for none.
std::string loadedLibrary(std::string_view prefix) {
  std::pair<std::string_view, std::string> search{prefix, {}};
  dl_iterate_phdr(
      [](dl_phdr_info* module, size_t /*size*/, void* data) {
        auto& [wanted, found] = *static_cast<decltype(search)*>(data);
        const std::string_view path = module->dlpi_name;
        if (path.substr(path.rfind('/') + 1).starts_with(wanted)) found = path;
        return found.empty() ? 0 : 1;
      },
      &search);
  return search.second;
}

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

int majorOf(const std::string& library) {
  const size_t at = library.rfind(".so.");
  return at == std::string::npos ? 0 : static_cast<int>(std::strtol(&library[at + 4], nullptr, 10));
}

/// Best first.
std::vector<std::string> cuptiCandidates(const std::string& runtime, int driverMajor) {
  if (const std::string chosen = variable("LAUNCHLAB_CUPTI"); !chosen.empty()) return {chosen};
  // Two CUPTIs in one process get in each other's way.
  if (const std::string loaded = loadedLibrary("libcupti"); !loaded.empty()) return {loaded};

  std::vector<std::string> folders;
  if (const std::string beside = runtime.substr(0, runtime.rfind('/') + 1); !beside.empty())
    folders = {beside, beside + "../../cuda_cupti/lib/", beside + "../extras/CUPTI/lib64/"};
  const std::string listed = variable(program::recording::cuptiFoldersVariable);
  for (size_t start = 0, end = 0; start < listed.size(); start = end + 1) {
    end = std::min(listed.find(':', start), listed.size());
    folders.push_back(listed.substr(start, end - start) + "/");
  }
  folders.emplace_back();  // the loader's own search

  std::vector<std::string> candidates;
  for (const int major : {majorOf(runtime), driverMajor, 13, 12})
    for (const std::string& folder : folders)
      if (major >= 12 && major <= driverMajor) candidates.push_back(folder + "libcupti.so." + std::to_string(major));
  return candidates;
}

/// Returns why not, or nothing.
std::string subscribe(const std::vector<std::string>& candidates) {
  std::string problem =
      "CUPTI, the library through which CUDA's calls are seen, was not found. Install the CUDA toolkit's CUPTI or run "
      "'launchlab fetch-cuda', or set LAUNCHLAB_CUPTI to a libcupti.so that is no newer than the driver.";
  for (const std::string& path : candidates) {
    void* library = dlopen(path.c_str(), RTLD_LAZY);
    if (library == nullptr) continue;
    const auto join = reinterpret_cast<cupti::Subscribe>(dlsym(library, "cuptiSubscribe"));
    const auto enable = reinterpret_cast<cupti::EnableDomain>(dlsym(library, "cuptiEnableDomain"));
    if (join == nullptr || enable == nullptr) continue;
    void* subscriber = nullptr;
    int error = join(&subscriber, onCall, nullptr);
    if (error == cupti::alreadySubscribed)
      return "Another tool, such as a profiler or a debugger, already listens to CUDA's calls, and only one can.";
    for (const cupti::Domain domain : {cupti::DriverApi, cupti::RuntimeApi})
      if (error == 0) error = enable(1, subscriber, domain);
    if (error == 0 && isCaptureWanted()) error = enable(1, subscriber, cupti::Resource);
    if (error == 0) startTimingKernels(library);
    if (error == 0) return {};
    problem = path + " refused to work, with CUPTI error " + std::to_string(error) +
              ". Set LAUNCHLAB_CUPTI to a libcupti.so that suits the driver.";
  }
  return problem;
}

void attach() {
  if (!openRecording()) return;
  int driverVersion = 0;
  LAUNCHLAB_ASK(cuDriverGetVersion, &driverVersion);
  const std::string runtime = loadedLibrary("libcudart");
  shared().driverVersion = driverVersion;
  if (majorOf(runtime) != 0) shared().runtimeMajor = majorOf(runtime);
  pthread_atfork(nullptr, nullptr, stopListening);
  listenForCrashes();
  // As on a terminal, so that a crash does not lose what was printed.
  if (shared().isOwnRun) std::setvbuf(stdout, nullptr, _IOLBF, 0);
  const std::string problem = subscribe(cuptiCandidates(runtime, driverVersion / 1000));
  if (problem.empty())
    ++shared().processes;
  else
    recordProblem(problem);
  dlerror();  // the program must not find our failures there
}

}  // namespace
}  // namespace launchlab::inject

/// The driver calls this as it starts, in the library that CUDA_INJECTION64_PATH names.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int InitializeInjection() {
  static std::atomic<bool> attached = false;
  if (!attached.exchange(true)) launchlab::inject::attach();
  return 1;
}
