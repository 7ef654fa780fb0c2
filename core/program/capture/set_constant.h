#pragma once

#include "core/experiment/plan.h"
#include "core/program/build/builder.h"

namespace launchlab::program {

/// A constant of the source that was given another value before the program was built.
struct SetConstant {
  std::string name;
  experiment::Scalar value;
  bool isMacro = false;
  bool isInDeviceCode = false;
};

/// Gives the macro or variable of that name this first value, among the unsaved files. Nothing, and no change, unless
/// there is exactly one and the host's own work depends on it.
std::optional<SetConstant> setHostConstant(ProgramSources& sources, const std::string& name, experiment::Scalar value);

}  // namespace launchlab::program
