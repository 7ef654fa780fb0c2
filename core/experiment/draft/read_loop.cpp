#include <fmt/core.h>

#include <algorithm>

#include "core/base/text.h"
#include "core/experiment/draft/reader.h"

namespace launchlab::experiment::draft {
namespace {

using Kind = Node::Kind;

constexpr int64_t mostRounds = 4096;

constexpr int64_t stepsForOneLoop = 150'000;

/// Whether a loop that has gone round once has no way out.
bool isEndless(const Node& loop) {
  const Node& condition = loop.parts[1];
  const bool isConstant = condition.kind == Kind::Number || condition.text == "true";
  return loop.kind == Kind::For && (isConstant || condition.kind == Kind::Nothing) &&
         !anyPart(loop.parts[3],
                  [](const Node& part) { return part.kind == Kind::Break || part.kind == Kind::Return; });
}

/// What launches have in common when a loop only repeats them.
std::string outline(const std::vector<FoundLaunch>& launches, size_t from, size_t to, bool withNumbers) {
  std::string text;
  const std::function<void(const Argument&)> add = [&](const Argument& argument) {
    if (argument.kind == Argument::Kind::Buffer) text += fmt::format(" @{}", argument.buffer);
    if (withNumbers || argument.value.isReal()) text += fmt::format(" {}", withNumbers ? argument.value.number() : 0);
    std::for_each(argument.fields.begin(), argument.fields.end(), add);
  };
  for (size_t i = from; i < to; ++i) {
    const FoundLaunch& launch = launches[i];
    text += launch.written;
    for (size_t axis = 0; axis < 3; ++axis)
      text += fmt::format(" {} {}", launch.grid[axis].value(), launch.block[axis].value());
    std::for_each(launch.arguments.begin(), launch.arguments.end(), add);
  }
  return text;
}

}  // namespace

Reader::Rounds Reader::roundsOf(const Node& node) {
  const Node& start = node.parts[0];
  const Node& condition = node.parts[1];
  if (node.kind == Kind::ForEach) {
    if (start.parts.empty() || start.parts[0].kind != Kind::Declare) return {};
    const std::string& name = start.parts[0].text;
    Value first;
    if (condition.kind == Kind::List && !condition.parts.empty()) {
      const auto count = static_cast<int64_t>(condition.parts.size());
      const Place items = temporary(arrayOf(valueOf(condition.parts[0]).type, count));
      fillAggregate(items, condition);
      first = load(items);
    } else {
      first = valueOf(condition);
    }
    if (first.kind != Value::Kind::Pointer || first.block == nullptr) return {};
    return {first.block->bytes.dividedBy(first.type->inner->bytes.value()), [this, name, first](const Term& round) {
              m_frame->scopes.back().variables[name] = *pointee(combine("+", first, integer(round))).place;
            }};
  }
  const Node& step = node.parts[2];
  if (condition.kind != Kind::Binary || condition.parts[0].kind != Kind::Name || step.parts.empty() ||
      step.parts[0].text != condition.parts[0].text || assignedNames(node.parts[3]).contains(step.parts[0].text))
    return {};
  const Place* found = findVariable(step.parts[0].text);
  if (found == nullptr || found->type->kind != Type::Kind::Integer || !contains("++--", step.text) || step.text.empty())
    return {};
  const Place counter = *found;
  const bool rises = step.text[0] == '+';
  const Value first = load(counter);
  const Value bound = converted(valueOf(condition.parts[1]), builtInType("long"));
  const Value stride = step.kind == Kind::Assign ? valueOf(step.parts[1]) : integer(1);
  if (!first.isFixed() || !bound.isFixed() || !stride.isFixed() || stride.isReal() || stride.term.value() <= 0 ||
      (condition.text != "!=" && condition.text[0] != (rises ? '<' : '>')))
    return {};
  const Term distance = (rises ? bound.term - first.term : first.term - bound.term) +
                        (condition.text == "<=" || condition.text == ">=" ? 1 : 0);
  return {Term::apply("ceil_div", {distance, stride.term}), [=, this](const Term& round) {
            contentsToChange(*counter.block).cells[counter.offset.value()] =
                integer(Term::apply(rises ? "+" : "-", {first.term, round * stride.term}), counter.type);
          }};
}

void Reader::sketch(const Node& node, const Rounds& rounds) {
  std::set<std::string> assigned = assignedNames(node.parts[3]);
  if (!rounds.count) assigned.merge(assignedNames(node.parts[2]));
  const auto forgetAssigned = [&] {
    for (const std::string& name : assigned) {
      const Place* variable = findVariable(name);
      if (variable == nullptr) continue;
      const Place place = *variable;
      if (place.type->kind == Type::Kind::Pointer) forget({place}, node);
      const Setting sure(m_inDoubt, false);
      store(place, unknown("the loop at " + m_unit.text.placeOf(node.first)));
      m_sketchIsRough = true;
    }
  };
  if (rounds.count && rounds.count->value() <= 0) return;
  forgetAssigned();
  {
    const Term index = Term::index(fmt::format("#{}", m_loops.size()), 0, rounds.count.value_or(1).value() - 1);
    std::vector<Loop> loops = m_loops;
    if (rounds.count) loops.push_back({index, *rounds.count});
    const Setting inside(m_loops, std::move(loops));
    const Setting doubt(m_inDoubt, m_inDoubt || !rounds.count);
    if (rounds.count) rounds.enter(index);
    if (node.kind == Kind::For && !rounds.count) evaluate(node.parts[1]);
    m_sketchIsRough = execute(node.parts[3]) != Flow::Next || !rounds.count || m_sketchIsRough;
  }
  forgetAssigned();
  if (rounds.count && node.kind == Kind::For) rounds.enter(*rounds.count);
}

Reader::Flow Reader::dataLoop(const Node& node, const Rounds& rounds) {
  const Setting pace(m_pace, Pace::Sketching);
  const Setting before(m_before, {});
  const auto undo = [&] {
    for (const auto& [block, old] : m_before) *block = old;
  };
  const size_t launches = m_recording.launches.size();
  m_sketchIsRough = false;
  sketch(node, rounds);
  if (!m_sketchIsRough || launches != m_recording.launches.size() || rounds.count.value_or(0).value() > mostRounds ||
      m_stepLimit - m_steps < 10 * stepsForOneLoop)
    return Flow::Next;
  undo();
  try {
    const Setting stepping(m_pace, Pace::Stepping);
    const Setting limit(m_stepLimit, m_steps + stepsForOneLoop);
    return stepThrough(node, rounds);
  } catch (const OutOfSteps&) {
    undo();
    sketch(node, rounds);
    return Flow::Next;
  }
}

bool Reader::cutsShort(const Node& node, const Rounds& rounds, const std::vector<size_t>& starts) {
  std::vector<FoundLaunch>& launches = m_recording.launches;
  const auto done = static_cast<int64_t>(starts.size()) - 1;
  const auto round = [&](int64_t back, bool withNumbers) {
    return outline(launches, starts[done - back - 1], starts[done - back], withNumbers);
  };
  if (done < 2 || starts[done] == starts[done - 1]) return false;
  const bool single = starts[done] - starts[0] == static_cast<size_t>(done) && launches.back().repeat.value() == 1;
  if (single && rounds.count && done == 2 && round(0, true) == round(1, true)) {
    launches.erase(launches.end() - 2);
    launches.back().repeat = *rounds.count;
    return true;
  }
  constexpr int64_t enoughRounds = 10;
  const int64_t left = rounds.count ? rounds.count->value() - done : 2;
  const bool canBeWrittenAsOne = single && rounds.count && round(0, false) == round(1, false);
  const bool goesRound = done >= enoughRounds && !canBeWrittenAsOne && round(0, false) == round(2, false);
  // An even number is left out, so that swapped buffers end as they would.
  if (left <= 0 || (!(goesRound && left % 2 == 0) && launches.size() < mostRounds / 2)) return false;
  launches.back().doubts["repeat"] =
      fmt::format("The loop at {} goes on{}; only {} rounds are here.", m_unit.text.placeOf(node.first),
                  rounds.count ? fmt::format(" for {} rounds", rounds.count->value()) : "", done);
  return true;
}

Reader::Flow Reader::stepThrough(const Node& node, const Rounds& rounds) {
  std::vector<size_t> starts{m_recording.launches.size()};
  std::set<std::string> deciding;
  Flow flow = Flow::Next;
  for (int64_t round = 0; flow != Flow::Break && flow != Flow::Return; ++round) {
    if (round > mostRounds && m_pace == Pace::Stepping) throw OutOfSteps{};
    Value goesOn = integer(1);
    if (rounds.count)
      goesOn = integer(Term::apply("<", {round, *rounds.count}));
    else if (node.parts[1].kind != Kind::Nothing && (round != 0 || node.text != "do"))
      goesOn = combine("!=", node.kind == Kind::For ? valueOf(node.parts[1]) : Value{}, integer(0));
    const bool isKnown = goesOn.isFixed() && !(m_options.isFragment && goesOn.term.isGuessed());
    if (!isKnown && m_pace == Pace::Stepping) throw OutOfSteps{};
    if (!goesOn.isFixed() && round != 0 && m_recording.launches.size() != starts[0])
      m_recording.launches.back().doubts["repeat"] = "Whether it goes on depends on " + quote(node.parts[1]) + ".";
    goesOn.term.collectNames(deciding, deciding);
    if (rounds.count && (node.kind == Kind::For || goesOn.number() != 0)) rounds.enter(round);
    if (round > mostRounds || (goesOn.isFixed() ? goesOn.number() == 0 : round != 0)) break;
    std::vector<MemoryCall>& calls = m_recording.memoryCalls;
    const size_t callsBefore = calls.size();
    {
      const Setting doubt(m_inDoubt, m_inDoubt);
      flow = execute(node.parts[3]);
    }
    // A round that may never come proves nothing about sizes.
    for (size_t i = callsBefore; !isKnown && round != 0 && i < calls.size(); ++i) calls[i].bytes.reset();
    if (!rounds.count && flow != Flow::Break && flow != Flow::Return) evaluate(node.parts[2]);
    starts.push_back(m_recording.launches.size());
    if (m_pace == Pace::Outside && cutsShort(node, rounds, starts)) return Flow::Next;
    if (m_pace == Pace::Outside && round == 1 && isEndless(node) && !reaches(node.parts[3], true)) break;
  }
  m_recording.decisive.merge(deciding);
  return flow == Flow::Return ? flow : Flow::Next;
}

Reader::Flow Reader::loop(const Node& node) {
  const Setting names(m_names, false);
  if (node.kind == Kind::For) execute(node.parts[0]);
  const Rounds rounds = roundsOf(node);
  const auto readsOptions = [](const Node& part) { return part.text.starts_with("getopt"); };
  if (anyPart(node.parts[1], readsOptions)) return Flow::Next;  // with no arguments, the defaults stand
  if (m_pace == Pace::Sketching) {
    sketch(node, rounds);
    return Flow::Next;
  }
  return m_pace == Pace::Stepping || reaches(node.parts[3], false) ? stepThrough(node, rounds) : dataLoop(node, rounds);
}

}  // namespace launchlab::experiment::draft
