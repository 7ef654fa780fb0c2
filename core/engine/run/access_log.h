#pragma once

#include <array>
#include <optional>
#include <vector>

#include "core/base/dim3.h"
#include "core/engine/run/touch_map.h"
#include "core/experiment/data/array.h"
#include "core/experiment/data/bit_set.h"

namespace launchlab::engine {

/// Which launch, array and thread to follow through a simulated run.
struct AccessQuery {
  int launch = 0;
  /// Empty asks only for the warp's accesses, which is quicker.
  std::string array;
  /// By number, x fastest. A shared array is this block's, and a local one this thread's.
  uint64_t block = 0;
  uint32_t thread = 0;

  bool operator==(const AccessQuery&) const = default;
};

struct LoggedArray {
  enum class Space : uint8_t { Global, Shared, Local };

  std::string name;
  Space space = Space::Global;
  uint32_t elementBytes = 1;
  experiment::Shape shape;
};

struct SourceLine {
  std::string file;
  /// Zero in a library's code.
  int line = 0;
};

struct Overrun {
  /// Negative, or past the end.
  int64_t index = 0;
  Touch touch;
  bool writes = false;
};

/// One load, store or atomic of one warp.
struct WarpAccess {
  /// Indexes AccessLog::arrays, and AccessLog::lines.
  uint32_t array = 0;
  uint32_t line = 0;
  bool writes = false;
  bool isAtomic = false;
  /// For each lane.
  uint32_t bytes = 0;
  uint32_t activeLanes = 0;
  /// In bytes from the array's start.
  std::array<int64_t, warpSize> offsets{};
  /// One row of a bulk copy, which may have any length and meets no bank conflict.
  bool isBulk = false;

  [[nodiscard]] bool isActive(size_t lane) const { return ((activeLanes >> lane) & 1) != 0; }
};

/// Who touched what in one launch.
struct AccessLog {
  Dim3 grid{};
  Dim3 block{};
  /// Every array that the launch used.
  std::vector<LoggedArray> arrays;
  std::vector<SourceLine> lines;
  /// The time ran out, or a fault ended it, before the last block.
  bool isCutShort = false;

  /// Of the query's array.
  TouchMap writers;
  TouchMap readers;
  /// By this launch or anything before it.
  experiment::BitSet neverWritten;
  experiment::BitSet readUndefined;
  /// The first few thousand indices, in order.
  std::vector<Overrun> overruns;

  /// Of the query's warp, in the order made. A long loop's later rounds are left out.
  std::vector<WarpAccess> accesses;
  bool hasEveryAccess = true;

  /// Null when the launch did not use it.
  [[nodiscard]] const LoggedArray* findArray(const std::string& name) const {
    for (const LoggedArray& array : arrays)
      if (array.name == name) return &array;
    return nullptr;
  }
};

}  // namespace launchlab::engine
