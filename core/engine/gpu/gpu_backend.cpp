#include "core/engine/gpu/gpu_backend.h"

#include <fmt/core.h>

#include <cstring>
#include <future>

#include "core/base/error.h"
#include "core/base/stopwatch.h"
#include "core/cuda/compile/compile_clock.h"
#include "core/cuda/compile/cuda_install.h"
#include "core/engine/gpu/comparer.h"
#include "core/engine/gpu/gpu_texture.h"
#include "core/engine/gpu/output_capture.h"
#include "core/engine/gpu/own_kernels.h"
#include "core/engine/gpu/timer.h"

namespace launchlab::engine {
namespace {

/// A value that does not fit is as far over every limit as the largest that does.
unsigned narrowed(uint64_t value) { return std::min<uint64_t>(value, UINT32_MAX); }

class GpuBackend final : public Backend {
 public:
  explicit GpuBackend(const cuda::Device& device) : m_device(device) {
    CUdevice handle = 0;
    CUcontext context = nullptr;
    try {
      cuda::require(m_api.cuDeviceGet(&handle, device.ordinal));
      cuda::require(m_api.cuDevicePrimaryCtxRetain(&context, handle));
      cuda::require(m_api.cuCtxSetCurrent(context));
    } catch (const DeviceError& error) {
      throw UnsupportedError(
          fmt::format("The {} cannot be used now ({}). Check with nvidia-smi whether another program holds it.",
                      device.name, error.what()));
    }
  }

  void load(const cuda::Program& program) override {
    const bool hasState = !program.mutableVariables.empty() || !program.variables.empty();
    const std::string& image = program.cubin.empty() ? program.ptx : program.cubin;
    if (m_module != nullptr && !hasState && image == m_statelessImage) return;
    if (!program.cubin.empty()) requireSuitableNvrtc();
    if (m_module != nullptr) m_api.cuModuleUnload(std::exchange(m_module, nullptr));
    std::optional<cuda::CompileClock> clock;  // the driver compiles PTX
    if (program.cubin.empty() && !program.sourceFiles.empty()) clock.emplace(program.sourceFiles[0]);
    raiseLimitsFor(program);
    m_module = loadModule(program);
    m_statelessImage = hasState ? "" : image;
  }

  std::optional<Address> findVariable(const std::string& symbol) override {
    CUdeviceptr address = 0;
    if (m_api.cuModuleGetGlobal(&address, nullptr, m_module, symbol.c_str()) != CUDA_SUCCESS) return std::nullopt;
    return address;
  }

  Address allocate(const std::string& /*name*/, uint64_t bytes) override {
    CUdeviceptr address = 0;
    cuda::require(m_api.cuMemAlloc(
        &address, std::min(bytes, uint64_t{1} << 46)));  // the driver's rounding would wrap larger ones
    return address;
  }

  void release(Address address) noexcept override { m_api.cuMemFree(address); }

  double upload(Address to, std::span<const char> bytes, bool pinned) override {
    if (bytes.empty()) return 0;
    void* staging = nullptr;
    if (pinned) cuda::require(m_api.cuMemHostAlloc(&staging, bytes.size(), 0));
    const std::unique_ptr<void, decltype(m_api.cuMemFreeHost)> owner(staging, m_api.cuMemFreeHost);
    if (pinned) std::memcpy(staging, bytes.data(), bytes.size());
    synchronize();
    const Stopwatch watch;
    cuda::require(m_api.cuMemcpyHtoD(to, pinned ? staging : bytes.data(), bytes.size()));
    synchronize();
    return watch.microseconds();
  }

  void download(std::span<char> bytes, Address from) override {
    if (!bytes.empty()) cuda::require(m_api.cuMemcpyDtoH(bytes.data(), from, bytes.size()));
  }

  void copy(Address to, Address from, uint64_t bytes) override { cuda::require(m_api.cuMemcpyDtoD(to, from, bytes)); }

  void fill(Address to, uint64_t bytes, uint32_t word) override {
    if (bytes >= 4) cuda::require(m_api.cuMemsetD32(to, word, bytes / 4));
    upload(to + roundDown(bytes, 4), {reinterpret_cast<const char*>(&word), bytes % 4}, false);
  }

  std::shared_ptr<const Texture> makeTexture(const sim::texture::Object& object) override {
    return makeGpuTexture(object);
  }

  void launch(const KernelCall& launch) override {
    for (const auto& texture : launch.textures) texture->beforeLaunch();
    enqueue(prepare(launch), launch);
    for (const auto& texture : launch.textures) texture->afterLaunch();
  }

  void synchronize() override { cuda::require(m_api.cuStreamSynchronize(nullptr)); }

  TimeSample time(const KernelCall& launch, CacheState cache) override {
    if (!m_timer) {
      requireSuitableNvrtc();
      m_timer.emplace(m_device, m_gate.get());
    }
    CUfunction function = prepare(launch);
    for (const auto& texture : launch.textures) texture->beforeLaunch();
    const TimeSample sample = m_timer->time([&] { enqueue(function, launch); }, cache);
    for (const auto& texture : launch.textures) texture->afterLaunch();
    return sample;
  }

  std::optional<uint64_t> countIfAllPass(const DeviceComparison& comparison) override {
    if (!m_comparer) m_comparer.emplace(m_device, m_compare.get());
    return m_comparer->countIfAllPass(comparison);
  }

  std::string takePrinted() override { return m_printed.take(); }

 private:
  /// It is not known how far its host raises them. A refusal leaves the usual limit, under which it may still run.
  void raiseLimitsFor(const cuda::Program& program) const {
    constexpr size_t largeStack = 16 << 10;
    if (program.setsHeapLimit) m_api.cuCtxSetLimit(CU_LIMIT_MALLOC_HEAP_SIZE, m_device.memoryBytes / 8);
    if (program.setsStackLimit) m_api.cuCtxSetLimit(CU_LIMIT_STACK_SIZE, largeStack);
  }

  /// The driver would only call the code invalid.
  void requireSuitableNvrtc() const {
    static const int major = cuda::findCudaInstall().value_or(cuda::CudaInstall{}).major;
    if (const auto old = cuda::tooOldForNvrtc(m_device, major)) throw UnsupportedError(old->message());
  }

  /// Attributes stay with a function, so each launch sets them afresh.
  CUfunction prepare(const KernelCall& launch) {
    const LaunchConfig& config = launch.config;
    CUfunction function = nullptr;
    cuda::require(m_api.cuModuleGetFunction(&function, m_module, launch.symbol.c_str()));
    int staticShared = 0;
    cuda::require(m_api.cuFuncGetAttribute(&staticShared, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, function));
    const uint64_t allowed =
        config.optIn ? std::min<uint64_t>(config.shared, INT32_MAX) : m_device.limits.sharedPerBlock - staticShared;
    // Like most programs, go on to the launch even if opting in is refused.
    m_api.cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, static_cast<int>(allowed));
    m_api.cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT,
                             config.carveout.value_or(-1));
    if (m_device.limits.clusterBlocks != 0)
      m_api.cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED,
                               config.nonPortableCluster ? 1 : 0);
    return function;
  }

  void enqueue(CUfunction function, const KernelCall& launch) const {
    const LaunchConfig& config = launch.asWritten ? *launch.asWritten : launch.config;
    std::vector<CUlaunchAttribute> attributes;
    if (config.cluster && (*config.cluster)[0] != 0) {
      const Dim3& size = *config.cluster;
      attributes.push_back({.id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION});
      attributes.back().value.clusterDim = {narrowed(size[0]), narrowed(size[1]), narrowed(size[2])};
    }
    if (config.cooperative) {
      attributes.push_back({.id = CU_LAUNCH_ATTRIBUTE_COOPERATIVE});
      attributes.back().value.cooperative = 1;
    }
    const CUlaunchConfig request{narrowed(config.grid[0]),
                                 narrowed(config.grid[1]),
                                 narrowed(config.grid[2]),
                                 narrowed(config.block[0]),
                                 narrowed(config.block[1]),
                                 narrowed(config.block[2]),
                                 narrowed(std::min<uint64_t>(config.shared, INT32_MAX / 2)),
                                 nullptr,
                                 attributes.data(),
                                 static_cast<unsigned>(attributes.size())};
    std::vector<void*> parameters;
    parameters.reserve(launch.parameters.size());
    for (const std::string& bytes : launch.parameters) parameters.push_back(const_cast<char*>(bytes.data()));
    cuda::require(m_api.cuLaunchKernelEx(&request, function, parameters.data(), nullptr));
  }

  const cuda::Driver& m_api = cuda::driver();
  cuda::Device m_device;
  OutputCapture m_printed;
  /// They compile while the context starts.
  std::shared_future<cuda::Program> m_gate = std::async(std::launch::async, compileGate, m_device.architecture);
  std::shared_future<cuda::Program> m_compare = std::async(std::launch::async, compileCompare, m_device.architecture);
  CUmodule m_module = nullptr;
  /// What is loaded, when loading it again would change nothing.
  std::string m_statelessImage;
  std::optional<GpuTimer> m_timer;
  std::optional<GpuComparer> m_comparer;
};

}  // namespace

std::unique_ptr<Backend> makeGpuBackend(const cuda::Device& device) { return std::make_unique<GpuBackend>(device); }

}  // namespace launchlab::engine
