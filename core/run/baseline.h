#pragma once

#include "core/launch/finding.h"
#include "core/launch/setup.h"
#include "core/run/executor.h"

namespace launchlab {

/// What `expect = "baseline"` means.
struct Baseline {
  enum class Source : uint8_t { Unedited, Saved, EditedAsSavedIsFaulty };

  Experiment experiment;
  Sources sources;
  Source source = Source::Unedited;
};

/// The files as saved, so that an edit to the kernel is compared with the kernel before it. A saved kernel that does
/// not compile, or in which a spread of simulated blocks finds an error, gives way to `current`. So does one that
/// compiles to the same instructions, since agreeing with it would show nothing.
Baseline chooseBaseline(const Setup& setup, const Experiment& asWritten, const Sources& current, Executor& executor,
                        const Control& control);

/// The baseline on the subject's data. Nothing when no buffer expects it.
std::optional<Variant> baselineFor(const Variant& subject, const Baseline& baseline, const Device& device,
                                   ProblemSize size);

/// Why a baseline whose run gave these findings cannot be trusted; empty when it can.
std::string flawOfBaseline(const Findings& findings);

/// The same, from a brief run of a spread of its blocks on the simulator, which sees what a GPU lets pass.
std::string simulatedFlaw(const Baseline& baseline, const Setup& setup, Executor& executor, const Control& control);

/// Says which source an edited kernel was compared with, where that matters.
void explainBaseline(const Baseline& baseline, const Plan& plan, Findings& findings);

}  // namespace launchlab
