#include <utility>

#include "core/experiment/draft/reader.h"

namespace launchlab::experiment::draft {
namespace {

using Kind = Node::Kind;

bool givesUp(const Node& branch, bool returningCounts) {
  return anyPart(branch, [&](const Node& node) {
    return (node.kind == Kind::Return && (returningCounts || node.text != "return")) ||
           (node.kind == Kind::Name && (lastName(node.text) == "exit" || lastName(node.text) == "abort"));
  });
}

}  // namespace

bool Reader::reaches(const Node& node, bool launchesOnly) {
  return anyPart(node, [&](const Node& part) {
    spend();
    if (part.kind == Kind::Lambda) return reaches(part.lambda->body, launchesOnly);
    if (part.kind == Kind::Launch && m_options.kernel == nullptr) return true;
    if (part.kind != Kind::Name && part.kind != Kind::Member) return false;
    const std::string name = lastName(part.text);
    if (!launchesOnly && (name.starts_with("cudaMalloc") || name.starts_with("cudaMemcpy"))) return true;
    for (auto [entry, end] = m_unit.functionsByName.equal_range(name); entry != end; ++entry) {
      const Function* function = entry->second;
      if (function->isKernel && (!launchesOnly || m_options.kernel == nullptr || m_options.kernel->name == name))
        return true;
      const auto [known, isNew] = m_reaches.emplace(std::pair(function, launchesOnly), false);
      const Setting depth(m_depth, m_depth + depthOfACall);
      if (isNew && m_depth < deepestReading) known->second = reaches(function->body, launchesOnly);
      if (known->second) return true;
    }
    return false;
  });
}

Reader::Flow Reader::executeAll(const Node& node, size_t from) {
  for (size_t i = from; i < node.parts.size(); ++i)
    if (const Flow flow = execute(node.parts[i]); flow != Flow::Next) return flow;
  return Flow::Next;
}

Reader::Flow Reader::execute(const Node& node) {
  struct Scoped {
    explicit Scoped(std::vector<Scope>& all) : scopes(all) { scopes.emplace_back(); }
    ~Scoped() { scopes.pop_back(); }
    std::vector<Scope>& scopes;
  };
  Frame outside;
  const Setting frame(m_frame, m_frame != nullptr || node.kind == Kind::Declare || node.kind == Kind::Alias ||
                                       node.kind == Kind::Sequence
                                   ? m_frame
                                   : &outside);
  const Setting depth(m_depth, m_depth + 1);
  switch (node.kind) {
    case Kind::Block: {
      const Scoped scoped(m_frame->scopes);
      return executeAll(node);
    }
    case Kind::For:
    case Kind::ForEach: {
      const Scoped scoped(m_frame->scopes);
      return loop(node);
    }
    case Kind::Sequence: return executeAll(node);
    case Kind::Declare:
    case Kind::Alias: declare(node); break;
    case Kind::If: return branch(node);
    case Kind::Switch: return executeSwitch(node);
    case Kind::Return:
      if (!node.parts.empty()) m_frame->result = valueOf(node.parts[0]);
      return Flow::Return;
    case Kind::Break: return Flow::Break;
    case Kind::Continue: return Flow::Continue;
    default: evaluate(node);
  }
  return Flow::Next;
}

/// "if (n % threads) ++blocks;" should go on following n.
bool Reader::keepsBothBranches(const Node& node, const Term& condition) {
  const auto doesMore = [](const Node& part) {
    return part.kind >= Kind::Call && part.kind != Kind::Block && part.kind != Kind::Cast && part.kind != Kind::Member;
  };
  if (condition.isPlain() || anyPart(node.parts[1], doesMore) || anyPart(node.parts[2], doesMore)) return false;
  std::map<Block*, std::array<Contents, 3>> states;
  for (const std::string& name : assignedNames(node)) {
    const Place* variable = findVariable(name);
    if (variable == nullptr || (variable->type->kind != Type::Kind::Integer && variable->type->name != "dim3"))
      return false;
    states[variable->block][0] = variable->block->contents;
  }
  const Setting names(m_names, false);
  for (const size_t part : {1, 2}) {
    execute(node.parts[part]);
    for (auto& [block, state] : states) state[part] = std::exchange(block->contents, state[0]);
  }
  for (auto& [block, state] : states) {
    block->contents = state[condition.value() != 0 ? 1 : 2];
    for (auto& [offset, value] : block->contents.cells) {
      const Value first = state[1].load(offset, 1);
      const Value second = state[2].load(offset, 1);
      if (first.isFixed() && second.isFixed() && first.term.text() != second.term.text())
        value.term = Term::apply("?:", {condition, first.term, second.term});
    }
  }
  return true;
}

bool Reader::takesFirstBranch(const Node& node, const Value& condition) {
  const bool holds = condition.isNumber() && condition.number() != 0;
  const bool searching = m_recording.launches.empty();
  if (condition.isNumber() && !(searching && (condition.term.isGuessed() || m_options.forcesBranches))) return holds;
  // The program is read as on a day when it works: past its error checks, and towards its launches.
  const bool first = reaches(node.parts[1], false);
  if (const bool launches = reaches(node.parts[1], true); launches != reaches(node.parts[2], true)) return launches;
  if (const bool leaves = givesUp(node.parts[1], m_frame->launches);
      leaves != givesUp(node.parts[2], m_frame->launches))
    return !leaves;
  return condition.isNumber() ? holds : first;
}

Reader::Flow Reader::branch(const Node& node) {
  const Value given = valueOf(node.parts[0]);
  const Value condition = given.isNumber() && !given.isReal() ? given : combine("!=", given, integer(0));
  if (m_pace == Pace::Outside && condition.isFixed() && keepsBothBranches(node, condition.term)) return Flow::Next;
  if (m_pace == Pace::Outside || condition.isFixed()) {
    const bool first = m_pace == Pace::Outside ? takesFirstBranch(node, condition) : condition.number() != 0;
    const Flow flow = execute(node.parts[first ? 1 : 2]);
    if (isUndecided(node.parts[0], condition)) forgetWhatBranchesSet(node);
    return flow;
  }
  bool jumps = false;
  for (const size_t part : {1, 2}) {
    const Term holds = Term::apply(part == 1 ? "!=" : "==", {condition.term, 0});
    const Setting where(m_condition, condition.isNumber() ? Term::apply("&&", {m_condition, holds}) : m_condition);
    const Setting doubt(m_inDoubt, m_inDoubt || !condition.isNumber());
    jumps = execute(node.parts[part]) != Flow::Next || jumps;
  }
  m_inDoubt = m_inDoubt || jumps;  // the rest of the round may or may not run
  m_sketchIsRough = m_sketchIsRough || jumps;
  return Flow::Next;
}

Reader::Flow Reader::executeSwitch(const Node& node) {
  const Value chosen = valueOf(node.parts[0]);
  const std::vector<Node>& body = node.parts[1].parts;
  std::optional<size_t> start;
  std::optional<size_t> launching;
  for (size_t i = 0, label = 0; i < body.size(); ++i) {
    if (body[i].kind != Kind::Case) {
      if (!launching && reaches(body[i], true)) launching = label;
      continue;
    }
    label = i;
    const Value equal = body[i].parts.empty() ? Value{} : combine("==", chosen, valueOf(body[i].parts[0]));
    if (body[i].parts.empty() ? !start : equal.isFixed() && equal.number() != 0) start = i;
  }
  const bool isOpen = !chosen.isFixed() || (m_options.forcesBranches && m_recording.launches.empty()) ||
                      (chosen.term.isGuessed() && (!start || body[*start].parts.empty()));
  if (isOpen && launching) start = launching;
  const Setting doubt(m_inDoubt, m_inDoubt || (m_pace != Pace::Outside && !chosen.isFixed()));
  const Flow flow = start ? executeAll(node.parts[1], *start) : Flow::Next;
  if (isUndecided(node.parts[0], chosen)) forgetWhatBranchesSet(node);
  return flow == Flow::Break ? Flow::Next : flow;
}

}  // namespace launchlab::experiment::draft
