#include "app/commands/sweep_outputs.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "app/output.h"
#include "core/base/error.h"
#include "core/engine/sweep/summary.h"
#include "core/engine/sweep/sweep_file.h"

namespace launchlab {
namespace fs = std::filesystem;
namespace {

constexpr double secondsBetweenSaves = 2;

bool isJournal(const OutputFile& file) { return engine::kindOfSweepFile(file.path()) == OutputKind::Sweep; }

}  // namespace

std::string journalAmong(const std::vector<std::string>& names) {
  const auto found = std::ranges::find(names, OutputKind::Sweep, engine::kindOfSweepFile);
  return found != names.end() ? *found : "";
}

SweepOutputs::SweepOutputs(const std::vector<std::string>& names, Paths inputs, const fs::path& resumed)
    : m_inputs(std::move(inputs)) {
  for (const std::string& name : names) {
    const auto isSame = [&](const OutputFile& file) { return pathFrom(".", file.path()) == pathFrom(".", name); };
    if (std::ranges::any_of(m_files, isSame)) continue;
    OutputFile& file = m_files.emplace_back(name, engine::kindOfSweepFile(name), m_inputs);
    if (std::error_code ignored; fs::equivalent(name, resumed, ignored)) file.extendEarlier();
  }
}

void SweepOutputs::saveProgress(const engine::SweepResult& sofar) {
  const auto journal = std::ranges::find_if(m_files, isJournal);
  if (journal == m_files.end() || !sofar.best || sofar.seconds < m_nextSave) return;
  m_nextSave = sofar.seconds + secondsBetweenSaves;
  // Two sweeps into one file would keep each other's journal every few seconds.
  if (journal->wasTakenOver()) return;
  try {
    saveAndTell(*journal, engine::sweepFileContents(sofar, journal->path()));
  } catch (const InputError& error) {
    if (!std::exchange(m_toldOfFailure, true))
      printRemark(fmt::format("launchlab: {} The sweep goes on, and tries again.\n", error.what()));
  }
}

bool SweepOutputs::saveTo(OutputFile& file, const engine::SweepResult& result) {
  try {
    saveAndTell(file, engine::sweepFileContents(result, file.path()));
    if (m_resumable.empty() && isJournal(file)) m_resumable = file.path();
    return true;
  } catch (const InputError& error) {
    printRemark(fmt::format("launchlab: {}\n", error.what()));
    return false;
  }
}

bool SweepOutputs::saveUnderNewName(const fs::path& beside, const engine::SweepResult& result) {
  const std::string stem = (beside.parent_path() / beside.stem()).string();
  fs::path name = stem + ".sweep.json";
  std::error_code ignored;
  for (int copy = 2; fs::exists(name, ignored); ++copy) name = fmt::format("{}.sweep-{}.json", stem, copy);
  try {
    OutputFile file(name, OutputKind::Sweep, m_inputs);
    return saveTo(file, result);
  } catch (const InputError& error) {
    printRemark(fmt::format("launchlab: {}\n", error.what()));
    return false;
  }
}

bool SweepOutputs::saveResult(const engine::SweepResult& result, const fs::path& experiment) {
  if (result.points.empty()) return true;
  bool saved = true;
  for (OutputFile& file : m_files) {
    // A mistake in the input leaves an earlier result where it is.
    if (std::error_code ignored;
        engine::sweepStatus(result) == engine::Status::Invalid && fs::exists(file.path(), ignored))
      continue;
    saved = saveTo(file, result) && saved;
  }
  if (!m_resumable.empty()) return saved;
  if (!saved) {
    if (saveUnderNewName(experiment.filename(), result))
      printRemark(fmt::format("launchlab: The sweep is saved as {} instead.\n", m_resumable.string()));
    return false;
  }
  return result.state != engine::SweepState::Stopped ||
         saveUnderNewName(m_files.empty() ? experiment.filename() : m_files[0].path(), result);
}

}  // namespace launchlab
