#pragma once

#include <memory>

#include "core/base/output_file.h"
#include "core/cuda/device/environment.h"
#include "core/engine/sweep/sweep_result.h"
#include "core/experiment/check/setup.h"

namespace launchlab::report {

struct Picture {
  std::string caption;
  /// In base64.
  std::string png;
};

/// Everything that a report says, in whichever format.
struct Report {
  std::string title;
  /// "2026-01-31 12:00 UTC"
  std::string date;
  engine::Result result;
  /// Whole sentences that qualify the verdict, or say what is missing.
  std::vector<std::string> notes;

  cuda::GpuReport driver;
  /// Whose error names it gives: 12 or 13.
  int runtime = 13;
  /// "NVRTC 13.0"; empty when nothing was compiled.
  std::string compiler;

  /// With every change made. Empty for a kernel that was described by hand.
  experiment::ExperimentFile file;
  /// Each is absent when a mistake keeps it from being worked out.
  std::optional<experiment::Experiment> experiment;
  std::optional<experiment::Plan> plan;
  std::optional<cuda::Sources> sources;

  /// Null when there is none.
  std::shared_ptr<const engine::SweepResult> sweep;
  /// Why the sweep does not apply to the experiment as it stands; empty when it does.
  std::string sweepCaveat;
  std::vector<Picture> pictures;
};

/// A report, dated now, that still lacks its result.
Report beginReport(const cuda::Environment& environment, int runtime);
/// Likewise, with as much of the experiment as can be worked out, apart from its sources.
Report beginReport(const cuda::Environment& environment, const experiment::Setup& setup);

enum class ReportFormat : uint8_t { Html, Forum };
/// By the name's ending; nothing when that is neither's.
std::optional<ReportFormat> reportFormatOf(const std::filesystem::path& path);
/// Throws an InputError unless the name has a report's ending.
ReportFormat requireReportFormat(const std::filesystem::path& path);

/// One page that has no script and refers to nothing outside itself.
std::string reportAsHtml(const Report& report);
/// Short, and readable both as it is and as Markdown.
std::string reportForForum(const Report& report);

/// In the format that the name asks for. Both throw an InputError.
OutputFile reportFile(const std::filesystem::path& path, Paths inputs);
std::string reportFileContents(const Report& report, const std::filesystem::path& path);

}  // namespace launchlab::report
