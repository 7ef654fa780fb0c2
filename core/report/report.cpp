#include "core/report/report.h"

#include <fmt/chrono.h>

#include "core/base/error.h"
#include "core/base/text.h"

namespace launchlab::report {

Report beginReport(const cuda::Environment& environment, int runtime) {
  return {.title = "A launch described by hand",
          .date = fmt::format("{:%Y-%m-%d %H:%M} UTC", fmt::gmtime(std::time(nullptr))),
          .driver = environment.driver,
          .runtime = runtime};
}

Report beginReport(const cuda::Environment& environment, const experiment::Setup& setup) {
  Report report = beginReport(cuda::environmentFor(environment, setup.device), setup.runtime);
  report.title = setup.file.path.filename();
  report.file = setup.file;
  try {
    if (!setup.edits.empty()) report.file.text = experiment::withEdits(setup.file.text, setup.edits);
    report.experiment = setup.experiment();
    if (!trimmed(report.experiment->title).empty()) report.title = report.experiment->title;
    report.plan = setup.plan(*report.experiment);
  } catch (const InputError&) {
    return report;  // the result says what is wrong
  }
  return report;
}

std::optional<ReportFormat> reportFormatOf(const std::filesystem::path& path) {
  const std::string ending = lowerCase(path.extension().string());
  if (ending == ".html" || ending == ".htm") return ReportFormat::Html;
  if (ending == ".txt" || ending == ".md") return ReportFormat::Forum;
  return std::nullopt;
}

ReportFormat requireReportFormat(const std::filesystem::path& path) {
  if (const std::optional<ReportFormat> format = reportFormatOf(path)) return *format;
  throw InputError(fmt::format("'{}': a report's name ends in .html, or in .txt for a forum.", path.string()));
}

OutputFile reportFile(const std::filesystem::path& path, Paths inputs) {
  return {path, requireReportFormat(path) == ReportFormat::Html ? OutputKind::Page : OutputKind::Post,
          std::move(inputs)};
}

std::string reportFileContents(const Report& report, const std::filesystem::path& path) {
  return requireReportFormat(path) == ReportFormat::Html ? reportAsHtml(report) : reportForForum(report);
}

}  // namespace launchlab::report
