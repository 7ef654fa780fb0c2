#include <algorithm>
#include <map>
#include <set>

#include "core/engine/estimate/lowered_kernel.h"
#include "core/sim/decode/paths.h"
#include "core/sim/instructions/families.h"
#include "core/sim/waits.h"

namespace launchlab::engine::estimate {
namespace {

using sim::Flow;
using sim::Instruction;
using Body = std::set<uint32_t>;
using sim::Edges;

/// For each loop's first instruction, those that go back to it.
std::map<uint32_t, std::vector<uint32_t>> backEdgesOf(const sim::Code& code, const Edges& successors) {
  enum class Mark : uint8_t { New, Open, Done };
  std::vector<Mark> marks(successors.size());
  std::map<uint32_t, std::vector<uint32_t>> backEdges;
  for (const auto& [address, function] : code.functions) {
    std::vector<std::pair<uint32_t, size_t>> path{{function.entry, 0}};
    while (!path.empty()) {
      const auto [pc, tried] = path.back();
      marks[pc] = tried < successors[pc].size() ? Mark::Open : Mark::Done;
      if (marks[pc] == Mark::Done) {
        path.pop_back();
        continue;
      }
      const uint32_t next = successors[pc][path.back().second++];
      if (marks[next] == Mark::Open) backEdges[next].push_back(pc);
      if (marks[next] == Mark::New) path.emplace_back(next, 0);
    }
  }
  return backEdges;
}

std::vector<Body> loopBodies(const sim::Code& code, const Edges& successors) {
  const Edges predecessors = sim::reversed(successors);
  std::vector<Body> bodies;
  for (auto& [header, unvisited] : backEdgesOf(code, successors)) {
    Body& body = bodies.emplace_back(Body{header});
    while (!unvisited.empty()) {
      const uint32_t pc = unvisited.back();
      unvisited.pop_back();
      if (body.insert(pc).second) unvisited.insert(unvisited.end(), predecessors[pc].begin(), predecessors[pc].end());
    }
  }
  std::stable_sort(bodies.begin(), bodies.end(), [](const Body& a, const Body& b) { return a.size() < b.size(); });
  return bodies;
}

/// The volatile or atomic read that decides this exit, in a loop that does nothing else of note.
std::optional<uint32_t> pollBehind(const LoweredKernel& kernel, const Body& body, uint32_t exit) {
  const std::vector<Instruction>& code = kernel.code.instructions;
  if (std::any_of(body.begin(), body.end(), [&](uint32_t pc) { return kernel.operations[pc].role == Role::Store; }))
    return std::nullopt;
  std::set<sim::Slot> needed{code[exit].guard};
  for (size_t known = 0; std::exchange(known, needed.size()) != needed.size();) {
    for (const uint32_t pc : body) {
      const Instruction& instruction = code[pc];
      if (std::none_of(instruction.out.begin(), instruction.out.end(),
                       [&](sim::Slot out) { return needed.contains(out); }))
        continue;
      if (kernel.operations[pc].isStrong && !kernel.operations[pc].isShared) return pc;
      needed.insert(instruction.in.begin(), instruction.in.end());
    }
  }
  return std::nullopt;
}

/// The comparison of integers that alone decides this exit.
std::optional<uint32_t> testBehind(const LoweredKernel& kernel, const Body& body, uint32_t exit) {
  const std::vector<Instruction>& code = kernel.code.instructions;
  std::vector<uint32_t> writers;
  std::copy_if(body.begin(), body.end(), std::back_inserter(writers), [&](uint32_t pc) {
    return std::count(code[pc].out.begin(), code[pc].out.end(), code[exit].guard) != 0;
  });
  if (writers.size() != 1) return std::nullopt;
  const Operation& test = kernel.operations[writers[0]];
  if (test.form != Form::Compare || test.bytes < 4 || test.loopPart != LoopPart::None) return std::nullopt;
  return writers[0];
}

void describeBody(const LoweredKernel& kernel, const Body& body, Loop& loop) {
  std::set<sim::Slot> seen;
  loop.instructions = body.size();
  for (const uint32_t pc : body) {
    const Instruction& instruction = kernel.code.instructions[pc];
    const Operation& operation = kernel.operations[pc];
    loop.hasBarrier = loop.hasBarrier || instruction.flow == Flow::BlockBarrier || instruction.flow == Flow::Call ||
                      instruction.flow == Flow::Wait;
    if (operation.isFloat || operation.reads()) continue;
    for (const sim::Slot slot : instruction.out)
      if (const uint32_t bytes = kernel.widths[numberOf(slot)]; bytes != 0 && seen.insert(slot).second)
        loop.integers.push_back({slot, bytes});
  }
}

/// Whether the code from here runs straight into a trap or a failed assertion.
bool aborts(const std::vector<Instruction>& code, uint32_t pc) {
  while (code[pc].flow == Flow::Next || (code[pc].flow == Flow::Branch && code[pc].guard == 0 && code[pc].offset > pc))
    pc = code[pc].flow == Flow::Next ? pc + 1 : code[pc].offset;
  return code[pc].flow == Flow::Exit && code[pc].run != sim::doNothing;
}

bool countsPhases(const Instruction& instruction) {
  return instruction.effect == sim::Effect::Signals || (instruction.flow == Flow::Wait && sim::mayGiveUp(instruction));
}

void addLoop(LoweredKernel& kernel, const Body& body, const Edges& successors) {
  const std::vector<Instruction>& code = kernel.code.instructions;
  // A barrier's phases cannot be skipped with a loop's iterations.
  if (std::ranges::any_of(body, [&](uint32_t pc) { return countsPhases(code[pc]); })) return;
  std::vector<uint32_t> exits;
  std::copy_if(body.begin(), body.end(), std::back_inserter(exits), [&](uint32_t pc) {
    if (code[pc].flow == Flow::Exit || code[pc].flow == Flow::Return) return !aborts(code, pc);
    return std::any_of(successors[pc].begin(), successors[pc].end(),
                       [&](uint32_t next) { return !body.contains(next) && !aborts(code, next); });
  });
  for (const uint32_t exit : exits) {
    if (code[exit].guard == 0 || kernel.operations[exit].loopPart != LoopPart::None) continue;
    Loop loop{.exit = exit, .leavesWhenTaken = body.contains(exit + 1), .poll = pollBehind(kernel, body, exit)};
    const std::optional<uint32_t> test =
        exits.size() == 1 && !loop.poll ? testBehind(kernel, body, exit) : std::nullopt;
    if (!test && !loop.poll) continue;
    describeBody(kernel, body, loop);
    const auto mark = [&](uint32_t pc, LoopPart part) {
      kernel.operations[pc].loopPart = part;
      kernel.operations[pc].loop = kernel.loops.size();
    };
    mark(exit, LoopPart::Exit);
    if (test) mark(*test, LoopPart::Test);
    kernel.loops.push_back(std::move(loop));
    return;
  }
}

}  // namespace

std::vector<Body> loopBodiesOf(const sim::Code& code) { return loopBodies(code, successorsOf(code)); }

void findLoops(LoweredKernel& kernel) {
  const Edges successors = successorsOf(kernel.code);
  for (const Body& body : loopBodies(kernel.code, successors)) addLoop(kernel, body, successors);
}

void markSteeringLoads(LoweredKernel& kernel) {
  const std::vector<Instruction>& code = kernel.code.instructions;
  std::vector<bool> steers(kernel.widths.size());
  // Values are not followed through the block's own memory or into calls: if one steers there, all are taken to.
  bool throughMemory = !kernel.code.calls.empty();
  bool changed = true;
  const auto need = [&](sim::Slot slot) {
    changed = changed || !steers[numberOf(slot)];
    steers[numberOf(slot)] = true;
  };
  while (std::exchange(changed, false)) {
    for (size_t pc = code.size(); pc-- > 0;) {
      const Instruction& instruction = code[pc];
      Operation& operation = kernel.operations[pc];
      const bool isOwnMemory = operation.isShared || operation.isLocal || operation.role == Role::AsyncCopy ||
                               operation.role == Role::BulkLoad ||
                               (operation.role == Role::Compute && instruction.taint == sim::Taint::ByHandler);
      const bool isNeeded = std::any_of(instruction.out.begin(), instruction.out.end(),
                                        [&](sim::Slot slot) { return steers[numberOf(slot)]; }) ||
                            (throughMemory && isOwnMemory && operation.role != Role::Load);
      need(instruction.guard);
      if (operation.reads() || operation.writes()) need(instruction.in[0]);
      if (isNeeded || operation.role == Role::Jump || operation.isTexture || operation.isSurface)
        std::for_each(instruction.in.begin(), instruction.in.end(), need);
      operation.steers = isNeeded && operation.reads();
      if (operation.steers && isOwnMemory && !std::exchange(throughMemory, true)) changed = true;
    }
  }
}

}  // namespace launchlab::engine::estimate
