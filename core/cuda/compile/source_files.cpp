#include "core/cuda/compile/source_files.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/files.h"
#include "core/base/text.h"

namespace launchlab::cuda {
namespace {

std::string withRelativeIncludes(std::string text, const std::string& path, const std::vector<std::string>& headers) {
  const std::filesystem::path folder = std::filesystem::path(canonicalName(path)).parent_path();
  for (const std::string& header : headers) {
    const std::string relative = std::filesystem::path(header).lexically_proximate(folder);
    text = replacedAll(text, fmt::format("\"{}\"", header), fmt::format("\"{}\"", relative));
  }
  return text;
}

}  // namespace

std::vector<std::string> headerFilesOf(const Sources& sources) {
  std::vector<std::string> paths = keysOf(sources.headers);
  std::erase_if(paths, [](const std::string& path) { return !path.starts_with('/'); });
  return paths;
}

Sources compiledPartOf(const Sources& sources, const Program* program) {
  const std::vector<std::string> headers = headerFilesOf(sources);
  Sources part{sources.path, withRelativeIncludes(sources.text, sources.path, headers)};
  for (const std::string& path : headers)
    if (program != nullptr && std::ranges::count(program->sourceFiles, path) != 0)
      part.headers[path] = withRelativeIncludes(sources.headers.at(path), path, headers);
  return part;
}

}  // namespace launchlab::cuda
