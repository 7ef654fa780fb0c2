#include "core/experiment/draft/term.h"

#include <algorithm>

#include "core/cuda/source/operators.h"

namespace launchlab::experiment::draft {
namespace {

int64_t resultOf(const std::string& symbol, const std::vector<Term>& operands) {
  const int64_t a = operands[0].value();
  const int64_t b = operands[1].value();
  if (symbol == "min") return std::min(a, b);
  if (symbol == "max") return std::max(a, b);
  if (symbol == "?:") return a != 0 ? b : operands[2].value();
  if (symbol != "ceil_div") return cuda::source::applyOperator(symbol, a, b);
  const bool roundsUp = cuda::source::applyOperator("%", a, b) != 0 && (a < 0) == (b < 0);
  return cuda::source::applyOperator("/", a, b) + static_cast<int64_t>(roundsUp);
}

std::optional<Term> simplified(const std::string& symbol, const Term& a, const Term& b) {
  const auto is = [](const Term& term, int64_t number) { return term.isPlain() && term == number; };
  if (symbol == "*" && (is(a, 0) || is(b, 0))) return Term(0);
  if ((symbol == "*" && is(a, 1)) || (symbol == "+" && is(a, 0))) return b;
  if (is(b, 1) && (symbol == "*" || symbol == "/" || symbol == "ceil_div")) return a;
  if (symbol == "*" && b.isPlain() && a.symbol() == "*" && a.operand(1).isPlain())
    return a.operand(0) * (a.operand(1) * b);
  if (!b.isPlain() || (symbol != "+" && symbol != "-")) return std::nullopt;
  if (b == 0) return a;
  if ((a.symbol() == "+" || a.symbol() == "-") && a.operand(1).isPlain())
    return a.operand(0) + Term::apply(symbol, {Term::apply(a.symbol(), {0, a.operand(1)}), b});
  if (b < 0 && b != INT64_MIN) return Term::apply(symbol == "+" ? "-" : "+", {a, -b.value()});
  return std::nullopt;
}

}  // namespace

Term Term::parameter(const std::string& name, int64_t value, bool isGuess) {
  return {value, {.name = name, .guesses = isGuess ? std::set{name} : std::set<std::string>()}};
}

Term Term::frozen(int64_t value, const std::vector<Term>& origins) {
  std::set<std::string> names;
  for (const Term& origin : origins) names.insert(origin.guesses().begin(), origin.guesses().end());
  return names.empty() ? Term(value) : Term(value, {.guesses = names, .hiddenGuesses = names});
}

Term Term::apply(const std::string& symbol, std::vector<Term> operands) {
  constexpr size_t largestFormula = 150;
  const int64_t value = resultOf(symbol, operands);
  if (std::ranges::all_of(operands, &Term::isPlain)) return value;
  if (std::optional<Term> simpler = simplified(symbol, operands[0], operands[1])) return *simpler;
  Formula whole{.symbol = symbol, .operands = std::move(operands)};
  for (const Term& part : whole.operands) {
    whole.size += part.formula().size;
    whole.guesses.insert(part.guesses().begin(), part.guesses().end());
    whole.hiddenGuesses.insert(part.hiddenGuesses().begin(), part.hiddenGuesses().end());
  }
  return whole.size > largestFormula ? frozen(value, whole.operands) : Term(value, std::move(whole));
}

std::string Term::text() const {
  if (symbol().empty()) return name().empty() ? std::to_string(m_value) : name();
  const auto part = [&](size_t position, int weakest) {
    const Term& inner = operand(position);
    const int level = cuda::source::precedenceOf(inner.symbol());
    const bool isWeaker = level < weakest && (level != 0 || inner.symbol() == "?:");
    return isWeaker ? "(" + inner.text() + ")" : inner.text();
  };
  if (symbol() == "?:") return part(0, 1) + " ? " + part(1, 1) + " : " + part(2, 0);
  const int own = cuda::source::precedenceOf(symbol());
  if (own == 0) return symbol() + "(" + part(0, 0) + ", " + part(1, 0) + ")";
  return part(0, own) + " " + symbol() + " " + part(1, own + 1);
}

Term Term::replaced(const std::function<std::optional<Term>(const Term&)>& replacement) const {
  if (std::optional<Term> whole = replacement(*this)) return *whole;
  std::vector<Term> operands = formula().operands;
  for (Term& part : operands) part = part.replaced(replacement);
  return operands.empty() ? *this : apply(symbol(), std::move(operands));
}

Term Term::with(const std::string& wanted, const Term& replacement) const {
  return replaced([&](const Term& part) { return part.name() == wanted ? std::optional(replacement) : std::nullopt; });
}

Term Term::dividedBy(int64_t divisor) const {
  if (divisor <= 1) return *this;
  if (symbol() == "*" || symbol() == "+") {
    const Term left = operand(0).dividedBy(divisor);
    const Term right = operand(1).dividedBy(divisor);
    const bool leftCancels = operand(0).value() % divisor == 0 && left.symbol() != "/";
    const bool rightCancels = operand(1).value() % divisor == 0 && right.symbol() != "/";
    if (symbol() == "+" && leftCancels && rightCancels) return left + right;
    if (symbol() == "*" && (leftCancels || rightCancels)) return leftCancels ? left * operand(1) : operand(0) * right;
  }
  return apply("/", {*this, divisor});
}

}  // namespace launchlab::experiment::draft
