#pragma once

#include "core/engine/sweep/space.h"
#include "core/engine/sweep/sweep.h"

namespace launchlab::engine {

/// Of the source, its headers and the data files. It is the same wherever they are.
std::string sourceHashOf(const cuda::Sources& sources, const experiment::Plan& plan,
                         const experiment::UnsavedFiles& unsaved = {});

/// A result with no points yet, or else the earlier one's. `setup` has the edits that every point shares.
/// Throws an InputError when the earlier sweep's times do not hold for this request.
SweepResult startingResult(const SweepRequest& request, const experiment::Setup& setup, const SweepSpace& space,
                           const cuda::Sources& sources);

/// A saved sweep, whose experiment is a sample's name or an absolute path. Throws an InputError.
SweepResult openSweep(const std::filesystem::path& file);

/// The experiment that such a sweep names, or the sweep's own copy when that was a draft which nobody saved.
/// Throws an InputError.
experiment::ExperimentFile experimentNamedBy(const SweepResult& sweep);

}  // namespace launchlab::engine
