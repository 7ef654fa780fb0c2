#include "core/program/capture/capture_cache.h"

#include <functional>
#include <map>

#include "core/base/files.h"

namespace launchlab::program::capture {
namespace {

namespace fs = std::filesystem;

constexpr const char* capturesFolder = "captured-launches";

void removeOldCaptures(const fs::path& all) {
  constexpr uint64_t mostBytes = uint64_t{2} << 30;
  // A window may have the latest few open, whatever their size.
  constexpr size_t alwaysKept = 4;
  std::error_code error;
  std::multimap<fs::file_time_type, fs::path, std::greater<>> newestFirst;
  for (fs::directory_iterator folder(all, error); folder != fs::directory_iterator(); folder.increment(error))
    newestFirst.emplace(folder->last_write_time(error), folder->path());
  uint64_t bytes = 0;
  for (size_t seen = 0; const auto& [time, folder] : newestFirst) {
    for (fs::directory_iterator file(folder, error); file != fs::directory_iterator(); file.increment(error))
      if (const uint64_t size = file->file_size(error); !error) bytes += size;
    if (++seen > alwaysKept && bytes > mostBytes) fs::remove_all(folder, error);
  }
}

}  // namespace

fs::path folderForCapture(std::string_view text) {
  fs::path folder = cacheDirectory() / capturesFolder / contentHash(text);
  std::error_code isMissing;
  fs::last_write_time(folder, fs::file_time_type::clock::now(), isMissing);
  if (isMissing) removeOldCaptures(folder.parent_path());
  return folder;
}

bool isInCaptureFolder(const fs::path& file) { return file.parent_path().parent_path().filename() == capturesFolder; }

}  // namespace launchlab::program::capture
