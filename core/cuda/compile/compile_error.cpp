#include "core/cuda/compile/compile_error.h"

#include <algorithm>
#include <array>

#include "core/base/text.h"
#include "core/cuda/compile/compiler_log.h"

namespace launchlab::cuda {
namespace {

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
