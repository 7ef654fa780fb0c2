#include "core/program/confine/paths.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>

#include "core/base/descriptor.h"
#include "core/base/files.h"

namespace launchlab::program {

bool liesWithin(const std::filesystem::path& path, const std::filesystem::path& folder) {
  const auto differing = std::mismatch(folder.begin(), folder.end(), path.begin(), path.end()).first;
  return !folder.empty() && (differing == folder.end() || differing->empty());
}

bool isSharedFolder(const std::filesystem::path& folder) {
  const std::filesystem::path real = canonicalName(folder);
  struct stat info{};
  if (stat(real.c_str(), &info) != 0 || !S_ISDIR(info.st_mode)) return false;
  if ((info.st_mode & S_ISVTX) != 0 || real == "/" || real == "/root" || real == "/home" ||
      real.parent_path() == "/home")
    return true;
  return std::ranges::any_of(std::initializer_list{"HOME", "TMPDIR"}, [&](const char* variable) {
    const std::string value = environmentVariable(variable);
    return !value.empty() && liesWithin(canonicalName(value), real);
  });
}

std::filesystem::path descriptorLink(int descriptor) { return fmt::format("/proc/self/fd/{}", descriptor); }

std::filesystem::path linkTarget(const std::filesystem::path& link) {
  std::error_code ignored;
  return std::filesystem::read_symlink(link, ignored);
}

std::string processFile(int process, const std::string& name) {
  return Descriptor(open(fmt::format("/proc/{}/{}", process, name).c_str(), O_RDONLY | O_CLOEXEC)).readToEnd();
}

}  // namespace launchlab::program
