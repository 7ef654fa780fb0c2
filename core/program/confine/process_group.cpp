#include "core/program/confine/process_group.h"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <memory>

#include "core/base/error.h"
#include "core/base/text.h"

namespace launchlab::program {
namespace {

int waitForChild(int id) {
  int status = 0;
  while (id > 0 && waitpid(id, &status, 0) < 0 && errno == EINTR) {
  }
  return status;
}

}  // namespace

Pipe::Pipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0)
    throw UnsupportedError(fmt::format("The program could not be started: {}.", std::strerror(errno)));
  reader = Descriptor(ends[0]);
  writer = Descriptor(ends[1]);
}

ProcessGroup::ProcessGroup(ProcessStart command) {
  // Were it ignored, the exit status would be lost.
  if (struct sigaction action{}; sigaction(SIGCHLD, nullptr, &action) == 0 && action.sa_handler == SIG_IGN)
    std::signal(SIGCHLD, SIG_DFL);
  Pipe lifeline;
  m_keeper = ProcessStart{.executable = "/bin/sh",
                          .words = {"sh", "-c", "read -r nothing; kill -s KILL 0"},
                          .streams = {lifeline.reader.get(), -1, -1},
                          .ignoresSignals = true}
                 .start();
  m_lifeline = std::move(lifeline.writer);
  command.group = m_keeper.id;
  try {
    m_first = command.start();
  } catch (...) {
    end();
    throw;
  }
  if (command.rules == nullptr) return;
  m_procEntries = Descriptor(open(fmt::format("/proc/{}/task", m_first.id).c_str(), O_PATH | O_CLOEXEC));
  // Should memory run out between two looks at it, the kernel ends this program rather than another.
  const Descriptor score(openat(m_procEntries.get(), "../oom_score_adj", O_WRONLY | O_CLOEXEC));
  std::ignore = score.writeAll("1000");
}

bool ProcessGroup::hasFirstEnded() const {
  siginfo_t ended{};
  return waitid(P_PID, m_first.id, &ended, WEXITED | WNOHANG | WNOWAIT) != 0 || ended.si_pid != 0;
}

std::vector<int> ProcessGroup::members() const {
  std::vector<int> found;
  const std::unique_ptr<DIR, int (*)(DIR*)> all(opendir("/proc"), closedir);
  while (const dirent* entry = all ? readdir(all.get()) : nullptr)
    if (const std::optional<int> id = parseNumber<int>(entry->d_name); id && covers(*id)) found.push_back(*id);
  return found;
}

bool ProcessGroup::covers(int target) const {
  if (target <= 0) return target == 0 || target == -m_keeper.id;
  return target != m_keeper.id && getpgid(target) == m_keeper.id;
}

int ProcessGroup::end() {
  if (m_keeper.id < 0) return 0;
  kill(-m_keeper.id, SIGKILL);
  if (m_first.id > 0) kill(m_first.id, SIGKILL);  // a trusted one can leave the group
  const int status = waitForChild(m_first.id);
  waitForChild(m_keeper.id);
  if (kill(-m_keeper.id, 0) == 0) {
    constexpr int patienceMilliseconds = 10'000;
    for (const int orphan : members())
      if (const Descriptor ended(static_cast<int>(syscall(SYS_pidfd_open, orphan, 0))); ended)
        std::ignore = ended.waitReadable(patienceMilliseconds);
  }
  m_keeper.id = -1;
  return status;
}

}  // namespace launchlab::program
