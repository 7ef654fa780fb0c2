#pragma once

#include "core/program/capture/written_launch.h"

namespace launchlab::program::capture {

/// The first use of a macro that stands for a number.
std::optional<Term> findMacro(const SourceUnit& unit, std::string_view name);

/// A macro or constant of that name, defined by a number, that the kernel is compiled with and that the host does not
/// size its data by: a tile, and not the problem.
std::optional<Term> constantOfKernel(const WrittenLaunch& launch, const std::string& name);

}  // namespace launchlab::program::capture
