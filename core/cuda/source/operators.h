#pragma once

#include <cstdint>
#include <map>
#include <string_view>

namespace launchlab::cuda::source {

/// How tightly a binary operator of C binds, from 1 for "||" to 10 for "*". Zero for anything else.
inline int precedenceOf(std::string_view symbol) {
  static const std::map<std::string_view, int> levels{{"||", 1}, {"&&", 2}, {"|", 3}, {"^", 4},  {"&", 5},  {"==", 6},
                                                      {"!=", 6}, {"<", 7},  {">", 7}, {"<=", 7}, {">=", 7}, {"<<", 8},
                                                      {">>", 8}, {"+", 9},  {"-", 9}, {"*", 10}, {"/", 10}, {"%", 10}};
  const auto found = levels.find(symbol);
  return found == levels.end() ? 0 : found->second;
}

/// On 64-bit integers. It wraps on overflow, and dividing by zero gives zero.
inline int64_t applyOperator(std::string_view symbol, int64_t a, int64_t b) {
  const auto bits = static_cast<uint64_t>(a);
  if (symbol == "+") return static_cast<int64_t>(bits + b);
  if (symbol == "-") return static_cast<int64_t>(bits - b);
  if (symbol == "*" || (symbol == "/" && b == -1)) return static_cast<int64_t>(bits * b);
  if (symbol == "/") return b == 0 ? 0 : a / b;
  if (symbol == "%") return b == 0 || b == -1 ? 0 : a % b;
  if (symbol == "<<") return static_cast<int64_t>(bits << (b & 63));
  if (symbol == ">>") return a >> (b & 63);
  if (symbol == "&") return a & b;
  if (symbol == "|") return a | b;
  if (symbol == "^") return a ^ b;
  if (symbol == "&&") return a != 0 && b != 0;
  if (symbol == "||") return a != 0 || b != 0;
  if (symbol == "!=") return a != b;
  return a == b ? symbol.ends_with('=') : symbol.starts_with(a < b ? '<' : '>');
}

}  // namespace launchlab::cuda::source
