#include "core/program/watch/watched_program.h"

#include <fmt/core.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>

#include "core/base/error.h"
#include "core/base/process.h"
#include "core/base/text.h"

namespace launchlab::program {
namespace {

std::string whyNotStarted(const std::string& program, int cause) {
  std::string message = fmt::format("{}: cannot be started: {}.", program, std::strerror(cause));
  if (program.ends_with(".cu")) return message + " watch takes a built program; compile it with nvcc -g first.";
  if (program.ends_with(".py")) return message + fmt::format(" Try: launchlab watch -- python3 {}", program);
  if (cause == ENOENT && !contains(program, "/") && access(program.c_str(), F_OK) == 0)
    return message + fmt::format(" Did you mean './{}'?", program);
  return message;
}

}  // namespace

WatchedProgram::WatchedProgram(const std::vector<std::string>& command, const std::vector<std::string>& variables,
                               bool outputToStandardError) {
  sigemptyset(&m_heard);
  for (const int number : {SIGCHLD, SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2}) sigaddset(&m_heard, number);
  std::signal(SIGCHLD, SIG_DFL);  // were it ignored, the exit status would be lost
  pthread_sigmask(SIG_BLOCK, &m_heard, &m_before);

  Spawn spawn{.variables = variables, .blockedSignals = m_before};
  if (outputToStandardError) spawn.redirections = {{STDERR_FILENO, STDOUT_FILENO}};
  m_pid = spawn.start(command);
  if (m_pid >= 0) return;
  const int error = errno;
  pthread_sigmask(SIG_SETMASK, &m_before, nullptr);
  throw InputError(whyNotStarted(command[0], error));
}

WatchedProgram::~WatchedProgram() {
  // Those still waiting were meant for the program, and must not replace its exit status.
  const timespec atOnce{};
  while (sigtimedwait(&m_heard, nullptr, &atOnce) > 0) {
  }
  pthread_sigmask(SIG_SETMASK, &m_before, nullptr);
}

std::optional<WatchedProgram::Ending> WatchedProgram::wait(std::chrono::milliseconds patience) {
  const timespec timeout{patience.count() / 1000, patience.count() % 1000 * 1'000'000};
  siginfo_t info{};
  // What the terminal sends has reached the program too.
  if (const int heard = sigtimedwait(&m_heard, &info, &timeout); heard > 0 && heard != SIGCHLD)
    if (info.si_code != SI_KERNEL || heard == SIGHUP) kill(m_pid, heard);
  int status = 0;
  if (waitpid(m_pid, &status, WNOHANG) != m_pid) return std::nullopt;
  if (WIFSIGNALED(status)) return Ending{128 + WTERMSIG(status), WTERMSIG(status)};
  return Ending{WEXITSTATUS(status), 0};
}

}  // namespace launchlab::program
