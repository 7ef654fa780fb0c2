#include "core/program/confine/process_start.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <linux/capability.h>
#include <linux/close_range.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include "core/base/error.h"

// glibc's clone under its other name. Sanitizers take the usual one for a fork, and would reset this process's state.
extern "C" int __clone(int (*)(void*), void*, int, void*, ...);  // NOLINT(readability-identifier-naming)

namespace launchlab::program {
namespace {

/// The child runs in this process's memory until it becomes the program, so it makes system calls and nothing else.
struct Birth {
  const ProcessStart& plan;
  std::vector<char*> words;
  std::vector<char*> variables;
  int heldCalls = -1;
  int error = 0;
  bool isConfining = false;
};

std::vector<char*> terminatedList(const std::vector<std::string>& texts) {
  std::vector<char*> list;
  list.reserve(texts.size() + 1);
  for (const std::string& text : texts) list.push_back(const_cast<char*>(text.c_str()));
  list.push_back(nullptr);
  return list;
}

void setBlockedSignals(uint64_t blocked, uint64_t* before) {
  syscall(SYS_rt_sigprocmask, SIG_SETMASK, &blocked, before, sizeof blocked);
}

/// Root may still read another user's files where Landlock lets it, as in a folder mounted into a container.
bool dropCapabilities() {
  __user_cap_header_struct header{.version = _LINUX_CAPABILITY_VERSION_3};
  std::array<__user_cap_data_struct, 2> sets{};
  if (syscall(SYS_capget, &header, sets.data()) != 0) return false;
  const uint32_t kept = sets[0].permitted & (1U << CAP_DAC_READ_SEARCH | 1U << CAP_DAC_OVERRIDE);
  sets = {{{.effective = kept, .permitted = kept}, {}}};
  return syscall(SYS_capset, &header, sets.data()) == 0;
}

bool confineChild(Birth& birth) {
  birth.isConfining = true;
  // At exactly 1, the kernel also keeps a crash from the system's crash reporter.
  const rlimit noCore{1, 1};
  syscall(SYS_prlimit64, 0, RLIMIT_CORE, &noCore, nullptr);
  const rlimit tasks{birth.plan.mostTasks, birth.plan.mostTasks};
  syscall(SYS_prlimit64, 0, RLIMIT_NPROC, &tasks, nullptr);
  if (syscall(SYS_prctl, PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 || !dropCapabilities() || !birth.plan.rules->enforce())
    return false;
  const sock_fprog program{static_cast<uint16_t>(birth.plan.filter->size()),
                           const_cast<sock_filter*>(birth.plan.filter->data())};
  birth.heldCalls =
      static_cast<int>(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_NEW_LISTENER, &program));
  birth.isConfining = birth.heldCalls < 0;
  return birth.heldCalls >= 0;
}

bool takeStreams(std::array<int, 3> streams, bool isConfined) {
  // A trusted program must also start on a kernel that is too old for this.
  if (syscall(SYS_close_range, 0, ~0U, CLOSE_RANGE_UNSHARE | CLOSE_RANGE_CLOEXEC) != 0 && isConfined) return false;
  // Where launchlab's own are closed, one of these may have the number that another is to get.
  for (int& stream : streams)
    if (stream >= 0) stream = static_cast<int>(syscall(SYS_fcntl, stream, F_DUPFD_CLOEXEC, streams.size()));
  for (size_t number = 0; number < streams.size(); ++number)
    if (streams[number] >= 0 && syscall(SYS_dup3, streams[number], number, 0) < 0) return false;
  return true;
}

__attribute__((no_sanitize("address", "thread"))) int becomeChild(void* shared) {
  Birth& birth = *static_cast<Birth*>(shared);
  const ProcessStart& plan = birth.plan;
  const std::array<uint64_t, 4> disposition{plan.ignoresSignals ? 1U : 0U};  // the kernel's SIG_IGN or SIG_DFL
  for (int signal = 1; signal < NSIG; ++signal)
    syscall(SYS_rt_sigaction, signal, disposition.data(), nullptr, sizeof(uint64_t));
  if (syscall(SYS_setpgid, 0, plan.group) == 0 &&
      (plan.folder.empty() || syscall(SYS_chdir, plan.folder.c_str()) == 0) &&
      (plan.rules == nullptr || confineChild(birth)) && takeStreams(plan.streams, plan.rules != nullptr)) {
    setBlockedSignals(0, nullptr);
    syscall(SYS_execve, plan.executable.c_str(), birth.words.data(), birth.variables.data());
  }
  birth.error = errno;
  return 1;
}

}  // namespace

ProcessStart::Child ProcessStart::start() const {
  Birth birth{*this, terminatedList(words), terminatedList(variables)};
  std::vector<std::max_align_t> stack(4096);
  uint64_t blocked = 0;
  setBlockedSignals(~uint64_t{0}, &blocked);
  // A confined one shares the descriptors at first, which is how the one for held calls gets here.
  const int id = __clone(becomeChild, stack.data() + stack.size(),
                         CLONE_VM | CLONE_VFORK | (rules != nullptr ? CLONE_FILES : 0) | SIGCHLD, &birth);
  if (id < 0) birth.error = errno;
  setBlockedSignals(blocked, nullptr);
  Child child{id, Descriptor(static_cast<int>(syscall(SYS_pidfd_open, id, 0))), Descriptor(birth.heldCalls)};
  if (birth.error == 0) return child;
  if (id > 0) waitpid(id, nullptr, 0);
  throw UnsupportedError(fmt::format("{} could not be {}: {}.", words.front(),
                                     birth.isConfining ? "confined" : "started", std::strerror(birth.error)));
}

}  // namespace launchlab::program
