#include "core/program/build/builder.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/engine/run/executor.h"
#include "core/experiment/check/check.h"
#include "core/program/build/build_cache.h"
#include "core/program/build/build_log.h"
#include "core/program/build/nvcc_run.h"
#include "core/program/build/removed_calls.h"
#include "core/program/confine/paths.h"

namespace launchlab::program {
namespace {
namespace fs = std::filesystem;

/// Raise it when the same inputs give another executable or record.
constexpr int buildVersion = 2;

class ProgramBuilder {
 public:
  ProgramBuilder(const ProgramSources& sources, const cuda::Device& device, bool trusted)
      : m_options(parseBuildOptions(sources.options)),
        m_toolchain(toolchainFor(device)),
        m_staged(sources, m_options, trusted, [this](const fs::path& file) { return isSystemFile(file); }),
        m_inputs{sources, m_staged, m_toolchain, device, trusted},
        m_cache(key()) {
    m_built.compiler = m_toolchain.nvcc.name();
    m_built.userFiles = m_staged.userFiles();
    m_built.libraryFolders = libraryFoldersOf(sources, m_options, m_toolchain.nvcc);
  }

  BuiltProgram build(const std::stop_token& stop) {
    if (std::optional<CachedBuild> cached = m_cache.find()) {
      m_built.wasCached = true;
      m_built.executable = cached->executable;
      m_built.log = std::move(cached->log);
      m_built.diagnostics = diagnosticsOfBuild(m_built.log, m_built.userFiles);
      m_added = std::move(cached->addedOptions);
    } else {
      while (!attempt(stop)) continue;
    }
    explain();
    return std::move(m_built);
  }

 private:
  [[nodiscard]] bool isSystemFile(const fs::path& file) const {
    return std::ranges::any_of(m_toolchain.folders(), [&](const fs::path& folder) { return liesWithin(file, folder); });
  }

  [[nodiscard]] BuildTarget target() const {
    return chooseTarget(m_options, m_toolchain.nvcc, m_inputs.device.architecture,
                        std::ranges::count(m_added, ownFeaturesOption) != 0);
  }

  [[nodiscard]] std::string key() const {
    std::vector<std::string> parts{fmt::format("{} {} {}", buildVersion, m_inputs.trusted, m_inputs.device.detected()),
                                   m_toolchain.stamp(), target().gencode, m_staged.fingerprint()};
    parts.insert(parts.end(), m_inputs.sources.options.begin(), m_inputs.sources.options.end());
    for (const std::string& folder : m_options.libraryFolders) parts.push_back(pathInOption(m_inputs.sources, folder));
    parts.push_back(m_inputs.sources.files.at(0).stem());
    if (m_inputs.trusted)
      for (const char* name :
           {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH"})
        parts.push_back(environmentVariable(name));
    return joined(parts, {"\0", 1});
  }

  /// False when it failed for want of options that have now been added.
  bool attempt(const std::stop_token& stop) {
    std::vector<std::string> items = m_inputs.sources.options;
    items.insert(items.end(), m_added.begin(), m_added.end());
    const NvccRun run(m_inputs, parseBuildOptions(items), target(), stop);
    const Ending& ending = run.ending();
    if (ending.limit == Ending::Limit::Stopped) throw engine::Interrupted(false, {"Building"});
    m_built.log = run.log();
    const std::string executable = ending.exitStatus == 0 ? run.executable() : "";
    if (ending.limit == Ending::Limit::None && !executable.empty()) {
      m_built.diagnostics = diagnosticsOfBuild(m_built.log, m_built.userFiles);
      keep(run, executable);
      return true;
    }
    m_built.diagnostics = diagnosticsOfBuild(m_built.log, m_built.userFiles, run.ptxByName());
    if (ending.limit == Ending::Limit::None && addMissingOptions(run)) return false;
    m_built.failure = ending.limit == Ending::Limit::None ? failureOfBuild(m_built.diagnostics, m_built.log)
                                                          : "The build did not finish. " + ending.limitMessage;
    return true;
  }

  bool addMissingOptions(const NvccRun& run) {
    const size_t before = m_added.size();
    for (const std::string& option : optionsMissingFrom(m_built.diagnostics, run.cudaSources())) {
      if (std::ranges::count(run.absentLibraries(), option) != 0)
        throw UnsupportedError(fmt::format(
            "The program needs NVIDIA's library lib{}, which does not come with {}. Install NVIDIA's whole CUDA "
            "toolkit, and set LAUNCHLAB_NVCC to its nvcc.",
            option.substr(2), m_toolchain.nvcc.path.string()));
      const bool changesNothing =
          option == ownFeaturesOption &&
          chooseTarget(m_options, m_toolchain.nvcc, m_inputs.device.architecture, true).gencode == target().gencode;
      if (!changesNothing && std::ranges::count(m_added, option) == 0) m_added.push_back(option);
    }
    return m_added.size() != before;
  }

  void keep(const NvccRun& run, std::string_view executable) {
    const fs::path name = m_inputs.sources.files[0].stem();
    std::vector<std::string> read = run.filesRead();
    // The assembler does not say which files it embeds, so any of them may have changed by the next time.
    if (m_staged.mentions(".incbin")) read.push_back(run.folder()->path());
    if (const auto stored = m_cache.store({name, m_built.log, m_added}, executable, read)) {
      m_built.executable = *stored;
      return;
    }
    const auto folder = std::make_shared<cuda::ScratchFolder>();
    m_built.executable = folder->path() / name;
    m_built.scratch = folder;
    writeFileAtomically(m_built.executable, executable);
    fs::permissions(m_built.executable, fs::perms::owner_exec, fs::perm_options::add);
  }

  void explain() {
    const BuildTarget built = target();
    if (!built.note.empty()) m_built.notes.push_back(built.note);
    m_built.findings = removedCallsIn(m_staged, m_built, m_toolchain.nvcc, built.architecture);
    std::ranges::move(experiment::findingsOfFailedCompile({.diagnostics = m_built.diagnostics}),
                      std::back_inserter(m_built.findings));
    if (m_built.failure.ends_with(": No such file or directory") && m_built.findings.empty())
      m_built.failure += contains(m_built.failure, ": helper_")
                             ? ". It is in the folder Common of NVIDIA's cuda-samples: name that with --include."
                             : ". If it is in another folder, name that with --include.";
    std::ranges::move(hostUsesOfDeviceVariables(m_built.diagnostics), std::back_inserter(m_built.findings));
    for (const std::string& option : m_built.failure.empty() ? m_added : std::vector<std::string>())
      m_built.notes.push_back(
          fmt::format("It needs nvcc's option {}, which was added.",
                      option == ownFeaturesOption ? fmt::format("-gencode {}", built.gencode) : option));
  }

  BuildOptions m_options;
  Toolchain m_toolchain;
  StagedSources m_staged;
  BuildInputs m_inputs;
  std::vector<std::string> m_added;
  BuildCache m_cache;
  BuiltProgram m_built;
};

}  // namespace

BuiltProgram buildProgram(const ProgramSources& sources, const cuda::Device& device, bool trusted,
                          const std::stop_token& stop) {
  return ProgramBuilder(sources, device, trusted).build(stop);
}

}  // namespace launchlab::program
