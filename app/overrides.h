#pragma once

#include "app/arguments.h"
#include "app/captured_setup.h"
#include "core/experiment/check/setup.h"
#include "core/experiment/draft/draft.h"
#include "core/program/program_run.h"

namespace launchlab {

/// The experiment that the arguments name, with their changes as edits. For `run` and `sweep` of a whole program, that
/// is one launch of its run, which is then the experiment's only one.
experiment::Setup setupFrom(const Arguments& arguments, const cuda::Environment& environment,
                            const std::stop_token& stop = {});
experiment::Setup setupFrom(const ProgramCapture& capture, const Arguments& arguments,
                            const cuda::Environment& environment);

program::ProgramSources programSourcesFrom(const Arguments& arguments);
/// The whole program that the arguments name, with this process's standard input.
program::ProgramRequest programRequestFrom(const Arguments& arguments, const cuda::Environment& environment);

/// Throws an InputError for further sources, words after "--" or new's --launch that no program's run would get.
void requireProgramWhereNeeded(const Arguments& arguments);

Edits launchEdits(const LaunchFlags& flags, int index);
inline bool changesLaunch(const LaunchFlags& flags) { return !launchEdits(flags, 0).empty(); }

int runtimeFrom(const Arguments& arguments, const cuda::Environment& environment);

experiment::DraftOptions draftOptionsFrom(const DraftFlags& flags);

/// The two sides of a flag's NAME=VALUE.
std::pair<std::string, std::string> nameAndValue(std::string_view flag, const std::string& assignment);

}  // namespace launchlab
