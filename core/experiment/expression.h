#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace launchlab::experiment {

/// 64-bit integer arithmetic with C's precedence. Its InputErrors give the cause; the caller adds the place.
class Expression {
 public:
  using Lookup = std::function<int64_t(const std::string&)>;

  explicit Expression(std::string text = "0");

  [[nodiscard]] const std::string& text() const { return m_text; }
  [[nodiscard]] int64_t evaluate(const Lookup& lookup) const { return evaluate(m_nodes.back(), lookup); }
  using Function = std::function<int64_t(int64_t)>;
  /// For many evaluations in which only `variable` changes. The other names are looked up now.
  [[nodiscard]] Function asFunctionOf(const std::string& variable, const Lookup& lookup) const;
  [[nodiscard]] std::vector<std::string> names() const;
  /// Set when the whole expression is one name.
  [[nodiscard]] std::optional<std::string> soleName() const;
  /// "ceil_div(a, b)" when the whole expression is "a / b".
  [[nodiscard]] std::optional<std::string> roundedUp() const;

 private:
  class Parser;
  enum class Kind : uint8_t { Literal, Name, Operation };
  struct Node {
    Kind kind;
    /// The name, operator or function.
    std::string symbol;
    int64_t number = 0;
    std::vector<size_t> operands;
    size_t position = 0;
  };

  [[nodiscard]] int64_t evaluate(const Node& node, const Lookup& lookup) const;
  [[nodiscard]] Function compile(const Node& node, const std::string& variable, const Lookup& lookup) const;

  std::string m_text;
  /// Operands come before their operation, so the root is last.
  std::vector<Node> m_nodes;
};

}  // namespace launchlab::experiment
