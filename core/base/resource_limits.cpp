#include "core/base/resource_limits.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "core/base/descriptor.h"
#include "core/base/error.h"
#include "core/base/files.h"
#include "core/base/text.h"
#include "core/base/units.h"

namespace launchlab::inline base {
namespace {

std::string systemFile(const std::filesystem::path& path) {
  return Descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC)).readToEnd();
}

/// From a line such as "MemAvailable:  1024 kB".
std::optional<uint64_t> bytesAfter(std::string_view label, std::string_view lines) {
  const size_t at = lines.find(label);
  if (at == notFound) return std::nullopt;
  const std::string_view rest = trimmed(lines.substr(at + label.size()));
  return saturatingMultiply(parseNumber<uint64_t>(rest.substr(0, rest.find(' '))).value_or(0), 1024);
}

/// The tightest limit among this process's control groups, of either version.
uint64_t controlGroupLimit() {
  uint64_t least = saturated;
  const std::string groups = systemFile("/proc/self/cgroup");
  for (const std::string_view line : split(groups, '\n')) {
    const std::vector<std::string_view> parts = split(line, ':');
    if (parts.size() != 3 || (!parts[1].empty() && parts[1] != "memory")) continue;
    std::filesystem::path folder = std::filesystem::path("/sys/fs/cgroup") / parts[1];
    for (const std::string_view step : split(parts[2], '/')) {
      folder /= step;
      const std::string limit = systemFile(folder / (parts[1].empty() ? "memory.max" : "memory.limit_in_bytes"));
      least = std::min(least, parseNumber<uint64_t>(trimmed(limit)).value_or(saturated));
    }
  }
  return least;
}

}  // namespace

std::string readFile(const std::filesystem::path& path, const FileLimit& limit) {
  const auto fail = [&](std::string_view cause) {
    return InputError(fmt::format("{}: cannot be read: {}.", path.string(), cause));
  };
  // Even opening a device can do something, and opening a named pipe can wait for ever.
  struct stat info{};
  if (stat(path.c_str(), &info) != 0) throw fail(std::strerror(errno));
  if (!S_ISREG(info.st_mode)) throw fail(S_ISDIR(info.st_mode) ? "it is a folder" : "it is not an ordinary file");
  const auto size = static_cast<uint64_t>(info.st_size);
  if (size > limit.bytes)
    throw InputError(fmt::format("{}: it has {} ({}), and the limit for {} is {}.", path.string(),
                                 counted(size, "byte"), formatBytes(size), limit.kind, formatBytes(limit.bytes)));
  requireHostMemory(size, path.string());
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  if (!file) throw fail(std::strerror(errno));

  // A file may grow meanwhile, and those in /proc claim to be empty however long they are.
  constexpr uint64_t mostUnannounced = 16 << 20;
  std::string contents(size + 1, '\0');
  for (size_t filled = 0;;) {
    const ssize_t count = read(file.get(), &contents[filled], contents.size() - filled);
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) throw fail(std::strerror(errno));
    if (count == 0) return std::move(contents.erase(filled));
    filled += count;
    if (filled > size + mostUnannounced) throw fail("it keeps growing");
    if (filled == contents.size()) contents.resize(filled + 4096);
  }
}

uint64_t freeHostMemory() {
  if (const auto stated = parseNumber<uint64_t>(environmentVariable("LAUNCHLAB_MEMORY_MIB")))
    return saturatingMultiply(*stated, 1 << 20);
  const std::string system = systemFile("/proc/meminfo");
  static const uint64_t share = controlGroupLimit();
  const uint64_t inUse = std::min(share, residentMemory());
  return saturatingAdd(std::min(bytesAfter("MemAvailable:", system).value_or(saturated), share - inUse),
                       bytesAfter("SwapFree:", system).value_or(0));
}

uint64_t residentMemory() { return bytesAfter("VmRSS:", systemFile("/proc/self/status")).value_or(0); }

void requireHostMemory(uint64_t bytes, std::string_view what) {
  constexpr uint64_t notWorthAsking = 16 << 20;
  if (bytes <= notWorthAsking) return;
  if (const uint64_t room = freeHostMemory(); bytes > room)
    throw UnsupportedError(fmt::format("{}: it needs {} of host memory, and only {} is free.", what, formatBytes(bytes),
                                       formatBytes(room)));
}

}  // namespace launchlab::inline base
