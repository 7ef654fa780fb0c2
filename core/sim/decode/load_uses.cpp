#include <algorithm>
#include <set>

#include "core/sim/checks/postponed.h"
#include "core/sim/decode/decoder.h"
#include "core/sim/decode/paths.h"

namespace launchlab::sim {
namespace {

/// Bounds on the searches, which keep decoding linear. Past them a load is simply checked where it stands.
constexpr size_t mostFollowed = 64;
constexpr size_t longestWait = 1024;
constexpr int deepestAddress = 6;

class LoadFollower {
 public:
  explicit LoadFollower(Code& code)
      : m_code(code), m_predecessors(reversed(successorsOf(code))), m_registers(code.initialRegisters.size()) {
    for (const Instruction& instruction : code.instructions) {
      at(instruction.guard).steers = true;
      for (const Slot slot : instruction.out) at(slot).writers.push_back(instruction.pc);
      for (const Slot slot : instruction.in) {
        at(slot).readers.push_back(instruction.pc);
        at(slot).steers = at(slot).steers || instruction.flow != Flow::Next;
      }
    }
  }

  void markUpdate(Instruction& store) {
    std::vector<Slot> sources(store.in.begin() + 1, store.in.end());
    for (size_t i = 0; i < sources.size() && i < mostFollowed; ++i) {
      for (const uint32_t pc : at(sources[i]).writers) {
        Instruction& writer = m_code.instructions[pc];
        if (writer.effect == Effect::Loads && writer.space == store.space && writer.offset == store.offset &&
            areEqual(writer.in[0], store.in[0], deepestAddress) && !hasBarrierBetween(writer, store))
          writer.updates = store.updates = true;
        if (!onlyComputes(writer)) continue;
        for (const Slot slot : writer.in)
          if (std::ranges::count(sources, slot) == 0) sources.push_back(slot);
      }
    }
  }

  void postpone(Instruction& load) {
    // A generic address that nothing computes is nearly always a parameter's.
    if (load.flags != 0 || (load.space == Space::Generic && at(load.in[0]).writers.empty())) return;
    std::map<uint32_t, LoadUse> uses = usesOf(load);
    if (uses.empty() || isSurelyUsed(load, uses) || waitsPastAnOrdering(load, uses)) return;
    m_code.postponedLoads.push_back(load.pc);
    load.postponedAs = m_code.postponedLoads.size();
    load.reusesFootprint = false;
    for (auto& [pc, use] : uses) {
      Instruction& user = m_code.instructions[pc];
      if (user.afterChecks == nullptr) user.afterChecks = std::exchange(user.run, checkUsedLoads);
      use.load = load.postponedAs - 1;
      user.usesLoads.push_back(use);
    }
  }

 private:
  struct Register {
    std::vector<uint32_t> writers;
    std::vector<uint32_t> readers;
    /// The scheduler reads it, and not only handlers.
    bool steers = false;
  };

  Register& at(Slot slot) { return m_registers[slot / slotBytes]; }

  /// Unoptimised code works an address out again for each access.
  bool areEqual(Slot a, Slot b, int depth) {
    if (a == b) return true;
    if (depth == 0 || at(a).writers.size() != 1 || at(b).writers.size() != 1) return false;
    const Instruction& x = m_code.instructions[at(a).writers[0]];
    const Instruction& y = m_code.instructions[at(b).writers[0]];
    return x.run == y.run && x.flags == y.flags && x.offset == y.offset && x.out.size() == 1 &&
           std::ranges::equal(x.in, y.in, [&](Slot p, Slot q) { return areEqual(p, q, depth - 1); });
  }

  static bool hasBarrierBetween(const Instruction& load, const Instruction& store) {
    return load.pc < store.pc &&
           std::any_of(&load, &store, [](const Instruction& between) { return between.flow == Flow::BlockBarrier; });
  }

  bool areFollowable(const std::vector<Slot>& slots) {
    return std::ranges::all_of(slots, [&](Slot slot) { return at(slot).writers.size() == 1 && !at(slot).steers; });
  }

  /// The first instructions that do more with the value than compute another; none when they cannot be told.
  std::map<uint32_t, LoadUse> usesOf(const Instruction& load) {
    if (!areFollowable(load.out)) return {};
    std::vector<Slot> values = load.out;
    std::set<uint32_t> seen;
    std::map<uint32_t, LoadUse> uses;
    for (size_t i = 0; i < values.size(); ++i) {
      for (const uint32_t pc : at(values[i]).readers) {
        const Instruction& reader = m_code.instructions[pc];
        if (!seen.insert(pc).second) continue;
        if (onlyComputes(reader) && reader.taint == Taint::Spreads && areFollowable(reader.out))
          values.insert(values.end(), reader.out.begin(), reader.out.end());
        else
          uses[pc] = {};
      }
      if (seen.size() > mostFollowed) return {};
    }
    for (auto& [pc, use] : uses) use = conditionOf(m_code.instructions[pc], values);
    return uses;
  }

  /// A selection uses only what it selects, and `false and x` does not use x.
  static LoadUse conditionOf(const Instruction& user, const std::vector<Slot>& values) {
    const auto isLoaded = [&](Slot slot) { return std::ranges::count(values, slot) != 0; };
    if (std::ranges::count_if(user.in, isLoaded) != 1) return {};
    const bool isFirst = isLoaded(user.in[0]);
    if (user.taint == Taint::Selects && !isLoaded(user.in[2])) return {0, user.in[2], isFirst ? 0 : allLanes};
    if (user.taint == Taint::And || user.taint == Taint::Or)
      return {0, user.in[isFirst ? 1 : 0], user.taint == Taint::And ? 0 : allLanes};
    return {};
  }

  [[nodiscard]] bool isSurelyUsed(const Instruction& load, const std::map<uint32_t, LoadUse>& uses) const {
    for (uint32_t pc = load.pc + 1; m_code.instructions[pc].flow == Flow::Next && pc <= uses.rbegin()->first; ++pc)
      if (uses.contains(pc) && uses.at(pc).condition == 0 && m_code.instructions[pc].guard == 0) return true;
    return false;
  }

  /// A check may move only while nothing changes how the thread is ordered with others.
  [[nodiscard]] bool waitsPastAnOrdering(const Instruction& load, const std::map<uint32_t, LoadUse>& uses) const {
    std::set<uint32_t> seen{load.pc};
    std::vector<uint32_t> open;
    open.reserve(uses.size());
    for (const auto& [pc, use] : uses) open.push_back(pc);
    while (!open.empty()) {
      const uint32_t pc = open.back();
      open.pop_back();
      for (const uint32_t before : m_predecessors[pc]) {
        if (!seen.insert(before).second) continue;
        if (mayOrder(m_code.instructions[before]) || seen.size() > longestWait) return true;
        open.push_back(before);
      }
    }
    return false;
  }

  static bool mayOrder(const Instruction& instruction) {
    const Effect effect = instruction.effect;
    if (effect == Effect::AsksTheWarp) return false;
    if (instruction.flow != Flow::Next) return instruction.flow != Flow::Branch && instruction.flow != Flow::Exit;
    return effect == Effect::Loads || effect == Effect::Stores ? instruction.flags != 0 : effect != Effect::None;
  }

  Code& m_code;
  Edges m_predecessors;
  std::vector<Register> m_registers;
};

}  // namespace

void followLoadedValues(Code& code) {
  LoadFollower follower(code);
  for (Instruction& instruction : code.instructions)
    if (instruction.effect == Effect::Stores && instruction.bytes != 0) follower.markUpdate(instruction);
  for (Instruction& instruction : code.instructions)
    if (instruction.effect == Effect::Loads && instruction.bytes != 0) follower.postpone(instruction);
}

}  // namespace launchlab::sim
