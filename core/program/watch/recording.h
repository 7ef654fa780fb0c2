#pragma once

#include <pthread.h>

#include <array>
#include <atomic>
#include <cstdint>

#include "core/program/watch/incident.h"

// The memory that a watched program shares with launchlab. It starts as zeros and never grows. It is not a stored
// format: both sides come from one build.
namespace launchlab::program::recording {

inline constexpr const char* pathVariable = "LAUNCHLAB_RECORDING";
/// Where to look for CUPTI, separated by colons.
inline constexpr const char* cuptiFoldersVariable = "LAUNCHLAB_CUPTI_FOLDERS";
inline constexpr uint64_t magic = 0x6c6c'7761'7463'6802;
inline constexpr int32_t none = -1;
inline constexpr size_t mostFrames = 48;
inline constexpr size_t mostCallerBytes = 8192;

/// Writers hold the lock, and finish a row before they count it, so a reader needs none.
template <class Row, uint32_t Capacity>
struct Table {
  std::atomic<uint32_t> size;
  std::array<Row, Capacity> rows;

  /// `none` when fewer than `spare` rows would be left.
  int32_t add(const Row& row, uint32_t spare = 0) {
    const uint32_t index = size;
    if (index + spare >= Capacity) return none;
    rows[index] = row;
    size = index + 1;
    return static_cast<int32_t>(index);
  }
};

/// A part of Recording::texts.
struct Text {
  uint32_t start;
  uint32_t size;
};

struct Gpu {
  std::array<char, 128> name;
  uint64_t memoryBytes;
  /// By CUdevice_attribute.
  std::array<int32_t, 121> attributes;
};

struct Kernel {
  uint64_t key;
  Text symbol;
  int32_t gpu;
  int32_t registers;
  int32_t staticShared;
  int32_t maxThreads;
  int32_t dynamicSharedLimit;
  int32_t carveout;
  std::array<int32_t, 3> requiredCluster;
  int32_t nonPortableCluster;
  int32_t localBytes;
  /// Of the first ones; zero past the last, and where the driver cannot tell.
  std::array<uint16_t, 24> parameterBytes;
};

struct Shape {
  std::array<uint32_t, 3> grid;
  std::array<uint32_t, 3> block;
  std::array<uint32_t, 3> cluster;
  uint32_t cooperative;
  uint64_t shared;

  bool operator==(const Shape&) const = default;
};

struct LaunchRow {
  Shape shape;
  int32_t kernel;
  int32_t error;
  uint64_t count;
  /// How many of them the GPU has given a time for, and the sum of those.
  uint64_t timed;
  uint64_t nanoseconds;
};

struct Event {
  /// Equal for repeats, which are only counted.
  uint64_t key;
  uint64_t count;
  Incident::Type type;
  std::array<char, 64> call;
  int32_t error;
  /// The driver's name for that number.
  std::array<char, 64> errorName;
  int32_t gpu = none;
  int32_t launch = none;
  MemoryCopy transfer;
  uint64_t freeBytes;
  uint64_t heldBytes;
  Incident::Sequel sequel;
  /// For a fault, newest first. `none` stands for a graph, or a launch that is not listed.
  std::array<int32_t, 8> suspects;
  uint32_t suspectCount;
  bool hasMoreSuspects;
  /// What followed showed that it was no mistake.
  bool withdrawn;
  uint32_t argument;
  bool isInsideArgument;
  /// For a fault with one suspect: a bit for each of its 8-byte arguments that was zero, and where it was launched.
  uint32_t zeroArguments;
  int32_t launchSite = none;
  uint64_t value;
  uint64_t pitch;
  /// A line for each caller, innermost first: its address in hexadecimal, a space, and its file if that is a new one.
  Text callers;
};

/// What tells one of the program's calls from its others.
struct StepKey {
  std::array<char, 44> call;
  int32_t error;
  uint64_t bytes;
  uint64_t stream;
  int32_t site = none;
  int32_t launch = none;
  /// Where the device's side of it was allocated.
  int32_t bufferSite = none;
  /// A MemoryCopy::Direction.
  int32_t direction;

  bool operator==(const StepKey&) const = default;
};

struct StepRow {
  StepKey key;
  uint64_t count;
  /// The latest times of its kernel, in a ring.
  uint32_t timed;
  std::array<float, 31> microseconds;
};

struct Site {
  /// As in an Event.
  Text callers;
  /// What was allocated from there, and is not freed yet.
  uint64_t liveAllocations;
  uint64_t liveBytes;
};

/// The first of any process.
struct Crash {
  std::atomic<bool> taken;
  bool hasAddress;
  /// Set last.
  std::atomic<int32_t> signal;
  Pointee pointee;
  /// What is one word further on, since free() reads the word before its pointer.
  Pointee following;
  std::array<char, mostCallerBytes> callers;
};

/// A copy that has begun and not returned.
struct Flight {
  std::atomic<bool> taken;
  /// Its overrun, if one was foreseen.
  int32_t event;
  MemoryCopy transfer;
};

struct Recording {
  uint64_t signature;
  /// Robust, since a process may die holding it.
  pthread_mutex_t lock;
  /// launchlab runs the program itself, so it reads the output through a pipe.
  bool isOwnRun;
  std::atomic<uint32_t> processes;
  std::atomic<int32_t> driverVersion;
  std::atomic<int32_t> runtimeMajor;
  /// Why a process could not be watched.
  Text problem;
  std::atomic<uint64_t> copies;
  std::atomic<uint64_t> allocations;
  std::atomic<uint64_t> graphLaunches;
  std::atomic<uint64_t> unlistedLaunches;
  std::atomic<uint64_t> unlistedEvents;
  std::atomic<uint64_t> unlistedSteps;
  Table<Gpu, 16> gpus;
  Table<Kernel, 2048> kernels;
  Table<LaunchRow, 4096> launches;
  /// A hash table of places in `launches`, counting from 1.
  std::array<uint16_t, 8192> launchIndex;
  Table<Event, 256> events;
  std::array<Flight, 64> flights;
  Table<Site, 2048> sites;
  Table<StepRow, 4096> steps;
  /// As `launchIndex`.
  std::array<uint16_t, 8192> stepIndex;
  Crash crash;
  Table<char, 2U << 20U> texts;
};

}  // namespace launchlab::program::recording
