#pragma once

#include <set>

#include "core/program/capture/experiment_names.h"
#include "core/program/capture/source_constants.h"

namespace launchlab::program::capture {

/// A launch's configuration as formulas that give what it ran with, and that follow the block as its program does.
class LaunchFormulas {
 public:
  /// `written` is null for a launch that is not in the source. `recompiles` says whether the kernel's constants can be
  /// changed. It keeps all its arguments.
  LaunchFormulas(const ProgramLaunch& launch, const WrittenLaunch* written, bool recompiles, ExperimentNames& names,
                 const std::vector<std::string>& parameterNames);

  /// A parameter for this argument, or an axis of the launch where it is that, or else the number.
  std::string argument(size_t position, const experiment::Scalar& value);
  /// The kernel's own name for one of its parameters; empty when it is not known.
  [[nodiscard]] std::string nameOfParameter(size_t position) const;
  /// With its parameters in braces, for its source.
  std::string kernel();
  /// The lines from `block` to `cooperative`.
  std::string configuration();
  /// Whether the allocation on that line is sized by something that follows the block.
  [[nodiscard]] bool isSizedByTheGrid(const engine::SourceLine& allocation) const;

  /// Known once the configuration is written.
  [[nodiscard]] const std::vector<std::string>& notes() const { return m_notes; }

 private:
  [[nodiscard]] bool isUnderstood(const Term& term, uint64_t value) const;
  [[nodiscard]] bool isBlock(const Term& term, size_t axis) const;
  [[nodiscard]] bool followsBlock(size_t axis) const;
  /// The formula if it comes to `value`, and otherwise that number.
  [[nodiscard]] std::string checked(const std::optional<std::string>& formula, uint64_t value) const;
  void defineKernelsMacros();
  std::optional<std::string> nameOfConstant(const Term& reference);
  std::optional<Term> translated(const Term& term, std::optional<size_t> gridAxis, bool isDivisor);
  std::optional<Term> translatedDivision(const RoundedUp& division, size_t axis);
  std::string blockAxis(size_t axis);
  std::optional<std::string> gridFromArguments(size_t axis);
  std::string gridAxis(size_t axis);
  std::string shared();

  const ProgramLaunch& m_launch;
  const WrittenLaunch* m_written;
  bool m_recompiles;
  ExperimentNames& m_names;
  /// For a launch that is not in the source; it may be empty.
  const std::vector<std::string>& m_parameterNames;
  KnownValues m_known;
  std::vector<std::optional<int64_t>> m_integers;
  std::set<size_t> m_dividends;
  bool m_gridFollows = false;
  std::vector<std::string> m_notes;
};

}  // namespace launchlab::program::capture
