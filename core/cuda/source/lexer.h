#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace launchlab::cuda::source {

struct Token {
  /// A Directive is a whole preprocessor line, from its '#', with its continuations and comments.
  enum class Kind : uint8_t { Name, Number, String, Character, Punctuation, Directive };
  Kind kind = Kind::Punctuation;
  /// A view of the text that was given. '<' and '>' are never doubled, so "<<<" and "<< <" are both three tokens.
  std::string_view text;
  int line = 0;
  bool afterSpace = false;

  bool operator==(std::string_view other) const { return text == other; }
};
using Tokens = std::vector<Token>;

/// C++ tokens, without comments. Any bytes are accepted: a literal that is never closed ends with its line.
Tokens tokenize(std::string_view text, int firstLine = 1);

/// What follows a directive's '#'.
Tokens tokensOfDirective(const Token& directive);

}  // namespace launchlab::cuda::source
