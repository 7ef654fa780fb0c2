#include "app/commands/doctor_checks.h"

#include <dlfcn.h>
#include <fmt/core.h>
#include <link.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "app/commands/doctor_programs.h"
#include "core/base/error.h"
#include "core/base/files.h"
#include "core/base/process.h"
#include "core/base/text.h"
#include "core/cuda/compile/cuda_install.h"
#include "core/cuda/compile/nvrtc.h"
#include "core/cuda/device/catalogue.h"
#include "core/cuda/device/environment.h"
#include "core/engine/run/single_run.h"
#include "core/engine/worker/detect_environment.h"
#include "core/engine/worker/hosts.h"
#include "core/engine/worker/worker.h"
#include "core/experiment/sample_index.h"
#include "core/program/build/toolchain.h"

namespace launchlab {
namespace {
namespace fs = std::filesystem;

constexpr const char* probeExperiment = R"(format = 1
source = "doctor.cu"
buffers.out = { type = "int32", shape = [1], init = "none", expect = [32] }
launch = [{ kernel = "count", grid = 1, block = 32, args = ["out"] }]
)";

constexpr const char* plainKernel = "__global__ void count(int* out) { if (threadIdx.x == 0) *out = blockDim.x; }\n";

constexpr const char* kernelWithHeaders = R"(#include <cooperative_groups.h>
#include <cub/warp/warp_reduce.cuh>
#include <cuda_fp16.h>
#include <curand_kernel.h>
__global__ void count(int* out) {
  __shared__ cub::WarpReduce<int>::TempStorage storage;
  const unsigned rank = cooperative_groups::this_thread_block().thread_rank();
  curandStatePhilox4_32_10_t state;
  curand_init(1, rank, 0, &state);
  const int one = __half2int_rn(__float2half(ceilf(curand_uniform(&state))));
  const int sum = cub::WarpReduce<int>(storage).Sum(one);
  if (rank == 0) *out = sum;
}
)";

experiment::Setup probeSetup(const char* kernel) {
  return {
      .file = {"/doctor.toml", probeExperiment}, .device = cuda::defaultCard(), .unsaved = {{"/doctor.cu", kernel}}};
}

std::string firstLineOf(std::string_view text) { return std::string(trimmed(text.substr(0, text.find('\n')))); }

std::string whyNot(const engine::Result& result) {
  if (result.status == engine::Status::Ok) return {};
  if (!result.message.empty()) return firstLineOf(result.message);
  return result.findings.empty() ? engine::nameOf(result.status) : result.findings[0].message;
}

/// Both of its output streams. Empty when it says nothing for ten seconds.
std::string outputOf(const std::string& program, const char* flag) {
  const ChildProcess child({"/bin/sh", "-c", R"(exec "$0" "$1" 2>&1 </dev/null)", program, flag});
  std::string output;
  for (char letter = 0; output.size() < 4096 && child.channel().waitReadable(10'000); output += letter)
    if (!child.channel().readExactly({&letter, 1})) break;
  return output;
}

/// Where the loader finds a library; empty when it cannot be loaded.
std::string loadablePath(const std::string& library) {
  void* handle = dlopen(library.c_str(), RTLD_LAZY);
  link_map* map = nullptr;
  return handle != nullptr && dlinfo(handle, RTLD_DI_LINKMAP, static_cast<void*>(&map)) == 0 ? map->l_name : "";
}

void addGpus(std::vector<Checkup>& checkups, const cuda::Environment& environment, const std::string& host,
             int nvrtcMajor) {
  for (const cuda::Device& gpu : environment.driver.gpus) {
    if (gpu.host != host) continue;
    const cuda::OldGpu old = cuda::tooOldForNvrtc(gpu, nvrtcMajor).value_or(cuda::OldGpu{});
    checkups.push_back({.name = "gpu",
                        .host = host,
                        .required = !old.remedy.empty(),
                        .detail = fmt::format("{}: {}, compute capability {}", gpu.id(), gpu.name, gpu.capability()),
                        .problem = old.problem,
                        .cost = "No kernel runs on this GPU.",
                        .remedy = old.remedy + (old.remedy.empty() || host.empty() ? "" : ", on " + host)});
  }
}

Checkup examineDriver(const cuda::GpuReport& driver) {
  Checkup checkup{.name = "driver",
                  .path = loadablePath("libcuda.so.1"),
                  .problem = driver.problem,
                  .cost = "Kernels run here only on the simulator, so times are estimates, and watch sees nothing."};
  if (driver.driverVersion != 0) checkup.detail = "supports " + cuda::formatCudaVersion(driver.driverVersion);
  if (checkup.path.empty())
    checkup.remedy =
        "With an NVIDIA GPU: sudo apt install nvidia-driver (Debian's non-free), or sudo ubuntu-drivers install";
  if (std::error_code ignored; fs::is_regular_file("/sys/module/nvidia/version", ignored))
    checkup.version = firstLineOf(readFile("/sys/module/nvidia/version"));
  return checkup;
}

Checkup examineHeaders(const cuda::Device& device, engine::Executor& worker) {
  experiment::Setup setup = probeSetup(kernelWithHeaders);
  setup.device = device;
  const std::string problem = whyNot(engine::checkSetup(setup, worker, {}));
  return {.name = "headers",
          .host = device.host,
          .required = true,
          .detail = problem.empty() ? "compiled cuda_fp16, cooperative groups, cuRAND and CUB" : "",
          .problem = problem,
          .cost = "Kernels that include CUDA's headers do not compile.",
          .remedy = "launchlab fetch-cuda" + (device.host.empty() ? "" : ", on " + device.host)};
}

void addHost(std::vector<Checkup>& checkups, const cuda::Environment& environment, const cuda::RemoteHost& host,
             engine::Executor& worker) {
  std::vector<std::string> facts;
  if (host.driverVersion != 0) facts.push_back("driver supports " + cuda::formatCudaVersion(host.driverVersion));
  if (host.nvrtcMajor != 0) facts.push_back(fmt::format("NVRTC {}", host.nvrtcMajor));
  checkups.push_back({.name = "host",
                      .host = host.name,
                      .required = true,
                      .detail = joined(facts, ", "),
                      .problem = host.problem,
                      .cost = "Nothing can be run there."});
  addGpus(checkups, environment, host.name, host.nvrtcMajor);
  const auto gpu = std::ranges::find(environment.driver.gpus, host.name, &cuda::Device::host);
  if (host.problem.empty() && gpu != environment.driver.gpus.end()) checkups.push_back(examineHeaders(*gpu, worker));
}

/// NVRTC, its headers and the simulator, each of which needs the one before.
void addCompiler(std::vector<Checkup>& checkups, const cuda::Environment& environment, engine::Executor& worker) {
  Checkup nvrtc{.name = "nvrtc",
                .required = true,
                .problem = environment.compilerProblem,
                .cost = "Launches can be checked against limits, but kernels cannot be run.",
                .remedy = environmentVariable("LAUNCHLAB_CUDA").empty() ? "launchlab fetch-cuda"
                                                                        : "unset LAUNCHLAB_CUDA; launchlab fetch-cuda"};
  Checkup headers{
      .name = "headers", .required = true, .problem = "Not tried, for want of NVRTC.", .cost = "No kernel compiles."};
  Checkup simulator{
      .name = "simulator", .required = true, .problem = headers.problem, .cost = "Nothing runs without a GPU."};
  const std::optional<cuda::CudaInstall> install = cuda::findCudaInstall();
  const std::string failure = install ? whyNot(engine::checkSetup(probeSetup(plainKernel), worker, {})) : "";
  if (install) nvrtc.path = install->library;
  if (!failure.empty()) nvrtc.problem = failure;
  if (install && failure.empty()) {
    const auto [major, minor] = cuda::Nvrtc(*install).version();
    nvrtc.version = fmt::format("{}.{}", major, minor);
    headers = examineHeaders(cuda::defaultCard(), worker);
    headers.path = install->includeFolders.at(0);
    headers.remedy = nvrtc.remedy;
    const experiment::Setup setup = probeSetup(headers.problem.empty() ? kernelWithHeaders : plainKernel);
    simulator.problem = whyNot(engine::runSetup(setup, setup.file, {.timed = false}, worker, {}));
    if (simulator.problem.empty()) simulator.detail = "ran a kernel and got the right result";
  }
  checkups.insert(checkups.end(), {nvrtc, headers, simulator});
}

Checkup examineNvcc() {
  Checkup checkup{.name = "nvcc",
                  .cost = "Whole programs are not run, and sources that NVRTC refuses get no second try.",
                  .remedy = environmentVariable("LAUNCHLAB_NVCC").empty()
                                ? "launchlab fetch-cuda"
                                : "unset LAUNCHLAB_NVCC; launchlab fetch-cuda"};
  try {
    checkup.path = program::nvccFor(cuda::defaultCard()).path;
    const std::string said = outputOf(checkup.path, "--version");
    if (const size_t at = said.find(", V"); at != notFound) checkup.version = firstLineOf(said.substr(at + 3));
  } catch (const UnsupportedError& error) {
    checkup.problem = error.what();
  }
  return checkup;
}

Checkup examineHostCompiler() {
  Checkup checkup{.name = "g++",
                  .path = program::findHostCompiler().value_or(""),
                  .cost = "nvcc builds nothing.",
                  .remedy = "sudo apt install g++"};
  if (checkup.path.empty())
    checkup.problem = "Not on the PATH, or not where NVCC_CCBIN says.";
  else
    checkup.version = firstLineOf(outputOf(checkup.path, "-dumpfullversion"));
  return checkup;
}

Checkup examineCupti(int driverVersion) {
  Checkup checkup{.name = "cupti",
                  .cost = "watch sees only programs that bring their own CUPTI, as PyTorch does.",
                  .remedy = "launchlab fetch-cuda"};
  if (const std::string chosen = environmentVariable("LAUNCHLAB_CUPTI"); !chosen.empty()) {
    checkup.path = loadablePath(chosen);
    if (checkup.path.empty()) checkup.problem = chosen + " cannot be loaded.";
    checkup.remedy = "unset LAUNCHLAB_CUPTI";
    return checkup;
  }
  std::vector<std::string> folders = cuda::cuptiFolders();
  folders.emplace_back();  // the loader's own search
  for (int major = driverVersion == 0 ? 13 : driverVersion / 1000; major >= 12; --major)
    for (const std::string& folder : folders) {
      checkup.path = loadablePath(fs::path(folder) / fmt::format("libcupti.so.{}", major));
      if (checkup.path.empty()) continue;
      checkup.version = std::to_string(major);
      return checkup;
    }
  checkup.problem = driverVersion == 0 ? "Not found." : "None was found that suits the driver.";
  return checkup;
}

Checkup examineWindow() {
  Checkup checkup{.name = "window",
                  .cost = "Only the command line works.",
                  .remedy = "Install launchlab's .deb or bundle, or build it with scripts/start"};
  const fs::path program = programDirectory() / "launchlab-gui";
  if (access(program.c_str(), X_OK) != 0) {
    checkup.problem = "This launchlab was built without its window.";
    return checkup;
  }
  checkup.path = program;
  if (const std::string said = firstLineOf(outputOf(program, "--version")); said != "launchlab " LAUNCHLAB_VERSION)
    checkup.problem = "It does not start, or is another version: " + said;
  return checkup;
}

Checkup examineDisplay() {
  std::vector<std::string> settings;
  for (const char* name : {"DISPLAY", "WAYLAND_DISPLAY"})
    if (const std::string value = environmentVariable(name); !value.empty()) settings.push_back(name + ("=" + value));
  return {.name = "display",
          .detail = joined(settings, ", "),
          .problem = settings.empty() ? "Neither DISPLAY nor WAYLAND_DISPLAY is set." : "",
          .cost = "The window can only save pictures and reports.",
          .remedy = "Log in with ssh -X, or open the window on your own machine with --remote"};
}

Checkup examineTool(const char* name, const char* versionFlag, const char* cost, const std::string& package) {
  const std::optional<fs::path> program = findOnPath(name);
  if (!program)
    return {.name = name, .problem = "Not on the PATH.", .cost = cost, .remedy = "sudo apt install " + package};
  const std::string said = firstLineOf(outputOf(*program, versionFlag));
  return {.name = name, .version = said.substr(0, said.find(',')), .path = *program};
}

Checkup examineSamples() {
  Checkup checkup{.name = "samples",
                  .required = true,
                  .path = resourceDirectory() / "samples",
                  .cost = "The samples and lessons do not open.",
                  .remedy = "Install launchlab again, and keep bin/, lib/ and share/ together"};
  try {
    size_t count = 0;
    for (const experiment::Sample& sample : experiment::builtInSamples())
      for (const experiment::Scenario& scenario : sample.scenarios) {
        readFile(experiment::parseExperiment(experiment::loadExperiment(scenario.name)).source);
        ++count;
      }
    checkup.detail = fmt::format("{} experiments", count);
  } catch (const std::exception& error) {
    checkup.problem = error.what();
  }
  return checkup;
}

Checkup examineCache() {
  Checkup checkup{.name = "cache",
                  .path = cacheDirectory(),
                  .cost = "Every kernel is compiled anew each time.",
                  .remedy = "Set XDG_CACHE_HOME to a folder that you can write"};
  try {
    const fs::path probe = cacheDirectory() / fmt::format("doctor-{}", getpid());
    writeFileAtomically(probe, "written");
    unlink(probe.c_str());
  } catch (const std::exception& error) {
    checkup.problem = error.what();
  }
  return checkup;
}

}  // namespace

std::vector<Checkup> examineMachine(const std::vector<std::string>& remoteHosts) {
  std::vector<Checkup> forPrograms{examineNvcc(), examineHostCompiler(), examineConfinement()};
  forPrograms.push_back(examineRuntime(forPrograms[0].problem.empty() && forPrograms[1].problem.empty()));
  const Checkup cache = examineCache();
  // Neither an earlier result nor nvcc may hide a fault in NVRTC or its headers.
  setenv("XDG_CACHE_HOME", "/dev/null", 1);
  setenv("LAUNCHLAB_NVCC", "off", 1);
  engine::Worker worker;
  cuda::Environment environment = engine::detectEnvironment(worker, false);
  engine::addHosts(environment, remoteHosts, {});

  std::vector<Checkup> checkups{
      {.name = "launchlab", .version = LAUNCHLAB_VERSION, .path = programDirectory() / "launchlab"},
      examineDriver(environment.driver)};
  addGpus(checkups, environment, "", environment.nvrtcMajor);
  addCompiler(checkups, environment, worker);
  checkups.insert(checkups.end(), forPrograms.begin(), forPrograms.end());
  checkups.insert(
      checkups.end(),
      {examineCupti(environment.driver.driverVersion),
       examineTool("addr2line", "--version", "watch cannot give the line of a failed call.", "binutils"),
       examineWindow(), examineDisplay(),
       examineTool("ssh", "-V", "GPUs in other hosts cannot be used.", "openssh-client"), examineSamples(), cache});
  for (const cuda::RemoteHost& host : environment.hosts) addHost(checkups, environment, host, worker);
  // A host compiles for its own GPUs, and for their simulation.
  if (environment.nvrtcMajor == 0 &&
      std::ranges::any_of(environment.hosts, [](const cuda::RemoteHost& host) { return host.problem.empty(); }))
    for (Checkup& checkup : checkups)
      if (checkup.host.empty() && isOneOf(checkup.name, {"nvrtc", "headers", "simulator"})) checkup.required = false;
  return checkups;
}

}  // namespace launchlab
