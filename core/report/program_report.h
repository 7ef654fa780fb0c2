#pragma once

#include "core/program/program_run.h"
#include "core/report/report.h"

// `headline`, `toneOf` and the other functions of a Result serve a program's too.
namespace launchlab::report {

/// Without the program's output, which was shown as it came.
std::string programAsText(const program::ProgramRun& run, bool filesWereSaved);
/// A run's keys, and `program`.
std::string programAsJson(const program::ProgramRun& run);

/// Fills in a report's result, and the sources that were compiled.
void describeProgram(Report& report, const program::ProgramSources& sources, const program::ProgramRun& run);

/// One of many programs that were run.
struct ProgramRow {
  std::string file;
  engine::Status status = engine::Status::Ok;
  /// The first error or warning. Its kind is None where there was none, or the program did not build.
  Finding cause;
  std::optional<int> exitStatus;
  std::optional<bool> outputMatches;
};
ProgramRow rowOf(std::string file, const program::ProgramRun& run);

std::string rowAsText(const ProgramRow& row);
std::string rowsAsCsv(const std::vector<ProgramRow>& rows);
std::string rowsAsJson(const std::vector<ProgramRow>& rows, engine::Status overall);

}  // namespace launchlab::report
