#pragma once

#include <string_view>
#include <vector>

namespace launchlab::sim::ptx {

/// A word (with its dots: "ld.global.f32", "%tid.x", "1.5e-3"), a string in its quotes, or one other character.
struct Token {
  std::string_view text;
  int line = 0;
};

/// The tokens point into `text`.
std::vector<Token> tokenize(std::string_view text);

}  // namespace launchlab::sim::ptx
