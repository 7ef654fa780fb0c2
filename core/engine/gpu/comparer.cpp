#include "core/engine/gpu/comparer.h"

#include "core/engine/gpu/own_kernels.h"
#include "core/engine/gpu/timer.h"

namespace launchlab::engine {
namespace {

constexpr unsigned threadsPerBlock = 256;

}  // namespace

GpuComparer::GpuComparer(const cuda::Device& device, const cuda::Program& compare)
    : m_blocks(device.sms * device.limits.threadsPerSm / threadsPerBlock), m_module(loadModule(compare)) {
  cuda::require(cuda::driver().cuModuleGetFunction(&m_kernel, m_module, compareKernel));
  cuda::require(cuda::driver().cuMemAlloc(&m_tally, sizeof(ComparisonTally)));
}

GpuComparer::~GpuComparer() {
  cuda::driver().cuMemFree(m_tally);
  cuda::driver().cuModuleUnload(m_module);
}

std::optional<uint64_t> GpuComparer::countIfAllPass(DeviceComparison comparison) {
  const cuda::Driver& api = cuda::driver();
  ComparisonTally tally;
  cuda::require(api.cuMemsetD32(m_tally, 0, sizeof tally / 4));
  std::array<void*, 2> parameters{&comparison, &m_tally};
  const CUlaunchConfig config{m_blocks, 1, 1, threadsPerBlock, 1, 1};
  cuda::require(api.cuLaunchKernelEx(&config, m_kernel, parameters.data(), nullptr));
  cuda::require(api.cuMemcpyDtoH(&tally, m_tally, sizeof tally));
  return tally.passed + tally.unchecked == comparison.count ? std::optional(tally.passed) : std::nullopt;
}

}  // namespace launchlab::engine
