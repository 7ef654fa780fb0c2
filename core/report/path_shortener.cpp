#include "core/report/path_shortener.h"

#include <algorithm>

#include "core/base/files.h"
#include "core/base/text.h"

namespace launchlab::report {
namespace {

bool isInFileName(char letter) { return isNameLetter(letter) || !isAscii(letter) || letter == '-' || letter == '.'; }

/// A path may also be joined to an option, as in -I/home/me.
bool startsPath(std::string_view before) {
  return before.empty() || !isInFileName(before.back()) || before.ends_with("-I");
}

/// The length of the "/home/NAME" that the text starts with, or zero.
size_t anyHomeLength(std::string_view text) {
  for (const std::string_view homes : {"/home/", "/Users/"})
    if (text.starts_with(homes))
      return std::find_if_not(text.begin() + homes.size(), text.end(), isInFileName) - text.begin();
  return 0;
}

}  // namespace

PathShortener::PathShortener(const Report& report) {
  if (!report.file.path.empty()) add(std::filesystem::absolute(report.file.path).parent_path(), false);
  if (report.experiment) {
    add(report.experiment->source.parent_path(), false);
    for (const std::filesystem::path& folder : report.experiment->includeFolders) add(folder, false);
  }
  if (report.sources) {
    const std::filesystem::path folder = std::filesystem::path(canonicalName(report.sources->path)).parent_path();
    if (!report.experiment) add(folder, false);
    for (const auto& [header, text] : report.sources->headers)
      if (const std::string way = std::filesystem::path(header).lexically_proximate(folder); way.starts_with("../"))
        m_prefixes.emplace_back(header, way);
  }
  add(environmentVariable("HOME"), true);
  std::ranges::stable_sort(m_prefixes, std::greater{}, [](const auto& prefix) { return prefix.first.size(); });
}

void PathShortener::add(const std::filesystem::path& folder, bool isHome) {
  if (folder.empty()) return;
  std::error_code ignored;
  for (std::string spelling : {folder, folder.lexically_normal(), std::filesystem::weakly_canonical(folder, ignored)}) {
    while (spelling.ends_with('/')) spelling.pop_back();
    if (spelling.starts_with('/')) m_prefixes.emplace_back(isHome ? spelling : spelling + '/', isHome ? "~" : "");
  }
}

std::string PathShortener::operator()(std::string_view text) const {
  std::string shortened;
  for (size_t at = 0; at < text.size();) {
    const std::string_view rest = text.substr(at);
    if (rest[0] != '/' || !startsPath(text.substr(0, at))) {
      shortened += text[at++];
      continue;
    }
    const auto known = std::ranges::find_if(m_prefixes, [&](const auto& entry) {
      const std::string& prefix = entry.first;
      return rest.starts_with(prefix) &&
             (prefix.ends_with('/') || rest.size() == prefix.size() || !isLetterOrDigit(rest[prefix.size()]));
    });
    if (known != m_prefixes.end()) {
      shortened += known->second;
      at += known->first.size();
    } else if (const size_t length = anyHomeLength(rest); length != 0) {
      shortened += '~';
      at += length;
    } else {
      shortened += text[at++];
    }
  }
  return shortened;
}

}  // namespace launchlab::report
