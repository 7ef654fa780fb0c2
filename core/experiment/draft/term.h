#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace launchlab::experiment::draft {

/// An integer together with the formula that gave it, so that a draft's sizes follow its parameters.
class Term {
 public:
  Term(int64_t value = 0) : m_value(value) {}  // NOLINT(google-explicit-constructor): numbers are terms
  static Term parameter(std::string name, int64_t value, bool guessed = false);
  /// A loop's counter, or an element's position. Its value is `first`.
  static Term index(std::string name, int64_t first, int64_t last);
  /// With C's operators, "?:", "min", "max" and "ceil_div". It wraps on overflow, and dividing by zero gives zero.
  static Term apply(const std::string& symbol, std::vector<Term> operands);
  /// A value that no formula can express, but which remembers what it was made from.
  static Term frozen(int64_t value, const std::vector<Term>& origins);

  [[nodiscard]] int64_t value() const { return m_value; }
  [[nodiscard]] bool isPlain() const { return m_node == nullptr; }
  /// It depends on an index.
  [[nodiscard]] bool varies() const;
  [[nodiscard]] bool isGuessed() const;
  /// The parts of its formula; 0 for a plain number.
  [[nodiscard]] int64_t size() const;
  /// The operator; empty for a number or a name.
  [[nodiscard]] const std::string& symbol() const;
  /// Empty unless it is a parameter or an index.
  [[nodiscard]] const std::string& name() const;
  [[nodiscard]] const Term& operand(size_t position) const;

  /// As an experiment's expression.
  [[nodiscard]] std::string text() const;
  /// Adds the names in its formula to `written`, and those that frozen parts were made from to `hidden`.
  void collectNames(std::set<std::string>& written, std::set<std::string>& hidden) const;
  /// Outermost parts are offered first.
  [[nodiscard]] Term replaced(const std::function<std::optional<Term>(const Term&)>& replacement) const;
  [[nodiscard]] Term with(const std::string& wanted, const Term& replacement) const;
  /// With every index this far, from 0 to 1, along its range.
  [[nodiscard]] int64_t valueAlong(double fraction) const;
  /// Cancels a factor where it can, so that n * 4 over 4 is n.
  [[nodiscard]] Term dividedBy(int64_t divisor) const;
  [[nodiscard]] std::vector<Term> factors() const;

 private:
  struct Node;
  static std::optional<Term> simplified(const std::string& symbol, const std::vector<Term>& operands);
  [[nodiscard]] int precedence() const;

  int64_t m_value;
  std::shared_ptr<const Node> m_node;
};

inline Term operator+(const Term& a, const Term& b) { return Term::apply("+", {a, b}); }
inline Term operator-(const Term& a, const Term& b) { return Term::apply("-", {a, b}); }
inline Term operator*(const Term& a, const Term& b) { return Term::apply("*", {a, b}); }
inline Term operator/(const Term& a, const Term& b) { return Term::apply("/", {a, b}); }
inline Term operator%(const Term& a, const Term& b) { return Term::apply("%", {a, b}); }

}  // namespace launchlab::experiment::draft
