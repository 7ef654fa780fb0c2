#include "core/program/capture/term.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/text.h"
#include "core/cuda/source/operators.h"

namespace launchlab::program::capture {
namespace {

using Summands = std::vector<std::pair<int, const Term*>>;

void addSummands(Summands& summands, const Term& term, int sign) {
  if (!term.is("+") && !term.is("-")) {
    summands.emplace_back(sign, &term);
    return;
  }
  addSummands(summands, term.operands[0], sign);
  addSummands(summands, term.operands[1], term.is("-") ? -sign : sign);
}

Summands summandsOf(const Term& term) {
  Summands summands;
  addSummands(summands, term, 1);
  return summands;
}

/// Removes the last summand that has this sign and matches, unless it is the only one.
const Term* takeSummand(Summands& summands, int sign, const std::function<bool(const Term&)>& matches) {
  for (size_t at = summands.size(); summands.size() > 1 && at-- > 0;) {
    const auto [itsSign, term] = summands[at];
    if (itsSign != sign || !matches(*term)) continue;
    summands.erase(summands.begin() + static_cast<ptrdiff_t>(at));
    return term;
  }
  return nullptr;
}

bool isOne(const Term& term) { return term.kind == Term::Kind::Number && term.number == 1; }

std::optional<int64_t> valueOfOperation(const Term& term, const KnownValues& known) {
  const std::optional<int64_t> a = valueOf(term.operands[0], known);
  if (a && term.is("?")) return valueOf(term.operands[*a != 0 ? 1 : 2], known);
  const std::optional<int64_t> b = a ? valueOf(term.operands[1], known) : std::nullopt;
  if (!b || (*b <= 0 && (term.divides() || term.is("%")))) return std::nullopt;
  if (term.is("ceil_div")) return (*a / *b) + (*a % *b > 0 ? 1 : 0);
  if (term.is("min") || term.is("max")) return term.is("min") ? std::min(*a, *b) : std::max(*a, *b);
  return cuda::source::applyOperator(term.text, *a, *b);
}

std::string operandFormula(const Term& operand, int weakest) {
  const Term& meaning = meaningOf(operand);
  const int strength = cuda::source::precedenceOf(meaning.text);
  const bool isLoose =
      meaning.kind == Term::Kind::Operation && (meaning.is("?") || (strength != 0 && strength < weakest));
  return isLoose ? "(" + formulaOf(meaning) + ")" : formulaOf(meaning);
}

}  // namespace

std::optional<int64_t> valueOf(const Term& term, const KnownValues& known) {
  if (term.kind == Term::Kind::Number) return term.number;
  if (term.kind == Term::Kind::Operation) return valueOfOperation(term, known);
  if (const auto defined = term.isReference() ? valueOf(term.operands[0], known) : std::nullopt) return defined;
  const auto found = known.find(term.text);
  return found != known.end() ? std::optional(found->second) : std::nullopt;
}

std::string formulaOf(const Term& term) {
  if (term.isReference()) return formulaOf(term.operands[0]);
  if (term.kind != Term::Kind::Operation)
    return term.kind == Term::Kind::Number ? std::to_string(term.number) : term.text;
  const std::vector<Term>& parts = term.operands;
  if (term.is("?"))
    return fmt::format("{} ? {} : {}", operandFormula(parts[0], 0), operandFormula(parts[1], 0), formulaOf(parts[2]));
  const int strength = cuda::source::precedenceOf(term.text);
  if (strength == 0) return fmt::format("{}({}, {})", term.text, formulaOf(parts[0]), formulaOf(parts[1]));
  return fmt::format("{} {} {}", operandFormula(parts[0], strength), term.text, operandFormula(parts[1], strength + 1));
}

const Term& meaningOf(const Term& term) { return term.isReference() ? meaningOf(term.operands[0]) : term; }

std::vector<const Term*> partsOf(const Term& term) {
  std::vector<const Term*> parts{&term};
  for (size_t at = 0; at < parts.size(); ++at)
    for (const Term& operand : parts[at]->operands) parts.push_back(&operand);
  return parts;
}

bool anyPart(const Term& term, const std::function<bool(const Term&)>& matches) {
  return std::ranges::any_of(partsOf(term), [&](const Term* part) { return matches(*part); });
}

bool mayHaveEffects(const Term& term) {
  return anyPart(term, [](const Term& part) {
    return part.kind == Term::Kind::Unknown &&
           (contains(part.text, "++") || contains(part.text, "--") || contains(part.text, "="));
  });
}

std::optional<RoundedUp> asRoundedUp(const Term& term, const KnownValues& known) {
  if (term.is("ceil_div")) return RoundedUp{{{1, term.operands.data()}}, &term.operands[1]};
  Summands outer = summandsOf(term);
  const bool addsOne = takeSummand(outer, 1, isOne) != nullptr;
  if (outer.size() != 1 || outer[0].first != 1 || !outer[0].second->is("/")) return std::nullopt;
  const Term& divisor = outer[0].second->operands[1];
  RoundedUp division{summandsOf(outer[0].second->operands[0]), &divisor};
  if (takeSummand(division.dividend, -1, isOne) != nullptr) {
    if (addsOne) return division;
    division.padding =
        takeSummand(division.dividend, 1, [&](const Term& part) { return formulaOf(part) == formulaOf(divisor); });
  } else if (!addsOne) {
    division.padding = takeSummand(division.dividend, 1, [&](const Term& part) {
      return part.kind == Term::Kind::Number && valueOf(divisor, known) == part.number + 1;
    });
  }
  return division.padding != nullptr ? std::optional(division) : std::nullopt;
}

}  // namespace launchlab::program::capture
