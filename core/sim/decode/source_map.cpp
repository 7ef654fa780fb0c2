#include "core/sim/decode/source_map.h"

#include <algorithm>
#include <filesystem>

namespace launchlab::sim {

uint32_t SourceMap::siteOf(const std::string& file, int line) {
  const auto [entry, isNew] = m_sites.try_emplace({file, line}, m_code.sites.size());
  if (isNew) m_code.sites.push_back({file, line});
  return entry->second;
}

const std::string* SourceMap::userFileOf(uint64_t number) {
  const auto& files = m_module.ptx().files();
  const auto named = files.find(number);
  if (named == files.end()) return nullptr;
  const std::vector<std::string>& own = m_module.userFiles();
  if (const auto same = std::ranges::find(own, named->second); same != own.end()) return &*same;
  // The compiler may have made the path absolute. If it has not, this is a library's file of the same name.
  const std::filesystem::path name = std::filesystem::path(named->second).filename();
  const auto alike = std::ranges::find_if(own, [&](const std::string& file) {
    return std::filesystem::path(file).filename() == name &&
           std::ranges::none_of(files, [&](const auto& other) { return other.second == file; });
  });
  return alike != own.end() ? &*alike : nullptr;
}

uint32_t SourceMap::siteOf(const Dim3& location) {
  const auto [file, isNew] = m_files.try_emplace(location[0]);
  if (isNew) file->second = userFileOf(location[0]);
  return file->second != nullptr && location[1] != 0 ? siteOf(*file->second, static_cast<int>(location[1])) : 0;
}

void SourceMap::follow(ptx::Tokens directive) {
  ptx::Cursor cursor(directive);
  const Dim3 location{cursor.integer(), cursor.integer(), cursor.integer()};
  uint32_t site = siteOf(location);
  while (site == 0 && !cursor.done()) {
    if (cursor.next() != "inlined_at") continue;
    const Dim3 caller{cursor.integer(), cursor.integer(), cursor.integer()};
    site = m_locations.contains(caller) ? m_locations[caller] : siteOf(caller);
  }
  if (site != 0) m_current = site;  // code with no line of its own takes its neighbour's
  m_locations[location] = m_current;
}

uint32_t SourceMap::siteAt(int ptxLine) {
  const std::vector<std::string>& files = m_module.userFiles();
  return !files.empty() && files[0].ends_with(".ptx") ? siteOf(files[0], ptxLine) : m_current;
}

}  // namespace launchlab::sim
