#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>

namespace launchlab::inline base {

/// Everything that launchlab saves for the user.
enum class OutputKind : uint8_t {
  Array,
  Experiment,
  Source,
  Page,
  Post,
  Sweep,
  SweepTable,
  SweepT4,
  Trace,
  Png,
  Pdf,
  PlotTable,
  ProgramTable,
  ProgramFile
};

/// "a saved sweep"
std::string_view describeKind(OutputKind kind);

/// Judged by what the file holds. False when it cannot be read.
bool isOfKind(const std::filesystem::path& file, OutputKind kind);

}  // namespace launchlab::inline base
