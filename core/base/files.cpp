#include "core/base/files.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include <atomic>
#include <cstdlib>
#include <cstring>

#include "core/base/descriptor.h"
#include "core/base/error.h"

namespace launchlab {
namespace fs = std::filesystem;

std::string readFile(const fs::path& path) {
  const auto fail = [&](std::string_view cause) {
    return InputError(fmt::format("{}: cannot be read: {}.", path.string(), cause));
  };
  // Without O_NONBLOCK, opening a named pipe would wait for a writer.
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat info{};
  if (!file || fstat(file.get(), &info) != 0) throw fail(std::strerror(errno));
  if (!S_ISREG(info.st_mode)) throw fail(S_ISDIR(info.st_mode) ? "it is a folder" : "it is not an ordinary file");
  return file.readToEnd(info.st_size);
}

void writeFileAtomically(const fs::path& path, std::string_view contents) {
  static std::atomic<unsigned> serial = 0;
  std::error_code ignored;
  // Write through a link rather than replace it.
  const fs::path target = fs::exists(path, ignored) ? fs::canonical(path, ignored) : path;
  if (target.has_parent_path()) fs::create_directories(target.parent_path(), ignored);

  const std::string temporary = fmt::format("{}.{}-{}.tmp", target.string(), getpid(), serial++);
  const Descriptor file(open(temporary.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  if (struct stat old{}; file && stat(target.c_str(), &old) == 0) fchmod(file.get(), old.st_mode);
  if (file && file.writeAll(contents) && fsync(file.get()) == 0 && rename(temporary.c_str(), target.c_str()) == 0)
    return;
  const int cause = errno;
  unlink(temporary.c_str());
  throw InputError(fmt::format("{}: cannot be written: {}.", path.string(), std::strerror(cause)));
}

fs::path programDirectory() { return fs::read_symlink("/proc/self/exe").parent_path(); }

fs::path resourceDirectory() { return programDirectory().parent_path() / "share" / "launchlab"; }

fs::path cacheDirectory() {
  if (const std::string cache = environmentVariable("XDG_CACHE_HOME"); !cache.empty())
    return fs::path(cache) / "launchlab";
  if (const std::string home = environmentVariable("HOME"); !home.empty())
    return fs::path(home) / ".cache" / "launchlab";
  return resourceDirectory() / "cache";
}

std::string environmentVariable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::string contentHash(std::string_view contents) {
  const XXH128_hash_t hash = XXH3_128bits(contents.data(), contents.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

}  // namespace launchlab
