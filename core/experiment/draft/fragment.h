#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace launchlab::experiment {

/// Values for names that a fragment does not define: one number, or the axes of a dim3.
using GivenValues = std::map<std::string, std::vector<int64_t>>;

struct FragmentValue {
  /// Nothing when it depends on a name that the fragment does not define.
  std::optional<uint64_t> value;
  /// Its formula.
  std::string written;
};

struct FragmentLaunch {
  std::string kernel;
  std::array<FragmentValue, 3> grid;
  std::array<FragmentValue, 3> block;
  FragmentValue shared;
  bool optIn = false;
  std::vector<std::string> unknownNames;
};

/// Bytes, which may rest on names that the fragment leaves out.
struct FragmentSize {
  std::set<std::string> unknownNames;
  /// With those names small, middling and large.
  std::array<int64_t, 3> samples{};
  std::string formula;

  bool operator==(const FragmentSize&) const = default;
};

/// A kernel can reach those from Pinned on.
enum class MemorySpace : uint8_t { Unknown, Stack, Heap, Pinned, Device, Managed, Symbol };

struct FragmentPointer {
  MemorySpace space = MemorySpace::Unknown;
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

  [[nodiscard]] bool isPageable() const { return space == MemorySpace::Heap || space == MemorySpace::Stack; }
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

struct Fragment {
  std::vector<FragmentLaunch> launches;
  std::vector<MemoryCall> memoryCalls;
};

/// Reads a few lines of host code, with or without functions around them.
Fragment readFragment(std::string_view code, const GivenValues& given);

}  // namespace launchlab::experiment
