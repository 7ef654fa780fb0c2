#include "core/experiment/sources.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/base/error.h"
#include "core/base/resource_limits.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/cuda/source/clean_source.h"
#include "core/cuda/source/computed_includes.h"
#include "core/cuda/source/options.h"
#include "core/sim/ptx/triton.h"

namespace launchlab::experiment {
namespace {
namespace fs = std::filesystem;

/// The `"name"` or `<name>` of an #include line; empty for any other line.
std::string_view includedName(std::string_view line) {
  line = trimmed(line);
  if (!line.starts_with('#')) return {};
  line = trimmed(line.substr(1));
  if (!line.starts_with("include")) return {};
  line = trimmed(line.substr(7));
  if (line.find_first_of("\"<") != 0) return {};
  return line.substr(0, line.find_first_of("\">", 1) + 1);
}

/// The `"name"` of a PTX .file line that is the user's Python, which is then shown like a header; otherwise empty.
std::string_view pythonNamed(std::string_view line) {
  const size_t open = line.find('"');
  if (open == notFound || !trimmed(line).starts_with(".file")) return {};
  const std::string_view quoted = line.substr(open, line.find('"', open + 1) - open + 1);
  return sim::ptx::isUsersPython(quoted.substr(0, quoted.size() - 1)) ? quoted : "";
}

/// The `"name"` or `<name>` of each __has_include in a directive.
std::vector<std::string_view> namesAskedAbout(std::string_view line) {
  constexpr std::string_view question = "__has_include";
  std::vector<std::string_view> names;
  for (size_t at = 0; trimmed(line).starts_with('#') && (at = line.find(question, at)) != notFound;) {
    at = std::min(line.find_first_not_of(" \t(", at + question.size()), line.size());
    if (const std::string_view rest = line.substr(at); rest.find_first_of("\"<") == 0)
      if (const size_t end = rest.find_first_of("\">", 1); end != notFound) names.push_back(rest.substr(0, end + 1));
  }
  return names;
}

bool includesByMacro(std::string_view line) {
  line = trimmed(line);
  return line.starts_with('#') && trimmed(line.substr(1)).starts_with("include") && includedName(line).empty();
}

/// The file that Windows would open: either slash parts the folders, and case does not matter.
fs::path asWindowsFindsIt(fs::path found, std::string name) {
  std::ranges::replace(name, '\\', '/');
  std::error_code error;
  for (const fs::path& part : fs::path(name)) {
    fs::path next = found / part;
    if (!fs::exists(next, error))
      for (fs::directory_iterator entry(found.empty() ? "." : found, error); entry != fs::directory_iterator();
           entry.increment(error))
        if (lowerCase(entry->path().filename().string()) == lowerCase(part.string())) next = entry->path();
    found = next;
  }
  return found;
}

/// The system's and CUDA's headers are not the user's own, even when a pasted -I names their folder.
bool holdsSystemHeaders(const fs::path& folder) {
  std::error_code ignored;
  return (fs::exists(folder / "cuda_runtime.h", ignored) && fs::exists(folder / "driver_types.h", ignored)) ||
         fs::exists(folder / "stdc-predef.h", ignored) || fs::exists(folder / "cuda/std/version", ignored);
}

/// The first place that has the header which an -include option names. Empty for any other option.
std::string locateFirstHeader(const Experiment& experiment, const std::string& option, const auto& isThere) {
  const std::string name = cuda::firstHeaderIn(option);
  if (name.empty()) return {};
  std::vector<fs::path> folders{experiment.folder, experiment.source.parent_path()};
  std::ranges::remove_copy_if(experiment.includeFolders, std::back_inserter(folders), holdsSystemHeaders);
  for (const fs::path& folder : folders)
    if (std::string path = canonicalName(folder / name); isThere(path)) return path;
  return {};
}

std::vector<std::string> definitionsIn(const std::vector<std::string>& options) {
  try {
    return cuda::translateOptions(cuda::separateOptions(options)).macros.definitions;
  } catch (const InputError&) {
    return {};  // compiling refuses the option, and says why
  }
}

class SourceLoader {
 public:
  SourceLoader(const Experiment& experiment, const UnsavedFiles& unsaved)
      : m_folders(experiment.includeFolders), m_unsaved(unsaved) {
    std::erase_if(m_folders, holdsSystemHeaders);
  }

  /// NVRTC knows a header only by its spelling, which two folders may share, so each gets its path instead.
  std::string load(const fs::path& file, int depth = 0) {
    constexpr int deepestInclude = 200;
    if (depth > deepestInclude)
      throw InputError(fmt::format("{}: it is included {} headers deep, and the limit is {}.", file.string(), depth,
                                   deepestInclude));
    const std::string contents = cuda::source::cleanSource(readSource(file, m_unsaved));
    m_bytes += contents.size();
    if (m_bytes > sourceLimit.bytes)
      throw InputError(fmt::format("{}: with this file, the source and its headers have {}, and the limit is {}.",
                                   file.string(), counted(m_bytes, "byte"), formatBytes(sourceLimit.bytes)));
    std::vector<std::string> lines;
    for (const std::string_view line : split(contents, '\n')) {
      lines.emplace_back(line);
      m_includesByMacro = m_includesByMacro || includesByMacro(line);
      for (const std::string_view asked : namesAskedAbout(line)) m_askedAbout.emplace(file, asked);
      const std::string_view python = pythonNamed(line);
      const std::string_view name = python.empty() ? includedName(line) : python;
      std::string header = name.empty() ? "" : locate(name, file.parent_path());
      // PTX is often made on another machine, and copied here with its Python.
      if (header.empty() && !python.empty())
        header = locate('"' + fs::path(python).filename().string(), file.parent_path());
      if (header.empty()) continue;
      lines.back().replace(name.data() - line.data(), name.size(), '"' + header + '"');
      addHeader(header, depth + 1);
    }
    return joined(lines, "\n");
  }

  void addHeader(const std::string& path, int depth = 1) {
    if (m_headers.emplace(path, "").second) m_headers[path] = load(path, depth);
  }

  /// Adds the headers that macros or __has_include name, which may bring further macros.
  void addIndirectHeaders(const Experiment& experiment, const std::string& source) {
    constexpr int mostRounds = 16;
    size_t known = SIZE_MAX;
    for (int round = 0; round < mostRounds && std::exchange(known, m_headers.size()) != m_headers.size(); ++round) {
      if (m_includesByMacro)
        for (const auto& [includer, pattern] : computedIncludes(experiment, source).candidates())
          for (const std::string& name : namesLike(pattern, fs::path(includer).parent_path()))
            addSpelling(name, includer);
      for (const auto& [includer, name] : std::exchange(m_askedAbout, {}))
        if (!m_headers.contains(name.substr(1, name.size() - 2))) addSpelling(name, includer);
    }
  }

  /// A pipe or a device counts, so that loading refuses it. The compiler would open it, and wait.
  [[nodiscard]] bool isFile(const std::string& path) const {
    std::error_code ignored;
    const fs::file_status status = fs::status(path, ignored);
    return (fs::exists(status) && !fs::is_directory(status) && path != "/dev/null") || m_unsaved.contains(path);
  }

  std::map<std::string, std::string> takeHeaders() { return std::move(m_headers); }

 private:
  [[nodiscard]] cuda::source::ComputedIncludes computedIncludes(const Experiment& experiment,
                                                                const std::string& text) const {
    cuda::source::ComputedIncludes includes;
    for (const std::string& definition : definitionsIn(experiment.compilerOptions)) includes.define(definition);
    for (const auto& [name, value] : experiment.defines)
      includes.define(fmt::format("{} {}", name, cuda::source::ComputedIncludes::anyNumber));
    includes.read(experiment.source, text);
    for (const auto& [path, header] : m_headers) includes.read(path, header);
    return includes;
  }

  /// The name itself, or when a define is part of it, those of the files that have a number there.
  [[nodiscard]] std::set<std::string> namesLike(const std::string& name, const fs::path& includer) const {
    const size_t number = name.find(cuda::source::ComputedIncludes::anyNumber);
    if (number == notFound) return {name};
    const size_t start = name.find_last_of("/\"<", number) + 1;
    const size_t end = std::min(name.find('/', number), name.size() - 1);
    std::vector<fs::path> folders = m_folders;
    folders.push_back(includer);
    std::set<std::string> names;
    std::error_code error;
    for (const fs::path& folder : folders)
      for (fs::directory_iterator entry(folder / name.substr(1, start - 1) / ".", error);
           entry != fs::directory_iterator(); entry.increment(error))
        if (const std::string part = entry->path().filename();
            cuda::source::matchesWithNumbers(name.substr(start, end - start), part) &&
            !contains(part, cuda::source::ComputedIncludes::anyNumber))
          names.merge(namesLike(name.substr(0, start) + part + name.substr(end), includer));
    return names;
  }

  /// No line can be rewritten for such a header, so the compiler is also given its spelling, which leads to it.
  void addSpelling(const std::string& name, const fs::path& includer) {
    const std::string header = locate(name, includer.parent_path());
    if (header.empty()) return;
    addHeader(header);
    const std::string spelling = name.substr(1, name.size() - 2);
    const std::string text = fmt::format("#include \"{}\"\n", header);
    if (spelling != header && m_headers.emplace(spelling, text).first->second != text)
      throw InputError(
          fmt::format("{}: a macro names the header {}, which is {} here but another file elsewhere. "
                      "Put its folder in the name.",
                      includer.string(), name, header));
  }

  [[nodiscard]] std::string locate(std::string_view name, const fs::path& includer) const {
    std::vector<fs::path> folders = m_folders;
    if (name.starts_with('"')) folders.insert(folders.begin(), includer);
    const std::string inner(name.substr(1, name.size() - 2));
    for (const bool exactly : {true, false})
      for (const fs::path& folder : folders)
        if (const std::string path = canonicalName(exactly ? folder / inner : asWindowsFindsIt(folder, inner));
            isFile(path) && (exactly || name.starts_with('"') || contains(name, "\\")))
          return path;
    return {};
  }

  std::vector<fs::path> m_folders;
  const UnsavedFiles& m_unsaved;
  std::map<std::string, std::string> m_headers;
  /// Each file, with a name that it gives to __has_include.
  std::set<std::pair<std::string, std::string>> m_askedAbout;
  bool m_includesByMacro = false;
  uint64_t m_bytes = 0;
};

}  // namespace

std::string readSource(const fs::path& path, const UnsavedFiles& unsaved) {
  const auto found = unsaved.find(canonicalName(path));
  return found != unsaved.end() ? found->second : readFile(path, sourceLimit);
}

cuda::Sources loadSources(const Experiment& experiment, const UnsavedFiles& unsaved) {
  if (experiment.recorded) return {experiment.source};
  if (cuda::isCubin(experiment.source.native())) return {experiment.source, readFile(experiment.source, sourceLimit)};
  SourceLoader loader(experiment, unsaved);
  std::string text = loader.load(experiment.source);
  const auto isFile = [&](const std::string& path) { return loader.isFile(path); };
  for (const std::string& option : cuda::separateOptions(experiment.compilerOptions))
    if (const std::string path = locateFirstHeader(experiment, option, isFile); !path.empty()) loader.addHeader(path);
  loader.addIndirectHeaders(experiment, text);
  return {experiment.source, std::move(text), loader.takeHeaders()};
}

cuda::CompileRequest compileRequest(const Experiment& experiment, const Plan& plan, cuda::Sources sources,
                                    int architecture) {
  cuda::CompileRequest request{std::move(sources), architecture, cuda::separateOptions(experiment.compilerOptions)};
  const auto isLoaded = [&](const std::string& path) { return request.sources.headers.contains(path); };
  for (std::string& option : request.options)
    if (const std::string path = locateFirstHeader(experiment, option, isLoaded); !path.empty())
      option = "--pre-include=" + path;
  for (const auto& [name, value] : plan.defines) request.options.push_back(fmt::format("-D{}={}", name, value));
  if (plan.maxRegisters != 0) request.options.push_back(fmt::format("--maxrregcount={}", plan.maxRegisters));
  for (const auto& [name, file] : plan.symbols) request.variables.insert(name);
  for (const LaunchPlan& launch : plan.launches) {
    request.kernels.insert(launch.kernel);
    const std::vector<Argument>& arguments = launch.steps.front().arguments;
    for (size_t i = 0; i < arguments.size(); ++i)
      if (arguments[i].kind == Argument::Kind::Fields)
        request.records.insert({launch.kernel, i, arguments[i].fields.size()});
  }
  return request;
}

}  // namespace launchlab::experiment
