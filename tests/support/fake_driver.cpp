// A libcuda.so.1 whose device is this process's memory. It runs the kernels of tests/data/toy/toy.cu, and others do
// nothing. FAKE_DRIVER set to "old" or "no-gpu" makes it refuse to start. With "several" it has three GPUs of one
// model, each 2% slower than the last, and a fourth of another. With "pascal" its GPU has compute capability 6.1.
#include <cuda.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <string>
#include <thread>
#include <vector>

#include "core/engine/run/backend.h"

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name,
// readability-named-parameter, performance-no-int-to-ptr, readability-non-const-parameter)
struct CUfunc_st {
  std::string name;
  unsigned dynamicSharedLimit = 49152;
};
struct CUevent_st {
  double milliseconds = 0;
};

namespace {

std::map<CUdeviceptr, std::vector<char>> allocations;
std::map<std::string, CUfunc_st> functions;
CUresult stickyError = CUDA_SUCCESS;
double deviceClockMilliseconds = 0;
CUdevice currentDevice = 0;
constexpr CUdevice deviceOfAnotherModel = 3;

bool modeIs(const std::string& mode) {
  const char* chosen = std::getenv("FAKE_DRIVER");
  return chosen != nullptr && mode == chosen;
}

bool isAllocated(CUdeviceptr address, size_t bytes) {
  auto after = allocations.upper_bound(address);
  return after != allocations.begin() && (--after, address + bytes <= after->first + after->second.size());
}

CUresult move(void* to, const void* from, size_t bytes, CUdeviceptr deviceSide) {
  if (!isAllocated(deviceSide, bytes)) return CUDA_ERROR_INVALID_VALUE;
  std::memmove(to, from, bytes);
  return stickyError;
}

template <class T>
T argument(void** parameters, int position) {
  return *static_cast<T*>(parameters[position]);
}

/// It knows no tolerance, which leaves more to the host.
void countSameElements(void** parameters) {
  const auto job = argument<launchlab::engine::DeviceComparison>(parameters, 0);
  const size_t size = launchlab::sizeOf(job.type);
  for (size_t i = 0; i < job.count && job.checked == 0; ++i)
    if (std::memcmp(reinterpret_cast<char*>(job.got) + (i * size * job.stride),
                    reinterpret_cast<char*>(job.want) + (i * size * job.stride), size) == 0)
      ++*argument<uint64_t*>(parameters, 1);
}

void runKernel(const std::string& name, long long threads, void** parameters) {
  const auto reach = [&](int position) { return std::min<long long>(threads, argument<int>(parameters, position)); };
  if (name == "scale")
    for (long long i = 0; i < reach(3); ++i)
      argument<float*>(parameters, 0)[i] = argument<float>(parameters, 2) * argument<float*>(parameters, 1)[i];
  if (name == "increment")
    for (long long i = 0; i < reach(2); ++i) argument<int*>(parameters, 0)[i] += argument<int>(parameters, 1);
  if (name == "paint") std::memset(argument<char*>(parameters, 0), argument<int>(parameters, 1), reach(2));
  if (name == "greet") std::printf("hello %d\n", argument<int>(parameters, 0));
  if (name == "misbehave") {
    std::this_thread::sleep_for(std::chrono::milliseconds(argument<long long>(parameters, 2)));
    const CUdeviceptr address = argument<CUdeviceptr>(parameters, 0) + (4 * argument<long long>(parameters, 1));
    const int one = 1;
    if (move(reinterpret_cast<void*>(address), &one, 4, address) != CUDA_SUCCESS)
      stickyError = CUDA_ERROR_ILLEGAL_ADDRESS;
  }
  if (name == "launchlab_compare") countSameElements(parameters);
  if (name == "launchlab_gate") argument<float*>(parameters, 0)[2] = 1980;
}

template <class T, class Value>
CUresult give(T* out, Value value) {
  *out = value;
  return CUDA_SUCCESS;
}

}  // namespace

#undef cuEventElapsedTime
extern "C" {

CUresult cuInit(unsigned) { return modeIs("no-gpu") ? CUDA_ERROR_NO_DEVICE : CUDA_SUCCESS; }
CUresult cuDriverGetVersion(int* version) { return give(version, modeIs("old") ? 11040 : 13000); }
CUresult cuDeviceGetCount(int* count) { return give(count, modeIs("several") ? 4 : 1); }
CUresult cuDeviceGet(CUdevice* device, int ordinal) { return give(device, ordinal); }
CUresult cuDeviceTotalMem(size_t* bytes, CUdevice) { return give(bytes, size_t{4} << 30); }
CUresult cuDevicePrimaryCtxRetain(CUcontext*, CUdevice device) { return give(&currentDevice, device); }
CUresult cuCtxSetCurrent(CUcontext) { return CUDA_SUCCESS; }
CUresult cuStreamSynchronize(CUstream) { return stickyError; }
CUresult cuModuleLoadData(CUmodule*, const void*) { return stickyError; }
CUresult cuModuleUnload(CUmodule) { return CUDA_SUCCESS; }
CUresult cuModuleGetGlobal(CUdeviceptr*, size_t*, CUmodule, const char*) { return CUDA_ERROR_NOT_FOUND; }
CUresult cuFuncGetAttribute(int* value, CUfunction_attribute, CUfunction) { return give(value, 0); }
CUresult cuMemHostAlloc(void** pointer, size_t bytes, unsigned) { return give(pointer, std::calloc(bytes, 1)); }
CUresult cuEventCreate(CUevent* event, unsigned) { return give(event, new CUevent_st); }
CUresult cuEventRecord(CUevent event, CUstream) { return give(&event->milliseconds, deviceClockMilliseconds); }

CUresult cuEventDestroy(CUevent event) {
  delete event;
  return CUDA_SUCCESS;
}

CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent stop) {
  return give(milliseconds, static_cast<float>(stop->milliseconds - start->milliseconds));
}

CUresult cuGetErrorName(CUresult error, const char** name) {
  static const std::map<CUresult, const char*> names{{CUDA_ERROR_INVALID_VALUE, "CUDA_ERROR_INVALID_VALUE"},
                                                     {CUDA_ERROR_OUT_OF_MEMORY, "CUDA_ERROR_OUT_OF_MEMORY"},
                                                     {CUDA_ERROR_ILLEGAL_ADDRESS, "CUDA_ERROR_ILLEGAL_ADDRESS"}};
  return names.contains(error) ? give(name, names.at(error)) : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuDeviceGetName(char* name, int size, CUdevice device) {
  std::snprintf(name, size, "%s", device == deviceOfAnotherModel ? "Other GPU" : "Fake GPU");
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice) {
  if (modeIs("pascal") && attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) return give(value, 6);
  if (modeIs("pascal") && attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR) return give(value, 1);
  static const std::map<CUdevice_attribute, int> values{
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 9},
      {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 4},
      {CU_DEVICE_ATTRIBUTE_CLOCK_RATE, 1980000},
      {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 1024},
      {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X, 1024},
      {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y, 1024},
      {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z, 64},
      {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, 2147483647},
      {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y, 65535},
      {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z, 65535},
      {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, 2048},
      {CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR, 32},
      {CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR, 65536},
      {CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK, 65536},
      {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR, 233472},
      {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK, 49152},
      {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, 232448},
      {CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK, 1024}};
  return give(value, values.contains(attribute) ? values.at(attribute) : 0);
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule, const char* name) {
  functions[name].name = name;
  return give(function, &functions[name]);
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value) {
  if (attribute != CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES) return CUDA_SUCCESS;
  return value > 232448 ? CUDA_ERROR_INVALID_VALUE : give(&function->dynamicSharedLimit, value);
}

CUresult cuLaunchKernelEx(const CUlaunchConfig* config, CUfunction function, void** parameters, void**) {
  const long long block = 1LL * config->blockDimX * config->blockDimY * config->blockDimZ;
  if (block == 0 || block > 1024 || config->gridDimX == 0 || config->sharedMemBytes > function->dynamicSharedLimit)
    return CUDA_ERROR_INVALID_VALUE;
  runKernel(function->name, 1LL * config->gridDimX * config->blockDimX, parameters);
  deviceClockMilliseconds += (0.004 + (1.0 / static_cast<double>(block))) * (1 + (0.02 * currentDevice));
  return CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr* address, size_t bytes) {
  if (stickyError != CUDA_SUCCESS) return stickyError;
  if (bytes > size_t{1} << 30) return CUDA_ERROR_OUT_OF_MEMORY;
  std::vector<char> memory(bytes);
  *address = reinterpret_cast<CUdeviceptr>(memory.data());
  allocations[*address] = std::move(memory);
  return CUDA_SUCCESS;
}

CUresult cuMemFree(CUdeviceptr address) {
  return allocations.erase(address) != 0 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuMemFreeHost(void* pointer) {
  std::free(pointer);
  return CUDA_SUCCESS;
}

CUresult cuMemHostGetDevicePointer(CUdeviceptr* address, void* pointer, unsigned) {
  return give(address, reinterpret_cast<CUdeviceptr>(pointer));
}

CUresult cuMemcpyHtoD(CUdeviceptr to, const void* from, size_t bytes) {
  return move(reinterpret_cast<void*>(to), from, bytes, to);
}
CUresult cuMemcpyDtoH(void* to, CUdeviceptr from, size_t bytes) {
  return move(to, reinterpret_cast<void*>(from), bytes, from);
}
CUresult cuMemcpyDtoD(CUdeviceptr to, CUdeviceptr from, size_t bytes) {
  return cuMemcpyDtoH(reinterpret_cast<void*>(to), from, bytes);
}

CUresult cuMemsetD32(CUdeviceptr to, unsigned word, size_t count) {
  if (!isAllocated(to, count * 4)) return CUDA_ERROR_INVALID_VALUE;
  std::fill_n(reinterpret_cast<unsigned*>(to), count, word);
  return stickyError;
}
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name,
// readability-named-parameter, performance-no-int-to-ptr, readability-non-const-parameter)
