#include "core/program/capture/launch_in_source.h"

#include <algorithm>
#include <map>
#include <utility>

#include "core/base/error.h"
#include "core/base/units.h"
#include "core/program/capture/launch_editor.h"

namespace launchlab::program {
namespace {

std::shared_ptr<const capture::LaunchAsRun> launchAsRun(const ProgramSources& sources, const DeviceRecord& record,
                                                        int index) {
  if (index < 0 || index >= std::ssize(record.launches)) return nullptr;
  const ProgramLaunch& launch = record.launches[index];
  std::optional<capture::WrittenLaunch> written = capture::findLaunch(sources, launch);
  return written ? std::make_shared<capture::LaunchAsRun>(sources, record, launch, std::move(*written)) : nullptr;
}

/// What `work` makes with an editor of the source as it ran; nothing when that is refused.
template <class Made, class Work>
std::optional<Made> unlessRefused(const capture::LaunchAsRun& launch, const Work& work) {
  try {
    capture::LaunchEditor editor(launch, launch.sources.unsaved);
    return work(editor);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

void followTheBlock(Fix& fix, const capture::LaunchAsRun& launch) {
  const auto followed = unlessRefused<LaunchConfig>(
      launch, [&](capture::LaunchEditor& editor) { return editor.followBlock(fix.launch->block); });
  if (!followed) return;
  fix.launch = followed;
  fix.label = "Use a block of " + formatDim(followed->block);
  fix.code = launchAsCode(launch.kernel, *followed) + "(...);";
}

void completeFixes(Finding& finding, const capture::LaunchAsRun& launch) {
  std::vector<Fix> fixes;
  std::optional<Fix> tile;
  for (Fix& fix : finding.fixes) {
    const bool changesBlock = fix.launch && fix.launch->block != launch.config.block;
    if (changesBlock) followTheBlock(fix, launch);
    if (changesBlock && std::ranges::count(fixes, fix.launch, &Fix::launch) != 0) continue;
    if (fix.launch && fix.sourceEdits.empty())
      fix.sourceEdits = unlessRefused<SourceEdits>(launch, [&](capture::LaunchEditor& editor) {
                          editor.configure(*fix.launch);
                          return editor.edits();
                        }).value_or(SourceEdits());
    if (changesBlock && fix.sourceEdits.empty() && !tile && volume(fix.launch->block) < volume(launch.config.block))
      tile = unlessRefused<Fix>(
          launch, [&](capture::LaunchEditor& editor) { return editor.shrinkTile(volume(fix.launch->block)); });
    fixes.push_back(std::move(fix));
  }
  // A grid was probably meant to cover the data, so a fix that keeps the number of threads leads.
  std::ranges::stable_partition(fixes, [&](const Fix& fix) {
    return fix.launch && fix.launch->block != launch.config.block && fix.launch->grid != launch.config.grid;
  });
  if (tile) fixes.insert(fixes.begin(), std::move(*tile));
  finding.fixes = std::move(fixes);
}

}  // namespace

LaunchInSource::LaunchInSource(const ProgramSources& sources, const ProgramRun& run, int launch)
    : m_asRun(launchAsRun(sources, run.record, launch)) {
  if (launch >= 0 && launch < std::ssize(run.record.launches)) m_config = run.record.launches[launch].config;
}

SourceChange LaunchInSource::editsFor(const LaunchConfig& wanted, const experiment::UnsavedFiles& now,
                                      const experiment::Parameters& parameters) const {
  if (!m_asRun && wanted == m_config) return {};
  if (!m_asRun)
    return {.refusal = "The launch was not found in your source. A library may make it, or cudaLaunchKernelEx."};
  try {
    capture::LaunchEditor editor(*m_asRun, now);
    editor.setConstants(parameters);
    editor.configure(wanted);
    return {editor.edits()};
  } catch (const InputError& error) {
    return {.refusal = error.what()};
  }
}

void addSourceEdits(ProgramRun& run, const ProgramSources& sources) {
  constexpr size_t mostLaunchesRead = 8;
  std::map<int, std::shared_ptr<const capture::LaunchAsRun>> read;
  const auto needsEdits = [](const Fix& fix) { return fix.launch && fix.sourceEdits.empty(); };
  for (Finding& finding : run.result.findings) {
    if (!finding.launch || std::ranges::none_of(finding.fixes, needsEdits)) continue;
    if (!read.contains(*finding.launch))
      read[*finding.launch] =
          read.size() < mostLaunchesRead ? launchAsRun(sources, run.record, *finding.launch) : nullptr;
    if (const auto& launch = read[*finding.launch]) completeFixes(finding, *launch);
  }
}

}  // namespace launchlab::program
