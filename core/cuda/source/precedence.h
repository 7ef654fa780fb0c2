#pragma once

#include <map>
#include <string_view>

namespace launchlab::source {

/// How tightly a binary operator of C binds, from 1 for "||" to 10 for "*". Zero for anything else.
inline int precedenceOf(std::string_view symbol) {
  static const std::map<std::string_view, int> levels{{"||", 1}, {"&&", 2}, {"|", 3}, {"^", 4},  {"&", 5},  {"==", 6},
                                                      {"!=", 6}, {"<", 7},  {">", 7}, {"<=", 7}, {">=", 7}, {"<<", 8},
                                                      {">>", 8}, {"+", 9},  {"-", 9}, {"*", 10}, {"/", 10}, {"%", 10}};
  const auto found = levels.find(symbol);
  return found == levels.end() ? 0 : found->second;
}

}  // namespace launchlab::source
