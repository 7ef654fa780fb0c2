#include "core/experiment/draft/preprocess.h"

#include <fmt/core.h>
#include <filesystem>

#include "core/cuda/source/options.h"

namespace launchlab::experiment::draft {

std::string Preprocessed::spelling(size_t first, size_t last) const {
  constexpr size_t longest = 90;
  std::string text;
  for (size_t at = first; at < std::min(last, words.size()); ++at) {
    if (text.size() > longest) return text + " ...";
    const Word& word = words[at];
    if (word.afterSpace && !text.empty()) text += ' ';
    // This goes into TOML, and a damaged file may hold any bytes.
    for (const char letter : word.macro.empty() ? word.text : word.macro) text += letter < ' ' ? '?' : letter;
    if (word.macro.empty()) continue;
    for (++at; at < words.size() && words[at].macro.empty();) ++at;
  }
  return text;
}

std::string Preprocessed::placeOf(size_t word) const {
  const Word& found = words.at(std::min(word, words.size() - 1));
  return fmt::format("{}:{}", std::filesystem::path(files[found.file]).filename().string(), found.line);
}

Preprocessed preprocess(const cuda::Sources& sources, const std::vector<std::string>& options) {
  cuda::source::Macros macros = cuda::translateOptions(cuda::separateOptions(options)).macros;
  macros.bracketsNumbers = true;
  for (const char* definition : {"__CUDACC__ 1", "__NVCC__ 1", "__cplusplus 201703", "__linux__ 1", "__GNUC__ 12",
                                 "CUDART_VERSION 13000", "CUDA_VERSION 13000", "__CUDACC_VER_MAJOR__ 13"})
    macros.definitions.emplace_back(definition);
  const cuda::source::Unit unit = cuda::source::preprocess(sources.path, sources.text, sources.headers, macros);

  Preprocessed result{.fixedMacros = unit.rigidMacros};
  for (const std::string& definition : macros.definitions)
    result.fixedMacros.insert(definition.substr(0, definition.find(' ')));
  for (const cuda::source::File& file : unit.files) result.files.push_back(file.path);
  std::string_view inside;
  for (const cuda::source::Word* before = nullptr; const cuda::source::Word& word : unit.words) {
    const cuda::source::Token& token = unit.files[word.file].tokens[word.first];
    const bool sameUse = before != nullptr && before->file == word.file && before->first == word.first;
    const bool spaced =
        sameUse ? before->text.end() != word.text.begin() && word != ")" && *before != "(" : token.afterSpace;
    result.words.push_back(
        {word.kind, std::string(word.text), token.line, word.file, spaced, std::string(word.numberMacro)});
    if (!word.numberMacro.empty()) inside = word == "(" ? word.numberMacro : "";
    if (!inside.empty() && word.text.find_first_of("uUlL") != std::string_view::npos)
      result.fixedMacros.emplace(inside);
    before = &word;
  }
  return result;
}

}  // namespace launchlab::experiment::draft
