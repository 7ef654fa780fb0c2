#include "core/report/source_quotes.h"

#include "core/base/text.h"

namespace launchlab::report {
namespace {

const std::string* textOf(const std::string& file, const cuda::Sources& sources) {
  if (file == sources.path) return &sources.text;
  if (const auto header = sources.headers.find(file); header != sources.headers.end()) return &header->second;
  return std::filesystem::path(sources.path).filename() == file ? &sources.text : nullptr;
}

bool declares(std::string_view heading, std::string_view name) {
  for (size_t at = heading.find(name, 1); at != notFound; at = heading.find(name, at + 1))
    if (!isNameLetter(heading[at - 1]) && trimmed(heading.substr(at + name.size())).starts_with('(')) return true;
  return false;
}

/// Just after the brace that closes the one at `open`.
size_t endOfBraces(std::string_view source, size_t open) {
  int depth = 0;
  for (size_t at = open; at < source.size(); ++at) {
    const std::string_view rest = source.substr(at);
    if (rest.starts_with("//") || rest.starts_with("/*")) {
      at = source.find(rest[1] == '/' ? "\n" : "*/", at + 2);
      if (at == notFound) break;
      if (rest[1] == '*') ++at;
    } else if (rest[0] == '"' || (rest[0] == '\'' && !isNameLetter(source[at - 1]))) {
      for (++at; at < source.size() && source[at] != rest[0];) at += source[at] == '\\' ? 2 : 1;
    } else if (rest[0] == '{') {
      ++depth;
    } else if (rest[0] == '}' && --depth == 0) {
      return at + 1;
    }
  }
  return notFound;
}

size_t startOfLine(std::string_view source, size_t at) { return at == 0 ? 0 : source.rfind('\n', at - 1) + 1; }

}  // namespace

std::vector<QuotedLine> linesAround(const Finding& finding, const std::optional<cuda::Sources>& sources, int reach) {
  const std::string* text = sources && finding.line > 0 ? textOf(finding.file, *sources) : nullptr;
  if (text == nullptr) return {};
  std::vector<std::string_view> all = split(*text, '\n');
  if (text->ends_with('\n')) all.pop_back();
  std::vector<QuotedLine> lines;
  for (int number = 1; const std::string_view line : all) {
    const auto isNear = [&](std::optional<int> named) { return named > 0 && std::abs(number - *named) <= reach; };
    if (isNear(finding.line) || isNear(finding.otherLine))
      lines.push_back({number, std::string(line), finding.line == number || finding.otherLine == number});
    ++number;
  }
  return lines;
}

std::string_view definitionOfKernel(std::string_view kernel, std::string_view source) {
  std::string_view name = trimmed(kernel.substr(0, kernel.find('<')));
  name.remove_prefix(name.rfind(':') + 1);
  for (size_t at = source.find("__global__"); at != notFound; at = source.find("__global__", at + 1)) {
    const size_t open = source.find_first_of("{;", at);
    if (open == notFound || source[open] == ';' || !declares(source.substr(at, open - at), name)) continue;
    size_t start = startOfLine(source, at);
    if (contains(source.substr(start, at - start), "//")) continue;
    if (const size_t above = start == 0 ? 0 : startOfLine(source, start - 1);
        trimmed(source.substr(above, start - above)).starts_with("template"))
      start = above;
    const size_t end = endOfBraces(source, open);
    return end == notFound ? std::string_view{} : source.substr(start, end - start);
  }
  return {};
}

}  // namespace launchlab::report
