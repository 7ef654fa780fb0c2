#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace launchlab::program {

/// What a pointer pointed to.
struct Pointee {
  /// `Host` is readable memory of no known array, and `Variable` a __device__ or __constant__ one.
  enum class Place : uint8_t { Unknown, Device, Freed, Variable, Managed, Pinned, Heap, Stack, Host, Nowhere };
  Place place = Place::Unknown;
  uint64_t address = 0;
  /// How far into its allocation it points.
  uint64_t offset = 0;
  /// From the pointer to the end of the allocation, or of readable memory for `Stack` and `Host`. Zero if not known.
  uint64_t room = 0;

  [[nodiscard]] bool isPageable() const {
    return place == Place::Heap || place == Place::Stack || place == Place::Host;
  }
  bool operator==(const Pointee&) const = default;
};

/// A copy. An allocation has only its size, and a memset or a free has no source.
struct MemoryCopy {
  enum class Direction : uint8_t { Unstated, Upload, Download, OnDevice };
  Direction direction = Direction::Unstated;
  uint64_t bytes = 0;
  Pointee destination;
  Pointee source;

  [[nodiscard]] const Pointee& hostSide() const { return direction == Direction::Download ? destination : source; }
  [[nodiscard]] const Pointee& deviceSide() const { return direction == Direction::Download ? source : destination; }
  bool operator==(const MemoryCopy&) const = default;
};

/// A call of a watched program that failed or looks wrong.
struct Incident {
  /// `Dangling`: a launch is given freed memory. `Crash` is the host's, with what it touched as the transfer's source.
  enum class Type : uint8_t {
    Call,
    Launch,
    OptIn,
    Allocation,
    Free,
    Copy,
    Overrun,
    ShortCopy,
    Fault,
    Dangling,
    MemsetValue,
    Pitch,
    Crash,
    Leak
  };
  /// `Unchecked`: only cudaGetLastError could have told the program, and did not. `Recovered`: the same allocation
  /// succeeded later. `Died`: the call never returned.
  enum class Sequel : uint8_t { None, Unchecked, Recovered, Died };

  Type type = Type::Call;
  /// "cudaMemcpy"
  std::string call;
  /// By the runtime's name; empty when CUDA said nothing.
  std::string error;
  uint64_t count = 1;
  Sequel sequel = Sequel::None;
  /// Places in the trace's lists.
  std::optional<uint64_t> gpu;
  std::optional<uint64_t> launch;
  MemoryCopy transfer;
  /// For an allocation: what the card had free, and what the process held.
  uint64_t freeBytes = 0;
  uint64_t heldBytes = 0;
  /// For a fault: the launches since the last good synchronisation, newest first, and whether there were others.
  std::vector<uint64_t> suspects;
  bool hasOtherSuspects = false;
  /// The first suspect's argument, counting from 1, that is or holds the transfer's source. Zero for none.
  uint64_t argument = 0;
  bool isInsideArgument = false;
  /// A memset's value, the pitch that a copy was given, or a crash's signal.
  uint64_t value = 0;
  /// The allocation's own.
  uint64_t pitch = 0;
  /// Where the program made the call; empty without debug information.
  std::string file;
  uint64_t line = 0;

  bool operator==(const Incident&) const = default;
};

}  // namespace launchlab::program
