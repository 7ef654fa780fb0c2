#include "core/program/confine/usage.h"

#include <fmt/format.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include <algorithm>
#include <set>

#include "core/base/arithmetic.h"
#include "core/base/text.h"
#include "core/program/confine/paths.h"

namespace launchlab::program {
namespace {

constexpr uint64_t statBlockBytes = 512;

uint64_t statusNumber(std::string_view status, std::string_view label) {
  const size_t at = status.find(label);
  if (at == notFound) return 0;
  const std::string_view rest = trimmed(status.substr(at + label.size()));
  return parseNumber<uint64_t>(rest.substr(0, rest.find_first_of(" \n"))).value_or(0);
}

uint64_t memoryIn(std::string_view status) {
  uint64_t kibibytes = 0;
  for (const char* label : {"\nRssAnon:", "\nRssShmem:", "\nVmSwap:", "\nVmPTE:"})
    kibibytes += statusNumber(status, label);
  return kibibytes * 1024;
}

std::vector<std::filesystem::path> entriesOf(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> entries;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error))
    entries.push_back(entry->path());
  return entries;
}

}  // namespace

ProcessUsage usageOf(const std::vector<int>& processes) {
  ProcessUsage usage;
  for (const int process : processes) {
    const std::string status = processFile(process, "status");
    const uint64_t threads = statusNumber(status, "\nThreads:");
    uint64_t memory = memoryIn(status);
    // Once the first thread has left, only the others tell.
    if (memory == 0 && threads > 1)
      for (const std::filesystem::path& thread : entriesOf(fmt::format("/proc/{}/task", process)))
        memory = std::max(memory, memoryIn(processFile(process, "task" / thread.filename() / "status")));
    usage.threads += threads;
    usage.memoryBytes += memory;
  }
  return usage;
}

uint64_t bytesStoredIn(const std::vector<std::filesystem::path>& folders) {
  constexpr uint64_t leastForAnEntry = 4096;
  uint64_t bytes = 0;
  for (std::vector<std::filesystem::path> waiting = folders; !waiting.empty();) {
    const std::filesystem::path path = std::move(waiting.back());
    waiting.pop_back();
    struct stat info{};
    if (lstat(path.c_str(), &info) != 0) {
      if (errno == ENAMETOOLONG) return saturated;  // nested so deeply that anything could be below
      continue;
    }
    bytes = saturatingAdd(bytes, std::max<uint64_t>({leastForAnEntry, static_cast<uint64_t>(info.st_size),
                                                     info.st_blocks * statBlockBytes}));
    if (!S_ISDIR(info.st_mode)) continue;
    if ((info.st_mode & S_IRWXU) == (S_IWUSR | S_IXUSR)) return saturated;  // it can be filled, but not listed
    for (std::filesystem::path& entry : entriesOf(path)) waiting.push_back(std::move(entry));
  }
  return bytes;
}

uint64_t namelessBytesOf(const std::vector<int>& processes) {
  uint64_t bytes = 0;
  std::set<std::pair<dev_t, ino_t>> seen;
  for (const int process : processes) {
    for (const std::filesystem::path& link : entriesOf(fmt::format("/proc/{}/fd", process))) {
      struct stat info{};
      if (stat(link.c_str(), &info) == 0 && S_ISREG(info.st_mode) && info.st_nlink == 0 &&
          seen.emplace(info.st_dev, info.st_ino).second)
        bytes += info.st_blocks * statBlockBytes;
    }
  }
  return bytes;
}

bool isReadingInput(int process) {
  return processFile(process, "syscall").starts_with(fmt::format("{} 0x0 ", SYS_read));
}

}  // namespace launchlab::program
