#pragma once

#include "core/engine/sweep/sweep_result.h"
#include "core/experiment/check/setup.h"

namespace launchlab::engine {

/// Every combination of the axes' values that `where` allows. A point's number counts through them, last axis fastest.
class SweepSpace {
 public:
  /// From [sweep], or sensible block shapes where there is none. Throws an InputError.
  SweepSpace(const experiment::Setup& setup, std::optional<int> launch);

  [[nodiscard]] const std::vector<SweepAxis>& axes() const { return m_axes; }
  /// The conditions, as written.
  [[nodiscard]] std::vector<std::string> where() const;
  /// Changes that every point needs, such as a grid that must follow the block.
  [[nodiscard]] const Edits& commonEdits() const { return m_commonEdits; }

  /// Before `where` drops any.
  [[nodiscard]] uint64_t combinations() const { return m_combinations; }
  [[nodiscard]] std::vector<experiment::Scalar> valuesOf(uint64_t number) const;
  /// Nothing when a value is not on its axis.
  [[nodiscard]] std::optional<uint64_t> numberOf(const std::vector<experiment::Scalar>& values) const;
  /// Throws an InputError when a condition cannot be worked out.
  [[nodiscard]] bool allows(uint64_t number) const;

 private:
  experiment::Experiment m_experiment;
  cuda::Device m_device;
  int m_launch = 0;
  std::vector<SweepAxis> m_axes;
  Edits m_commonEdits;
  uint64_t m_combinations = 1;
};

}  // namespace launchlab::engine
