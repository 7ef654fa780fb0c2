#pragma once

#include <deque>
#include <filesystem>
#include <string>
#include <vector>

#include "core/cuda/source/declarations.h"
#include "core/program/build/builder.h"

namespace launchlab::program::capture {

using cuda::source::nowhere;

/// Words of a unit, up to but without `end`.
struct Range {
  size_t first = 0;
  size_t end = 0;

  [[nodiscard]] bool empty() const { return first >= end; }
  [[nodiscard]] bool has(size_t word) const { return word >= first && word < end; }
};

/// Bytes of one of a unit's files, as the user has it.
struct Span {
  size_t file = nowhere;
  size_t begin = 0;
  size_t end = 0;

  [[nodiscard]] bool exists() const { return file != nowhere; }
  auto operator<=>(const Span&) const = default;
};

/// A launch with chevrons, or a call of cudaLaunchKernel or its cooperative form.
struct LaunchSyntax {
  Range whole;
  /// With its namespaces and template arguments.
  Range kernel;
  /// The word that is its plain name.
  size_t name = 0;
  /// The grid, the block, and perhaps the shared size and the stream.
  std::vector<Range> configuration;
  std::vector<Range> arguments;
};

/// One source file with the user's headers, as the compiler sees its words, and the way back from them to the bytes.
class SourceUnit {
 public:
  /// Throws an InputError when a file cannot be read.
  SourceUnit(const ProgramSources& sources, const std::filesystem::path& file);
  SourceUnit(const SourceUnit&) = delete;
  SourceUnit& operator=(const SourceUnit&) = delete;

  [[nodiscard]] size_t size() const { return m_unit.words.size(); }
  /// These three take any number, and find nothing beyond the ends.
  [[nodiscard]] std::string_view text(size_t word) const { return word < size() ? m_unit.words[word].text : ""; }
  [[nodiscard]] bool isName(size_t word) const { return word < size() && m_unit.words[word].isName(); }
  /// The bracket that matches this one, or `nowhere`.
  [[nodiscard]] size_t partnerOf(size_t word) const { return word < size() ? m_partners[word] : nowhere; }
  /// The innermost bracket that is open there, or `nowhere`.
  [[nodiscard]] size_t bracketAround(size_t word) const { return m_parents[word]; }
  /// The macro whose number starts here; empty for any other word.
  [[nodiscard]] std::string_view macroAt(size_t word) const;
  [[nodiscard]] Range inside(size_t bracket) const;
  /// Parted at the commas that are in no brackets.
  [[nodiscard]] std::vector<Range> itemsIn(Range list) const;
  [[nodiscard]] size_t startOfStatement(size_t word) const;
  [[nodiscard]] std::string spelling(Range range) const;
  [[nodiscard]] bool isOnLine(Range range, const std::string& canonicalFile, int line) const;

  /// None when the words are only part of what a macro makes.
  [[nodiscard]] Span spanOf(Range range) const;
  /// The value in the #define of the macro whose number starts here. None when that is in doubt.
  [[nodiscard]] Span definitionOfMacro(size_t word) const;
  /// One -D cannot replace it.
  [[nodiscard]] bool isRigid(const std::string& macro) const { return m_unit.rigidMacros.contains(macro); }
  /// Whether another of the program's sources may see, and mentions, what is defined there.
  [[nodiscard]] bool isSharedWithOtherSources(const Span& definition, std::string_view name) const;
  [[nodiscard]] const std::string& pathOf(size_t file) const { return m_originals[file].path; }
  [[nodiscard]] const std::string& bytesOf(size_t file) const { return m_originals[file].bytes; }
  [[nodiscard]] std::string bytesOf(const Span& span) const;

  [[nodiscard]] const std::vector<LaunchSyntax>& launches() const { return m_launches; }
  /// The functions of that name which have a body.
  [[nodiscard]] std::vector<const cuda::source::Declaration*> functionsNamed(std::string_view name) const;
  /// The kernel, device function or device variable that has this word; null in host code.
  [[nodiscard]] const cuda::source::Declaration* deviceCodeAt(size_t word) const;

 private:
  struct Original {
    std::string path;
    std::string bytes;
    cuda::source::Tokens tokens;
  };

  void matchBrackets();
  void addChevronLaunch(size_t chevrons);
  void addCalledLaunch(size_t call);
  [[nodiscard]] size_t nameBefore(size_t end) const;

  cuda::Sources m_sources;
  std::set<std::string> m_optionMacros;
  cuda::source::Unit m_unit;
  cuda::source::Outline m_outline;
  std::deque<Original> m_originals;
  std::vector<std::string> m_otherSources;
  std::vector<size_t> m_partners;
  std::vector<size_t> m_parents;
  std::vector<LaunchSyntax> m_launches;
};

/// An experiment with nothing but one of the program's files and the options that it is compiled with. Every folder is
/// named in full, and none is left among the options.
experiment::Experiment compiledAs(const ProgramSources& sources, const std::filesystem::path& file);

}  // namespace launchlab::program::capture
