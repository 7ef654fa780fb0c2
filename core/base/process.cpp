#include "core/base/process.h"

#include <fmt/format.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>

#include "core/base/error.h"

namespace launchlab {
namespace {

std::vector<char*> argumentVector(const std::vector<std::string>& command) {
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (const std::string& word : command) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);
  return arguments;
}

UnsupportedError cannotStart(const std::string& program, int cause) {
  return UnsupportedError{fmt::format("{} could not be started: {}.", program, std::strerror(cause))};
}

}  // namespace

ChildProcess::ChildProcess(const std::vector<std::string>& command) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) throw cannotStart(command[0], errno);
  m_channel = Descriptor(ends[0]);
  const Descriptor theirs(ends[1]);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, theirs.get(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, theirs.get(), STDOUT_FILENO);
  const int error =
      posix_spawnp(&m_pid, command[0].c_str(), &actions, nullptr, argumentVector(command).data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw cannotStart(command[0], error);
}

ChildProcess::~ChildProcess() { end(); }

std::string ChildProcess::end() {
  if (m_pid < 0) return "already ended";
  kill(m_pid, SIGKILL);
  int status = 0;
  while (waitpid(m_pid, &status, 0) < 0 && errno == EINTR) {
  }
  m_pid = -1;
  if (WIFSIGNALED(status)) return strsignal(WTERMSIG(status));
  return fmt::format("exit status {}", WEXITSTATUS(status));
}

void becomeProgram(const std::vector<std::string>& command) {
  execv(command[0].c_str(), argumentVector(command).data());
  throw cannotStart(command[0], errno);
}

}  // namespace launchlab
