#pragma once

#include "core/base/finding.h"
#include "core/cuda/launch/occupancy.h"
#include "core/experiment/plan.h"

namespace launchlab::experiment {

struct CheckedLaunch {
  int index = 0;
  std::string kernel;
  /// Of its first failing iteration, or else its first.
  LaunchConfig config;
  cuda::KernelFacts facts;
  cuda::Occupancy occupancy;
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
Check checkPlan(const Plan& plan, const cuda::Program* program, const cuda::Device& device, int runtime);

/// For a kernel that is described by hand.
Check checkLaunch(const cuda::LaunchOnCard& launch, int runtime);

/// Findings for the limits that the compiler itself enforces, from a program that did not compile.
Findings findingsOfFailedCompile(const cuda::Program& program);

void sortBySeverity(Findings& findings);

/// Removes the findings that a waiver names, by either of their lines, and returns them with its reason added.
Findings takeWaived(Findings& findings, const std::vector<Waiver>& waivers);

}  // namespace launchlab::experiment
