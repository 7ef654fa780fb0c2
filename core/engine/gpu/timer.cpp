#include "core/engine/gpu/timer.h"

#include <array>
#include <atomic>

#include "core/engine/gpu/own_kernels.h"

namespace launchlab::engine {
namespace {

constexpr double throttledBelow = 0.75;
/// A profiler or CUDA_LAUNCH_BLOCKING makes the host wait for the gate, which can then never be opened in time.
constexpr int mostTimesGivenUp = 3;

}  // namespace

struct GpuTimer::GateState {
  std::atomic<int> open;
  int gaveUp;
  float clockMhz;
};

CUmodule loadModule(const cuda::Program& program) {
  CUmodule module = nullptr;
  CUresult status = program.cubin.empty() ? CUDA_ERROR_NO_BINARY_FOR_GPU
                                          : cuda::driver().cuModuleLoadData(&module, program.cubin.data());
  if (status == CUDA_ERROR_NO_BINARY_FOR_GPU) status = cuda::driver().cuModuleLoadData(&module, program.ptx.c_str());
  cuda::require(status);
  return module;
}

GpuTimer::GpuTimer(const cuda::Device& device, const cuda::Program& gate)
    : m_device(device), m_module(loadModule(gate)) {
  const cuda::Driver& api = cuda::driver();
  cuda::require(api.cuModuleGetFunction(&m_gate, m_module, gateKernel));
  cuda::require(api.cuMemHostAlloc(reinterpret_cast<void**>(&m_state), sizeof(GateState), CU_MEMHOSTALLOC_DEVICEMAP));
  cuda::require(api.cuEventCreate(&m_start, CU_EVENT_DEFAULT));
  cuda::require(api.cuEventCreate(&m_stop, CU_EVENT_DEFAULT));
}

// NOLINTNEXTLINE(bugprone-exception-escape): the constructor has loaded the driver, so asking again cannot throw
GpuTimer::~GpuTimer() {
  const cuda::Driver& api = cuda::driver();
  api.cuMemFree(m_flushBuffer);
  api.cuEventDestroy(m_start);
  api.cuEventDestroy(m_stop);
  api.cuMemFreeHost(m_state);
  api.cuModuleUnload(m_module);
}

void GpuTimer::flushCache() {
  const size_t words = std::max<size_t>(m_device.l2Bytes, 1 << 20) / 4;
  if (m_flushBuffer == 0) cuda::require(cuda::driver().cuMemAlloc(&m_flushBuffer, words * 4));
  cuda::require(cuda::driver().cuMemsetD32(m_flushBuffer, 0, words));
}

void GpuTimer::closeGate() {
  m_state->open = 0;
  CUdeviceptr state = 0;
  cuda::require(cuda::driver().cuMemHostGetDevicePointer(&state, m_state, 0));
  std::array<void*, 1> parameters{&state};
  const CUlaunchConfig oneThread{1, 1, 1, 1, 1, 1};
  cuda::require(cuda::driver().cuLaunchKernelEx(&oneThread, m_gate, parameters.data(), nullptr));
}

TimeSample GpuTimer::time(const std::function<void()>& enqueue, CacheState cache) {
  const cuda::Driver& api = cuda::driver();
  if (cache == CacheState::Cold) flushCache();
  cuda::require(api.cuStreamSynchronize(nullptr));
  const bool useGate = m_timesGivenUp < mostTimesGivenUp;
  if (useGate) closeGate();
  cuda::require(api.cuEventRecord(m_start, nullptr));
  enqueue();
  cuda::require(api.cuEventRecord(m_stop, nullptr));
  m_state->open = 1;
  cuda::require(api.cuStreamSynchronize(nullptr));

  float milliseconds = 0;
  cuda::require(api.eventElapsedTime(&milliseconds, m_start, m_stop));
  if (!useGate) return {milliseconds * 1e3, false, false};
  m_timesGivenUp = m_state->gaveUp != 0 ? m_timesGivenUp + 1 : 0;
  return {milliseconds * 1e3, m_state->clockMhz < throttledBelow * m_device.clockMhz, m_state->gaveUp == 0};
}

}  // namespace launchlab::engine
