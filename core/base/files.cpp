#include "core/base/files.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include <atomic>
#include <cstdlib>
#include <cstring>
#include <tuple>

#include "core/base/descriptor.h"
#include "core/base/error.h"
#include "core/base/resource_limits.h"
#include "core/base/text.h"

namespace launchlab::inline base {
namespace fs = std::filesystem;

namespace {

/// Where a chain of links ends, even if nothing is there yet.
fs::path endOfLinks(fs::path path) {
  constexpr int mostLinks = 40;
  std::error_code ignored;
  for (int links = 0; links < mostLinks && fs::is_symlink(path, ignored); ++links)
    path = path.parent_path() / fs::read_symlink(path, ignored);
  return path;
}

/// Another machine or container that shares the folder may have the same process number.
Descriptor createBeside(const fs::path& target, std::string& name) {
  static std::atomic<unsigned> serial = 0;
  constexpr size_t longestStem = 200;
  while (true) {
    name = target.parent_path() /
           fmt::format("{}.{}-{}.tmp", target.filename().string().substr(0, longestStem), getpid(), serial++);
    Descriptor file(open(name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
    if (file || errno != EEXIST) return file;
  }
}

}  // namespace

std::string readFile(const fs::path& path) { return readFile(path, dataLimit); }

void writeFileAtomically(const fs::path& path, std::string_view contents) {
  const auto fail = [&](int cause) {
    return InputError(fmt::format("{}: cannot be written: {}.", path.string(), std::strerror(cause)));
  };
  struct stat old{};
  const bool exists = stat(path.c_str(), &old) == 0;
  if (!exists && errno == ELOOP) throw fail(ELOOP);
  if (exists && !S_ISREG(old.st_mode)) {
    // A device or a pipe must not be replaced. One that nobody reads is refused rather than waited for.
    const Descriptor stream(open(path.c_str(), O_WRONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY));
    if (!stream || fcntl(stream.get(), F_SETFL, 0) != 0 || !stream.writeAll(contents)) throw fail(errno);
    return;
  }
  // Passing this limit would end the process by a signal.
  if (rlimit limit{}; getrlimit(RLIMIT_FSIZE, &limit) == 0 && contents.size() > limit.rlim_cur) throw fail(EFBIG);

  const fs::path target = endOfLinks(path);
  std::error_code ignored;
  if (target.has_parent_path()) fs::create_directories(target.parent_path(), ignored);
  std::string temporary;
  const Descriptor file = createBeside(target, temporary);
  if (!file) throw fail(errno);
  if (exists) {
    // Only root may keep another's file theirs, but anyone in its group can keep that.
    if (fchown(file.get(), old.st_uid, old.st_gid) != 0) std::ignore = fchown(file.get(), -1, old.st_gid);
    fchmod(file.get(), old.st_mode);
  }
  if (file.writeAll(contents) && fsync(file.get()) == 0 && rename(temporary.c_str(), target.c_str()) == 0) return;
  const int cause = errno;
  unlink(temporary.c_str());
  throw fail(cause);
}

fs::path programDirectory() { return fs::read_symlink("/proc/self/exe").parent_path(); }

fs::path resourceDirectory() { return programDirectory().parent_path() / "share" / "launchlab"; }

fs::path userDirectory(const char* variable, std::string_view inHome) {
  if (const fs::path chosen = environmentVariable(variable); chosen.is_absolute()) return chosen / "launchlab";
  const fs::path home = environmentVariable("HOME");
  return home.empty() ? home : home / inHome / "launchlab";
}

fs::path cacheDirectory() {
  const fs::path folder = userDirectory("XDG_CACHE_HOME", ".cache");
  return folder.empty() ? resourceDirectory() / "cache" : folder;
}

std::optional<fs::path> findOnPath(std::string_view program) {
  const std::string folders = environmentVariable("PATH");
  std::error_code error;
  for (const std::string_view folder : split(folders, ':')) {
    fs::path path = fs::path(folder) / program;
    if (path.is_absolute() && access(path.c_str(), X_OK) == 0 && fs::is_regular_file(path, error)) return path;
  }
  return std::nullopt;
}

std::string environmentVariable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::string contentHash(std::string_view contents) {
  const XXH128_hash_t hash = XXH3_128bits(contents.data(), contents.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

std::string canonicalName(const std::filesystem::path& path) {
  std::error_code failure;
  // A relative path stays relative when none of it exists.
  const std::filesystem::path canonical =
      std::filesystem::weakly_canonical(std::filesystem::absolute(path, failure), failure);
  return failure ? path : canonical;
}

}  // namespace launchlab::inline base
