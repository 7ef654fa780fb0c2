#include "core/cuda/compile/scratch_folder.h"

#include <array>
#include <cstdlib>

#include "core/base/files.h"

namespace launchlab::cuda {
namespace {
namespace fs = std::filesystem;

// A killed process cannot tidy up, so shells do it. Each waits in `read` until its input closes, which happens however
// this process ends. As relays they lead process groups of their own, which Ctrl+C does not reach.

/// It tries twice, since the tool may be writing its last file.
constexpr const char* removeAtEnd =
    R"(read line; command -p rm -rf -- "$0" || { command -p sleep 1; command -p rm -rf -- "$0"; })";

/// Prints y or n when the command has finished. The tool's own temporary files go in the folder too.
constexpr const char* runUntilEnd =
    R"({ cd "$0" && TMPDIR=$0 "$@" </dev/null >log 2>&1 && echo y || echo n; } & read line; kill -9 -$$)";

}  // namespace

ScratchFolder::ScratchFolder() {
  std::error_code ignored;
  std::string pattern = fs::absolute(fs::temp_directory_path(ignored) / "launchlab-nvcc-XXXXXX", ignored);
  if (mkdtemp(pattern.data()) == nullptr) return;
  m_path = pattern;
  m_remover.emplace(std::vector<std::string>{"/bin/sh", "-c", removeAtEnd, m_path}, ChildProcess::Kind::Relay);
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  if (!m_path.empty()) fs::remove_all(m_path, ignored);
}

bool ScratchFolder::run(const std::vector<std::string>& command, std::string& log) const {
  std::vector<std::string> wrapped{"/bin/sh", "-c", runUntilEnd, m_path};
  wrapped.insert(wrapped.end(), command.begin(), command.end());
  const ChildProcess shell(wrapped, ChildProcess::Kind::Relay);
  std::array<char, 1> answer{};
  if (!shell.channel().readExactly(answer)) return false;
  if (std::error_code ignored; fs::exists(m_path / "log", ignored)) log += readFile(m_path / "log");
  return answer[0] == 'y';
}

}  // namespace launchlab::cuda
