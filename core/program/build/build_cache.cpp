#include "core/program/build/build_cache.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <tuple>

#include "core/base/disk_cache.h"
#include "core/base/error.h"
#include "core/base/files.h"
#include "core/base/text.h"

namespace launchlab::program {
namespace {
namespace fs = std::filesystem;

constexpr const char* buildsFolder = "builds";

/// A record's fields, which NULs part. A path and a stamp follow for each file that was read.
enum RecordField : uint8_t { ContentsField, NameField, LogField, OptionsField, FirstFileField };

bool isIntact(const fs::path& executable, std::string_view hash) {
  try {
    return access(executable.c_str(), X_OK) == 0 && contentHash(readFile(executable)) == hash;
  } catch (const InputError&) {
    return false;
  }
}

void markUsed(const fs::path& path) {
  std::error_code ignored;
  fs::last_write_time(path, fs::file_time_type::clock::now(), ignored);
}

uint64_t bytesUnder(const fs::path& path) {
  std::error_code error;
  if (const uint64_t bytes = fs::file_size(path, error); !error) return bytes;
  uint64_t total = 0;
  for (fs::directory_iterator entry(path, error); entry != fs::directory_iterator(); entry.increment(error))
    if (const uint64_t bytes = entry->file_size(error); !error) total += bytes;
  return total;
}

}  // namespace

std::string fileStamp(const fs::path& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return {};
  // Unlike the time of modification, that of the last change cannot be set back.
  return fmt::format("{} {} {}.{}", status.st_ino, status.st_size, status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

BuildCache::BuildCache(const std::string& key, uint64_t mostBytes)
    : m_folder(cacheDirectory() / buildsFolder),
      m_key(contentHash(key)),
      m_mostBytes(mostBytes),
      m_start(fs::file_time_type::clock::now()) {}

std::optional<CachedBuild> BuildCache::find() const {
  const std::string record = readCacheEntry(buildsFolder, m_key).value_or("");
  const std::vector<std::string_view> fields = split(record, '\0');
  if (fields.size() < FirstFileField) return std::nullopt;
  for (size_t at = FirstFileField; at + 1 < fields.size(); at += 2)
    if (fileStamp(fields[at]) != fields[at + 1]) return std::nullopt;

  const fs::path folder = m_folder / fmt::format("{}.d", fields[ContentsField]);
  CachedBuild build{folder / fields[NameField], std::string(fields[LogField])};
  markUsed(folder);
  markUsed(m_folder / contentHash(m_key));
  if (!isIntact(build.executable, fields[ContentsField])) return std::nullopt;
  for (const std::string_view option : split(fields[OptionsField], ' '))
    if (!option.empty()) build.addedOptions.emplace_back(option);
  return build;
}

std::optional<fs::path> BuildCache::store(const CachedBuild& build, std::string_view contents,
                                          const std::vector<std::string>& read) const {
  const std::string hash = contentHash(contents);
  fs::path executable = m_folder / (hash + ".d") / build.executable.filename();
  try {
    if (!isIntact(executable, hash)) writeFileAtomically(executable, contents);
  } catch (const InputError&) {
    return std::nullopt;
  }
  std::error_code error;
  fs::permissions(executable, fs::perms::owner_exec, fs::perm_options::add, error);
  if (access(executable.c_str(), X_OK) != 0) return std::nullopt;
  markUsed(executable.parent_path());

  std::vector<std::string> fields{hash, executable.filename(), replacedAll(build.log, {"\0", 1}, " "),
                                  joined(build.addedOptions, " ")};
  for (const std::string& path : read) fields.insert(fields.end(), {path, fileStamp(path)});
  const auto changedMeanwhile = [&](const std::string& path) {
    const fs::file_time_type written = fs::last_write_time(path, error);
    return written >= m_start && written <= fs::file_time_type::clock::now();
  };
  if (std::ranges::none_of(read, changedMeanwhile)) writeCacheEntry(buildsFolder, m_key, joined(fields, {"\0", 1}));
  makeRoom();
  return executable;
}

void BuildCache::makeRoom() const {
  // Another process may be about to run what it has just found or built.
  constexpr std::chrono::minutes inUseFor(10);
  std::vector<std::tuple<fs::file_time_type, uint64_t, fs::path>> entries;
  uint64_t total = 0;
  std::error_code error;
  for (fs::directory_iterator entry(m_folder, error); entry != fs::directory_iterator(); entry.increment(error)) {
    entries.emplace_back(entry->last_write_time(error), bytesUnder(*entry), *entry);
    total += std::get<uint64_t>(entries.back());
  }
  std::ranges::sort(entries);
  for (const auto& [used, bytes, path] : entries) {
    if (total <= m_mostBytes || used + inUseFor > fs::file_time_type::clock::now()) return;
    fs::remove_all(path, error);
    total -= bytes;
  }
}

}  // namespace launchlab::program
