#include "core/cuda/compile/prepared_source.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/base/text.h"
#include "core/cuda/compile/probes.h"
#include "core/cuda/compile/stand_ins.h"

namespace launchlab::cuda {
namespace {
namespace fs = std::filesystem;

template <class Folders>
bool existsIn(const Folders& folders, const std::string& name) {
  std::error_code ignored;
  return std::ranges::any_of(folders,
                             [&](const fs::path& folder) { return fs::is_regular_file(folder / name, ignored); });
}

/// What NVRTC and CUDA's headers define, as far as programs test it.
source::Macros withCompilersMacros(const CompilerOptions& options, const std::string& architecture,
                                   const Nvrtc& nvrtc) {
  const auto [major, minor] = nvrtc.version();
  source::Macros macros{
      {"__CUDACC__ 1", "__CUDACC_RTC__ 1", "__NVCC__ 1", "__LP64__ 1", "__linux__ 1", "__unix__ 1", "NULL 0",
       "CUDARTAPI", "__CUDA_RUNTIME_H__", "__DRIVER_TYPES_H__", "__VECTOR_TYPES_H__",
       fmt::format("__CUDA_ARCH__ {}0", architecture.substr(0, architecture.find_first_of("af"))),
       fmt::format("__cplusplus {}", options.standard.starts_with("c++2") ? 202002 : 201703),
       fmt::format("__CUDACC_VER_MAJOR__ {}", major), fmt::format("__CUDACC_VER_MINOR__ {}", minor),
       fmt::format("CUDART_VERSION {}", (major * 1000) + (minor * 10)), "CUDA_VERSION CUDART_VERSION"},
      options.macros.winners};
  macros.firstHeaders = options.macros.firstHeaders;
  for (const char* name : {"__host__", "__device__", "__global__", "__shared__", "__constant__", "__forceinline__"})
    macros.definitions.push_back(fmt::format("{0} {0}", name));
  std::ranges::copy(options.macros.definitions, std::back_inserter(macros.definitions));
  return macros;
}

}  // namespace

PreparedSource::PreparedSource(const CompileRequest& request, const CompilerOptions& options,
                               const std::string& architecture, const CudaInstall& install, const Nvrtc& nvrtc)
    : m_request(request),
      m_options(options),
      m_macros(withCompilersMacros(options, architecture, nvrtc)),
      m_unit(source::preprocess(request.sources.path, request.sources.text, request.sources.headers, m_macros)),
      m_code(m_unit),
      m_selfContained(std::ranges::all_of(
          m_macros.firstHeaders, [&](const std::string& name) { return request.sources.headers.contains(name); })) {
  for (const std::string& kernel : request.kernels)
    m_expressions.insert(m_expressions.end(), {kernelExpression(kernel), typeProbe(kernel), sizeProbe(kernel)});
  for (const std::string& variable : request.variables) {
    m_expressions.push_back(variableProbe(variable));
    if (!isManaged(variable)) m_expressions.push_back("&" + variable);
  }
  findNamedWords();
  for (const source::Include& include : m_unit.includes) classify(include, install);
}

/// Such a variable's address is no constant, so the compiler cannot be asked for its symbol.
bool PreparedSource::isManaged(const std::string& variable) const {
  bool declaresManaged = false;
  return std::ranges::any_of(m_unit.words, [&](const source::Word& word) {
    declaresManaged = word == "__managed__" || (declaresManaged && word != ";");
    return declaresManaged && word == variable;
  });
}

/// A template's arguments may be macros of the source's: "reduce<real, BLOCK>".
void PreparedSource::findNamedWords() {
  const std::string named = joined(m_expressions, " ");
  for (const source::Token& token : source::tokenize(named)) m_named.emplace_back(token.text);
  if (m_request.kernels.empty() ||
      std::ranges::all_of(m_request.kernels, [&](const std::string& name) { return m_code.declares(name); }))
    return;
  const std::string text = m_request.sources.text + "\n\nlaunchlab_names " + named;
  const source::Unit unit = source::preprocess(m_request.sources.path, text, m_request.sources.headers, m_macros);
  for (size_t at = unit.words.size(); at-- > 0 && unit.words[at] != "launchlab_names";)
    if (unit.words[at].fromMacro) m_named.emplace_back(unit.words[at].text);
}

void PreparedSource::classify(const source::Include& include, const CudaInstall& install) {
  const bool inToolkit = existsIn(install.includeFolders, include.name);
  if (inToolkit && isDeviceHeader(include.name)) return;
  const bool isHosts = isHostHeader(include.name);
  const bool elsewhere = !inToolkit && !isHosts && existsIn(m_options.includeFolders, include.name);
  if (elsewhere) m_selfContained = false;
  if (!isHosts && (inToolkit || elsewhere)) return m_doubtful.push_back(include);
  m_skipped.push_back(include);
  if (include.active && !inToolkit && !elsewhere) m_lacksHeaders = true;
  if (include.active && !isHosts && std::ranges::find(m_missing, include.name) == m_missing.end())
    m_missing.push_back(include.name);
}

/// A define that replaces the source's own goes in its place. As a -D, a name such as T would break CUDA's headers.
void PreparedSource::defineInPlace(std::vector<std::string>& texts) const {
  for (const source::Place& place : m_unit.overridden) {
    const source::Token& directive = m_unit.files[place.file].tokens[place.token];
    const std::string name = std::string(source::tokensOfDirective(directive).at(1).text) + ' ';
    std::string& text = texts[place.file];
    size_t lineStart = 0;
    for (int line = 1; line < directive.line; ++line) lineStart = text.find('\n', lineStart) + 1;
    for (const std::string& definition : m_options.macros.definitions)
      if (definition.starts_with(name)) text.insert(lineStart, "#define " + definition + ' ');
  }
}

bool PreparedSource::isDefinedInPlace(const std::string& option) const {
  return std::ranges::any_of(m_unit.overridden, [&](const source::Place& place) {
    const source::Tokens line = source::tokensOfDirective(m_unit.files[place.file].tokens[place.token]);
    return option.starts_with(fmt::format("-D{}=", line.at(1).text));
  });
}

Sources PreparedSource::sourcesFrom(std::vector<std::string> texts) const {
  defineInPlace(texts);
  Sources sources = m_request.sources;
  for (size_t file = 0; file < texts.size(); ++file)
    (file == 0 ? sources.text : sources.headers[m_unit.files[file].path]) = std::move(texts[file]);
  return sources;
}

Sources PreparedSource::deviceSources() const {
  std::vector<source::Place> unwanted = m_unit.overridden;
  std::ranges::copy(m_unit.hostComplaints, std::back_inserter(unwanted));
  for (const source::Include& include : m_skipped) unwanted.push_back(include.place);
  std::vector<std::string> texts = m_code.texts(unwanted);
  // Programs test __NVCC__, but defining it would mislead CUDA's headers. This one is defined, and is as long.
  for (std::string& text : texts) text = replacedAll(text, "__NVCC__", "__LP64__");
  return sourcesFrom(std::move(texts));
}

std::vector<std::string> PreparedSource::skippedHeaders() const {
  std::vector<std::string> names;
  for (const source::Include& include : m_skipped)
    if (include.active) names.push_back(include.name);
  return names;
}

bool PreparedSource::skipDoubtfulHeaders() {
  m_skipped.insert(m_skipped.end(), m_doubtful.begin(), m_doubtful.end());
  return !std::exchange(m_doubtful, {}).empty();
}

Sources PreparedSource::asWritten() const { return sourcesFrom(source::textsWithout(m_unit, m_unit.overridden)); }

void PreparedSource::select(bool onlyWhatIsNamed) {
  m_code.select(m_named, onlyWhatIsNamed && !m_request.kernels.empty());
}

std::string PreparedSource::standIns() const { return standInsFor(m_code, m_named, m_missing); }

}  // namespace launchlab::cuda
