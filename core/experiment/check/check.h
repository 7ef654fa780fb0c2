#pragma once

#include "core/base/finding.h"
#include "core/cuda/launch/occupancy.h"
#include "core/experiment/plan.h"

namespace launchlab {

struct CheckedLaunch {
  int index = 0;
  std::string kernel;
  /// Of its first failing iteration, or else its first.
  LaunchConfig config;
  KernelFacts facts;
  Occupancy occupancy;
  std::string cudaError;
};

/// Whether it will launch, found without running anything.
struct Check {
  /// Errors, then warnings, then advice; within each, in the order that a program would meet them.
  Findings findings;
  std::vector<CheckedLaunch> launches;
  /// The first error that a CUDA program would get. Nothing when it would crash before any.
  std::optional<std::string> cudaError;

  [[nodiscard]] const CheckedLaunch* findLaunch(int index) const;
};

/// Without a program, only the rules that need nothing from the compiler can break.
/// Throws an InputError when the arguments do not suit a kernel.
Check checkPlan(const Plan& plan, const Program* program, const Device& device, int runtime);

/// For a kernel that is described by hand.
Check checkLaunch(const LaunchOnCard& launch, int runtime);

/// Findings for the limits that the compiler itself enforces, from a program that did not compile.
Findings findingsOfFailedCompile(const Program& program);

void sortBySeverity(Findings& findings);

}  // namespace launchlab
