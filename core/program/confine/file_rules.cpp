#include "core/program/confine/file_rules.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <glob.h>
#include <linux/landlock.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstring>

#include "core/base/error.h"
#include "core/base/files.h"
#include "core/base/text.h"
#include "core/program/confine/paths.h"

namespace launchlab::program {
namespace {

constexpr uint64_t readRights = LANDLOCK_ACCESS_FS_EXECUTE | LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR;
constexpr uint64_t deviceRights = LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_WRITE_FILE;
constexpr uint64_t plainFileRights = deviceRights | LANDLOCK_ACCESS_FS_EXECUTE;
constexpr uint64_t neverGranted =
    LANDLOCK_ACCESS_FS_MAKE_CHAR | LANDLOCK_ACCESS_FS_MAKE_BLOCK | LANDLOCK_ACCESS_FS_MAKE_SOCK;

// Not all of /usr, where containers keep projects and /usr/local/etc keeps keys.
constexpr const char* systemFiles =
    "{/{,usr/,usr/local/}{bin,sbin,lib,lib32,lib64,libexec,include,share},/usr/local/{cuda*,nvidia},"
    "/opt/{cuda,rh},/nix/store,/etc/{ld.so.cache,localtime,locale.alias},/dev/{random,urandom},"
    "/proc/{cpuinfo,meminfo,stat,loadavg,uptime,version,filesystems,sys/vm,sys/kernel/osrelease},"
    "/sys/devices/system,/sys/kernel/mm}";
constexpr const char* harmlessDevices = "/dev/{null,zero,full}";
constexpr const char* driverFiles =
    "{/proc/{driver/nvidia*,devices,modules},/sys/{bus/pci,devices/pci*,module/nvidia*},/etc/nvidia,/run/nvidia/"
    "driver}";
constexpr const char* driverDevices = "/dev/{nvidia*,dxg}";

}  // namespace

int FileRules::kernelVersion() {
  return static_cast<int>(syscall(SYS_landlock_create_ruleset, nullptr, 0, LANDLOCK_CREATE_RULESET_VERSION));
}

FileRules::FileRules(const ConfinedCommand& command, const std::filesystem::path& executable)
    : m_handled(LANDLOCK_ACCESS_FS_REFER - 1) {
  if (kernelVersion() >= 2) m_handled |= LANDLOCK_ACCESS_FS_REFER;
  const landlock_ruleset_attr attributes{.handled_access_fs = m_handled};
  m_ruleset = Descriptor(static_cast<int>(syscall(SYS_landlock_create_ruleset, &attributes, sizeof attributes, 0)));
  if (!m_ruleset) throw UnsupportedError(fmt::format("The program could not be confined: {}.", std::strerror(errno)));

  allowMatches(systemFiles, readRights);
  allowMatches(harmlessDevices, deviceRights);
  if (command.usesGpu) {
    allowMatches(driverFiles, readRights);
    allowMatches(driverDevices, deviceRights);
  }
  // On a cluster, this is where the system's libraries are.
  const std::string libraryPath = environmentVariable("LD_LIBRARY_PATH");
  for (const std::string_view folder : split(libraryPath, ':'))
    if (folder.starts_with('/') && !isSharedFolder(folder)) allow(std::string(folder).c_str(), readRights);
  allow(executable.c_str(), readRights & plainFileRights);
  for (const std::filesystem::path& path : command.readable) allow(path.c_str(), readRights);
  for (const std::filesystem::path& path : command.writable) allow(path.c_str(), m_handled & ~neverGranted);
}

bool FileRules::enforce() const {
  allow("/proc/self", readRights);
  return syscall(SYS_landlock_restrict_self, m_ruleset.get(), 0) == 0;
}

void FileRules::allow(const char* path, uint64_t rights) const {
  landlock_path_beneath_attr rule{
      .allowed_access = rights, .parent_fd = static_cast<int>(syscall(SYS_openat, AT_FDCWD, path, O_PATH | O_CLOEXEC))};
  if (rule.parent_fd < 0) return;
  if (syscall(SYS_landlock_add_rule, m_ruleset.get(), LANDLOCK_RULE_PATH_BENEATH, &rule, 0) != 0) {
    rule.allowed_access &= plainFileRights;  // it is no folder
    syscall(SYS_landlock_add_rule, m_ruleset.get(), LANDLOCK_RULE_PATH_BENEATH, &rule, 0);
  }
  syscall(SYS_close, rule.parent_fd);
}

void FileRules::allowMatches(const char* pattern, uint64_t rights) const {
  glob_t matches{};
  glob(pattern, GLOB_BRACE | GLOB_NOSORT, nullptr, &matches);
  for (size_t index = 0; index < matches.gl_pathc; ++index) allow(matches.gl_pathv[index], rights);
  globfree(&matches);
}

}  // namespace launchlab::program
