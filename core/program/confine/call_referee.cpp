#include "core/program/confine/call_referee.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <seccomp.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <cstdio>
#include <cstring>
#include <memory>

#include "core/base/files.h"
#include "core/program/confine/paths.h"

namespace launchlab::program {

CallReferee::CallReferee(const ConfinedCommand& command, const ProcessGroup& group)
    : m_command(command), m_group(group) {
  for (const std::filesystem::path& path : command.writable) m_writable.emplace_back(canonicalName(path));
}

void CallReferee::answerNext() {
  m_held = {};
  if (ioctl(m_group.heldCalls(), SECCOMP_IOCTL_NOTIF_RECV, &m_held) != 0) return;
  const std::unique_ptr<char, void (*)(void*)> call(seccomp_syscall_resolve_num_arch(m_held.data.arch, m_held.data.nr),
                                                    std::free);
  const std::string_view name = call ? call.get() : "";
  seccomp_notif_resp response{.id = m_held.id};
  if (const Descriptor file = name == "openat" ? openOnItsBehalf() : Descriptor()) {
    seccomp_notif_addfd gift{.id = m_held.id, .srcfd = static_cast<uint32_t>(file.get())};
    response.val = ioctl(m_group.heldCalls(), SECCOMP_IOCTL_NOTIF_ADDFD, &gift);
    if (response.val < 0) response.error = -errno;
  } else if (const std::optional<int> error = call ? answer(name) : ENOSYS) {
    response.error = -*error;
  } else {
    response.flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE;
  }
  ioctl(m_group.heldCalls(), SECCOMP_IOCTL_NOTIF_SEND, &response);
}

std::optional<int> CallReferee::answer(std::string_view call) {
  const auto& arguments = m_held.data.args;
  if (call == "socket") {
    noteRefusal("use the network");
    return EACCES;
  }
  if (call.ends_with("kill") || call.ends_with("sigqueueinfo") || call.starts_with("sched_") || call == "prlimit64")
    return m_group.covers(static_cast<int>(arguments[0])) ? std::nullopt : std::optional(EPERM);
  if (call.find("chmod") != std::string_view::npos || call == "truncate" || call == "utimensat")
    return changeAttribute(call);
  if (call == "open") announce({call, -1, 0, useOfOpening(arguments[1])});
  if (call == "openat") announce({call, 0, 1, useOfOpening(arguments[2])});
  for (const PathArgument& argument : announcedPaths)
    if (argument.call == call) announce(argument);
  return std::nullopt;
}

Descriptor CallReferee::openOnItsBehalf() const {
  const uint64_t flags = m_held.data.args[2];
  const auto namelessFile = [] { return Descriptor(memfd_create("tmpfile", MFD_CLOEXEC)); };
  const std::string path = pathIn({"openat", 0, 1, FileUse::Change}).value_or("");
  // As tmpfile() does, which knows no folder but /tmp.
  if ((flags & O_TMPFILE) == O_TMPFILE && path == P_tmpdir) return namelessFile();
  if (!m_command.usesGpu) return Descriptor();

  // NVIDIA's driver does not start unless it can name its threads and read its map, and Landlock has no rule for the
  // /proc/self of a process that is yet to be forked.
  if ((flags & O_ACCMODE) != O_RDONLY)
    return path.starts_with("/proc/self/task/") && path.ends_with("/comm") ? namelessFile() : Descriptor();
  for (const char* file : {"maps", "status"})
    if (path == fmt::format("/proc/self/{}", file))
      return Descriptor(open(fmt::format("/proc/{}/{}", m_held.pid, file).c_str(), O_RDONLY | O_CLOEXEC));
  return Descriptor();
}

int CallReferee::changeAttribute(std::string_view call) {
  const auto& arguments = m_held.data.args;
  const bool setsTimes = call == "utimensat";
  PathArgument argument{call, -1, 0, FileUse::Change};
  if (setsTimes || call == "fchmodat") argument = {call, 0, 1, FileUse::Change};
  if (call == "fchmod" || (setsTimes && arguments[1] == 0)) argument = {call, 0, -1, FileUse::Change};
  const Descriptor file =
      openWritable(argument, setsTimes && (arguments[3] & AT_SYMLINK_NOFOLLOW) != 0 ? O_NOFOLLOW : 0);
  if (!file) return errno;

  const std::filesystem::path link = descriptorLink(file.get());
  if (call == "truncate") return truncate(link.c_str(), static_cast<off_t>(arguments[1])) == 0 ? 0 : errno;
  if (setsTimes) {
    std::array<timespec, 2> times{{{0, UTIME_NOW}, {0, UTIME_NOW}}};
    if (arguments[2] != 0 && readMemory(arguments[2], std::as_writable_bytes(std::span(times))) != sizeof times)
      return EFAULT;
    return utimensat(AT_FDCWD, link.c_str(), times.data(), 0) == 0 ? 0 : errno;
  }
  // launchlab must still be able to measure, list and remove it.
  std::error_code ignored;
  const mode_t kept = std::filesystem::is_directory(link, ignored) ? S_IRWXU : S_IRUSR;
  return chmod(link.c_str(), (arguments[call == "fchmodat" ? 2 : 1] & ACCESSPERMS) | kept) == 0 ? 0 : errno;
}

Descriptor CallReferee::openWritable(const PathArgument& argument, int flags) {
  std::filesystem::path path = startOf(argument);
  if (argument.path >= 0) {
    announce(argument);
    const std::optional<std::string> named = pathIn(argument);
    errno = EFAULT;
    if (!named) return Descriptor();
    path /= *named;
  }
  Descriptor file(open(path.c_str(), O_PATH | O_CLOEXEC | flags));
  if (!file || mayWrite(linkTarget(descriptorLink(file.get())))) return file;
  errno = EACCES;
  return Descriptor();
}

void CallReferee::announce(const PathArgument& argument) {
  if (!m_command.beforeFileUse) return;
  const std::optional<std::string> named = pathIn(argument);
  if (!named || named->empty()) return;
  const std::filesystem::path path = (linkTarget(startOf(argument)) / *named).lexically_normal();
  m_command.beforeFileUse(path, argument.use);
  const bool writes = argument.use == FileUse::Change || argument.use == FileUse::Overwrite;
  if (writes && !liesWithin(path, "/dev") && !liesWithin(path, "/proc") && !mayWrite(canonicalName(path)))
    noteRefusal("write " + *named);
}

void CallReferee::noteRefusal(const std::string& what) {
  constexpr size_t mostRefusals = 5;
  if (m_refusals.size() < mostRefusals && std::ranges::find(m_refusals, what) == m_refusals.end())
    m_refusals.push_back(what);
}

bool CallReferee::mayWrite(const std::filesystem::path& path) const {
  return std::ranges::any_of(m_writable, [&](const std::filesystem::path& folder) { return liesWithin(path, folder); });
}

size_t CallReferee::readMemory(uint64_t address, std::span<std::byte> bytes) const {
  const iovec here{bytes.data(), bytes.size()};
  const iovec there{reinterpret_cast<void*>(address), bytes.size()};  // NOLINT(performance-no-int-to-ptr)
  return std::max<ssize_t>(process_vm_readv(static_cast<pid_t>(m_held.pid), &here, 1, &there, 1, 0), 0);
}

std::optional<std::string> CallReferee::pathIn(const PathArgument& argument) const {
  std::string path(PATH_MAX, '\0');
  const size_t count = readMemory(m_held.data.args[argument.path], std::as_writable_bytes(std::span(path)));
  const size_t end = path.find('\0');
  if (end >= count) return std::nullopt;
  path.resize(end);
  return path;
}

std::filesystem::path CallReferee::startOf(const PathArgument& argument) const {
  const int folder = argument.folder < 0 ? AT_FDCWD : static_cast<int>(m_held.data.args[argument.folder]);
  return folder == AT_FDCWD ? fmt::format("/proc/{}/cwd", m_held.pid)
                            : fmt::format("/proc/{}/fd/{}", m_held.pid, folder);
}

}  // namespace launchlab::program
