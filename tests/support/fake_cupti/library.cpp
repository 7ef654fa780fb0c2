// Stands in for both CUPTI and the driver under a watched program: it passes calls on, and describes a card.
// FAKE_CUPTI_ERROR makes it refuse to subscribe.
#include "tests/support/fake_cupti/library.h"

#include <dlfcn.h>

#include <atomic>
#include <cerrno>
#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

namespace cupti = launchlab::cupti;

#if __has_include(<cupti.h>)
#include <cupti.h>
static_assert(offsetof(cupti::Call, name) == offsetof(CUpti_CallbackData, functionName));
static_assert(offsetof(cupti::Call, parameters) == offsetof(CUpti_CallbackData, functionParams));
static_assert(offsetof(cupti::Call, result) == offsetof(CUpti_CallbackData, functionReturnValue));
static_assert(offsetof(cupti::Call, symbol) == offsetof(CUpti_CallbackData, symbolName));
static_assert(offsetof(cupti::Call, context) == offsetof(CUpti_CallbackData, context));
static_assert(+cupti::DriverApi == +CUPTI_CB_DOMAIN_DRIVER_API && +cupti::RuntimeApi == +CUPTI_CB_DOMAIN_RUNTIME_API);
static_assert(cupti::alreadySubscribed == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED);
static_assert(offsetof(cupti::DriverLaunch, stream) == offsetof(cuLaunchKernel_params, hStream));
static_assert(offsetof(cupti::DriverLaunchEx, function) == offsetof(cuLaunchKernelEx_params, f));
static_assert(offsetof(cupti::Copy, bytes) == offsetof(cuMemcpyHtoD_v2_params, ByteCount));
static_assert(offsetof(cupti::AllocatePitch, height) == offsetof(cuMemAllocPitch_v2_params, Height));
static_assert(offsetof(cupti::KernelAttribute, value) == offsetof(cuKernelSetAttribute_params, val));
static_assert(offsetof(cupti::RuntimeLaunch, shared) == offsetof(cudaLaunchKernel_v7000_params, sharedMem));
static_assert(offsetof(cupti::RuntimeCopy, kind) == offsetof(cudaMemcpy_v3020_params, kind));
static_assert(offsetof(cupti::Call, correlation) == offsetof(CUpti_CallbackData, correlationId));
static_assert(offsetof(cupti::DriverLaunch, arguments) == offsetof(cuLaunchKernel_params, kernelParams));
static_assert(offsetof(cupti::DriverLaunchEx, arguments) == offsetof(cuLaunchKernelEx_params, kernelParams));
static_assert(offsetof(cupti::AsyncCopy, stream) == offsetof(cuMemcpyHtoDAsync_v2_params, hStream));
static_assert(offsetof(cupti::Copy2D, stream) == offsetof(cudaMemcpy2DAsync_v3020_params, stream));
static_assert(offsetof(cupti::Memset, stream) == offsetof(cudaMemsetAsync_v3020_params, stream));
static_assert(cupti::concurrentKernel == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
static_assert(cupti::alsoUnfinished == CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
static_assert(offsetof(cupti::KernelActivity, end) == offsetof(CUpti_ActivityKernel9, end));
static_assert(offsetof(cupti::KernelActivity, correlation) == offsetof(CUpti_ActivityKernel9, correlationId));
static_assert(cupti::Resource == static_cast<uint32_t>(CUPTI_CB_DOMAIN_RESOURCE));
static_assert(cupti::moduleLoaded == CUPTI_CBID_RESOURCE_MODULE_LOADED);
static_assert(offsetof(cupti::ResourceEvent, module) == offsetof(CUpti_ResourceData, resourceDescriptor));
static_assert(offsetof(cupti::LoadedModule, cubin) == offsetof(CUpti_ModuleResourceData, pCubin));
static_assert(offsetof(cupti::DriverLaunch, extra) == offsetof(cuLaunchKernel_params, extra));
static_assert(offsetof(cupti::DriverLaunchEx, extra) == offsetof(cuLaunchKernelEx_params, extra));
#endif

namespace {

cupti::Callback listener = nullptr;
cupti::LendBuffer lendBuffer = nullptr;
cupti::TakeBuffer takeBuffer = nullptr;
/// Every kernel takes 12.5 µs.
std::vector<cupti::KernelActivity> activities;
std::mutex activitiesMutex;

void handOverActivities() {
  uint8_t* buffer = nullptr;
  size_t bytes = 0;
  size_t mostRecords = 0;
  lendBuffer(&buffer, &bytes, &mostRecords);
  takeBuffer(nullptr, 0, buffer, bytes, bytes);
  activities.clear();
}

void addActivity(const cupti::KernelActivity& activity) {
  const std::scoped_lock lock(activitiesMutex);
  if (activities.size() == 256) handOverActivities();
  activities.push_back(activity);
}

uint32_t idOf(const char* name) {
  static std::mutex mutex;
  static std::map<const char*, uint32_t> ids;
  const std::scoped_lock lock(mutex);
  return ids.try_emplace(name, ids.size()).first->second;
}

}  // namespace

void launchlab::test::startFakeCuda() {
  const char* path = std::getenv("CUDA_INJECTION64_PATH");
  if (void* library = path != nullptr ? dlopen(path, RTLD_NOW) : nullptr)
    reinterpret_cast<int (*)()>(dlsym(library, "InitializeInjection"))();
}

void launchlab::test::announceCall(const char* name, const void* parameters, const int* result, const char* symbol) {
  cupti::Call call{result != nullptr ? 1U : 0U, name, parameters, result, symbol};
  if (takeBuffer != nullptr && result != nullptr && *result == 0 && std::strcmp(name, "cudaLaunchKernel") == 0) {
    static std::atomic<uint32_t> launches = 0;
    call.correlation = ++launches;
    addActivity({.kind = cupti::concurrentKernel, .start = 500, .end = 13'000, .correlation = call.correlation});
  }
  if (listener == nullptr) return;
  // Allocating, or waiting for another thread to set up a static, may change errno, and the watcher would be blamed.
  const int before = errno;
  const uint32_t id = idOf(name);
  errno = before;
  listener(nullptr, std::strncmp(name, "cuda", 4) == 0 ? cupti::RuntimeApi : cupti::DriverApi, id, &call);
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name, readability-named-parameter)
// These go by other names here, so that they do not clash with CUPTI's own declarations.
int subscribe(void**, cupti::Callback callback, void*) asm("cuptiSubscribe");
int subscribe(void**, cupti::Callback callback, void*) {
  if (const char* error = std::getenv("FAKE_CUPTI_ERROR")) return std::stoi(error);
  listener = callback;
  return 0;
}
int enableDomain() asm("cuptiEnableDomain");
int enableDomain() { return 0; }
int enableActivity() asm("cuptiActivityEnable");
int enableActivity() { return 0; }
int registerBuffers(cupti::LendBuffer lend, cupti::TakeBuffer take) asm("cuptiActivityRegisterCallbacks");
int registerBuffers(cupti::LendBuffer lend, cupti::TakeBuffer take) {
  lendBuffer = lend;
  takeBuffer = take;
  return 0;
}
int nextActivity(uint8_t*, size_t, cupti::KernelActivity** record) asm("cuptiActivityGetNextRecord");
int nextActivity(uint8_t*, size_t, cupti::KernelActivity** record) {
  *record = *record == nullptr ? activities.data() : *record + 1;
  return *record == activities.data() + activities.size() ? 1 : 0;
}
int flushActivities() asm("cuptiActivityFlushAll");
int flushActivities() {
  const std::scoped_lock lock(activitiesMutex);
  handOverActivities();
  return 0;
}

extern "C" CUresult cuFuncGetParamInfo(CUfunction, size_t index, size_t* offset, size_t* bytes) {
  *offset = 0;
  *bytes = sizeof(void*);
  return index == 0 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuDriverGetVersion(int* version) {
  *version = 13000;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char* name, int size, CUdevice) {
  std::strncpy(name, "Fake card", size);
  return CUDA_SUCCESS;
}

CUresult cuGetErrorName(CUresult error, const char** name) {
  *name = error == CUDA_ERROR_ILLEGAL_ADDRESS ? "CUDA_ERROR_ILLEGAL_ADDRESS" : "CUDA_ERROR_OUT_OF_MEMORY";
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice) {
  static const std::map<int, int> h100{{1, 1024},    {2, 1024},  {3, 1024},   {4, 64},      {5, 2147483647},
                                       {6, 65535},   {7, 65535}, {8, 49152},  {12, 65536},  {16, 132},
                                       {39, 2048},   {75, 9},    {82, 65536}, {81, 233472}, {95, 1},
                                       {97, 232448}, {106, 32},  {111, 1024}};
  *value = h100.contains(attribute) ? h100.at(attribute) : 0;
  return CUDA_SUCCESS;
}

CUresult cuFuncGetAttribute(int* value, CUfunction_attribute attribute, CUfunction) {
  static const std::map<int, int> kernel{{CU_FUNC_ATTRIBUTE_NUM_REGS, 24},
                                         {CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 1024},
                                         {CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 49152},
                                         {CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT, -1}};
  *value = kernel.contains(attribute) ? kernel.at(attribute) : 0;
  return CUDA_SUCCESS;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name, readability-named-parameter)
