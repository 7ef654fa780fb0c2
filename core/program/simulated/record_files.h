#pragma once

#include <filesystem>

#include "core/engine/run/job_json.h"
#include "core/program/simulated/simulation.h"

// The folder that launchlab and the stand-in runtime share. Every file but the totals is a row of pieces, each after
// its length.

namespace launchlab::program::record_files {

inline constexpr const char* settings = "settings";
inline constexpr const char* totals = "totals";
/// All processes append to it. Each piece is a Note, a number and a value, and replaces any earlier one like it.
inline constexpr const char* log = "log";
/// These are followed by a number. Code is a Program and then its PTX. What is kept of a launch is its arguments and a
/// list of its allocations, and then the contents of each.
inline constexpr const char* code = "code-";
inline constexpr const char* kept = "kept-";
inline constexpr const char* costs = "costs-";

enum class Note : uint8_t { Step, Launch, Finding, LeftOut, Unsupported, Error, Printed, Suspicion };

/// What comes before a piece of this size.
inline std::string lengthOf(std::string_view piece) {
  const uint64_t bytes = piece.size();
  return {reinterpret_cast<const char*>(&bytes), sizeof bytes};
}

}  // namespace launchlab::program::record_files

namespace launchlab {

LAUNCHLAB_JSON(program::SimulationSettings, device, checks, budgetSeconds, isSpotCheck, launchToKeep, userFiles,
               unsaved)
LAUNCHLAB_JSON(program::Step, kind, call, place, bytes, buffer, stream, launch, error, blamedFor)
LAUNCHLAB_JSON(program::ProgramLaunch, kernel, config, facts, place, error, estimate)
LAUNCHLAB_JSON(cuda::Launch::Allocation, name, address, isVariable, unwrittenTail)
LAUNCHLAB_JSON(SourceEdit, file, line, before, after)
LAUNCHLAB_JSON(Fix, label, code, launch, maxRegisters, sourceEdits)

}  // namespace launchlab
