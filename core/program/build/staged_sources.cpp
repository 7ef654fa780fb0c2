#include "core/program/build/staged_sources.h"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <set>

#include "core/base/error.h"
#include "core/base/shell_word.h"
#include "core/base/text.h"
#include "core/program/confine/paths.h"

namespace launchlab::program {
namespace {
namespace fs = std::filesystem;

constexpr const char* preludeName = "launchlab_prelude.h";
constexpr std::string_view standsForQuote = "\001";

bool isHeaderName(const fs::path& file) {
  return isListed(lowerCase(file.extension().string()), ".h .hpp .hh .hxx .cuh .inl");
}

/// The home folder and /tmp hold much besides a program that was saved there.
bool belongsToProgram(const fs::path& file, const fs::path& folder) {
  if (!liesWithin(file, folder)) return false;
  if (!isSharedFolder(folder)) return true;
  const bool isHidden = contains('/' + file.lexically_relative(folder).string(), "/.");
  return !isHidden && (file.parent_path() == folder || isHeaderName(file));
}

std::string asCString(std::string_view text) {
  std::string literal = "\"";
  for (const char letter : text) {
    const auto byte = static_cast<unsigned char>(letter);
    literal += byte < ' ' || contains("\"\\?", {&letter, 1}) ? fmt::format("\\{:03o}", byte) : std::string(1, letter);
  }
  return literal + '"';
}

std::string asMacroDefinition(const std::string& option) {
  const size_t equals = option.find('=');
  return equals == notFound ? option + " 1" : option.substr(0, equals) + ' ' + option.substr(equals + 1);
}

/// Visual Studio and notebooks compile kernels under any name.
bool hasCudaSyntax(std::string_view text) {
  const cuda::source::Tokens tokens = cuda::source::tokenize(text);
  for (size_t at = 0; at < tokens.size(); ++at) {
    const bool launches = at > 0 && tokens[at - 1] != "operator" && tokens[at] == "<" &&
                          text.substr(tokens[at].text.data() - text.data()).starts_with("<<<");
    if (launches || tokens[at] == "__global__") return true;
  }
  return false;
}

std::vector<fs::path> filesToBuild(const ProgramSources& sources, const BuildOptions& options) {
  std::vector<fs::path> files;
  std::set<std::string> names;
  for (const fs::path& file : sources.files)
    if (names.insert(canonicalName(file)).second) files.push_back(file);
  // A command line that is about this program may name more of it.
  const auto isGiven = [&](const std::string& file) { return names.contains(pathInOption(sources, file)); };
  const bool isAboutIt = std::ranges::any_of(options.files, isGiven);
  const fs::path own = canonicalName(fs::absolute(files.at(0)).parent_path());
  std::error_code ignored;
  for (const std::string& written : options.files)
    if (const fs::path file = pathInOption(sources, written);
        isAboutIt && belongsToProgram(file, own) && fs::exists(file, ignored) && names.insert(file).second)
      files.push_back(file);
  return files;
}

}  // namespace

fs::path pathInOption(const ProgramSources& sources, const std::string& written) {
  const fs::path beside = fs::absolute(sources.files.at(0)).parent_path() / written;
  std::error_code ignored;
  return canonicalName(fs::exists(beside, ignored) ? beside : fs::path(written));
}

StagedSources::StagedSources(const ProgramSources& sources, const BuildOptions& options, bool trusted,
                             IsSystemFile isSystemFile)
    : m_trusted(trusted), m_isSystemFile(std::move(isSystemFile)), m_definitions(options.definitions) {
  addFolders(sources, options);
  const std::vector<fs::path> files = filesToBuild(sources, options);
  for (const fs::path& file : files) {
    const std::string extension = lowerCase(file.extension().string());
    if (isListed(extension, ".o .a .so"))
      m_objects.emplace_back(canonicalName(file));
    else if (!isHeaderName(file) || file == files[0])
      addSource(file, options, sources.unsaved);
  }
  addPrelude(options, sources.unsaved);
  for (const auto& [real, staged] : m_stagedHeaders)
    if (std::ranges::count(m_userFiles, real) == 0) m_userFiles.push_back(real);
}

void StagedSources::addFolders(const ProgramSources& sources, const BuildOptions& options) {
  std::error_code ignored;
  const auto add = [&](const fs::path& folder) {
    if (fs::is_directory(folder, ignored) && std::ranges::count(m_folders, folder) == 0) m_folders.push_back(folder);
  };
  std::vector<fs::path> named = sources.includeFolders;
  for (const std::string& written : options.includeFolders) named.push_back(pathInOption(sources, written));
  // Another toolkit's headers would not suit this nvcc, and the C library's must keep their place in the order.
  for (const fs::path& folder : named)
    if (!fs::exists(folder / "crt/host_config.h", ignored) && !fs::exists(folder / "stdc-predef.h", ignored))
      add(canonicalName(folder));
  m_includeFolderCount = m_folders.size();
  for (const fs::path& file : sources.files) add(canonicalName(fs::absolute(file).parent_path()));
}

void StagedSources::addPrelude(const BuildOptions& options, experiment::UnsavedFiles unsaved) {
  std::string text;
  for (const std::string& definition : options.definitions)
    if (!isSafeForNvcc(definition)) text += fmt::format("#define {}\n", asMacroDefinition(definition));
  for (const std::string& header : options.firstHeaders) text += fmt::format("#include \"{}\"\n", header);
  if (text.empty() || m_userFiles.empty()) return;
  const fs::path asIfAt = fs::path(m_userFiles[0]).parent_path() / preludeName;
  unsaved[asIfAt] = text;
  m_texts[preludeName] = load(asIfAt, unsaved);
}

void StagedSources::addSource(const fs::path& file, const BuildOptions& options,
                              const experiment::UnsavedFiles& unsaved) {
  std::string text = load(fs::absolute(file), unsaved);
  if (text.starts_with("%%")) text.insert(0, "//");  // a notebook's cell, such as %%writefile
  std::string extension = file.extension();
  if (isListed(lowerCase(extension), ".cpp .cc .cxx .c++")) extension = ".cpp";
  if (options.allAreCuda || !isListed(extension, ".c .cpp") || hasCudaSyntax(text)) extension = ".cu";
  const std::string name = fmt::format("source{}{}", m_sources.size(), extension);
  m_sources.push_back(name);
  m_texts[name] = std::move(text);
  m_userFiles.push_back(m_realNames[name] = canonicalName(file));
}

std::string StagedSources::load(const fs::path& file, const experiment::UnsavedFiles& unsaved) {
  experiment::Experiment asExperiment{.source = file};
  asExperiment.includeFolders.assign(m_folders.begin(), m_folders.begin() + m_includeFolderCount);
  for (const std::string& definition : m_definitions) asExperiment.compilerOptions.push_back("-D" + definition);
  const cuda::Sources loaded = experiment::loadSources(asExperiment, unsaved);
  for (const auto& [path, text] : loaded.headers) {
    if (!path.starts_with('/') || m_stagedHeaders.contains(path) || !mayRead(path)) continue;
    const std::string name = fmt::format("launchlab_header{}.h", m_stagedHeaders.size());
    m_stagedHeaders[path] = name;
    m_realNames[name] = path;
  }
  for (const auto& [path, text] : loaded.headers) {
    if (const auto staged = m_stagedHeaders.find(path); staged != m_stagedHeaders.end())
      m_texts[staged->second] = withStagedIncludes(text, loaded.headers);
    else if (!path.starts_with('/') && !contains(path, ".."))
      m_texts[path] = withStagedIncludes(text, loaded.headers);
  }
  return withStagedIncludes(loaded.text, loaded.headers);
}

bool StagedSources::mayRead(const fs::path& named) const {
  // A name that passed through a missing folder, as in "none/../link", still has its links.
  std::error_code error;
  const fs::path header = fs::weakly_canonical(named, error);
  if (error) return m_trusted;
  if (std::ranges::any_of(m_folders, [&](const fs::path& folder) { return belongsToProgram(header, folder); }))
    return true;
  return m_trusted && !m_isSystemFile(header);
}

std::string StagedSources::withStagedIncludes(std::string_view text,
                                              const std::map<std::string, std::string>& loaded) const {
  std::vector<std::string> lines;
  for (const std::string_view line : split(text, '\n')) {
    lines.emplace_back(line);
    const size_t open = trimmed(line).starts_with('#') ? line.find("\"/") : notFound;
    if (open == notFound || !contains(line.substr(0, open), "include")) continue;
    for (size_t close = line.find('"', open + 1); close != notFound; close = line.find('"', close + 1)) {
      const std::string path(line.substr(open + 1, close - open - 1));
      if (!loaded.contains(path)) continue;
      if (const auto staged = m_stagedHeaders.find(path); staged != m_stagedHeaders.end())
        lines.back().replace(open + 1, path.size(), staged->second);
      else if (!m_isSystemFile(path))
        lines.back().replace(
            0, close + 1,
            "#error " + asCString(fmt::format("{} {}. Allow that with --include {}", path, refusedHeaderWords,
                                              asShellWord(fs::path(path).parent_path().string()))));
      break;
    }
  }
  return joined(lines, "\n");
}

std::vector<StagedSources::Source> StagedSources::preprocessed(std::vector<std::string> definitions) const {
  std::ranges::transform(m_definitions, std::back_inserter(definitions), asMacroDefinition);
  std::vector<Source> all;
  for (const std::string& name : m_sources) {
    cuda::source::Macros macros{.definitions = definitions, .firstHeaders = {preludeName}};
    macros.definitions.insert(macros.definitions.end(), {"__NVCC__ 1", "__linux__ 1", "__unix__ 1", "__GNUC__ 12"});
    if (!name.ends_with(".c")) macros.definitions.emplace_back("__cplusplus 201703L");
    if (name.ends_with(".cu")) macros.definitions.emplace_back("__CUDACC__ 1");
    all.push_back({name, cuda::source::preprocess(name, m_texts.at(name), m_texts, macros)});
  }
  std::vector<Source> kept;
  std::set<std::string> included;
  for (const Source& source : all)
    for (const cuda::source::File& file : source.unit.files)
      if (realName(file.path) != realName(source.name)) included.insert(realName(file.path));
  for (Source& source : all)
    if (!included.contains(realName(source.name))) kept.push_back(std::move(source));
  return kept;
}

std::string StagedSources::realName(const std::string& stagedName) const {
  const auto found = m_realNames.find(stagedName);
  return found == m_realNames.end() ? "" : found->second;
}

std::string StagedSources::fingerprint() const {
  std::vector<std::string> parts(m_folders.begin(), m_folders.end());
  parts.push_back(std::to_string(m_includeFolderCount));
  parts.insert(parts.end(), m_objects.begin(), m_objects.end());
  for (const auto& [name, text] : m_texts) parts.insert(parts.end(), {name, realName(name), contentHash(text)});
  return joined(parts, {"\0", 1});
}

bool StagedSources::mentions(std::string_view word) const {
  return std::ranges::any_of(m_texts, [&](const auto& file) { return contains(file.second, word); });
}

void StagedSources::writeTo(const fs::path& folder) const {
  for (const auto& [name, text] : m_texts) {
    const std::string real = realName(name);
    const bool isSource = std::ranges::count(m_sources, name) != 0;
    const fs::path path = real.empty() && name != preludeName ? folder / spelledFolder / name : folder / name;
    std::error_code ignored;
    fs::create_directories(path.parent_path(), ignored);
    std::ofstream file(path, std::ios::binary);
    if (isSource && m_texts.contains(preludeName)) file << "#include \"" << preludeName << "\"\n";
    if (!real.empty()) file << "#line 1 " << asCString(replacedAll(real, "\"", standsForQuote)) << '\n';
    file << text << '\n';
    if (!file.flush()) throw UnsupportedError(fmt::format("{} cannot be written. Is the disk full?", path.string()));
  }
}

std::string StagedSources::withRealNames(std::string output) const {
  bool hasQuotes = false;
  for (const std::string& real : m_userFiles) {
    // Debug information has the folder and the name apart.
    for (const fs::path& part : fs::path(real)) {
      if (!contains(part.string(), "\"")) continue;
      hasQuotes = true;
      const std::string slash = part == fs::path(real).filename() ? "" : "/";
      const std::string written = slash + part.string();
      output = replacedAll(output, replacedAll(written, "\"", standsForQuote), written);
    }
  }
  constexpr std::string_view ptxFile = ".file\t";
  for (size_t at = hasQuotes ? output.find(ptxFile) : notFound; at != notFound; at = output.find(ptxFile, at + 1)) {
    const std::string line = output.substr(at, output.find('\n', at) - at);
    output.replace(at, line.size(), replacedAll(line, "\\001", "\\042"));
  }
  return output;
}

}  // namespace launchlab::program
