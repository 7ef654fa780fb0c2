#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace launchlab::program {

/// Changes whenever the file does. Empty when there is none.
std::string fileStamp(const std::filesystem::path& path);

struct CachedBuild {
  std::filesystem::path executable;
  std::string log;
  std::vector<std::string> addedOptions;
};

/// Executables are filed under their contents and never changed, so any number of processes can share it.
class BuildCache {
 public:
  /// The key holds everything that is known of a build before it starts.
  explicit BuildCache(const std::string& key, uint64_t mostBytes = uint64_t{512} << 20);

  /// Nothing when a file that the build read has changed since, or the entry is damaged.
  [[nodiscard]] std::optional<CachedBuild> find() const;

  /// Where the executable now is, or nothing when the cache cannot be written. `read` is what the build read besides
  /// the key. The builds that were used longest ago make room.
  [[nodiscard]] std::optional<std::filesystem::path> store(const CachedBuild& build, std::string_view contents,
                                                           const std::vector<std::string>& read) const;

 private:
  void makeRoom() const;

  std::filesystem::path m_folder;
  std::string m_key;
  uint64_t m_mostBytes;
  std::filesystem::file_time_type m_start;
};

}  // namespace launchlab::program
