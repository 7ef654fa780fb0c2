#include "core/program/build/removed_calls.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "core/base/text.h"
#include "core/cuda/source/declarations.h"
#include "core/program/build/name_use.h"
#include "core/program/build/removed_names.h"

namespace launchlab::program {
namespace {
using cuda::source::Unit;
using RemovedKind = RemovedName::Kind;

constexpr std::string_view cutilOrigin = "the cutil library of NVIDIA's old samples, which was dropped in CUDA 5";
constexpr int firstWithoutImplicitMasks = 70;

/// Which argument of a call names a variable or a kernel.
std::optional<size_t> symbolArgumentOf(std::string_view name) {
  if (!name.starts_with("cuda")) return std::nullopt;
  if (isListed(name, "cudaMemcpyToSymbol cudaMemcpyToSymbolAsync cudaFuncSetCacheConfig")) return 0;
  if (isListed(name, "cudaMemcpyFromSymbol cudaMemcpyFromSymbolAsync cudaGetSymbolAddress cudaGetSymbolSize") ||
      name == "cudaFuncGetAttributes")
    return 1;
  return std::nullopt;
}

/// A finding in the making. Uses of one name on one line share it.
struct Removal {
  std::string message;
  std::string label;
  /// When it is empty, the edit's.
  std::string code;
  std::vector<Replacement> replacements;
  bool failedOnIt = true;
};

class RemovedCallFinder {
 public:
  RemovedCallFinder(const StagedSources& staged, const BuiltProgram& built, const Unit& unit, int major,
                    int architecture)
      : m_staged(staged), m_built(built), m_unit(unit), m_major(major), m_architecture(architecture) {
    for (const cuda::source::Declaration& declaration : cuda::source::outline(unit).declarations)
      m_declared.insert(declaration.names.begin(), declaration.names.end());
  }

  Findings find() {
    for (size_t at = 0; at + 1 < m_unit.words.size(); ++at)
      if (m_unit.words[at].isName()) visitWord(at);
    for (const cuda::source::Include& include : m_unit.includes)
      if (include.active && isMissing(include.name)) visitInclude(include);
    Findings findings;
    for (auto& [place, removal] : m_removals) findings.push_back(finish(place, std::move(removal)));
    return findings;
  }

 private:
  using Place = std::tuple<const cuda::source::File*, int, std::string_view>;

  [[nodiscard]] bool anyErrorSays(std::string_view words) const {
    return std::ranges::any_of(m_built.diagnostics, [&](const cuda::Diagnostic& each) {
      return each.isError && contains(each.message, words);
    });
  }

  [[nodiscard]] bool errorSays(const NameUse& use, std::string_view words) const {
    return std::ranges::any_of(m_built.diagnostics, [&](const cuda::Diagnostic& each) {
      const bool isCited = each.file == m_staged.realName(use.citedFile->path) && each.line >= use.firstCitedLine &&
                           each.line <= use.lastCitedLine;
      return each.isError && isCited && contains(each.message, words);
    });
  }

  [[nodiscard]] bool isMissing(std::string_view header) const {
    return anyErrorSays(fmt::format("{}: No such file", header));
  }

  /// The build then stopped before the compiler saw any name.
  [[nodiscard]] bool lacksOldHeader() const {
    return std::ranges::any_of(m_unit.includes, [&](const cuda::source::Include& include) {
      return removedNamed(include.name) != nullptr && isMissing(include.name);
    });
  }

  void visitWord(size_t at) {
    const std::string_view name = m_unit.words[at].text;
    const RemovedName* removed = m_built.failure.empty() ? nullptr : removedNamed(name);
    const bool hasChanged = isOneOf(name, {"cudaMemPrefetchAsync", "cudaMemAdvise", "cudaDeviceSynchronize"});
    if (removed == nullptr && !hasChanged && !symbolArgumentOf(name)) return;
    const std::optional<NameUse> use = useOf(m_unit, m_unit.words[at]);
    if (!use || m_visited.contains(name.data())) return;
    std::optional<Removal> removal;
    if (removed != nullptr) {
      if (removed->since <= m_major) removal = removalOf(*removed, *use, at);
    } else if (use->arguments) {
      removal = hasChanged ? changedCall(*use) : stringSymbol(*use);
    }
    if (!removal) return;
    m_visited.insert(name.data());
    const auto [entry, isNew] = m_removals.try_emplace({use->file, use->line, name}, *removal);
    if (!isNew) std::ranges::copy(removal->replacements, std::back_inserter(entry->second.replacements));
  }

  std::optional<Removal> removalOf(const RemovedName& removed, const NameUse& use, size_t at) {
    if (removed.kind == RemovedKind::RenamedField || removed.kind == RemovedKind::Attribute)
      return removedField(removed, use);
    if (isOneOf(use.name, {"texture", "surface"})) {
      if (m_unit.words[at + 1] != "<" || !errorSays(use, fmt::format("{} is not a template", use.name))) return {};
      return Removal{fmt::format("CUDA 12 removed {0} references, and this declares one.", use.name),
                     std::string(removed.advice), std::string(removed.modern)};
    }
    const bool isMember = at > 0 && isOneOf(m_unit.words[at - 1].text, {".", "->"});
    if (!use.arguments || isMember) return std::nullopt;
    const bool isUndefined = anyErrorSays(fmt::format("\"{}\" is undefined", use.name)) ||
                             anyErrorSays(fmt::format("'{}' was not declared", use.name)) ||
                             anyErrorSays(fmt::format("undefined reference to '{}'", use.name));
    if (removed.kind == RemovedKind::Warp) return warpCall(use, isUndefined);
    if (!isUndefined && (!lacksOldHeader() || m_declared.contains(use.name))) return std::nullopt;
    return removedCall(removed, use);
  }

  std::optional<Removal> removedCall(const RemovedName& removed, const NameUse& use) {
    const std::string gone = fmt::format("{} is no longer in CUDA {}.", use.name, m_major);
    if (removed.kind == RemovedKind::Renamed)
      return Removal{fmt::format("{} It is called {} now.", gone, removed.modern),
                     fmt::format("Use {}", removed.modern),
                     "",
                     {{use.name, std::string(removed.modern)}}};
    if (removed.kind == RemovedKind::Replaced)
      return Removal{gone, std::string(removed.advice), std::string(removed.modern)};
    // A program has dozens of these, and one change mends them all.
    if (!m_fromCutil.emplace(use.name, &removed).second) return std::nullopt;
    const std::string message = fmt::format("{} came from {}.", use.name, cutilOrigin);
    if (removed.kind == RemovedKind::CutilCall)
      return Removal{message, std::string(removed.advice), std::string(removed.modern)};
    return Removal{message, "Define it yourself", fmt::format("#define {}{}", use.name, removed.modern)};
  }

  [[nodiscard]] std::optional<Removal> warpCall(const NameUse& use, bool isUndefined) const {
    const bool failedOnIt = isUndefined || anyErrorSays("without '.sync'");
    if (m_architecture < firstWithoutImplicitMasks || use.arguments->empty() || m_declared.contains(use.name) ||
        (!failedOnIt && !lacksOldHeader()))
      return std::nullopt;
    return Removal{
        fmt::format("{0} does not exist from compute capability 7.0 on, where a warp's lanes may not be in "
                    "step. {0}_sync takes a mask of the lanes that must meet.",
                    use.name),
        fmt::format("Use {}_sync, with all 32 lanes", use.name),
        "",
        {{{use.name.begin(), use.arguments->front().begin()}, fmt::format("{}_sync(0xffffffff, ", use.name)}},
        failedOnIt};
  }

  [[nodiscard]] std::optional<Removal> removedField(const RemovedName& removed, const NameUse& use) const {
    const std::string_view owner = use.name == "memoryType" ? "cudaPointerAttributes" : "cudaDeviceProp";
    if (!errorSays(use, fmt::format("{}\" has no member \"{}\"", owner, use.name)) &&
        !errorSays(use, fmt::format("{}' has no member named '{}'", owner, use.name)))
      return std::nullopt;
    const std::string message = fmt::format("{} no longer has {} in CUDA {}.", owner, use.name, m_major);
    if (removed.kind == RemovedKind::RenamedField)
      return Removal{message, fmt::format("Use {}", removed.modern), "", {{use.name, std::string(removed.modern)}}};
    return Removal{message, "Ask cudaDeviceGetAttribute for it",
                   fmt::format("int {0};\ncudaDeviceGetAttribute(&{0}, {1}, device);", use.name, removed.modern)};
  }

  [[nodiscard]] std::optional<Removal> changedCall(const NameUse& use) const {
    const std::vector<std::string_view>& arguments = *use.arguments;
    if (use.name == "cudaDeviceSynchronize") {
      if (!errorSays(use, "function(\"cudaDeviceSynchronize\") from a")) return std::nullopt;
      return Removal{"Since CUDA 12, a kernel cannot wait for the kernels that it has launched.",
                     "Move what follows into a kernel that runs after them",
                     "rest<<<grid, block, 0, cudaStreamTailLaunch>>>(...);"};
    }
    const bool prefetches = use.name == "cudaMemPrefetchAsync";
    const size_t index = prefetches ? 2 : 3;
    if (arguments.size() <= index || arguments.size() > 4 || !errorSays(use, "cudaMemLocation")) return std::nullopt;
    const std::string location =
        arguments[index] == "cudaCpuDeviceId"
            ? "cudaMemLocation{cudaMemLocationTypeHost, 0}"
            : fmt::format("cudaMemLocation{{cudaMemLocationTypeDevice, {}}}", arguments[index]);
    return Removal{fmt::format("Since CUDA 13, {} takes a cudaMemLocation in place of a device's number{}.", use.name,
                               prefetches ? ", and flags after it" : ""),
                   "Give it a location",
                   "",
                   {{use.name, std::string(use.name)},
                    {arguments[index], location + (prefetches ? ", 0" : "")},
                    {use.call.substr(use.call.size() - 1), ")"}}};
  }

  [[nodiscard]] std::optional<Removal> stringSymbol(const NameUse& use) const {
    const size_t index = *symbolArgumentOf(use.name);
    if (use.arguments->size() <= index || m_declared.contains(use.name)) return std::nullopt;
    const std::string_view argument = (*use.arguments)[index];
    if (argument.size() < 3 || !argument.starts_with('"') || !argument.ends_with('"')) return std::nullopt;
    const std::string name(argument.substr(1, argument.size() - 2));
    Removal removal{
        fmt::format("Since CUDA 5, {} takes {} itself and not its name in quotes, so this call fails.", use.name, name),
        "Remove the quotes",
        replacedAll(use.call, argument, name),
        {},
        false};
    if (m_declared.contains(name)) removal.replacements = {{use.name, std::string(use.name)}, {argument, name}};
    return removal;
  }

  void visitInclude(const cuda::source::Include& include) {
    const RemovedName* removed = removedNamed(include.name);
    if (removed == nullptr) return;
    const cuda::source::File& file = m_unit.files[include.place.file];
    const cuda::source::Token& directive = file.tokens[include.place.token];
    Removal removal{fmt::format("{} no longer comes with CUDA.", include.name), std::string(removed->advice)};
    if (removed->kind == RemovedKind::CutilHeader) {
      std::string text = "#include <stdio.h>\n#include <stdlib.h>";
      for (const auto& [name, used] : m_fromCutil)
        if (used->kind == RemovedKind::CutilMacro) text += fmt::format("\n#define {}{}", name, used->modern);
      removal = {fmt::format("{} belongs to {}.", include.name, cutilOrigin),
                 "Define the macros that the program uses in its place",
                 "",
                 {{directive.text, text}}};
    } else if (!removed->modern.empty()) {
      removal.label = fmt::format("Include {}", removed->modern);
      removal.replacements = {{directive.text, fmt::format("#include <{}>", removed->modern)}};
    }
    m_removals.try_emplace({&file, directive.line, directive.text}, std::move(removal));
  }

  [[nodiscard]] Finding finish(const Place& place, Removal removal) const {
    const auto& [file, line, name] = place;
    Fix fix{removal.label, removal.code};
    std::ranges::sort(removal.replacements, std::less(), [](const Replacement& each) { return each.part.data(); });
    if (!removal.replacements.empty()) {
      fix.sourceEdits = {editOf(*file, line, removal.replacements)};
      fix.sourceEdits[0].file = m_staged.realName(file->path);
      if (fix.code.empty()) fix.code = codeAfter(*file, fix.sourceEdits[0]);
    }
    return {.kind = FindingKind::RemovedCall,
            .severity = removal.failedOnIt ? Severity::Error : Severity::Warning,
            .message = removal.message,
            .fixes = {fix},
            .file = m_staged.realName(file->path),
            .line = line};
  }

  /// The edited lines.
  static std::string codeAfter(const cuda::source::File& file, const SourceEdit& edit) {
    size_t start = 0;
    for (int line = 1; line < edit.line; ++line) start = file.text.find('\n', start) + 1;
    const size_t at = file.text.find(edit.before, start);
    const std::string_view rest = file.text.substr(at + edit.before.size());
    return std::string(trimmed(
        fmt::format("{}{}{}", file.text.substr(start, at - start), edit.after, rest.substr(0, rest.find('\n')))));
  }

  const StagedSources& m_staged;
  const BuiltProgram& m_built;
  const Unit& m_unit;
  int m_major;
  int m_architecture;
  std::set<std::string_view> m_declared;
  /// A macro's text is met at each of its uses.
  std::set<const char*> m_visited;
  std::map<std::string_view, const RemovedName*> m_fromCutil;
  std::map<Place, Removal> m_removals;
};

}  // namespace

Findings removedCallsIn(const StagedSources& staged, const BuiltProgram& built, const Nvcc& nvcc, int architecture) {
  if (built.failure.empty() && !staged.mentions("Symbol") && !staged.mentions("cudaFunc")) return {};
  const int version = nvcc.major * 1000 + nvcc.minor * 10;
  Findings findings;
  for (const StagedSources::Source& source : staged.preprocessed(
           {fmt::format("CUDART_VERSION {}", version), fmt::format("CUDA_VERSION {}", version),
            fmt::format("__CUDACC_VER_MAJOR__ {}", nvcc.major), fmt::format("__CUDA_ARCH__ {}0", architecture)}))
    std::ranges::move(RemovedCallFinder(staged, built, source.unit, nvcc.major, architecture).find(),
                      std::back_inserter(findings));
  const auto order = [](const Finding& each) { return std::tie(each.severity, each.file, each.line, each.message); };
  std::ranges::sort(findings, {}, order);
  // Several sources may include one header.
  const auto repeats = std::ranges::unique(findings, {}, order);
  findings.erase(repeats.begin(), repeats.end());
  return findings;
}

}  // namespace launchlab::program
