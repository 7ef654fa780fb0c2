#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <set>
#include <string>

/// What a pasted fragment does with memory, as far as its text shows.
namespace launchlab::experiment {

/// Bytes, which may rest on names that the fragment leaves out.
struct FragmentSize {
  std::set<std::string> unknownNames;
  /// With those names small, middling and large.
  std::array<int64_t, 3> samples{};
  std::string formula;

  bool operator==(const FragmentSize&) const = default;
};

struct FragmentPointer {
  /// `Mapped` memory, pinned or managed, serves on both sides.
  enum class Space : uint8_t { Unknown, Heap, Stack, Mapped, Device };
  Space space = Space::Unknown;
  std::string written;
  /// The name of what it points into.
  std::string array;
  /// From it to the end of that.
  std::optional<FragmentSize> room;
  /// Zero when it is not known.
  int64_t elementBytes = 0;
  /// A plain name for the array's start, and so no piece of it.
  bool isWhole = false;
  /// As in &d_x.
  bool pointsToPointer = false;

  [[nodiscard]] bool isPageable() const { return space == Space::Heap || space == Space::Stack; }
  bool operator==(const FragmentPointer&) const = default;
};

struct MemoryCall {
  /// `Copy` leaves its direction to CUDA. `Argument` is a pointer that a kernel is given.
  enum class Kind : uint8_t { Allocation, Upload, Download, OnDevice, Copy, Set, Argument };
  Kind kind = Kind::Copy;
  /// The function, or the kernel.
  std::string name;
  /// For an allocation, the host array that stands in its pointer's place, if one does.
  FragmentPointer to;
  FragmentPointer from;
  std::optional<FragmentSize> bytes;
  /// For an allocation, the device memory that is known to be held already.
  uint64_t held = 0;

  bool operator==(const MemoryCall&) const = default;
};

}  // namespace launchlab::experiment
