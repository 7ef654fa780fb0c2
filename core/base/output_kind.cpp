#include "core/base/output_kind.h"

#include <algorithm>
#include <fstream>

#include "core/base/text.h"

namespace launchlab::inline base {
namespace {

/// Without blanks, since an editor or a JSON tool may have laid it out afresh.
std::string squeezedStart(const std::filesystem::path& file, size_t bytes) {
  std::error_code ignored;
  std::string text(std::min<uintmax_t>(std::filesystem::file_size(file, ignored), bytes), '\0');
  std::ifstream(file).read(text.data(), std::ssize(text));
  std::erase_if(text, [](char letter) { return letter == ' ' || letter == '\t' || letter == '\r'; });
  return std::string(withoutByteOrderMark(text));
}

/// One that was only begun has nothing but comments.
bool readsAsExperiment(std::string_view text) {
  const std::vector<std::string_view> lines = split(text, '\n');
  const auto has = [&](std::string_view start) {
    return std::ranges::any_of(lines, [&](std::string_view line) { return line.starts_with(start); });
  };
  return has("[[launch]]") || (has("format=") && has("source=")) ||
         std::ranges::all_of(lines, [](std::string_view line) { return line.empty() || line[0] == '#'; });
}

}  // namespace

std::string_view describeKind(OutputKind kind) {
  switch (kind) {
    case OutputKind::Array: return "a NumPy array";
    case OutputKind::Experiment: return "an experiment";
    case OutputKind::Source: return "CUDA source";
    case OutputKind::Page:
    case OutputKind::Post: return "a report by launchlab";
    case OutputKind::Sweep: return "a saved sweep";
    case OutputKind::SweepTable: return "a sweep's table";
    case OutputKind::SweepT4: return "a T4 file by launchlab";
    case OutputKind::Trace: return "a trace";
    case OutputKind::Png: return "a PNG picture";
    case OutputKind::Pdf: return "a PDF";
    case OutputKind::PlotTable: return "a plot's table";
    case OutputKind::ProgramTable: return "a table of programs";
    case OutputKind::ProgramFile: return "a program's file";
  }
  return {};
}

bool isOfKind(const std::filesystem::path& file, OutputKind kind) {
  // A tool that sorts keys moves the telling one far into the file.
  const std::string text = squeezedStart(file, kind == OutputKind::Array ? 16 : 16U << 20U);
  const std::string_view firstLine = std::string_view(text).substr(0, text.find('\n'));
  const auto isJsonWith = [&](std::string_view member) {
    return trimmed(text).starts_with('{') && contains(text, member);
  };
  const auto isNamed = [&](std::string_view endings) {
    std::error_code ignored;
    return isListed(lowerCase(std::filesystem::canonical(file, ignored).extension().string()), endings);
  };
  switch (kind) {
    case OutputKind::Array: return text.starts_with("\x93NUMPY");
    case OutputKind::Experiment: return readsAsExperiment(text) && (isNamed(".toml") || contains(text, "format="));
    case OutputKind::Source: return isNamed(".cu .cuh") && text.find('\0') == notFound;
    case OutputKind::Page: return text.starts_with("<!DOCTYPEhtml>") && contains(text, "Madewith</th><td>launchlab");
    case OutputKind::Post: return text.starts_with("**") && contains(text, "\n-Madewith:launchlab");
    case OutputKind::Sweep: return isJsonWith(R"("type":"sweep")");
    case OutputKind::SweepTable: return contains(firstLine, "time_us,") && contains(firstLine, "ties_with_best,");
    case OutputKind::SweepT4: return isJsonWith(R"("tuner":"launchlab")");
    case OutputKind::Trace: return isJsonWith(R"("kind":"launchlab-trace")");
    case OutputKind::Png: return text.starts_with("\x89PNG");
    case OutputKind::Pdf: return text.starts_with("%PDF");
    case OutputKind::PlotTable: return firstLine.starts_with("series,") && firstLine.ends_with(",low,high,note");
    case OutputKind::ProgramTable: return firstLine.starts_with("file,status,cause,line,");
    case OutputKind::ProgramFile: return true;
  }
  return false;
}

}  // namespace launchlab::inline base
