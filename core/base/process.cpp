#include "core/base/process.h"

#include <fmt/format.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <cstring>
#include <thread>

#include "core/base/error.h"

namespace launchlab::inline base {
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

/// Leaves the process to be waited for, so that its id stays its own.
bool endsWithin(int pid, std::chrono::milliseconds patience) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  siginfo_t ended{};
  while (waitid(P_PID, pid, &ended, WEXITED | WNOHANG | WNOWAIT) == 0 && ended.si_pid == 0) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return true;
}

}  // namespace

int Spawn::start(const std::vector<std::string>& command) const {
  std::vector<std::string> environment = variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view inherited = *entry;
    const std::string_view name = inherited.substr(0, inherited.find('=') + 1);
    if (std::ranges::none_of(variables, [&](const std::string& own) { return own.starts_with(name); }))
      environment.emplace_back(inherited);
  }
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (const auto& [from, to] : redirections) posix_spawn_file_actions_adddup2(&actions, from, to);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  if (blockedSignals) posix_spawnattr_setsigmask(&attributes, &*blockedSignals);
  posix_spawnattr_setflags(&attributes,
                           (blockedSignals ? POSIX_SPAWN_SETSIGMASK : 0) | (ownSession ? POSIX_SPAWN_SETSID : 0));
  int pid = -1;
  const int error = posix_spawnp(&pid, command[0].c_str(), &actions, &attributes, argumentVector(command).data(),
                                 argumentVector(environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  errno = error;
  return error == 0 ? pid : -1;
}

ChildProcess::ChildProcess(const std::vector<std::string>& command, Kind kind) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) throw cannotStart(command[0], errno);
  m_channel = Descriptor(ends[0]);
  const Descriptor theirs(ends[1]);
  Spawn spawn{.redirections = {{theirs.get(), STDIN_FILENO}, {theirs.get(), STDOUT_FILENO}}};
  if (kind == Kind::Relay) {
    m_errors = Descriptor(memfd_create("errors", MFD_CLOEXEC));
    spawn.redirections.emplace_back(m_errors.get(), STDERR_FILENO);
    // A sweep blocks SIGTERM, and a relay that inherited that would never hear that it is to end.
    sigemptyset(&spawn.blockedSignals.emplace());
    spawn.ownSession = true;
    // Without a terminal, the ssh to a jump host would ask for its password in a window.
    spawn.variables = {"SSH_ASKPASS_REQUIRE=never"};
  }
  m_pid = spawn.start(command);
  if (m_pid < 0) throw cannotStart(command[0], errno);
}

ChildProcess::~ChildProcess() { end(); }

std::string ChildProcess::end(std::chrono::milliseconds patience) {
  if (m_pid < 0) return "already ended";
  if (m_errors) {
    shutdown(m_channel.get(), SHUT_WR);
    if (!endsWithin(m_pid, patience)) kill(m_pid, SIGTERM);
    endsWithin(m_pid, std::chrono::milliseconds(500));
    kill(-m_pid, SIGKILL);  // with whatever it started, such as a proxy
  }
  kill(m_pid, SIGKILL);
  int status = 0;
  while (waitpid(m_pid, &status, 0) < 0 && errno == EINTR) {
  }
  m_pid = -1;
  if (WIFSIGNALED(status)) return strsignal(WTERMSIG(status));
  return fmt::format("exit status {}", WEXITSTATUS(status));
}

std::string ChildProcess::errors() const {
  constexpr off_t mostBytes = 4096;
  struct stat file{};
  if (fstat(m_errors.get(), &file) != 0) return {};
  const off_t size = std::min(file.st_size, mostBytes);
  std::string text(size, '\0');
  text.resize(std::max<ssize_t>(pread(m_errors.get(), text.data(), size, file.st_size - size), 0));
  return text;
}

void becomeProgram(const std::vector<std::string>& command) {
  execv(command[0].c_str(), argumentVector(command).data());
  throw cannotStart(command[0], errno);
}

}  // namespace launchlab::inline base
