#pragma once

#include <array>
#include <memory>

#include "core/program/capture/term.h"
#include "core/program/device_record.h"

namespace launchlab::program::capture {

/// A launch as the source has it.
struct WrittenLaunch {
  std::shared_ptr<const SourceUnit> unit;
  const LaunchSyntax* syntax = nullptr;
  std::array<Term, 3> grid;
  std::array<Term, 3> block;
  Term shared;
  std::vector<Term> arguments;
  std::vector<Term> templateArguments;

  /// Whether the grid is divided by this macro or variable, so that the program is written to follow it.
  [[nodiscard]] bool dividesGridBy(const Term& reference) const;
};

WrittenLaunch readLaunch(std::shared_ptr<const SourceUnit> unit, const LaunchSyntax& syntax);

/// Nothing when none of the sources has it, as with a library's launch, or when it cannot be told from another.
std::optional<WrittenLaunch> findLaunch(const ProgramSources& sources, const ProgramLaunch& launch);

/// A demangled name as its own source can write it.
std::string withoutUnnamedScopes(const std::string& name);
/// "reduce" for "algo::reduce<float, 256>".
std::string plainNameOf(const std::string& kernel);

/// One for each argument; nothing for one that is not an integer.
std::vector<std::optional<int64_t>> integerArguments(const cuda::Launch& launch);

/// The values of what the source does not settle, as far as the launch that it made shows them.
KnownValues valuesShownBy(const cuda::Launch& launch, const WrittenLaunch& written);

}  // namespace launchlab::program::capture
