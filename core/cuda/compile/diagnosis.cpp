#include "core/cuda/compile/diagnosis.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/text.h"
#include "core/cuda/compile/probes.h"

namespace launchlab::cuda {
namespace {
using source::Declaration;

/// Like the names in C's and CUDA's headers, and unlike most typing mistakes.
bool looksStandard(std::string_view name) {
  const auto starts = [&](std::string_view prefix) { return name.starts_with(prefix); };
  return name.ends_with("_t") ||
         std::ranges::any_of(split("FLT_ DBL_ LDBL_ FP_ M_ INT_ UINT_ PRI CUDA CUB_ CU_", ' '), starts);
}

source::Words wordsOnLine(source::Words words, const source::Unit& unit, const Diagnostic& error) {
  std::erase_if(words, [&](const source::Word& word) {
    return error.line < unit.firstLineOf(word) || unit.lastLineOf(word) < error.line ||
           unit.files[word.file].path != error.file;
  });
  return words;
}

/// The compiler cites the line of the kernel's name, which may be the one before the chevrons.
bool isAtALaunch(const Diagnostic& error, const source::Unit& unit, const source::DeviceCode& code) {
  const source::Words words = code.keptWords();
  for (size_t at = 1; at + 2 < words.size(); ++at)
    if (words[at] == "<" && words[at + 1] == "<" && words[at + 2] == "<" && words[at - 1] != "operator" &&
        !wordsOnLine({words[at - 1], words[at]}, unit, error).empty())
      return true;
  return false;
}

std::string blankedDeclaration(std::string_view name, const source::Unit& unit, const source::DeviceCode& code) {
  if (name.empty()) return {};
  for (const Declaration& declaration : code.declarations()) {
    if (declaration.forDevice || std::ranges::find(declaration.names, name) == declaration.names.end()) continue;
    const source::Word& first = unit.words[declaration.begin];
    const std::string place = fmt::format("{}:{}", unit.files[first.file].path, unit.firstLineOf(first));
    const auto isReference = [](const source::Word& word) { return word == "texture" || word == "surface"; };
    if (declaration.kind == Declaration::Kind::Function)
      return fmt::format(". '{}' ({}) is a host function: mark it __device__, or __host__ __device__.", name, place);
    if (declaration.kind != Declaration::Kind::Variable) continue;
    if (std::any_of(&first, &first + std::min<size_t>(2, declaration.end - declaration.begin), isReference))
      return fmt::format(
          ". '{}' ({}) is a texture or surface reference, and CUDA 12 removed those. Pass the array as a pointer.",
          name, place);
    return fmt::format(". '{}' ({}) is a host variable: pass it as an argument, or make it const or __device__.", name,
                       place);
  }
  return {};
}

}  // namespace

std::string causeOf(const CompileError& error, const source::Unit& unit, const source::DeviceCode& code,
                    const std::vector<std::string>& missingHeaders) {
  if (isAtALaunch(error, unit, code))
    return ". A kernel that launches another is dynamic parallelism, which must be linked. Run its whole program, or "
           "give each kernel a [[launch]] of its own.";
  if (std::string cause = blankedDeclaration(error.unknownName, unit, code); !cause.empty()) return cause;
  if (missingHeaders.empty() || error.kind < CompileError::Kind::UnknownScope) return {};
  return fmt::format(
      ". It may come from a header that was not found: {}. Add the header's folder to `include` under [compiler], or "
      "with --include.",
      joined(missingHeaders, ", "));
}

bool mayNeedNvcc(const CompileError& error, const source::Unit& unit, const source::DeviceCode& code) {
  using Kind = CompileError::Kind;
  if (error.file.empty() || error.file == probeFile || error.file.starts_with("__nv_") ||
      error.kind == Kind::Assertion || isAtALaunch(error, unit, code))
    return false;
  if (!unit.hasFile(error.file) || error.kind == Kind::HostCode) return true;
  if (error.kind == Kind::Syntax || !blankedDeclaration(error.unknownName, unit, code).empty()) return false;
  if (error.kind == Kind::UnknownName) {
    const auto opensLibrary = [&](const Declaration& declaration) {
      return declaration.kind == Declaration::Kind::UsingNamespace && !declaration.names.empty() &&
             (declaration.names[0] == "thrust" || declaration.names[0] == "cub");
    };
    return looksStandard(error.unknownName) || std::ranges::any_of(code.declarations(), opensLibrary);
  }
  const source::Words words = wordsOnLine(unit.words, unit, error);
  for (size_t at = 0; at + 1 < words.size(); ++at)
    if (words[at + 1] == "::" && !code.declares(words[at].text)) return true;
  return error.kind == Kind::UnknownTemplate || contains(error.message, "\"std::") ||
         contains(error.message, "\"cuda::std::");
}

}  // namespace launchlab::cuda
