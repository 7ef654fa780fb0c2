#include "core/experiment/draft/term.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/cuda/source/operators.h"

namespace launchlab::experiment::draft {

struct Term::Node {
  std::string symbol;
  std::string name;
  /// With neither a symbol nor a name, the names that a frozen value came from.
  std::vector<Term> operands;
  int64_t last = 0;
  size_t size = 1;
  bool varies = false;
  bool guessed = false;
};

namespace {

constexpr size_t largestFormula = 150;
constexpr int tightest = 20;

int64_t evaluate(const std::string& symbol, const std::vector<Term>& operands) {
  const int64_t a = operands[0].value();
  const int64_t b = operands[1].value();
  if (symbol == "min") return std::min(a, b);
  if (symbol == "max") return std::max(a, b);
  if (symbol == "?:") return a != 0 ? b : operands[2].value();
  if (symbol != "ceil_div") return cuda::source::applyOperator(symbol, a, b);
  const bool roundsUp = cuda::source::applyOperator("%", a, b) != 0 && (a < 0) == (b < 0);
  return cuda::source::applyOperator("/", a, b) + static_cast<int64_t>(roundsUp);
}

bool is(const Term& term, int64_t number) { return term.isPlain() && term.value() == number; }

}  // namespace

Term Term::parameter(std::string name, int64_t value, bool guessed) {
  Term term(value);
  term.m_node = std::make_shared<Node>(Node{.name = std::move(name), .guessed = guessed});
  return term;
}

Term Term::index(std::string name, int64_t first, int64_t last) {
  Term term(first);
  term.m_node = std::make_shared<Node>(Node{.name = std::move(name), .last = last, .varies = true});
  return term;
}

Term Term::frozen(int64_t value, const std::vector<Term>& origins) {
  std::map<std::string, Term> names;
  Node node;
  const std::function<void(const Term&)> gather = [&](const Term& term) {
    if (!term.name().empty()) names.emplace(term.name(), term);
    if (!term.isPlain()) std::for_each(term.m_node->operands.begin(), term.m_node->operands.end(), gather);
  };
  std::for_each(origins.begin(), origins.end(), gather);
  for (const auto& [name, term] : names) {
    node.operands.push_back(term);
    node.guessed = node.guessed || term.isGuessed();
    node.varies = node.varies || term.varies();
  }
  Term term(value);
  if (!names.empty()) term.m_node = std::make_shared<Node>(std::move(node));
  return term;
}

std::optional<Term> Term::simplified(const std::string& symbol, const std::vector<Term>& operands) {
  const Term& a = operands[0];
  const Term& b = operands[1];
  if (symbol == "?:" && a.isPlain()) return operands[a.value() != 0 ? 1 : 2];
  if (symbol == "&&" && is(a, 1) && b.precedence() <= cuda::source::precedenceOf("<")) return b;
  if (symbol == "*" && (is(a, 0) || is(b, 0))) return Term(0);
  if ((symbol == "*" && is(a, 1)) || (symbol == "+" && is(a, 0))) return b;
  if (is(b, 1) && (symbol == "*" || symbol == "/" || symbol == "ceil_div")) return a;
  if (!b.isPlain() || (symbol != "+" && symbol != "-" && symbol != "*")) return std::nullopt;
  if (symbol == "*") {
    if (a.symbol() == "*" && a.operand(1).isPlain()) return a.operand(0) * (a.operand(1) * b);
    return std::nullopt;
  }
  if (is(b, 0)) return a;
  if ((a.symbol() == "+" || a.symbol() == "-") && a.operand(1).isPlain())
    return a.operand(0) + apply(symbol, {apply(a.symbol(), {0, a.operand(1)}), b});
  if (b.value() < 0 && b.value() != INT64_MIN) return apply(symbol == "+" ? "-" : "+", {a, -b.value()});
  return std::nullopt;
}

Term Term::apply(const std::string& symbol, std::vector<Term> operands) {
  Term term(evaluate(symbol, operands));
  if (std::ranges::all_of(operands, std::mem_fn(&Term::isPlain))) return term;
  if (std::optional<Term> simpler = simplified(symbol, operands)) return *simpler;
  Node node{.symbol = symbol};
  for (const Term& operand : operands) {
    node.size += operand.isPlain() ? 1 : operand.m_node->size;
    node.varies = node.varies || operand.varies();
    node.guessed = node.guessed || operand.isGuessed();
  }
  if (node.size > largestFormula) return frozen(term.value(), operands);
  node.operands = std::move(operands);
  term.m_node = std::make_shared<Node>(std::move(node));
  return term;
}

bool Term::varies() const { return m_node && m_node->varies; }
bool Term::isGuessed() const { return m_node && m_node->guessed; }
int64_t Term::size() const { return m_node ? static_cast<int64_t>(m_node->size) : 0; }

const std::string& Term::symbol() const {
  static const std::string none;
  return m_node ? m_node->symbol : none;
}

const std::string& Term::name() const { return m_node ? m_node->name : symbol(); }
const Term& Term::operand(size_t position) const { return m_node->operands.at(position); }

int Term::precedence() const {
  if (symbol() == "?:") return 0;
  const int level = cuda::source::precedenceOf(symbol());
  return level == 0 ? tightest : level;
}

std::string Term::text() const {
  if (symbol().empty()) return name().empty() ? std::to_string(m_value) : name();
  const int own = precedence();
  const auto part = [&](size_t position, int weakest) {
    const Term& inner = operand(position);
    return inner.precedence() < weakest ? "(" + inner.text() + ")" : inner.text();
  };
  if (own == tightest) return symbol() + "(" + part(0, 0) + ", " + part(1, 0) + ")";
  if (own == 0) return part(0, 1) + " ? " + part(1, 1) + " : " + part(2, 0);
  return part(0, own) + " " + symbol() + " " + part(1, own + 1);
}

void Term::collectNames(std::set<std::string>& written, std::set<std::string>& hidden) const {
  if (isPlain()) return;
  if (!name().empty()) written.insert(name());
  for (const Term& part : m_node->operands) part.collectNames(symbol().empty() ? hidden : written, hidden);
}

Term Term::replaced(const std::function<std::optional<Term>(const Term&)>& replacement) const {
  if (std::optional<Term> whole = replacement(*this)) return *whole;
  if (symbol().empty()) return *this;
  std::vector<Term> operands;
  operands.reserve(m_node->operands.size());
  for (const Term& part : m_node->operands) operands.push_back(part.replaced(replacement));
  return apply(symbol(), std::move(operands));
}

Term Term::with(const std::string& wanted, const Term& replacement) const {
  return replaced([&](const Term& part) { return part.name() == wanted ? std::optional(replacement) : std::nullopt; });
}

int64_t Term::valueAlong(double fraction) const {
  return replaced([&](const Term& part) -> std::optional<Term> {
           if (!part.varies()) return part.value();
           if (part.name().empty()) return std::nullopt;
           const auto first = static_cast<double>(part.value());
           return std::llround(first + (fraction * (static_cast<double>(part.m_node->last) - first)));
         })
      .value();
}

Term Term::dividedBy(int64_t divisor) const {
  const auto divides = [&](const Term& term) { return term.dividedBy(divisor).symbol() != "/"; };
  if (divisor <= 1) return *this;
  if (symbol() == "*") {
    for (size_t i = 0; i < 2; ++i) {
      const Term& part = operand(i);
      if (part.value() % divisor != 0) continue;
      if (const Term less = part.dividedBy(divisor); less.symbol() != "/")
        return i == 0 ? less * operand(1) : operand(0) * less;
    }
  }
  if (symbol() == "+" && operand(0).value() % divisor == 0 && operand(1).value() % divisor == 0 && m_node->size < 30 &&
      divides(operand(0)) && divides(operand(1)))
    return operand(0).dividedBy(divisor) + operand(1).dividedBy(divisor);
  return *this / divisor;
}

std::vector<Term> Term::factors() const {
  if (symbol() != "*") return {*this};
  std::vector<Term> all = operand(0).factors();
  for (Term& factor : operand(1).factors()) all.push_back(std::move(factor));
  return all;
}

}  // namespace launchlab::experiment::draft
