#pragma once

#include "core/base/finding.h"
#include "core/engine/run/access_log.h"
#include "ui/plots/chart.h"

namespace launchlab {

/// What the map of one array shows.
struct MemoryPicture {
  enum class Colouring : uint8_t { Block, Warp, Thread };

  std::shared_ptr<const engine::AccessLog> log;
  engine::LoggedArray array;
  bool showsWrites = true;
  Colouring colouring = Colouring::Block;
  int64_t slice = 0;
  /// Those of the chosen thread.
  std::vector<int64_t> chosenElements;
  /// Those of the access that is drawn under the map.
  std::vector<int64_t> warpElements;
  /// One that names an element of this array.
  std::optional<Finding> finding;

  /// Who is drawn at an element, which may be outside the array.
  [[nodiscard]] engine::Touch touchAt(int64_t element) const;
};

/// A small shared array has a column for each bank.
ElementLayout layoutOf(const engine::LoggedArray& array);

Chart memoryChart(const MemoryPicture& picture);

/// "thread (3, 1) of block 7"
QString nameOfThread(const engine::AccessLog& log, uint64_t block, uint64_t thread);
/// "tile[2][5]", or "out[1000]" past its end.
QString nameOfElement(const engine::LoggedArray& array, int64_t element);

}  // namespace launchlab
