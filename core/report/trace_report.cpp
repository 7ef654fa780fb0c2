#include "core/report/trace_report.h"

#include <fmt/format.h>

#include <cstring>
#include <map>
#include <numeric>
#include <span>

#include "core/base/json_output.h"
#include "core/base/phrases.h"
#include "core/base/shell_word.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/cuda/launch/cuda_error.h"
#include "core/program/capture/written_launch.h"
#include "core/program/watch/judge_trace.h"
#include "core/report/json_report.h"
#include "core/report/safe_text.h"
#include "core/report/text_report.h"
#include "core/report/verdict.h"
#include "core/report/wrapping.h"

namespace launchlab::report {
namespace {

constexpr size_t mostRows = 25;
constexpr size_t mostAdvised = 3;

std::string compactDim(const Dim3& size) {
  return fmt::to_string(fmt::join(size.begin(), size.begin() + axesUsed(size), "x"));
}

/// Refused first, and then those that took the most time, or else the most frequent.
std::vector<size_t> rowsToShow(const program::Trace& trace) {
  std::vector<size_t> order(trace.launches.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater{}, [&](size_t index) {
    const program::TracedLaunch& launch = trace.launches[index];
    return std::tuple{!launch.error.empty(), launch.microsecondsInAll(), launch.count};
  });
  order.resize(std::min(order.size(), mostRows));
  return order;
}

std::string launchTable(const program::Trace& trace, const engine::Result& result) {
  std::vector<std::vector<std::string>> rows{
      {"Count", "Grid", "Block", "Shared", "Registers", "Occupancy", "Notes", "Kernel"}};
  Findings advice;
  size_t advised = 0;
  for (const size_t index : rowsToShow(trace)) {
    const program::TracedLaunch& launch = trace.launches[index];
    std::vector<std::string> notes;
    if (trace.gpus.size() > 1) notes.push_back(fmt::format("GPU {}", launch.gpu));
    const size_t adviceBefore = advice.size();
    for (const Finding& finding : result.findings) {
      if (finding.launch != static_cast<int>(index) || finding.severity == Severity::Warning) continue;
      if (std::ranges::count(notes, nameOf(finding.kind)) == 0) notes.push_back(nameOf(finding.kind));
      if (finding.severity == Severity::Advice && advised < mostAdvised) advice.push_back(finding);
    }
    if (advice.size() != adviceBefore) ++advised;
    rows.push_back(
        {withCommas(launch.count), compactDim(launch.config.grid), compactDim(launch.config.block),
         withCommas(trace.launchAt(index).sharedBytes()),
         launch.facts.registers != 0 ? std::to_string(launch.facts.registers) : "?",
         launch.error.empty() ? fmt::format("{:.0f}%", result.launches[index].occupancy.fraction * 100) : "refused",
         joined(notes, ", "), program::shortKernelName(launch.kernel)});
  }
  std::string text = alignedColumns(rows, 6);
  if (trace.launches.size() > mostRows)
    text +=
        fmt::format("and {} more, which --json and the window list.\n", withCommas(trace.launches.size() - mostRows));
  return advice.empty() ? text : text + "\n" + tracedFindingsAsText(trace, advice);
}

std::string rankingAsText(const program::Trace& trace, bool offersCapture) {
  constexpr size_t mostRanked = 10;
  const std::vector<RankedKernel> ranking = kernelsByTime(trace);
  if (ranking.empty()) return {};
  std::vector<std::vector<std::string>> rows{
      {"Share", "Time", "Launches", "Each", "Kernel, by the time measured on the GPU"}};
  for (const RankedKernel& kernel : std::span(ranking).first(std::min(ranking.size(), mostRanked)))
    rows.push_back({fmt::format("{:.0f}%", kernel.share * 100), formatTime(kernel.microseconds),
                    withCommas(kernel.launches), formatTime(kernel.microseconds / static_cast<double>(kernel.launches)),
                    program::shortKernelName(kernel.name)});
  const std::string next =
      offersCapture ? fmt::format("To tune the first: {}\n", captureCommand(trace, ranking[0].name)) : "";
  return "\n" + alignedColumns(rows, 4) + next;
}

}  // namespace

std::vector<RankedKernel> kernelsByTime(const program::Trace& trace) {
  std::map<std::string, RankedKernel> byName;
  double total = 0;
  for (const program::TracedLaunch& launch : trace.launches) {
    if (launch.timed == 0 || launch.count == 0) continue;
    RankedKernel& kernel = byName.try_emplace(launch.kernel, launch.kernel).first->second;
    kernel.launches += launch.count;
    kernel.microseconds += launch.microsecondsInAll();
    total += launch.microsecondsInAll();
  }
  std::vector<RankedKernel> ranking;
  ranking.reserve(byName.size());
  for (auto& [name, kernel] : byName) {
    kernel.share = total > 0 ? kernel.microseconds / total : 0;
    ranking.push_back(std::move(kernel));
  }
  std::ranges::stable_sort(ranking, std::greater(), &RankedKernel::microseconds);
  return ranking;
}

std::string captureCommand(const program::Trace& trace, const std::string& kernel) {
  const std::string plain = program::capture::plainNameOf(kernel);
  const bool isShared = std::ranges::any_of(trace.launches, [&](const program::TracedLaunch& launch) {
    return launch.kernel != kernel && program::capture::plainNameOf(launch.kernel) == plain;
  });
  std::string command = "launchlab watch --capture " + asShellWord(isShared ? kernel : plain) + " --";
  for (const std::string& word : trace.command) command += " " + asShellWord(word);
  return command;
}

std::string summaryOf(const program::Trace& trace) {
  std::string text = trace.command.empty() ? "The program" : trace.command.front();
  if (trace.signal != 0)
    text += fmt::format(" was ended by signal {} ({})", trace.signal, strsignal(static_cast<int>(trace.signal)));
  else
    text += fmt::format(" exited with status {}", trace.exitStatus);
  if (trace.processes == 0) return text + ".";
  uint64_t launches = trace.unlistedLaunches;
  for (const program::TracedLaunch& launch : trace.launches) launches += launch.count;
  text += fmt::format(" after {}, {} and {}", countedAs(launches, "launch", "launches"),
                      countedAs(trace.copies, "copy", "copies"), counted(trace.allocations, "allocation"));
  if (trace.processes > 1) text += fmt::format(" in {} processes", trace.processes);
  std::vector<std::string> cards;
  cards.reserve(trace.gpus.size());
  for (const cuda::Device& gpu : trace.gpus)
    cards.push_back(trace.gpus.size() > 1 ? fmt::format("{} (GPU {})", gpu.name, cards.size()) : gpu.name);
  return text + (cards.empty() ? "." : fmt::format(" on the {}.", joined(cards, " and the ")));
}

std::vector<std::string> caveatsOf(const program::Trace& trace) {
  std::vector<std::string> caveats;
  if (trace.processes != 0 && !trace.problem.empty()) caveats.push_back("A process was not watched. " + trace.problem);
  if (trace.graphLaunches != 0)
    caveats.push_back(
        fmt::format("Graphs were launched {}. A kernel in one is counted only as it is captured, and not timed.",
                    counted(trace.graphLaunches, "time")));
  uint64_t untimed = 0;
  for (const program::TracedLaunch& launch : trace.launches)
    if (launch.error.empty()) untimed += launch.count - std::min(launch.timed, launch.count);
  if (untimed != 0 && !kernelsByTime(trace).empty())
    caveats.push_back(fmt::format(
        "The GPU gave no time for {}. The ranking counts those like the same launch's other times, if it has any.",
        countedAs(untimed, "launch", "launches")));
  if (trace.unlistedLaunches != 0)
    caveats.push_back(fmt::format("The table of distinct launches was full, so it leaves out {}.",
                                  countedAs(trace.unlistedLaunches, "launch", "launches")));
  if (trace.unlistedIncidents != 0)
    caveats.push_back(fmt::format("The table of failures was full, so it leaves out {}.",
                                  counted(trace.unlistedIncidents, "failed call")));
  return caveats;
}

std::string tracedFindingsAsText(const program::Trace& trace, const Findings& findings) {
  std::string text;
  for (const Finding& finding : findings) {
    text += fmt::format("{} [{}]", nameOf(finding.severity), nameOf(finding.kind));
    if (finding.line) text += " " + placeOf(finding);
    if (finding.launch) {
      const program::TracedLaunch& launch = trace.launches[*finding.launch];
      text += " " + launchAsCode(program::shortKernelName(launch.kernel), launch.config);
    }
    text += ": " + finding.message + "\n" + fixesAsText(finding);
  }
  return printable(text);  // a trace can come from anyone, and must not steer the terminal
}

std::string traceReportAsText(const program::Trace& trace, const engine::Result& result, bool offersCapture) {
  std::string text = fmt::format("{}: {}", engine::nameOf(result.status), result.message);
  if (result.cudaError && *result.cudaError != cuda::cuda_error::success && !contains(text, *result.cudaError))
    text += fmt::format(" CUDA's first error was {}.", *result.cudaError);
  text += "\n" + summaryOf(trace) + "\n";
  for (const std::string& caveat : caveatsOf(trace)) text += caveat + "\n";
  Findings serious = result.findings;
  std::erase_if(serious, [](const Finding& finding) { return finding.severity == Severity::Advice && finding.launch; });
  if (!serious.empty()) text += "\n" + tracedFindingsAsText(trace, serious);
  if (!trace.launches.empty()) text += "\n" + launchTable(trace, result) + rankingAsText(trace, offersCapture);
  return printable(text);
}

std::string traceReportAsJson(const program::Trace& trace, const engine::Result& result) {
  Json json = Json::parse(resultAsJson(result));
  for (size_t index = 0; index < trace.launches.size(); ++index)
    json["launches"][index].update({{"count", trace.launches[index].count},
                                    {"cuda_error", result.launches[index].cudaError},
                                    {"gpu", trace.launches[index].gpu}});
  json["kernels"] = Json::array();
  for (const RankedKernel& kernel : kernelsByTime(trace))
    json["kernels"].push_back({{"kernel", kernel.name},
                               {"launches", kernel.launches},
                               {"time_us", kernel.microseconds},
                               {"share", kernel.share}});
  json["program"] = {{"command", trace.command},
                     {"exit_status", trace.exitStatus},
                     {"signal", trace.signal != 0 ? Json(trace.signal) : Json(nullptr)},
                     {"processes", trace.processes},
                     {"copies", trace.copies},
                     {"allocations", trace.allocations},
                     {"graph_launches", trace.graphLaunches},
                     {"unlisted_launches", trace.unlistedLaunches},
                     {"unlisted_incidents", trace.unlistedIncidents},
                     {"caveats", caveatsOf(trace)}};
  return dump(json);
}

}  // namespace launchlab::report
