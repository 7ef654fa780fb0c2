#pragma once

#include "core/experiment/check/setup.h"
#include "core/program/capture/launch_in_source.h"

namespace launchlab {

/// Whether a device would be given the same launches with the same data.
bool isSameWork(const experiment::Plan& a, const experiment::Plan& b);

/// The first of the plan's launches that the source, as `read`, makes with other settings. Null when there is none.
const experiment::LaunchPlan* launchUnlike(const experiment::Plan& plan, const experiment::Plan& read);

/// Where a fresh draft says that its launch is made, among these files. Its line is 0 when it does not say.
engine::SourceLine placeInDraft(const std::string& draft, int launch, const experiment::UnsavedFiles& files);

/// A launch that was only read, as if a run had made it.
program::LaunchInSource draftedLaunchInSource(const program::ProgramSources& sources,
                                              const experiment::LaunchPlan& read, const engine::SourceLine& place);

}  // namespace launchlab
