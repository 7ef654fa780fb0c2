#include "core/program/capture/launch_in_source.h"

#include <map>
#include <utility>

#include "core/base/error.h"
#include "core/program/capture/launch_editor.h"

namespace launchlab::program {
namespace {

std::shared_ptr<const capture::LaunchAsRun> launchAsRun(const ProgramSources& sources, const DeviceRecord& record, int index) {
  if (index < 0 || index >= std::ssize(record.launches)) return nullptr;
  const ProgramLaunch& launch = record.launches[index];
  std::optional<capture::WrittenLaunch> written = capture::findLaunch(sources, launch);
  return written ? std::make_shared<capture::LaunchAsRun>(sources, record, launch, std::move(*written)) : nullptr;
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

bool LaunchInSource::agreesWith(const LaunchConfig& wanted, const experiment::UnsavedFiles& now,
                                const experiment::Parameters& parameters) const {
  const SourceChange change = editsFor(wanted, now, parameters);
  return change.edits.empty() && change.refusal.empty();
}

std::optional<Fix> LaunchInSource::smallerTile(uint64_t mostThreads) const {
  try {
    if (m_asRun) return capture::LaunchEditor(*m_asRun, m_asRun->sources.unsaved).shrinkTile(mostThreads);
  } catch (const InputError&) {
    return std::nullopt;
  }
  return std::nullopt;
}

void addSourceEdits(ProgramRun& run, const ProgramSources& sources) {
  constexpr size_t mostLaunchesRead = 8;
  std::map<int, LaunchInSource> read;
  for (Finding& finding : run.result.findings) {
    std::optional<Fix> tile;
    for (Fix& fix : finding.fixes) {
      if (!finding.launch || !fix.launch || !fix.sourceEdits.empty()) continue;
      if (read.size() == mostLaunchesRead && !read.contains(*finding.launch)) continue;
      const LaunchInSource& launch = read.try_emplace(*finding.launch, sources, run, *finding.launch).first->second;
      SourceChange change = launch.editsFor(*fix.launch, sources.unsaved);
      fix.sourceEdits = std::move(change.edits);
      const bool isOfThreads = isOfBlockSize(finding.kind) || finding.kind == FindingKind::Registers;
      if (!change.refusal.empty() && isOfThreads && !tile) tile = launch.smallerTile(volume(fix.launch->block));
    }
    if (tile) finding.fixes.insert(finding.fixes.begin(), std::move(*tile));
  }
}

}  // namespace launchlab::program
