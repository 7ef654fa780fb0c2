#include "ui/model/draft_against_source.h"

#include <QRegularExpression>

#include "core/base/text.h"
#include "ui/text.h"

namespace launchlab {

bool isSameWork(const experiment::Plan& a, const experiment::Plan& b) {
  const auto ofBuffer = [](const experiment::BufferPlan& buffer) {
    return std::tie(buffer.name, buffer.type, buffer.shape, buffer.init, buffer.host, buffer.hostBytes,
                    buffer.copyBytes, buffer.hostArrayAsPointer, buffer.neverOnDevice, buffer.zeroFirst,
                    buffer.expect.kind);
  };
  const auto ofLaunch = [](const experiment::LaunchPlan& launch) {
    return std::tie(launch.kernel, launch.steps, launch.clear);
  };
  return a.defines == b.defines && a.maxRegisters == b.maxRegisters && a.waivers.size() == b.waivers.size() &&
         std::ranges::equal(a.buffers, b.buffers, {}, ofBuffer, ofBuffer) &&
         std::ranges::equal(a.launches, b.launches, {}, ofLaunch, ofLaunch);
}

const experiment::LaunchPlan* launchUnlike(const experiment::Plan& plan, const experiment::Plan& read) {
  for (const experiment::LaunchPlan& launch : plan.launches) {
    const experiment::LaunchPlan* inSource = read.findLaunch(launch.index);
    if (inSource != nullptr && inSource->kernel == launch.kernel && inSource->config() != launch.config())
      return &launch;
  }
  return nullptr;
}

engine::SourceLine placeInDraft(const std::string& draft, int launch, const experiment::UnsavedFiles& files) {
  static const QRegularExpression heading(R"(^\[\[launch\]\].* at (.+):(\d+)$)");
  std::vector<std::string_view> headings = split(draft, '\n');
  std::erase_if(headings, [](std::string_view line) { return !line.starts_with("[[launch]]"); });
  if (launch >= std::ssize(headings)) return {};
  const QRegularExpressionMatch match = heading.match(qt(std::string(headings[launch])));
  for (const auto& [path, text] : files)
    if (match.hasMatch() && qt(path).endsWith('/' + match.captured(1))) return {path, match.captured(2).toInt()};
  return {};
}

program::LaunchInSource draftedLaunchInSource(const program::ProgramSources& sources,
                                              const experiment::LaunchPlan& read, const engine::SourceLine& place) {
  program::ProgramRun run;
  run.build.userFiles = keysOf(sources.unsaved);
  program::ProgramLaunch& launch = run.record.launches.emplace_back();
  launch.kernel = read.kernel;
  launch.config = read.config();
  launch.place = place;
  return {sources, run, 0};
}

}  // namespace launchlab
