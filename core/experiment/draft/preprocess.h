#pragma once

#include <set>
#include <string>
#include <vector>

#include "core/cuda/compile/request.h"
#include "core/cuda/source/lexer.h"

namespace launchlab::experiment::draft {

struct Word {
  cuda::source::Token::Kind kind = cuda::source::Token::Kind::Punctuation;
  std::string text;
  int line = 0;
  size_t file = 0;
  bool afterSpace = false;
  /// Set on the parentheses that hold a macro such as N, which stands for one whole number.
  std::string macro;

  [[nodiscard]] bool isName() const { return kind == cuda::source::Token::Kind::Name; }
};

/// A program's tokens as the host compiler would see them, without the system's headers.
struct Preprocessed {
  std::vector<Word> words;
  std::vector<std::string> files;
  /// Number macros that a -D could not replace: they decide an #if, or are defined twice, or have a suffix.
  std::set<std::string> fixedMacros;

  /// The words from `first` up to `last`, as they were written, shortened if long.
  [[nodiscard]] std::string spelling(size_t first, size_t last) const;
  /// "sum.cu:12"
  [[nodiscard]] std::string placeOf(size_t word) const;
};

/// `options` are the compiler's, of which -D is read.
Preprocessed preprocess(const cuda::Sources& sources, const std::vector<std::string>& options);

}  // namespace launchlab::experiment::draft
