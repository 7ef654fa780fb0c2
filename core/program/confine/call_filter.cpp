#include "core/program/confine/call_filter.h"

#include <fcntl.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <map>
#include <memory>
#include <mutex>

#include "core/base/descriptor.h"
#include "core/base/error.h"
#include "core/base/text.h"

namespace launchlab::program {
namespace {

// They touch only the process itself, what it has open, or paths that Landlock judges.
constexpr std::string_view harmlessCalls =
    "read write readv writev pread64 pwrite64 preadv pwritev preadv2 pwritev2 lseek close close_range dup dup2 dup3 "
    "pipe pipe2 sendfile splice tee copy_file_range fstat statfs fstatfs getdents getdents64 getcwd fchdir umask flock "
    "fsync fdatasync ftruncate fadvise64 readahead link linkat mknod mknodat "
    "brk mmap munmap mremap mprotect madvise msync mincore mlock mlock2 munlock mlockall munlockall membarrier "
    "memfd_create mbind get_mempolicy set_mempolicy pkey_alloc pkey_free pkey_mprotect map_shadow_stack "
    "fork vfork execve execveat exit exit_group wait4 waitid arch_prctl personality set_tid_address set_robust_list "
    "rseq futex futex_waitv restart_syscall sched_yield sched_getaffinity sched_getparam sched_getscheduler "
    "sched_getattr sched_get_priority_max sched_get_priority_min getcpu getpriority getrlimit setrlimit getrusage "
    "times "
    "getpid getppid gettid getpgid getpgrp getsid getuid geteuid getgid getegid getresuid getresgid getgroups capget "
    "setuid setgid setreuid setregid setresuid setresgid uname sysinfo getrandom "
    "rt_sigaction rt_sigprocmask rt_sigreturn rt_sigpending rt_sigsuspend rt_sigtimedwait sigaltstack signalfd "
    "signalfd4 pause alarm getitimer setitimer timer_create timer_settime timer_gettime timer_getoverrun timer_delete "
    "timerfd_create timerfd_settime timerfd_gettime time gettimeofday clock_gettime clock_getres nanosleep "
    "clock_nanosleep poll ppoll select pselect6 epoll_create epoll_create1 epoll_ctl epoll_wait epoll_pwait "
    "epoll_pwait2 eventfd eventfd2 sendto sendmsg recvfrom recvmsg shutdown getsockopt setsockopt getsockname";

struct FilterKind {
  bool usesGpu = false;
  bool announcesChanges = false;
  bool announcesReads = false;

  auto operator<=>(const FilterKind&) const = default;
};

class FilterWriter {
 public:
  explicit FilterWriter(const FilterKind& kind) : m_kind(kind) {
    add(SCMP_ACT_ALLOW, harmlessCalls);
    addPaths();
    addDescriptors();
    addProcesses();
    addSockets();
  }

  [[nodiscard]] std::vector<sock_filter> program() const {
    const Descriptor file(memfd_create("filter", MFD_CLOEXEC));
    require(seccomp_export_bpf(m_filter.get(), file.get()));
    lseek(file.get(), 0, SEEK_SET);
    const std::string bytes = file.readToEnd();
    std::vector<sock_filter> instructions(bytes.size() / sizeof(sock_filter));
    std::memcpy(instructions.data(), bytes.data(), bytes.size());
    return instructions;
  }

 private:
  static void require(int result) {
    if (result < 0)
      throw UnsupportedError(std::string("The program could not be confined: ") + std::strerror(-result) + ".");
  }

  static scmp_arg_cmp bits(unsigned argument, uint64_t mask, uint64_t value) {
    return {argument, SCMP_CMP_MASKED_EQ, mask, value};
  }
  static scmp_arg_cmp is(unsigned argument, uint32_t value) { return bits(argument, UINT32_MAX, value); }

  void add(uint32_t action, std::string_view calls, std::initializer_list<scmp_arg_cmp> conditions = {}) {
    for (const std::string_view call : split(calls, ' '))
      if (const int number = seccomp_syscall_resolve_name(std::string(call).c_str()); number >= 0)
        require(seccomp_rule_add_array(m_filter.get(), action, number, conditions.size(), conditions.begin()));
  }

  [[nodiscard]] uint32_t actionFor(FileUse use) const {
    return (use <= FileUse::Read ? m_kind.announcesReads : m_kind.announcesChanges) ? SCMP_ACT_NOTIFY : SCMP_ACT_ALLOW;
  }

  void addPaths() {
    for (const PathArgument& argument : announcedPaths) add(actionFor(argument.use), argument.call);
    for (const int access : {O_RDONLY, O_WRONLY, O_RDWR, O_ACCMODE}) {
      for (const int extra : {0, O_CREAT, O_TRUNC, O_CREAT | O_TRUNC}) {
        // Landlock would take the one for a read although it empties the file, and the other for no access at all.
        const bool slipsThrough = (access == O_RDONLY && (extra & O_TRUNC) != 0) || access == O_ACCMODE;
        const uint32_t action = slipsThrough ? SCMP_ACT_ERRNO(EACCES) : actionFor(useOfOpening(access | extra));
        add(action, "open", {bits(1, O_ACCMODE | O_CREAT | O_TRUNC, access | extra)});
        add(action, "openat", {bits(2, O_ACCMODE | O_CREAT | O_TRUNC, access | extra)});
      }
    }
    add(SCMP_ACT_NOTIFY, "chmod fchmod fchmodat truncate utimensat");
    add(SCMP_ACT_ERRNO(EPERM), "chown lchown fchown fchownat");
    // fallocate would fill a disk between two looks at it. The C library then writes instead.
    add(SCMP_ACT_ERRNO(EOPNOTSUPP),
        "fallocate setxattr lsetxattr fsetxattr removexattr lremovexattr fremovexattr getxattr lgetxattr fgetxattr "
        "listxattr llistxattr flistxattr");
  }

  void addDescriptors() {
    // Not those that have a signal sent to another process, or that change a file which is open only for reading.
    for (const int request : {F_DUPFD, F_DUPFD_CLOEXEC, F_GETFD, F_SETFD, F_GETFL, F_SETFL, F_GETLK, F_SETLK, F_SETLKW,
                              F_OFD_GETLK, F_OFD_SETLK, F_OFD_SETLKW, F_GETPIPE_SZ, F_ADD_SEALS, F_GET_SEALS})
      add(SCMP_ACT_ALLOW, "fcntl", {is(1, request)});
    constexpr uint64_t family = 0xff00;
    add(SCMP_ACT_ALLOW, "ioctl", {bits(1, family, 'T' << 8)});
    if (!m_kind.usesGpu) return;
    // NVIDIA's driver, the one of WSL, and the plain small numbers of unified memory.
    for (const int driver : {int{'F'}, int{'G'}}) add(SCMP_ACT_ALLOW, "ioctl", {bits(1, family, driver << 8)});
    add(SCMP_ACT_ALLOW, "ioctl", {bits(1, 0xc000f800, 0)});
  }

  void addProcesses() {
    constexpr uint64_t leaving = CLONE_NEWNS | CLONE_NEWCGROUP | CLONE_NEWUTS | CLONE_NEWIPC | CLONE_NEWUSER |
                                 CLONE_NEWPID | CLONE_NEWNET | CLONE_PARENT;
    add(SCMP_ACT_ALLOW, "clone", {bits(0, leaving, 0)});
    // Its process group is how all of it is found, measured and ended.
    add(SCMP_ACT_ERRNO(EPERM), "setsid setpgid ptrace");
    // Landlock keeps these to the command's own processes.
    add(SCMP_ACT_ALLOW, "process_vm_readv process_vm_writev");
    add(SCMP_ACT_NOTIFY, "kill tkill tgkill rt_sigqueueinfo rt_tgsigqueueinfo");
    constexpr std::string_view tuning = "prlimit64 sched_setaffinity sched_setparam sched_setscheduler sched_setattr";
    add(SCMP_ACT_ALLOW, tuning, {{0, SCMP_CMP_EQ, 0, 0}});
    add(SCMP_ACT_NOTIFY, tuning, {{0, SCMP_CMP_NE, 0, 0}});
    add(SCMP_ACT_ALLOW, "setpriority", {is(0, PRIO_PROCESS), is(1, 0)});
    constexpr int nameMemory = 0x53564d41;
    for (const int option : {PR_SET_NAME, PR_GET_NAME, PR_SET_PDEATHSIG, PR_GET_DUMPABLE, PR_CAPBSET_READ,
                             PR_SET_TIMERSLACK, PR_GET_TIMERSLACK, PR_SET_THP_DISABLE, PR_GET_THP_DISABLE, nameMemory})
      add(SCMP_ACT_ALLOW, "prctl", {is(0, option)});
  }

  void addSockets() {
    // A datagram could be sent to any address, even from one of a pair.
    for (const int type : {SOCK_STREAM, SOCK_SEQPACKET}) {
      add(SCMP_ACT_ALLOW, "socketpair", {is(0, AF_UNIX), bits(1, 0xf, type)});
      add(m_kind.usesGpu ? SCMP_ACT_ALLOW : SCMP_ACT_ERRNO(EACCES), "socket", {is(0, AF_UNIX), bits(1, 0xf, type)});
    }
    for (const int family : {AF_INET, AF_INET6}) add(SCMP_ACT_NOTIFY, "socket", {is(0, family)});
    // NVIDIA's driver must have a socket to listen on, though nothing is ever accepted, and looks for a server of its
    // own.
    if (m_kind.usesGpu) add(SCMP_ACT_ALLOW, "bind listen");
    add(SCMP_ACT_ERRNO(ENOENT), "connect");
  }

  FilterKind m_kind;
  std::unique_ptr<void, void (*)(scmp_filter_ctx)> m_filter{seccomp_init(SCMP_ACT_ERRNO(ENOSYS)), seccomp_release};
};

}  // namespace

FileUse useOfOpening(uint64_t flags) {
  if ((flags & O_ACCMODE) == O_RDONLY) return (flags & O_CREAT) != 0 ? FileUse::MakeOrRemove : FileUse::Read;
  if ((flags & O_EXCL) != 0) return FileUse::MakeOrRemove;
  return (flags & O_TRUNC) != 0 ? FileUse::Overwrite : FileUse::Change;
}

const std::vector<sock_filter>& callFilter(const ConfinedCommand& command) {
  static std::mutex mutex;
  static std::map<FilterKind, std::vector<sock_filter>> written;
  const bool announces = command.beforeFileUse != nullptr;
  const FilterKind kind{command.usesGpu, announces || command.usesGpu,
                        (announces && command.announcesReads) || command.usesGpu};
  const std::scoped_lock lock(mutex);
  if (!written.contains(kind)) written.emplace(kind, FilterWriter(kind).program());
  return written.at(kind);
}

}  // namespace launchlab::program
