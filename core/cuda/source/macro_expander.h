#pragma once

#include "core/cuda/source/preprocessor.h"

namespace launchlab::cuda::source {

/// The macros that are defined so far, and their expansion. It views the tokens that it is given.
class MacroExpander {
 public:
  /// Words that it makes are kept in `spellings`. See Macros for `bracketsNumbers`.
  MacroExpander(std::deque<std::string>& spellings, bool bracketsNumbers)
      : m_spellings(spellings), m_bracketsNumbers(bracketsNumbers) {}

  /// Expansion stops once this many words or letters have been made.
  void limitTo(int64_t budget) { m_budget = budget; }

  /// From the tokens of a directive, whose first is "define".
  void define(const Tokens& line);
  void undefine(std::string_view name) { m_macros.erase(name); }
  [[nodiscard]] bool knows(std::string_view name) const { return m_macros.contains(name); }

  Words expand(const Words& input, int depth = 0);

 private:
  struct Macro {
    bool takesArguments = false;
    bool isVariadic = false;
    bool expanding = false;
    std::vector<std::string_view> parameters;
    Words body;
  };

  bool skipEnds(Words& pending);
  bool takeArguments(const Macro& macro, Words& pending, Word& use, std::vector<Words>& arguments);
  Word quoted(const Words& words);
  Words substitute(const Macro& macro, const std::vector<Words>& arguments, int depth);

  std::deque<std::string>& m_spellings;
  bool m_bracketsNumbers;
  std::map<std::string_view, Macro> m_macros;
  /// Macros can double their text at each step.
  int64_t m_budget = 4'000'000;
};

/// Whether the tokens of a #define give a macro that takes arguments.
bool definesParameters(const Tokens& line);

/// Like spell, but with no space beside what joins the parts of a header's name, which macros may have supplied.
std::string spellJoined(const Words& words);

/// The tokens from one on, as words that belong to no file.
Words wordsOf(const Tokens& tokens, size_t from);

}  // namespace launchlab::cuda::source
