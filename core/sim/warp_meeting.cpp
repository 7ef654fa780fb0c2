#include "core/sim/warp_meeting.h"

#include <fmt/core.h>

#include "core/sim/checks/ordering.h"
#include "core/sim/checks/undefined.h"
#include "core/sim/decode/paths.h"
#include "core/sim/warp_runner.h"

namespace launchlab::sim {
namespace {

class WarpMeeting {
 public:
  explicit WarpMeeting(Warp& warp) : m_warp(warp), m_code(warp.machine->code), m_registers(warp.registers()) {}

  void meet(uint32_t pc, Mask lanes) {
    std::erase_if(m_warp.groups, [&](const Group& group) {
      if (group.pc == pc && waits(group)) lanes |= group.lanes;
      return (group.lanes & lanes) != 0;
    });
    const Group group{pc, lanes, Group::State::AtWarpSync};
    if (satisfied(group, lanes) == lanes)
      call({&group, 1});
    else
      park(m_warp, group);
  }

  bool unblock() {
    std::vector<Group>& groups = m_warp.groups;
    const Group* stuck = nullptr;
    for (const Group& first : groups) {
      if (!waits(first)) continue;
      if (stuck == nullptr || first.pc < stuck->pc) stuck = &first;
      std::vector<Group> party{first};
      Mask present = first.lanes;
      for (const Group& other : groups) {
        if (!waits(other) || !std::ranges::all_of(party, [&](const Group& in) { return mayPair(in.pc, other.pc); }))
          continue;
        party.push_back(other);
        present |= other.lanes;
      }
      for (Group& group : party) group.lanes = satisfied(group, present);
      std::erase_if(party, [](const Group& group) { return group.lanes == 0; });
      if (!party.empty()) return letThrough(party);
    }
    const auto loops = [](const Group& group) {
      return group.state == Group::State::Yielded || group.state == Group::State::AtWait;
    };
    if (stuck == nullptr || std::ranges::any_of(groups, loops)) return false;
    const unsigned lane = std::countr_zero(stuck->lanes);
    // A matrix instruction has no mask of the user's, and its handler tells who is missing.
    if (const Effect effect = m_code.instructions[stuck->pc].effect;
        effect == Effect::AsksTheWarp || effect == Effect::Orders)
      reportMask(stuck->pc, lane,
                 fmt::format("names lane {}, which never makes this call",
                             std::countr_zero(membersOf(stuck->pc, lane) & m_warp.alive & ~stuck->lanes)));
    return letThrough({*stuck});
  }

 private:
  static bool waits(const Group& group) { return group.state == Group::State::AtWarpSync; }

  [[nodiscard]] Mask membersOf(uint32_t pc, unsigned lane) const {
    return m_registers.lanes<Mask>(m_code.instructions[pc].members)[lane];
  }

  /// Those of its lanes whose every living member is among `present`.
  [[nodiscard]] Mask satisfied(const Group& group, Mask present) const {
    const Mask missing = m_warp.alive & ~present;
    Mask lanes = group.lanes;
    if (missing != 0)
      forEachLane(lanes, [&](unsigned lane) { lanes &= ~(Mask{(membersOf(group.pc, lane) & missing) != 0} << lane); });
    return lanes;
  }

  /// Calls of one kind meet across the branches of a condition. A shuffle further on is not another branch: the lanes
  /// there have skipped this one.
  [[nodiscard]] bool mayPair(uint32_t pc, uint32_t otherPc) const {
    const Instruction& a = m_code.instructions[std::min(pc, otherPc)];
    const Instruction& b = m_code.instructions[std::max(pc, otherPc)];
    if (pc == otherPc || a.run != b.run || a.flags != b.flags || a.offset != b.offset) return false;
    const auto isOutside = [&](const Instruction& on) { return on.pc <= a.pc || on.pc > b.pc; };
    return a.effect == Effect::Orders || (a.effect == Effect::AsksTheWarp && !leadsTo(m_code, a.pc, b.pc, isOutside));
  }

  bool letThrough(const std::vector<Group>& party) {
    for (const Group& leaving : party)
      for (Group& group : m_warp.groups) group.lanes &= ~leaving.lanes;
    std::erase_if(m_warp.groups, [](const Group& group) { return group.lanes == 0; });
    call(party);
    return true;
  }

  void call(std::span<const Group> party) {
    const Instruction& instruction = m_code.instructions[party[0].pc];
    Mask present = 0;
    for (const Group& group : party) present |= group.lanes;
    // Shuffles and votes move values between registers, and order no memory.
    Mask synced = instruction.effect == Effect::AsksTheWarp ? allLanes : 0;
    for (const Group& group : party) {
      forEachLane(group.lanes, [&](unsigned lane) {
        const Mask members = membersOf(group.pc, lane);
        if (((members >> lane) & 1) == 0) reportMask(group.pc, lane, fmt::format("leaves out its own lane, {}", lane));
        if (((synced >> lane) & 1) == 0) noteWarpSync(m_warp, members & present);
        synced |= members;
      });
    }
    if (party.size() == 1)
      instruction.run(m_registers, instruction, present, m_warp);
    else if (instruction.effect == Effect::AsksTheWarp)
      exchangeAcrossBranches(party, present);
    for (const Group& group : party) park(m_warp, {group.pc + 1, group.lanes});
  }

  /// Each branch has registers of its own, so the exchange is made in spare ones.
  void exchangeAcrossBranches(std::span<const Group> party, Mask present) {
    const auto& spare = m_code.spareSlots;
    Instruction joint = m_code.instructions[party[0].pc];
    joint.in.assign(spare.begin(), spare.begin() + joint.in.size());
    joint.out.assign(spare.end() - 2, spare.end());
    joint.members = joint.in.back();
    for (const Group& group : party)
      for (size_t i = 0; const Slot slot : m_code.instructions[group.pc].in)
        copyLanes(joint.in[i++], slot, slot, group.lanes, true);
    joint.run(m_registers, joint, present, m_warp);
    for (const Group& group : party)
      for (size_t i = 0; const Slot slot : m_code.instructions[group.pc].out)
        copyLanes(slot, joint.out[i++], slot, group.lanes, joint.taint == Taint::ByHandler);
  }

  void copyLanes(Slot to, Slot from, Slot typed, Mask lanes, bool withDefinedness) {
    const size_t width = m_code.slotWidths[typed / slotBytes];
    if (width == 0) setPredicate(m_registers, to, lanes, m_registers.predicate(from));
    forEachLane(lanes, [&](unsigned lane) {
      std::memcpy(m_registers.base + to + (lane * width), m_registers.base + from + (lane * width), width);
      if (withDefinedness) setDefinedness(m_warp, to, 1U << lane, definednessOf(m_warp, from, lane));
    });
  }

  void reportMask(uint32_t pc, unsigned lane, const std::string& fault) {
    const uint32_t site = m_code.instructions[pc].site;
    m_warp.machine->reporter.report(Problem::WarpMask, m_warp, lane, site, site, [&](Finding& finding) {
      finding.message =
          fmt::format("The mask {:#010x} that {} gives {}. A mask must name exactly the lanes that make the call.",
                      membersOf(pc, lane), threadName(m_warp, m_warp.block->number, m_warp.threadOf(lane)), fault);
    });
  }

  Warp& m_warp;
  const Code& m_code;
  Registers m_registers;
};

}  // namespace

void meetInWarp(Warp& warp, uint32_t pc, Mask lanes) { WarpMeeting(warp).meet(pc, lanes); }
bool unblockWarpCalls(Warp& warp) { return WarpMeeting(warp).unblock(); }

}  // namespace launchlab::sim
