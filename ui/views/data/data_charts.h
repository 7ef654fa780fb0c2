#pragma once

#include "ui/model/buffer_contents.h"
#include "ui/plots/chart.h"

namespace launchlab {

/// One side of one channel of a buffer.
struct DataSlice {
  std::shared_ptr<const BufferContents> contents;
  BufferContents::Side side = BufferContents::Side::Values;
  size_t channel = 0;

  [[nodiscard]] std::optional<experiment::Number> at(uint64_t cell) const { return contents->at(side, cell, channel); }
  [[nodiscard]] QString textAt(uint64_t cell) const;
  /// "out[2][5] = 3"
  [[nodiscard]] QString describe(uint64_t cell) const;
  [[nodiscard]] QString title() const;

  bool operator==(const DataSlice&) const = default;
};

/// The values and their reference share one scale.
Chart dataImage(const DataSlice& slice);
/// A long buffer is drawn by the least and greatest of each stretch, so that no spike is lost. The values are
/// drawn over their reference.
Chart dataCurve(const DataSlice& slice);

}  // namespace launchlab
