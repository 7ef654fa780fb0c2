#include "core/report/repeats.h"

#include <fmt/core.h>

#include "core/base/text.h"
#include "core/base/units.h"

namespace launchlab::report {
namespace {

/// The simulator's findings name a thread, an element and a count, which differ from launch to launch for one mistake.
std::string gistOf(const Finding& finding, const std::string& kernel) {
  std::string message = finding.message.substr(0, finding.thread ? finding.message.find(". ") : notFound);
  if (finding.thread)
    std::erase_if(message, [](char letter) { return isDigit(letter) || letter == ',' || letter == '.'; });
  return fmt::format("{}\n{}\n{}\n{}:{}:{}\n{}\n{}", nameOf(finding.severity), nameOf(finding.kind), kernel,
                     finding.file, finding.line.value_or(0), finding.otherLine.value_or(0), finding.buffer, message);
}

struct Repeats {
  size_t position = 0;
  size_t count = 0;
  std::set<int> launches;
  bool differ = false;
};

}  // namespace

std::vector<SameLaunches> groupedLaunches(const engine::Result& result) {
  std::vector<SameLaunches> groups;
  for (const experiment::CheckedLaunch& launch : result.launches) {
    const auto same = std::ranges::find_if(groups, [&](const SameLaunches& group) {
      return group[0]->config == launch.config && group[0]->kernel == launch.kernel;
    });
    (same != groups.end() ? *same : groups.emplace_back()).push_back(&launch);
  }
  return groups;
}

Findings findingsOnce(const Findings& findings, const engine::Result& result) {
  std::map<int, std::string> kernels;
  for (const experiment::CheckedLaunch& launch : result.launches) kernels[launch.index] = launch.kernel;
  Findings distinct;
  std::map<std::string, Repeats> seen;
  for (const Finding& finding : findings) {
    Repeats& repeats = seen[gistOf(finding, kernels[finding.launch.value_or(-1)])];
    if (repeats.count++ == 0) {
      repeats.position = distinct.size();
      distinct.push_back(finding);
    }
    if (finding.launch) repeats.launches.insert(*finding.launch);
    repeats.differ = repeats.differ || finding.message != distinct[repeats.position].message;
  }
  for (const auto& [gist, repeats] : seen) {
    if (repeats.count == 1) continue;
    const std::string often = repeats.launches.size() > 1
                                  ? fmt::format("In {} launches", withCommas(repeats.launches.size()))
                                  : counted(repeats.count, "time");
    distinct[repeats.position].message += fmt::format(" ({}{}.)", often, repeats.differ ? "; this is the first" : "");
  }
  return distinct;
}

}  // namespace launchlab::report
