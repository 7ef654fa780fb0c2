#pragma once

#include <filesystem>

#include "core/base/output_kind.h"
#include "core/engine/sweep/sweep_result.h"

namespace launchlab::engine {

/// The newest "format" that this release writes and reads.
inline constexpr uint64_t sweepFormat = 1;

/// What `sweep --json` prints and a saved sweep holds. Its keys are a promise: add, but never rename or remove.
/// The experiment's path is written as it leads from `folder`, if that is given.
std::string sweepAsJson(const SweepResult& sweep, const std::filesystem::path& folder = {});

/// Throws an InputError that names the file, the place and the cause.
SweepResult loadSweep(const std::filesystem::path& path);
SweepResult parseSweep(const std::string& fileName, std::string_view text);

/// A column for each swept name, then status, time_us and the rest.
std::string sweepAsCsv(const SweepResult& sweep);

/// The T4 autotuning results format, version 1.0.0: github.com/odgaard/TuningSchema.
std::string sweepAsT4(const SweepResult& sweep);

/// By the name's ending: .csv, .t4.json (the T4 autotuning format), or else launchlab's own JSON, which alone can be
/// opened again or resumed.
OutputKind kindOfSweepFile(const std::filesystem::path& path);
/// Whether it ends in .json, or did before it was kept as an earlier result.
bool isJsonName(const std::filesystem::path& path);

/// As the kind of file that the name says.
std::string sweepFileContents(const SweepResult& sweep, const std::filesystem::path& path);

}  // namespace launchlab::engine
