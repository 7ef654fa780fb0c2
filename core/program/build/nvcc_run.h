#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "core/cuda/compile/scratch_folder.h"
#include "core/program/build/staged_sources.h"
#include "core/program/confine/confined_run.h"

namespace launchlab::program {

/// What stays the same from one attempt at a build to the next.
struct BuildInputs {
  const ProgramSources& sources;
  const StagedSources& staged;
  const Toolchain& toolchain;
  const cuda::Device& device;
  bool trusted = false;
};

/// Where the program's shared libraries are: the toolkit's, and the user's own that the options name.
std::vector<std::filesystem::path> libraryFoldersOf(const ProgramSources& sources, const BuildOptions& options,
                                                    const Nvcc& nvcc);

/// One run of nvcc, in a folder of its own. Nothing that it leaves there is trusted.
class NvccRun {
 public:
  NvccRun(const BuildInputs& inputs, const BuildOptions& options, const BuildTarget& target,
          const std::stop_token& stop);

  [[nodiscard]] const Ending& ending() const { return m_ending; }
  /// With the real names of files.
  [[nodiscard]] std::string log() const;
  /// Empty when there is none.
  [[nodiscard]] std::string executable() const;
  [[nodiscard]] std::map<std::string, std::string> ptxByName() const;
  /// The headers and libraries that it read, but for the staged files.
  [[nodiscard]] std::vector<std::string> filesRead() const;
  /// The -l options that were left out, since the toolkit lacks those of NVIDIA's libraries.
  [[nodiscard]] const std::vector<std::string>& absentLibraries() const { return m_absentLibraries; }
  [[nodiscard]] size_t cudaSources() const { return m_cudaSources; }
  [[nodiscard]] const std::shared_ptr<cuda::ScratchFolder>& folder() const { return m_folder; }

 private:
  void add(std::initializer_list<std::string> words);
  void addCompilingOptions(const BuildOptions& options, const BuildTarget& target);
  void addSources();
  void addLibraries(const BuildOptions& options);
  /// Gives a file or a folder a plain name, and lets the build read it.
  std::string link(const std::filesystem::path& target, const std::string& name);
  [[nodiscard]] std::string contentsOf(const std::filesystem::path& name) const;

  const BuildInputs& m_inputs;
  std::shared_ptr<cuda::ScratchFolder> m_folder = std::make_shared<cuda::ScratchFolder>();
  ConfinedCommand m_command;
  std::map<std::string, std::string> m_links;
  std::vector<std::string> m_absentLibraries;
  size_t m_cudaSources = 0;
  Ending m_ending;
};

}  // namespace launchlab::program
