#include "core/cuda/compile/compiler_log.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/base/text.h"

namespace launchlab::cuda {
namespace {

std::optional<uint64_t> numberBefore(std::string_view text, std::string_view words) {
  const size_t end = text.find(words);
  if (end == notFound) return std::nullopt;
  const size_t begin = text.find_last_not_of("0123456789", end - 1) + 1;
  return parseNumber<uint64_t>(text.substr(begin, end - begin));
}

/// "file(12): error: text", "file(12): warning #177-D: text" or "ptxas error   : text".
std::optional<Diagnostic> parseDiagnostic(std::string_view line) {
  if (line.starts_with(' ')) return std::nullopt;  // the quoted source
  const size_t placeEnd = line.find("): ");
  const size_t open = line.rfind('(', placeEnd);
  const auto number = placeEnd != notFound && open != notFound
                          ? parseNumber<int>(line.substr(open + 1, placeEnd - open - 1))
                          : std::nullopt;
  const std::string_view rest = number ? line.substr(placeEnd + 3) : line;
  const std::string lower = lowerCase(rest);
  for (const std::string_view severity : {"error", "fatal", "warning"}) {
    const size_t colon = lower.find(": ", lower.find(severity));
    if (colon == notFound || (number && colon != lower.find(": ")) || lower.starts_with("ptxas info")) continue;
    return Diagnostic{number ? std::string(line.substr(0, open)) : "", number.value_or(0), severity != "warning",
                      std::string(trimmed(rest.substr(colon + 2)))};
  }
  return std::nullopt;
}

struct Specimen {
  CompileError::Kind kind;
  std::string_view line;
};

/// An assertion comes first, because it quotes the user's words. NVRTC reports each unknown name only once.
constexpr std::string_view unquotedName = "launchlab_template";
constexpr auto specimens = std::to_array<Specimen>({
    {CompileError::Kind::Assertion, "static_assert(false);"},
    {CompileError::Kind::UnknownName, "int a = unknown_name;"},
    {CompileError::Kind::UnknownMember, "namespace b {} int c = b::unknown_member;"},
    {CompileError::Kind::UnknownMember, "int d = ::unknown_global;"},
    {CompileError::Kind::UnknownScope, "int e = unknown_scope::f;"},
    {CompileError::Kind::UnknownTemplate, "struct g { launchlab_template<int> h; };"},
    {CompileError::Kind::HostCode, "__host__ void i() {}"},
    {CompileError::Kind::Syntax, "int j = ;"},
    {CompileError::Kind::Syntax, "int k = (1;"},
    {CompileError::Kind::Syntax, "int l, ;"},
});

struct Phrase {
  CompileError::Kind kind;
  std::string words;
};

/// From each specimen's error, the longest stretch that names nothing.
std::vector<Phrase> learnPhrases(const Nvrtc& nvrtc) {
  Sources sources{"launchlab-specimens"};
  for (const Specimen& specimen : specimens) sources.text.append(specimen.line) += '\n';
  std::vector<Phrase> phrases;
  for (const Diagnostic& error : parseDiagnostics(nvrtc.compile(sources, {"-std=c++17", "-default-device"}, {}).log)) {
    if (!error.isError || error.file != sources.path) continue;
    std::string_view message = error.message;
    if (message.starts_with(unquotedName)) message.remove_prefix(unquotedName.size());
    const std::vector<std::string_view> parts = split(message, '"');
    std::string_view longest;
    for (size_t at = 0; at < parts.size(); at += 2)
      if (parts[at].size() > longest.size()) longest = parts[at];
    phrases.push_back({specimens.at(error.line - 1).kind, std::string(longest)});
  }
  return phrases;
}

/// The last that is quoted, or else the first word.
std::string_view nameIn(std::string_view message) {
  if (!contains(message, "\"")) return message.substr(0, message.find(' '));
  message = message.substr(0, message.rfind('"'));
  return message.substr(message.rfind('"') + 1);
}

}  // namespace

std::vector<Diagnostic> parseDiagnostics(std::string_view log) {
  std::vector<Diagnostic> diagnostics;
  for (const std::string_view line : split(log, '\n'))
    if (auto diagnostic = parseDiagnostic(line)) diagnostics.push_back(std::move(*diagnostic));
  return diagnostics;
}

KernelFacts parseResourceUse(std::string_view log, std::string_view symbol) {
  const size_t begin = log.find(fmt::format("Compiling entry function '{}'", symbol));
  if (begin == notFound) return {};
  const std::string_view report = log.substr(begin, log.find('\n', log.find(": Used ", begin)) - begin);
  const uint64_t frame = numberBefore(report, " bytes stack frame").value_or(0);
  return {.registers = numberBefore(report, " registers").value_or(0),
          .staticShared = numberBefore(report, " bytes smem").value_or(0),
          .barriers = numberBefore(report, " barriers").value_or(1),
          .spillBytes = numberBefore(report, " bytes spill stores").value_or(0),
          .localBytes = numberBefore(report, " bytes cumulative stack size").value_or(frame)};
}

std::vector<CompileError> errorsIn(const NvrtcOutput& output, const Nvrtc& nvrtc) {
  std::vector<CompileError> errors;
  for (Diagnostic& diagnostic : parseDiagnostics(output.log)) {
    if (!diagnostic.isError) continue;
    CompileError& error = errors.emplace_back(CompileError{std::move(diagnostic)});
    if (error.file.empty()) continue;  // from ptxas
    static const std::vector<Phrase> phrases = learnPhrases(nvrtc);
    const auto phrase =
        std::ranges::find_if(phrases, [&](const Phrase& each) { return contains(error.message, each.words); });
    if (phrase != phrases.end()) error.kind = phrase->kind;
    if (error.kind >= CompileError::Kind::UnknownName) error.unknownName = nameIn(error.message);
  }
  return errors;
}

}  // namespace launchlab::cuda
