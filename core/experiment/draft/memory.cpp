#include "core/experiment/draft/memory.h"

#include <algorithm>

namespace launchlab::experiment::draft {
namespace {

Value withName(Value value, const std::string& name, const Term& replacement) {
  value.term = value.term.with(name, replacement);
  value.divisor = value.divisor.with(name, replacement);
  return value;
}

bool mentionsOnly(const Term& term, const std::vector<Loop>& loops, const std::set<std::string>& allowed) {
  std::set<std::string> written;
  std::set<std::string> hidden;
  term.collectNames(written, hidden);
  return std::ranges::none_of(loops, [&](const Loop& loop) {
    const std::string& name = loop.index.name();
    return hidden.contains(name) || (written.contains(name) && !allowed.contains(name));
  });
}

/// The loops' indices in terms of an element's position, and which positions the loops reach.
struct Inverse {
  std::map<std::string, Term> indices;
  Term reached = 1;
};

std::optional<Inverse> invert(const std::vector<Loop>& loops, const Term& position, int64_t total) {
  const auto withOnly = [&](const Loop* chosen, const Term& value) {
    Term term = position;
    for (const Loop& loop : loops) term = term.with(loop.index.name(), &loop == chosen ? value : 0);
    return term;
  };
  const Term base = withOnly(nullptr, 0);
  std::vector<std::pair<const Loop*, Term>> strides;
  for (const Loop& loop : loops) {
    const Term stride = withOnly(&loop, 1) - base;
    const int64_t last = loop.count.value() - 1;
    for (const int64_t round : {last / 2, last})
      if (withOnly(&loop, round).value() != (base + (stride * round)).value()) return std::nullopt;
    if (stride.value() != 0) strides.emplace_back(&loop, base.isPlain() ? stride : stride.value());
  }
  std::sort(strides.begin(), strides.end(), [](auto& a, auto& b) { return a.second.value() > b.second.value(); });

  Inverse inverse;
  const auto require = [&](const char* symbol, const Term& a, const Term& b) {
    inverse.reached = Term::apply("&&", {inverse.reached, Term::apply(symbol, {a, b})});
  };
  Term rest = Term::index(positionName, 0, total - 1);
  if (base.value() != 0) require(">=", rest, base);
  rest = rest - base;
  int64_t room = (Term(total) - base).value();
  for (const auto& [loop, stride] : strides) {
    const bool overlaps = (stride * (loop->count - 1)).value() >= room && !inverse.indices.empty();
    if (stride.value() < 0 || overlaps) return std::nullopt;
    const Term& index = inverse.indices[loop->index.name()] = rest / stride;
    if ((stride * loop->count).value() < room) require("<", index, loop->count);
    rest = rest % stride;
    room = stride.value();
  }
  if (room > 1) require("==", rest, 0);
  return inverse;
}

Value inexact(Value value) {
  value = asRange(value);
  value.isRandom = false;
  return value;
}

}  // namespace

bool Contents::isZero(int64_t bytes) const {
  int64_t covered = 0;
  for (const auto& [offset, value] : cells) {
    if (!value.isFixed() || value.number() != 0) return false;
    covered += value.type->bytes.value();
  }
  return covered >= bytes || (pattern && pattern->isFixed() && pattern->number() == 0);
}

Value Contents::summary() const {
  std::optional<Value> all = pattern;
  for (const auto& [offset, value] : cells) all = all ? either(*all, value) : value;
  return all.value_or(Value{});
}

Value Contents::load(const Term& offset, int64_t size) const {
  if (offset.varies() && !cells.empty()) return inexact(summary());
  if (const auto cell = cells.find(offset.value()); cell != cells.end()) return cell->second;
  if (!pattern || (step != 0 && step != size && pattern->varies())) return {};
  return withName(*pattern, positionName, offset.varies() ? offset.dividedBy(size) : Term(offset.value()) / size);
}

Contents Contents::shifted(int64_t offset) const {
  Contents rest{.pattern = pattern, .step = step, .members = members, .doubt = doubt};
  for (const auto& [at, value] : cells)
    if (offset >= 0 && at >= offset) rest.cells[at - offset] = value;
  if (!pattern || step == 0) return rest;
  const auto advance = [&](const Term& part) {
    return part.name() == positionName ? std::optional(part + (offset / step)) : std::nullopt;
  };
  rest.pattern->term = pattern->term.replaced(advance);
  rest.pattern->divisor = pattern->divisor.replaced(advance);
  return rest;
}

bool Contents::storeAcross(const std::vector<Loop>& loops, const Term& condition, const Term& offset, int64_t size,
                           const Value& value, int64_t bytes) {
  // A loop that goes down the array fills it as well when turned round.
  for (const Loop& loop : loops) {
    const std::string& name = loop.index.name();
    const Term turned = loop.count - 1 - loop.index;
    const auto rises = [&](const Term& term) { return term.with(name, 1).value() >= term.with(name, 0).value(); };
    if (!rises(offset) && rises(offset.with(name, turned)))
      return storeAcross(loops, condition.with(name, turned), offset.with(name, turned), size,
                         withName(value, name, turned), bytes);
  }
  const std::optional<Inverse> inverse =
      size > 0 && (step == 0 || step == size) ? invert(loops, offset.dividedBy(size), bytes / size) : std::nullopt;
  std::set<std::string> placed;
  if (inverse)
    for (const auto& [name, term] : inverse->indices) placed.insert(name);
  const Value given = value.isNumeric() || value.kind == Value::Kind::Unknown ? value : Value{};
  const bool follows = inverse && mentionsOnly(given.term, loops, placed) && mentionsOnly(condition, loops, placed) &&
                       mentionsOnly(given.divisor, loops, placed);
  if (!follows) {
    const Value bounds = given.isRandom ? given : inexact(given);
    pattern = isSet() ? either(summary(), bounds) : bounds;
    cells.clear();
    return pattern->isRandom;
  }
  Value written = given;
  Term where = condition;
  for (const auto& [name, term] : inverse->indices) {
    written = withName(written, name, term);
    where = where.with(name, term);
  }
  where = where.isPlain() ? inverse->reached : Term::apply("&&", {inverse->reached, where});
  std::erase_if(cells, [&](const auto& cell) { return where.with(positionName, cell.first / size).value() != 0; });
  pattern = pattern ? select(where, written, *pattern) : written;
  step = size;
  return pattern->isNumber() || pattern->isRandom;
}

}  // namespace launchlab::experiment::draft
