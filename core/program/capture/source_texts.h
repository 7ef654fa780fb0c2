#pragma once

#include <map>

#include "core/program/capture/source_unit.h"

namespace launchlab::program::capture {

struct Splice {
  Span span;
  std::string text;
};

/// A program's sources, with changes that leave every line where it is.
class SourceTexts {
 public:
  /// In a splice, it starts a new line with the same indentation once the changes are given as edits.
  static constexpr std::string_view lineBreak = "\v\f\v";

  explicit SourceTexts(ProgramSources sources) : m_sources(std::move(sources)) {}

  [[nodiscard]] const ProgramSources& sources() const { return m_sources; }
  /// `unit` is read from these sources. Of splices that start at one place, the first counts.
  void apply(const SourceUnit& unit, std::vector<Splice> splices);
  /// All the changes so far, one for each line.
  [[nodiscard]] SourceEdits edits() const;

 private:
  ProgramSources m_sources;
  /// By path.
  std::map<std::string, std::string> m_originals;
};

}  // namespace launchlab::program::capture
