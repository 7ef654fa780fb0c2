#include "core/sim/decode/source_map.h"

#include <algorithm>
#include <filesystem>

#include "core/base/text.h"
#include "core/sim/ptx/triton.h"

namespace launchlab::sim {
namespace {

/// Of the rest of a .loc line; empty for code that was not inlined.
std::string_view inlinedFunctionIn(ptx::Tokens directive) {
  const auto key = std::ranges::find(directive, "function_name", &ptx::Token::text);
  return directive.end() - key > 1 ? key[1].text : "";
}

/// C++ has no words for these, so people put each in a function of its own.
bool needsAssembly(std::string_view word) {
  return word.starts_with("st.async") ||
         (contains(word, ".") && isListed(word.substr(0, word.find('.')), "mbarrier cp wgmma mma ldmatrix stmatrix"));
}

}  // namespace

std::string unescapedFileName(std::string_view written) {
  std::string name;
  for (size_t at = 0; at < written.size(); ++at) {
    const std::string_view digits = written.substr(at + 1, 3);
    if (written[at] == '\\' && digits.size() == 3 && digits.find_first_not_of("01234567") == notFound) {
      name += static_cast<char>(((digits[0] - '0') << 6) | ((digits[1] - '0') << 3) | (digits[2] - '0'));
      at += digits.size();
    } else {
      if (written[at] == '\\' && isOneOf(digits.substr(0, 1), {"\\", "\""})) ++at;
      name += written[at];
    }
  }
  return name;
}

SourceMap::SourceMap(const LoadedModule& module, Code& code) : m_module(module), m_code(code) {
  for (const auto& [number, name] : module.ptx().files())
    if (ptx::isUsersPython(name)) m_userFiles.push_back(unescapedFileName(name));
  if (m_userFiles.empty()) m_userFiles = module.userFiles();
}

uint32_t SourceMap::siteOf(const std::string& file, int line) {
  // A child starts with its parent's sites.
  for (uint32_t site = m_sites.size() + 1; site < m_code.sites.size(); ++site)
    m_sites[{m_code.sites[site].file, m_code.sites[site].line}] = site;
  const auto [entry, isNew] = m_sites.try_emplace({file, line}, m_code.sites.size());
  if (isNew) m_code.sites.push_back({file, line});
  return entry->second;
}

const std::string* SourceMap::userFileOf(uint64_t number) {
  const auto& files = m_module.ptx().files();
  const auto named = files.find(number);
  if (named == files.end()) return nullptr;
  const std::vector<std::string>& own = m_userFiles;
  const std::string path = unescapedFileName(named->second);
  if (const auto same = std::ranges::find(own, path); same != own.end()) return &*same;
  // The compiler may have made the path absolute. If it has not, this is a library's file of the same name.
  const std::filesystem::path name = std::filesystem::path(path).filename();
  const auto alike = std::ranges::find_if(own, [&](const std::string& file) {
    return std::filesystem::path(file).filename() == name &&
           std::ranges::none_of(files, [&](const auto& other) { return unescapedFileName(other.second) == file; });
  });
  return alike != own.end() ? &*alike : nullptr;
}

uint32_t SourceMap::siteOf(const Dim3& location) {
  const auto [file, isNew] = m_files.try_emplace(location[0]);
  if (isNew) file->second = userFileOf(location[0]);
  return file->second != nullptr && location[1] != 0 ? siteOf(*file->second, static_cast<int>(location[1])) : 0;
}

uint32_t SourceMap::siteInComment(std::string_view comment) {
  constexpr std::string_view call = "@[ ";
  for (size_t at = comment.find(call); at != notFound; at = comment.find(call, at + 1)) {
    const std::vector<std::string_view> parts = split(comment.substr(at + call.size()), ':');
    const int line = parts.size() > 1 ? parseNumber<int>(parts[1].substr(0, parts[1].find(' '))).value_or(0) : 0;
    for (const std::string& file : m_userFiles)
      if (line > 0 && std::filesystem::path(file).filename() == parts[0]) return siteOf(file, line);
  }
  return 0;
}

void SourceMap::beginFunction(ptx::Tokens body) {
  constexpr size_t mostLinesOfAWrapper = 3;
  m_current = 0;
  m_isOnOwnLine = false;
  m_head.reset();
  m_wrappers.clear();
  std::map<std::string_view, std::set<std::string_view>> lines;
  std::string_view function;
  for (ptx::Cursor cursor(body); !cursor.done();) {
    const std::string_view word = cursor.next();
    if (!function.empty() && needsAssembly(word)) m_wrappers.insert(function);
    if (word != ".loc") continue;
    const ptx::Tokens directive = cursor.restOfLine();
    function = inlinedFunctionIn(directive);
    if (directive.size() > 1 && directive[1].text != "0") lines[function].insert(directive[1].text);
  }
  std::erase_if(m_wrappers, [&](std::string_view name) { return lines[name].size() > mostLinesOfAWrapper; });
}

void SourceMap::follow(ptx::Tokens directive) {
  ptx::Cursor cursor(directive);
  const Dim3 location{cursor.integer(), cursor.integer(), cursor.integer()};
  uint32_t site = m_wrappers.contains(inlinedFunctionIn(directive)) ? 0 : siteOf(location);
  while (site == 0 && !cursor.done()) {
    if (cursor.next() != "inlined_at") continue;
    const Dim3 caller{cursor.integer(), cursor.integer(), cursor.integer()};
    site = m_locations.contains(caller) ? m_locations[caller] : siteOf(caller);
  }
  if (site == 0) site = siteInComment(m_module.ptx().textAfter(directive.back()));
  if (site != 0) m_current = site;  // code with no line of its own takes its neighbour's
  if (!m_head) m_head = location;
  // Where a function begins, in no column, it only takes its parameters.
  m_isOnOwnLine = site != 0 && (location != m_head || location[2] != 0);
  m_locations[location] = m_current;
}

uint32_t SourceMap::siteAt(int ptxLine) { return isOfPtx() ? siteOf(m_userFiles[0], ptxLine) : m_current; }

}  // namespace launchlab::sim
