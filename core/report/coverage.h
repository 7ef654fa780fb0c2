#pragma once

#include "core/experiment/plan.h"

namespace launchlab::report {

/// What a kernel is assumed to give each piece of a buffer. A row is one index of the outermost axis.
enum class Mapping : uint8_t { ThreadPerElement, ThreadPerRow, BlockPerElement, BlockPerRow };

/// "a thread for each element"
const char* nameOf(Mapping mapping);
/// Rows are offered only where they differ from elements.
std::vector<Mapping> mappingsFor(const experiment::BufferPlan& buffer);

/// A grid laid over a buffer. It rests on an assumed mapping, since only a run shows what the kernel does.
struct Coverage {
  std::string buffer;
  Mapping mapping = Mapping::ThreadPerElement;
  /// In elements or rows, x first.
  Dim3 data{};
  Dim3 perBlock{};
  Dim3 grid{};
  /// The grid and the data are each counted in one line, whatever their shapes.
  bool flat = false;

  [[nodiscard]] bool byRows() const { return mapping == Mapping::ThreadPerRow || mapping == Mapping::BlockPerRow; }
  [[nodiscard]] bool byBlocks() const { return mapping >= Mapping::BlockPerElement; }
  [[nodiscard]] Dim3 reach() const;
  [[nodiscard]] uint64_t covered() const;
  [[nodiscard]] uint64_t uncovered() const { return volume(data) - covered(); }
  /// The threads or blocks that lie past the data's edges.
  [[nodiscard]] uint64_t overhang() const;
};

Coverage coverageOf(const experiment::BufferPlan& buffer, const LaunchConfig& config, Mapping mapping);

/// The one that the launch's size fits best, among its own buffers. Nothing when it is given none.
std::optional<Coverage> likeliestCoverage(const experiment::Plan& plan, const experiment::LaunchPlan& launch,
                                          const LaunchConfig& config);
Coverage likeliestCoverage(const experiment::BufferPlan& buffer, const LaunchConfig& config);

}  // namespace launchlab::report
