#pragma once

#include <deque>
#include <map>
#include <set>
#include <string>

#include "core/cuda/source/lexer.h"

namespace launchlab::cuda::source {

struct File {
  std::string path;
  std::string_view text;
  Tokens tokens;
};

/// One of a file's tokens.
struct Place {
  size_t file = 0;
  size_t token = 0;
};

/// A token as the compiler sees it.
struct Word {
  std::string_view text;
  Token::Kind kind = Token::Kind::Punctuation;
  /// The tokens that it came from: itself, or the whole use of a macro.
  size_t file = 0;
  size_t first = 0;
  size_t last = 0;
  bool fromMacro = false;
  /// A macro's name within its own expansion, which is never expanded again.
  bool spent = false;
  /// With Macros::bracketsNumbers, set on the two parentheses.
  std::string_view numberMacro;

  bool operator==(std::string_view other) const { return text == other; }
  [[nodiscard]] bool isName() const { return kind == Token::Kind::Name; }
};
using Words = std::vector<Word>;

/// An #include of something other than the user's own headers.
struct Include {
  Place place;
  std::string name;
  /// False in a branch that is not taken.
  bool active = true;
};

/// A source file with the user's headers included, branches chosen and macros expanded. It views their texts.
struct Unit {
  std::deque<File> files;
  Words words;
  std::vector<Include> includes;
  std::vector<Place> pragmas;
  /// The #define lines that give way to a macro from outside.
  std::vector<Place> overridden;
  /// The #error lines that complain about the host's system or compiler.
  std::vector<Place> hostComplaints;
  /// Macros that one -D could not replace: they are defined twice, or are numbers that decide an #if.
  std::set<std::string> rigidMacros;
  /// Holds the text of words that are in no file.
  std::deque<std::string> spellings;

  [[nodiscard]] bool hasFile(std::string_view path) const;
  [[nodiscard]] int firstLineOf(const Word& word) const { return files[word.file].tokens[word.first].line; }
  [[nodiscard]] int lastLineOf(const Word& word) const { return files[word.file].tokens[word.last].line; }
};

struct Macros {
  /// As they would follow #define: "N 16".
  std::vector<std::string> definitions;
  /// These win over the source's own #define, until it says #undef.
  std::set<std::string, std::less<>> winners;
  /// Puts a macro that stands for one whole number in parentheses, so that a reader can keep its name.
  bool bracketsNumbers = false;
  /// Read before the source, as -include asks. Those that are not the user's own are passed over.
  std::vector<std::string> firstHeaders;
};

/// Accepts any text. Headers are found by the exact names that #include lines give.
Unit preprocess(const std::string& path, std::string_view text, const std::map<std::string, std::string>& headers,
                const Macros& macros);

/// The value of an #if whose macros have been expanded. Names count as zero.
bool isTrue(const Words& condition);

/// Words as text that reads as the same words.
std::string spell(const Words& words);

}  // namespace launchlab::cuda::source
