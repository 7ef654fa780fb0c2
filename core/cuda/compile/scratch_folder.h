#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/base/process.h"

namespace launchlab::cuda {

/// A temporary folder to run a tool in. Neither the folder nor the tool outlives this process, even when it is killed,
/// as a worker is by Stop and by the limits on compiling.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  /// Empty when no folder could be made.
  [[nodiscard]] const std::filesystem::path& path() const { return m_path; }

  /// Adds what the command prints to the log. False unless it succeeds.
  bool run(const std::vector<std::string>& command, std::string& log) const;

 private:
  std::filesystem::path m_path;
  std::optional<ChildProcess> m_remover;
};

}  // namespace launchlab::cuda
