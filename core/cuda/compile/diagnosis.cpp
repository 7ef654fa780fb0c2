#include "core/cuda/compile/diagnosis.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/text.h"
#include "core/cuda/compile/probes.h"

namespace launchlab {
namespace {
using source::Declaration;

/// Like the names in C's and CUDA's headers, and unlike most typing mistakes.
bool looksStandard(std::string_view name) {
  const auto starts = [&](std::string_view prefix) { return name.starts_with(prefix); };
  return name.ends_with("_t") ||
         std::ranges::any_of(split("FLT_ DBL_ LDBL_ FP_ M_ INT_ UINT_ PRI CUDA CUB_ CU_", ' '), starts);
}

std::vector<std::string_view> wordsOnLine(const source::Unit& unit, const Diagnostic& error) {
  std::vector<std::string_view> words;
  for (const source::Word& word : unit.words)
    if (unit.firstLineOf(word) <= error.line && error.line <= unit.lastLineOf(word) &&
        unit.files[word.file].path == error.file)
      words.push_back(word.text);
  return words;
}

std::string blankedDeclaration(std::string_view name, const source::Unit& unit, const source::DeviceCode& code) {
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

std::string_view unknownName(std::string_view message) {
  if (message.ends_with(" is not a template")) return message.substr(0, message.find(' '));
  if (!message.ends_with("\" is undefined") && !contains(message, " has no ")) return {};
  message = message.substr(0, message.rfind('"'));
  return message.substr(message.rfind('"') + 1);
}

std::string causeOf(const Diagnostic& error, const source::Unit& unit, const source::DeviceCode& code,
                    const std::vector<std::string>& missingHeaders) {
  if (contains(error.message, "device-side kernel launch") || contains(error.message, "separate compilation"))
    return ". A kernel that launches another is dynamic parallelism, which launchlab does not run. Give each kernel a "
           "[[launch]] of its own.";
  const std::string_view name = unknownName(error.message);
  if (std::string cause = name.empty() ? "" : blankedDeclaration(name, unit, code); !cause.empty()) return cause;
  if (missingHeaders.empty() || (name.empty() && !contains(error.message, "must be a class or namespace"))) return {};
  return fmt::format(
      ". It may come from a header that was not found: {}. Add the header's folder to `include` under [compiler], or "
      "with --include.",
      joined(missingHeaders, ", "));
}

bool mayNeedNvcc(const Diagnostic& error, const source::Unit& unit, const source::DeviceCode& code) {
  if (error.file.empty() || error.file == probeFile || error.file.starts_with("__nv_") ||
      error.message.starts_with("static assertion") || contains(error.message, "kernel launch"))
    return false;
  const std::vector<std::string_view> words = wordsOnLine(unit, error);
  if (!unit.hasFile(error.file)) return true;
  if (error.message.starts_with("expected ") || contains(error.message, "JIT mode"))
    return contains(error.message, "JIT mode");
  const std::string_view name = unknownName(error.message);
  if (!name.empty() && !blankedDeclaration(name, unit, code).empty()) return false;
  if (error.message.starts_with("identifier ")) {
    const auto opensLibrary = [&](const Declaration& declaration) {
      return declaration.kind == Declaration::Kind::UsingNamespace && !declaration.names.empty() &&
             (declaration.names[0] == "thrust" || declaration.names[0] == "cub");
    };
    return looksStandard(name) || std::ranges::any_of(code.declarations(), opensLibrary);
  }
  for (size_t at = 0; at + 1 < words.size(); ++at)
    if (words[at + 1] == "::" && !code.declares(words[at])) return true;
  return error.message.ends_with(" is not a template") || contains(error.message, "\"std::") ||
         contains(error.message, "\"cuda::std::");
}

}  // namespace launchlab
