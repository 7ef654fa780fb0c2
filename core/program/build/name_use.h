#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/base/finding.h"
#include "core/cuda/source/preprocessor.h"

namespace launchlab::program {

/// A name where it is written, which may be in a macro's definition. It views the unit's texts.
struct NameUse {
  std::string_view name;
  const cuda::source::File* file = nullptr;
  int line = 0;
  /// Where a compiler cites it: its own line, or those of the use of its macro.
  const cuda::source::File* citedFile = nullptr;
  int firstCitedLine = 0;
  int lastCitedLine = 0;
  /// As they are written. Nothing when no whole list follows it.
  std::optional<std::vector<std::string_view>> arguments;
  /// From the name to the end of that list.
  std::string_view call;
};

/// Nothing for a word that a macro has pasted together.
std::optional<NameUse> useOf(const cuda::source::Unit& unit, const cuda::source::Word& word);

/// A part of a file's text, and what it is to be.
struct Replacement {
  std::string_view part;
  std::string text;
};

/// One edit for parts that are in order, the first of them on `line`. It takes in as much of that line as tells it
/// from like text further left.
SourceEdit editOf(const cuda::source::File& file, int line, const std::vector<Replacement>& replacements);

}  // namespace launchlab::program
