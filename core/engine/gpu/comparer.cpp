#include "core/engine/gpu/comparer.h"

#include "core/engine/gpu/own_kernels.h"
#include "core/engine/gpu/timer.h"

namespace launchlab {
namespace {

constexpr unsigned threadsPerBlock = 256;

}  // namespace

GpuComparer::GpuComparer(const Device& device, const Program& compare)
    : m_blocks(device.sms * device.limits.threadsPerSm / threadsPerBlock), m_module(loadModule(compare)) {
  require(driver().cuModuleGetFunction(&m_kernel, m_module, compareKernel));
  require(driver().cuMemAlloc(&m_tally, sizeof(ComparisonTally)));
}

GpuComparer::~GpuComparer() {
  driver().cuMemFree(m_tally);
  driver().cuModuleUnload(m_module);
}

std::optional<uint64_t> GpuComparer::countIfAllPass(DeviceComparison comparison) {
  const Driver& api = driver();
  ComparisonTally tally;
  require(api.cuMemsetD32(m_tally, 0, sizeof tally / 4));
  std::array<void*, 2> parameters{&comparison, &m_tally};
  const CUlaunchConfig config{m_blocks, 1, 1, threadsPerBlock, 1, 1};
  require(api.cuLaunchKernelEx(&config, m_kernel, parameters.data(), nullptr));
  require(api.cuMemcpyDtoH(&tally, m_tally, sizeof tally));
  return tally.passed + tally.unchecked == comparison.count ? std::optional(tally.passed) : std::nullopt;
}

}  // namespace launchlab
