#pragma once

#include <compare>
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
  static Term parameter(const std::string& name, int64_t value, bool isGuess = false);
  /// With C's operators, "?:", "min", "max" and "ceil_div". It wraps on overflow, and dividing by zero gives zero.
  static Term apply(const std::string& symbol, std::vector<Term> operands);
  /// A value that no formula can express, but which remembers the guesses that it was made from.
  static Term frozen(int64_t value, const std::vector<Term>& origins);

  [[nodiscard]] int64_t value() const { return m_value; }
  [[nodiscard]] bool isPlain() const { return m_formula == nullptr; }
  /// The operator; empty for a number or a parameter.
  [[nodiscard]] const std::string& symbol() const { return formula().symbol; }
  /// Empty unless it is a parameter.
  [[nodiscard]] const std::string& name() const { return formula().name; }
  [[nodiscard]] const Term& operand(size_t position) const { return formula().operands.at(position); }
  /// The guessed parameters that it rests on, and those of them that went into frozen parts.
  [[nodiscard]] const std::set<std::string>& guesses() const { return formula().guesses; }
  [[nodiscard]] const std::set<std::string>& hiddenGuesses() const { return formula().hiddenGuesses; }
  [[nodiscard]] bool isGuessed() const { return !guesses().empty(); }

  /// As an experiment's expression.
  [[nodiscard]] std::string text() const;
  /// Outermost parts are offered first.
  [[nodiscard]] Term replaced(const std::function<std::optional<Term>(const Term&)>& replacement) const;
  [[nodiscard]] Term with(const std::string& wanted, const Term& replacement) const;
  /// Cancels a factor where it can, so that n * 4 over 4 is n.
  [[nodiscard]] Term dividedBy(int64_t divisor) const;

  /// Terms compare by their values alone.
  bool operator==(const Term& other) const { return m_value == other.m_value; }
  auto operator<=>(const Term& other) const { return m_value <=> other.m_value; }

 private:
  struct Formula {
    std::string symbol;
    std::string name;
    std::vector<Term> operands;
    size_t size = 1;
    std::set<std::string> guesses;
    std::set<std::string> hiddenGuesses;
  };
  Term(int64_t value, Formula formula) : m_value(value), m_formula(std::make_shared<Formula>(std::move(formula))) {}
  [[nodiscard]] const Formula& formula() const {
    static const Formula none;
    return m_formula ? *m_formula : none;
  }

  int64_t m_value;
  std::shared_ptr<const Formula> m_formula;
};

inline Term operator+(const Term& a, const Term& b) { return Term::apply("+", {a, b}); }
inline Term operator-(const Term& a, const Term& b) { return Term::apply("-", {a, b}); }
inline Term operator*(const Term& a, const Term& b) { return Term::apply("*", {a, b}); }

}  // namespace launchlab::experiment::draft
