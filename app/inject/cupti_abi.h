#pragma once

#include <cuda.h>

#include <array>
#include <cstdint>

// The little of CUPTI's interface that is used, which is the same in CUDA 12 and 13. It is declared here because many
// installations lack CUPTI's headers. tests/support/fake_cupti/ compares it with them where they exist.
namespace launchlab::cupti {

enum Domain : uint32_t { DriverApi = 1, RuntimeApi = 2, Resource = 3 };  // NOLINT(performance-enum-size)
inline constexpr int alreadySubscribed = 39;

struct Call {
  uint32_t isExit;
  const char* name;
  const void* parameters;
  const void* result;
  const char* symbol;
  CUcontext context;
  uint32_t contextNumber;
  uint64_t* userData;
  uint32_t correlation;
};

inline constexpr uint32_t moduleLoaded = 6;

struct LoadedModule {
  uint32_t number;
  size_t bytes;
  const char* cubin;
};

/// What a callback is given in a Call's place, in that domain.
struct ResourceEvent {
  CUcontext context;
  CUstream stream;
  const LoadedModule* module;
};

using Callback = void (*)(void* user, Domain domain, uint32_t id, const Call* call);
using Subscribe = int (*)(void** subscriber, Callback callback, void* user);
using EnableDomain = int (*)(uint32_t enable, void* subscriber, Domain domain);

inline constexpr uint32_t concurrentKernel = 10;
inline constexpr uint32_t alsoUnfinished = 1;

/// How every version of the record starts.
struct KernelActivity {
  uint32_t kind;
  std::array<uint32_t, 3> settings;
  /// In nanoseconds.
  uint64_t start;
  uint64_t end;
  std::array<uint32_t, 15> shape;
  uint32_t correlation;
};

using LendBuffer = void (*)(uint8_t** buffer, size_t* bytes, size_t* mostRecords);
using TakeBuffer = void (*)(CUcontext context, uint32_t stream, uint8_t* buffer, size_t bytes, size_t filled);
using RegisterBuffers = int (*)(LendBuffer lend, TakeBuffer take);
using EnableActivity = int (*)(uint32_t kind);
using NextActivity = int (*)(uint8_t* buffer, size_t filled, KernelActivity** record);
using FlushActivities = int (*)(uint32_t flags);

// A call's parameters are a struct of its arguments. These are the leading ones.

struct DriverLaunch {
  CUfunction function;
  std::array<uint32_t, 3> grid;
  std::array<uint32_t, 3> block;
  uint32_t shared;
  CUstream stream;
  void** arguments;
  /// A cooperative launch lacks it.
  void** extra;
};

struct DriverLaunchEx {
  const CUlaunchConfig* config;
  CUfunction function;
  void** arguments;
  void** extra;
};

struct LoadCode {
  void* const* handle;
  const char* imageOrPath;
};

struct RuntimeLaunch {
  const void* function;
  std::array<uint32_t, 3> grid;
  std::array<uint32_t, 3> block;
  void** arguments;
  size_t shared;
};

struct RuntimeLaunchConfig {
  std::array<uint32_t, 3> grid;
  std::array<uint32_t, 3> block;
  size_t shared;
};

struct Copy {
  uint64_t destination;
  uint64_t source;
  size_t bytes;
};

struct RuntimeCopy {
  Copy copy;
  uint32_t kind;
};

struct AsyncCopy {
  Copy copy;
  CUstream stream;
};

struct Copy2D {
  uint64_t destination;
  size_t destinationPitch;
  uint64_t source;
  size_t sourcePitch;
  size_t width;
  size_t height;
  uint32_t kind;
  /// Only the asynchronous one has it.
  CUstream stream;
};

struct Memset {
  uint64_t destination;
  int value;
  size_t bytes;
  /// Only the asynchronous one has it.
  CUstream stream;
};

struct Allocate {
  const uint64_t* address;
  size_t bytes;
};

struct AllocatePitch {
  const uint64_t* address;
  const size_t* pitch;
  size_t width;
  size_t height;
};

struct FunctionAttribute {
  CUfunction function;
  CUfunction_attribute attribute;
  int value;
};

struct KernelAttribute {
  CUfunction_attribute attribute;
  int value;
};

struct GraphLaunch {
  CUgraphExec graph;
  CUstream stream;
};

}  // namespace launchlab::cupti
