#include "core/experiment/draft/control.h"

#include <tuple>

#include "core/base/text.h"

namespace launchlab::experiment::draft {

using Pace = Reading::Pace;

bool Control::reaches(Span span, bool launchesOnly) {
  const Function* wanted = m_reading.options.kernel;
  const Setting depth(m_reading.depth, m_reading.depth + 5);
  m_reading.spend(span.empty() ? 0 : static_cast<int64_t>(span.last - span.first) / 4);
  for (Cursor words{m_unit, span}; !words.rest.empty(); ++words.rest.first) {
    const std::string_view name = words.peek();
    if (words.seesThree("<") && wanted == nullptr) return true;
    if (!launchesOnly && (name.starts_with("cudaMalloc") || name.starts_with("cudaMemcpy"))) return true;
    for (auto [entry, end] = m_unit.functionsByName.equal_range(name); entry != end; ++entry) {
      const Function& function = m_unit.functions[entry->second];
      if (function.isKernel && (!launchesOnly || wanted == nullptr || wanted->name == name)) return true;
      const auto [known, isNew] = m_reaches.emplace(std::pair(function.body.first, launchesOnly), false);
      if (isNew && m_reading.depth < Reading::deepest) known->second = reaches(function.body, launchesOnly);
      if (known->second) return true;
    }
  }
  return false;
}

Value Control::run(Span body) {
  // GCC 12 destroys the omitted members of a braced temporary twice when an exception passes.
  Frame fresh;
  fresh.launches = m_reading.isFollowing() && reaches(body, false);
  const Setting frame(m_frame, std::move(fresh));
  int& calls = m_callsUnderWay[body.first];
  const Setting underWay(calls, calls + 1);
  if (calls == 1 || m_frame.launches) execute(body);
  if (calls == 2 && !m_frame.launches) skim(body, "the recursion");
  return m_frame.mayHaveReturned && m_frame.result.block == nullptr ? Value{} : m_frame.result;
}

Control::Flow Control::execute(Span statements) {
  const Setting depth(m_reading.depth, m_reading.depth + 2);
  while (!statements.empty() && m_reading.depth < Reading::deepest) {
    m_reading.spend();
    const Statement statement = m_unit.statementAt(statements);
    const Flow flow = executeOne(statement);
    // Prose may hold any keyword.
    if (flow != Flow::Next && !m_reading.isSkimming() && m_reading.scope != m_reading.globals) return flow;
    statements.first = statement.whole.last;
  }
  return Flow::Next;
}

Control::Flow Control::executeOne(const Statement& statement) {
  const std::string_view keyword = statement.keyword;
  if (keyword.empty()) m_reading.perform(statement.body);
  if (keyword == "break" || keyword == "continue") return keyword == "break" ? Flow::Break : Flow::Continue;
  if (isListed(keyword, "return throw goto")) {
    m_frame.result = m_reading.valueOf(statement.body);
    m_frame.mayHaveReturned = m_frame.mayHaveReturned || (m_reading.isSkimming() && keyword == "return");
    return Flow::Return;
  }
  if (!isListed(keyword, "{ if switch for while do")) return Flow::Next;
  const auto inside = m_reading.enter(m_reading.scope);
  if (keyword == "{") return execute(statement.body);
  if (keyword != "if" && keyword != "switch") return executeLoop(statement);
  m_reading.perform(statement.start);
  const Value condition = m_reading.valueOf(statement.head);
  if (m_reading.pace == Pace::Stepping && !truthOf(condition).isCertain()) throw Reading::OutOfSteps{};
  if (!m_reading.isSkimming())
    return keyword == "if" ? branch(statement, truthOf(condition)) : executeSwitch(statement, condition);
  execute(statement.body);
  return execute(statement.otherwise);
}

void Control::skim(Span span, const char* what) {
  const std::string own = what + (" at " + m_unit.placeOf(span.first));
  const Setting cause(m_reading.skimmed, m_reading.isSkimming() ? m_reading.skimmed : own);
  const Setting pace(m_reading.pace, Pace::Skimming);
  execute(span);
}

Control::Flow Control::branch(const Statement& statement, const Value& condition) {
  const Span first = statement.body;
  const Span second = statement.otherwise;
  // "if (n % threads) ++blocks;" should go on following n.
  bool isArithmetic = !condition.term.isPlain() && !m_unit.has({first.first, statement.whole.last}, "[ ->");
  for (size_t at = first.first; isArithmetic && at < statement.whole.last; ++at)
    if (m_unit.word(at).isName() && m_unit[at] != "else")
      isArithmetic = m_unit[at + 1] != "(" && (m_unit[at - 1] == "." || m_reading.scope->find(std::string(m_unit[at])));
  if (isArithmetic) {
    const Setting names(m_reading.namesConstants, false);
    const Setting where(m_reading.condition, condition.term);
    execute(first);
    m_reading.condition = Term::apply("==", {condition.term, 0});
    return execute(second);
  }
  const char* exits = m_frame.launches ? "exit abort throw goto return" : "exit abort throw goto";
  const bool checksForAnError = m_unit.has(first, exits) != m_unit.has(second, exits);
  const bool searches = m_reading.recording.launches.empty() && m_reading.isFollowing();
  bool holds = condition.isNumber() ? !condition.isZero() : reaches(first, false);
  // The program is read as on a day when it works: past its error checks, and towards its launches.
  const bool isOpen = !condition.isCertain() || (searches && m_reading.options.forcesBranches);
  if (isOpen && checksForAnError) holds = m_unit.has(second, exits);
  if (isOpen && (searches || !condition.isNumber()) && reaches(first, true) != reaches(second, true))
    holds = reaches(first, true);
  const Flow flow = execute(holds ? first : second);
  // A whole program's later launches belong to the way that was taken to its earlier ones.
  if (!condition.isCertain() && !checksForAnError && !readsOptions(m_unit, statement.head) &&
      (m_reading.options.isFragment || !reaches(statement.whole, false)))
    for (const Span part : {first, second}) skim(part, "the choice");
  return flow;
}

Control::Flow Control::executeSwitch(const Statement& statement, const Value& chosen) {
  std::optional<Span> matching;
  Span usual;
  std::optional<Span> launching;
  for (Span rest = m_unit.inside(statement.body.first), label = rest; !rest.empty();) {
    const Statement inner = m_unit.statementAt(rest);
    if (isListed(inner.keyword, "case default")) label = rest;
    if (inner.keyword == "default") usual = rest;
    if (inner.keyword == "case" && combine("!=", chosen, m_reading.valueOf(inner.head)).isZero()) matching = rest;
    if (!launching && reaches(inner.whole, true)) launching = label;
    rest.first = inner.whole.last;
  }
  const bool searches = m_reading.options.forcesBranches && m_reading.recording.launches.empty();
  if (launching && (searches || (!matching && !chosen.isCertain()))) matching = launching;
  const Flow flow = execute(matching.value_or(usual));
  if (!chosen.isCertain() && (m_reading.options.isFragment || !launching)) skim(statement.body, "the choice");
  return flow == Flow::Break ? Flow::Next : flow;
}

std::optional<Term> Control::roundsOf(const Statement& loop, const Value& range) {
  if (range.isList()) return std::ssize(range.items);
  if (range.isAddress()) return range.type->inner->countIn(range.block->bytes);
  const auto [first, last] = loop.head;
  const std::string_view counter = m_unit[first];
  const bool countsUp = m_unit.has(loop.step, counter) && m_unit.has(loop.step, "++ +=") && !m_unit.has(loop.step, ",");
  if (!countsUp || !isListed(m_unit[first + 1], "< <= !=") || m_unit.has(loop.head, "&& || ?")) return std::nullopt;
  for (size_t at = loop.body.first; at < loop.body.last; ++at)
    if (m_unit[at] == counter && (isListed(m_unit[at + 1], "= += -= *= ++ --") || isListed(m_unit[at - 1], "++ --")))
      return std::nullopt;
  const Value distance = combine("-", m_reading.valueOf({first + 2, last}), m_reading.valueOf({first, first + 1}));
  const Span added{loop.step.first + 2, loop.step.last};
  const Value stride = added.empty() ? integer(1) : m_reading.valueOf(added);
  if (!distance.isWhole() || !stride.isWhole() || stride.term <= 0) return std::nullopt;
  return Term::apply("ceil_div", {distance.term + (m_unit[first + 1] == "<=" ? 1 : 0), stride.term});
}

bool Control::cutsShort(const Statement& loop, const std::optional<Term>& rounds, int64_t done, size_t launchesBefore) {
  constexpr int64_t mostRounds = 40;
  constexpr int64_t fewRounds = 10;
  constexpr size_t mostLaunches = 128;
  std::vector<FoundLaunch>& launches = m_reading.recording.launches;
  if (launches.size() == launchesBefore) return done >= mostRounds;
  const auto outline = [](const FoundLaunch& of) {
    return std::tie(of.written, of.name, of.grid, of.block, of.shared, of.arguments, of.repeat);
  };
  if (rounds >= Term(2) && done == 2 && launches.size() == launchesBefore + 2 && launches.back().repeat == 1 &&
      outline(launches[launchesBefore]) == outline(launches.back())) {
    launches.erase(launches.end() - 2);
    launches.back().repeat = *rounds;
    return true;
  }
  if (done < (rounds > Term(mostRounds) ? fewRounds : mostRounds) && launches.size() < mostLaunches) return false;
  const std::string place = m_unit.placeOf(loop.whole.first);
  launches.back().doubts["repeat"] = "The loop at " + place + " goes on after " + std::to_string(done) + " rounds.";
  return true;
}

Control::Flow Control::stepThrough(const Statement& loop, const Value& range) {
  std::vector<FoundLaunch>& launches = m_reading.recording.launches;
  const size_t launchesBefore = launches.size();
  const std::optional<Term> rounds = roundsOf(loop, range);
  for (int64_t round = 0;; ++round, m_reading.spend()) {
    Value goesOn = integer(1);
    if (!loop.item.empty()) goesOn = rounds ? integer(Term::apply("<", {round, *rounds})) : Value{};
    if (loop.item.empty() && !loop.head.empty() && (round != 0 || loop.keyword != "do"))
      goesOn = truthOf(m_reading.valueOf(loop.head));
    if (goesOn.isZero() && goesOn.isCertain()) return Flow::Next;
    if (m_reading.pace == Pace::Stepping && !goesOn.isCertain()) throw Reading::OutOfSteps{};
    if (m_reading.isFollowing() && cutsShort(loop, rounds, round, launchesBefore)) break;
    // A fragment's round that may never come proves nothing.
    const bool ends = goesOn.isZero() || (round != 0 && (!goesOn.isNumber() || m_reading.options.isFragment));
    if (!goesOn.isCertain() && ends && (round != 0 || launchesBefore != 0)) {
      if (launches.size() != launchesBefore)
        launches.back().doubts["repeat"] = "Whether it goes on depends on " + m_unit.quote(loop.head) + ".";
      break;
    }
    if (!loop.item.empty()) m_reading.scope->names[loop.item] = itemOf(range, integer(round));
    const Flow flow = execute(loop.body);
    if (flow == Flow::Break || flow == Flow::Return) return flow == Flow::Break ? Flow::Next : flow;
    m_reading.perform(loop.step);
  }
  skim(loop.whole, "the loop");
  return Flow::Next;
}

Control::Flow Control::executeLoop(const Statement& loop) {
  constexpr int64_t stepsOfAShortLoop = 2000;
  const Setting names(m_reading.namesConstants, false);
  m_reading.perform(loop.start);
  const Value range = loop.item.empty() ? Value{} : m_reading.valueOf(loop.head);
  if (m_reading.isSkimming()) {
    m_reading.scope->names[loop.item] = itemOf(range, {});
    for (const Span part : {loop.head, loop.step}) m_reading.perform(part);
    return execute(loop.body);
  }
  if (m_reading.pace == Pace::Stepping || reaches(loop.body, false)) return stepThrough(loop, range);
  if (readsOptions(m_unit, loop.head)) return Flow::Next;
  try {
    const Setting pace(m_reading.pace, Pace::Stepping);
    const Setting limit(m_reading.stepLimit, std::min(m_reading.stepLimit, m_reading.steps + stepsOfAShortLoop));
    return stepThrough(loop, range);
  } catch (const Reading::OutOfSteps&) {
    skim(loop.whole, "the loop");
    return Flow::Next;
  }
}

}  // namespace launchlab::experiment::draft
