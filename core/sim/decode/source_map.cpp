#include "core/sim/decode/source_map.h"

#include <filesystem>

namespace launchlab::sim {

uint32_t SourceMap::siteOf(const std::string& file, int line) {
  const auto [entry, isNew] = m_sites.try_emplace({file, line}, m_code.sites.size());
  if (isNew) m_code.sites.push_back({file, line});
  return entry->second;
}

uint32_t SourceMap::siteOf(const Dim3& location) {
  const auto named = m_module.ptx().files().find(location[0]);
  if (named == m_module.ptx().files().end() || location[1] == 0) return 0;
  // The compiler may have made the path absolute.
  const std::filesystem::path name = std::filesystem::path(named->second).filename();
  for (const bool exactly : {true, false})
    for (const std::string& file : m_module.userFiles())
      if (exactly ? file == named->second : std::filesystem::path(file).filename() == name)
        return siteOf(file, static_cast<int>(location[1]));
  return 0;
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
