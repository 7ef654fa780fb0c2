#include "app/inject/recorder.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <span>
#include <vector>

#include "app/inject/sites.h"

namespace launchlab::inject {
namespace {
using namespace program::recording;

/// Rows and text that only failures may take, so that a full table does not hide them.
constexpr uint32_t spareRows = 96;
constexpr uint32_t spareEvents = 16;
constexpr uint32_t spareText = 512U << 10U;

Recording* mapped = nullptr;

struct KnownKernel {
  uint64_t key;
  int32_t index;
};
std::array<KnownKernel, 8192> knownKernels;

uint64_t mix(uint64_t hash, uint64_t value) {
  hash = (hash ^ value) * 0x9e37'79b9'7f4a'7c15;
  return hash ^ (hash >> 29U);
}

uint64_t hashOf(std::string_view text) { return std::hash<std::string_view>{}(text); }

template <class Value>
uint64_t hashOfBytes(const Value& value) {
  static_assert(std::has_unique_object_representations_v<Value>);
  return hashOf({reinterpret_cast<const char*>(&value), sizeof value});
}

/// Empty when there is no room.
Text keep(std::string_view text, uint32_t spare) {
  auto& texts = mapped->texts;
  const uint32_t start = texts.size;
  if (start + text.size() + spare > texts.rows.size()) return {};
  text.copy(&texts.rows[start], text.size());
  texts.size += text.size();
  return {start, static_cast<uint32_t>(text.size())};
}

template <size_t Size>
void assign(std::array<char, Size>& field, std::string_view text) {
  field[text.copy(field.data(), Size - 1)] = '\0';
}

Kernel describeKernel(CUfunction function) {
  Kernel kernel{.gpu = currentGpu(), .dynamicSharedLimit = none, .carveout = none};
  if (function == nullptr) return kernel;
  function = functionOf(function);
  const auto read = [&](int32_t& value, CUfunction_attribute attribute) {
    return LAUNCHLAB_ASK(cuFuncGetAttribute, &value, attribute, function);
  };
  if (!read(kernel.registers, CU_FUNC_ATTRIBUTE_NUM_REGS)) return kernel;
  read(kernel.staticShared, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
  read(kernel.maxThreads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
  read(kernel.dynamicSharedLimit, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
  read(kernel.carveout, CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT);
  read(kernel.requiredCluster[0], CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH);
  read(kernel.requiredCluster[1], CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT);
  read(kernel.requiredCluster[2], CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH);
  read(kernel.nonPortableCluster, CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED);
  read(kernel.localBytes, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES);
  for (size_t index = 0, offset = 0, bytes = 0; index < kernel.parameterBytes.size(); ++index) {
    if (!LAUNCHLAB_ASK(cuFuncGetParamInfo, function, index, &offset, &bytes)) break;
    kernel.parameterBytes[index] = bytes;
  }
  return kernel;
}

int32_t findKernel(CUfunction function, CUcontext context, std::string_view symbol, bool failed) {
  // A handle can be reused once its module is unloaded, so the name is part of the key.
  const uint64_t key =
      mix(mix(hashOf(symbol), reinterpret_cast<uintptr_t>(function)), reinterpret_cast<uintptr_t>(context));
  KnownKernel& known = knownKernels[key % knownKernels.size()];
  // A failure asks again, since the program may have changed the kernel's attributes.
  if (const Lock lock; known.key == key && !failed) return known.index;

  Kernel kernel = describeKernel(function);
  if (!failed) kernel.dynamicSharedLimit = none;  // it was enough, and libraries change it often
  kernel.key = mix(mix(hashOf(symbol), hashOfBytes(kernel.parameterBytes)),
                   hashOfBytes(std::array{kernel.gpu, kernel.registers, kernel.staticShared, kernel.maxThreads,
                                          kernel.dynamicSharedLimit, kernel.carveout, kernel.nonPortableCluster}));
  const Lock lock;
  const std::span rows(mapped->kernels.rows.data(), mapped->kernels.size);
  auto index = static_cast<int32_t>(std::ranges::find(rows, kernel.key, &Kernel::key) - rows.begin());
  if (index == std::ssize(rows)) {
    const uint32_t spare = failed ? 0 : spareRows;
    if (rows.size() + spare < mapped->kernels.rows.size()) kernel.symbol = keep(symbol, failed ? 0 : spareText);
    index = kernel.symbol.size != 0 ? mapped->kernels.add(kernel, spare) : none;
  }
  if (!failed) known = {key, index};
  return index;
}

int32_t countRepeat(uint64_t key) {
  const std::span rows(mapped->events.rows.data(), mapped->events.size);
  const auto found = std::ranges::find_if(rows, [&](const Event& row) { return row.key == key; });
  if (found == rows.end()) return none;
  ++found->count;
  return static_cast<int32_t>(found - rows.begin());
}

}  // namespace

bool openRecording() {
  const char* path = std::getenv(pathVariable);
  const int file = path != nullptr ? open(path, O_RDWR | O_CLOEXEC) : -1;
  if (file < 0) return false;
  struct stat info{};
  void* memory = fstat(file, &info) == 0 && info.st_size == sizeof(Recording)
                     ? mmap(nullptr, sizeof(Recording), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                     : MAP_FAILED;
  close(file);
  if (memory == MAP_FAILED) return false;
  mapped = static_cast<Recording*>(memory);
  return mapped->signature == magic;
}

Recording& shared() { return *mapped; }

Lock::Lock() {
  if (pthread_mutex_lock(&mapped->lock) == EOWNERDEAD) pthread_mutex_consistent(&mapped->lock);
}

Lock::~Lock() { pthread_mutex_unlock(&mapped->lock); }

void* driverFunction(const char* name) {
  static void* const driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
  return driver != nullptr ? dlsym(driver, name) : nullptr;
}

CUfunction functionOf(CUfunction handle) {
  int registers = 0;
  if (!LAUNCHLAB_ASK(cuFuncGetAttribute, &registers, CU_FUNC_ATTRIBUTE_NUM_REGS, handle))
    LAUNCHLAB_ASK(cuKernelGetFunction, &handle, reinterpret_cast<CUkernel>(handle));
  return handle;
}

void recordProblem(std::string_view problem) {
  const Lock lock;
  if (mapped->problem.size == 0) mapped->problem = keep(problem, 0);
}

int32_t currentGpu() {
  static std::array<std::atomic<int32_t>, 64> placesFromOne;
  CUdevice device = 0;
  if (!LAUNCHLAB_ASK(cuCtxGetDevice, &device)) device = 0;
  std::atomic<int32_t>& known = placesFromOne[device % placesFromOne.size()];
  if (known != 0) return known - 1;

  Gpu gpu{};
  if (!LAUNCHLAB_ASK(cuDeviceGetName, gpu.name.data(), gpu.name.size() - 1, device)) return none;
  LAUNCHLAB_ASK(cuDeviceTotalMem_v2, &gpu.memoryBytes, device);
  for (size_t attribute = 1; attribute < gpu.attributes.size(); ++attribute)
    LAUNCHLAB_ASK(cuDeviceGetAttribute, &gpu.attributes[attribute], static_cast<CUdevice_attribute>(attribute), device);
  // Processes may number the cards differently. The attributes include the place on the bus.
  const Lock lock;
  const std::span rows(mapped->gpus.rows.data(), mapped->gpus.size);
  auto index = static_cast<int32_t>(std::ranges::find(rows, gpu.attributes, &Gpu::attributes) - rows.begin());
  if (index == std::ssize(rows)) index = mapped->gpus.add(gpu);
  known = index + 1;
  return index;
}

int32_t recordLaunch(CUfunction function, CUcontext context, const char* symbol, const Shape& shape, int error) {
  const int32_t kernel =
      findKernel(function, context, symbol != nullptr && *symbol != '\0' ? symbol : "unnamed", error != 0);
  const Lock lock;
  for (uint64_t slot = mix(mix(hashOfBytes(shape), kernel), error); kernel != none; ++slot) {
    uint16_t& entry = mapped->launchIndex[slot % mapped->launchIndex.size()];
    if (entry == 0) entry = mapped->launches.add({shape, kernel, error}, error != 0 ? 0 : spareRows) + 1;
    if (entry == 0) break;
    LaunchRow& launch = mapped->launches.rows[entry - 1];
    if (launch.kernel != kernel || launch.error != error || launch.shape != shape) continue;
    ++launch.count;
    return entry - 1;
  }
  ++mapped->unlistedLaunches;
  return none;
}

int32_t addSite(std::string_view callers) {
  const Text text = keep(callers, spareText);
  return text.size != 0 ? mapped->sites.add({text}) : none;
}

int32_t recordStep(StepKey step, std::string_view call) {
  assign(step.call, call);
  const Lock lock;
  for (uint64_t slot = hashOfBytes(step);; ++slot) {
    uint16_t& entry = mapped->stepIndex[slot % mapped->stepIndex.size()];
    if (entry == 0) entry = mapped->steps.add({step}) + 1;
    if (entry == 0) break;
    StepRow& row = mapped->steps.rows[entry - 1];
    if (row.key != step) continue;
    ++row.count;
    return entry - 1;
  }
  ++mapped->unlistedSteps;
  return none;
}

int32_t recordEvent(Event event, std::string_view call) {
  std::array<Frame, mostFrames> frames{};
  const std::span<const Frame> callers = walkStack(frames);
  for (const Frame& caller : callers) event.key = mix(event.key, caller.address);
  event.key = mix(mix(event.key, hashOf(call)),
                  hashOfBytes(std::array{static_cast<int32_t>(event.type), event.error, event.launch,
                                         static_cast<int32_t>(event.transfer.destination.place),
                                         static_cast<int32_t>(event.transfer.source.place)}));
  {
    const Lock lock;
    if (const int32_t index = countRepeat(event.key); index != none) return index;
  }
  event.count = 1;
  event.gpu = currentGpu();
  assign(event.call, call);
  if (const char* name = nullptr; LAUNCHLAB_ASK(cuGetErrorName, static_cast<CUresult>(event.error), &name))
    assign(event.errorName, name);
  std::vector<char> room(mostCallerBytes);
  const std::string_view described = describeCallers(callers, room);

  const Lock lock;
  if (const int32_t index = countRepeat(event.key); index != none) return index;
  const bool isGrave = event.type == program::Incident::Type::Fault || event.type == program::Incident::Type::Overrun;
  const bool isDoubt = event.error == 0 && !isGrave;
  const uint32_t spare = isDoubt ? mapped->events.rows.size() / 2 : spareEvents;
  if (mapped->events.size + (isGrave ? 0 : spare) >= mapped->events.rows.size()) {
    if (!isDoubt) ++mapped->unlistedEvents;
    return none;
  }
  event.callers = keep(described, 0);
  return mapped->events.add(event);
}

}  // namespace launchlab::inject
