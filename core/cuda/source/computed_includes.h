#pragma once

#include <deque>
#include <map>
#include <set>
#include <string>

#include "core/cuda/source/macro_expander.h"

namespace launchlab::cuda::source {

/// Finds what `#include MACRO` can name, whichever branches are taken, since those depend on the card and the defines.
class ComputedIncludes {
 public:
  /// Stands in a name for the value of a macro that may be any number.
  static constexpr std::string_view anyNumber = "4815162342";

  /// As it would follow #define: "H \"v.h\"".
  void define(const std::string& definition);
  /// Takes the file's definitions and computed includes.
  void read(const std::string& path, std::string_view text);

  /// Each file that includes, with a `"name"` or `<name>` that it may include.
  [[nodiscard]] std::set<std::pair<std::string, std::string>> candidates() const;

 private:
  using Choice = std::map<std::string_view, const Tokens*>;

  void add(const Tokens& definition);
  void expandEveryWay(const Words& operand, const Choice& choice, std::set<std::string>& names, int& budget) const;

  std::deque<std::string> m_texts;
  std::map<std::string_view, std::vector<Tokens>> m_definitions;
  std::vector<std::pair<std::string, Words>> m_operands;
};

/// Whether `text` is `pattern` with a number in place of each anyNumber.
bool matchesWithNumbers(std::string_view pattern, std::string_view text);

}  // namespace launchlab::cuda::source
