#include "core/sim/checks/hangs.h"

#include <algorithm>

#include "core/sim/instructions/families.h"
#include "core/sim/place.h"
#include "core/sim/waits.h"

namespace launchlab::sim {
namespace {

/// All that one warp may still do. It only ever grows.
struct Future {
  Warp* warp = nullptr;
  /// Lanes: by instruction, those that may come to it; by slot, those whose value may change.
  std::map<uint32_t, Mask> reaches;
  std::vector<Mask> changes;
  Mask mayEnd = 0;
  Mask mayArrive = 0;
  /// Lanes that are asleep until something stirs: those that cannot move at all, and by instruction those that may
  /// give up and come back.
  Mask held = 0;
  std::map<uint32_t, Mask> testing;
};

class HangProver {
 public:
  HangProver(const Machine& machine, bool seesAllWriters) : m_code(machine.code), m_seesAllWriters(seesAllWriters) {}

  void add(Block& block) {
    std::vector<Future>& futures = m_blocks.emplace_back();
    for (Warp& warp : block.warps) {
      Future& future = futures.emplace_back(Future{.warp = &warp, .changes = std::vector<Mask>(warp.storage.size())});
      const bool waits = std::ranges::count(warp.groups, Group::State::AtWait, &Group::state) != 0;
      for (const Group& group : warp.groups) {
        future.reaches[group.pc] |= group.lanes;
        if (group.state == Group::State::AtWait && mayGiveUp(m_code.instructions[group.pc]))
          future.testing[group.pc] |= group.lanes;
        else if (group.state >= (waits ? Group::State::AtWarpSync : Group::State::AtBarrier))
          future.held |= group.lanes;
        else
          m_allSleep = false;
      }
    }
    m_stirs = m_stirs || mayResume(block);
  }

  Waits prove() {
    Waits waits;
    do {
      waits = {};
      m_grew = false;
      for (std::vector<Future>& block : m_blocks) {
        const bool barriersOpen = std::ranges::all_of(
            block, [](const Future& future) { return (future.warp->alive & ~future.mayEnd & ~future.mayArrive) == 0; });
        bool isStuck = false;
        for (Future& future : block) {
          for (const auto& [pc, lanes] : future.reaches) follow(future, pc, lanes, barriersOpen);
          isStuck = isStuck || (future.warp->alive & ~future.mayEnd) != 0;
        }
        waits = {waits.inSomeBlock || isStuck, waits.inEveryBlock && isStuck};
      }
    } while (m_grew && waits.inSomeBlock);
    return waits;
  }

 private:
  void grow(Mask& known, Mask lanes) {
    m_grew = m_grew || (lanes & ~known) != 0;
    known |= lanes;
  }

  void reach(Future& future, uint64_t pc, Mask lanes) {
    if (lanes != 0) grow(future.reaches[pc], lanes);
  }

  void follow(Future& future, uint32_t pc, Mask lanes, bool barriersOpen) {
    const Instruction& instruction = m_code.instructions[pc];
    if (!m_stirs) lanes &= ~future.held;
    const Mask holds = future.warp->registers().predicate(instruction.guard) ^ instruction.guardFlip;
    const Mask unsure = future.changes[instruction.guard / slotBytes];
    const Mask active = lanes & (holds | unsure);
    reach(future, pc + 1, lanes & (~holds | unsure));
    if (active == 0) return;
    // A trap that sleeping threads can reach only by giving up is their own watchdog, and not an end to their wait.
    if (m_allSleep && !m_stirs && instruction.flow == Flow::Exit && instruction.run != doNothing) return;
    if (mayWake(instruction)) m_grew = !std::exchange(m_stirs, true) || m_grew;
    switch (instruction.flow) {
      case Flow::Branch: return reach(future, instruction.offset, active);
      case Flow::JumpTable:
        for (const uint32_t target : m_code.jumpTables[instruction.flags]) reach(future, target, active);
        return;
      case Flow::Call:
      case Flow::Return: noteWildWrite(); [[fallthrough]];  // calls are not followed, so anything may come of them
      case Flow::Exit: return grow(future.mayEnd, active);
      case Flow::BlockBarrier:
        grow(future.mayArrive, active);
        if (!barriersOpen && (instruction.flags & WholeBlock) != 0) return;
        break;
      default: break;
    }
    if (instruction.effect == Effect::Refuses) return grow(future.mayEnd, active);
    const Mask changed = lanesChanged(future, instruction, active);
    // An atomic that only polls changes neither its result nor memory.
    const Mask writers = instruction.effect == Effect::Atomic && !instruction.out.empty() ? changed : active;
    if (writesMemory(instruction) && writers != 0) noteWrites(future, instruction, writers);
    for (const Slot slot : instruction.out) grow(future.changes[slot / slotBytes], changed);
    reach(future, pc + 1, active);
  }

  static bool mayWake(const Instruction& instruction) {
    const Flow flow = instruction.flow;
    if (flow != Flow::Next) return flow != Flow::Branch && flow != Flow::JumpTable && flow != Flow::Wait;
    return instruction.effect >= Effect::CopiesAsync && instruction.effect != Effect::AsksTheWarp;
  }

  Mask lanesChanged(const Future& future, const Instruction& instruction, Mask active) {
    Mask changed = 0;
    for (const Slot slot : instruction.in) changed |= future.changes[slot / slotBytes] & active;
    Mask steady = active & ~changed;
    if (steady == 0 || instruction.out.empty()) return changed;
    if (const auto failed = future.testing.find(instruction.pc); failed != future.testing.end() && !m_stirs)
      return active & ~(steady & failed->second);
    if (instruction.effect == Effect::Loads || instruction.effect == Effect::Atomic) {
      forEachLane(steady, [&](unsigned lane) { changed |= Mask{!loadsTheSame(future, instruction, lane)} << lane; });
      return changed;
    }
    return onlyComputes(instruction) ? changed | lanesThatDiffer(*future.warp, instruction, steady) : active;
  }

  /// Runs the instruction, and takes its results back.
  [[nodiscard]] Mask lanesThatDiffer(Warp& warp, const Instruction& instruction, Mask lanes) const {
    const Registers registers = warp.registers();
    std::vector<std::array<char, 2 * slotBytes>> before(instruction.out.size());
    const auto widthOf = [&](Slot slot) { return m_code.slotWidths[slot / slotBytes]; };
    const auto bytesOf = [&](Slot slot) { return std::max<size_t>(widthOf(slot), 4) * laneCount; };
    for (size_t i = 0; const Slot slot : instruction.out)
      std::memcpy(before[i++].data(), registers.base + slot, bytesOf(slot));
    (instruction.afterChecks != nullptr ? instruction.afterChecks : instruction.run)(registers, instruction, lanes,
                                                                                     warp);
    Mask differ = 0;
    for (size_t i = 0; const Slot slot : instruction.out) {
      char* old = before[i++].data();
      const size_t width = widthOf(slot);
      if (width == 0) differ |= registers.predicate(slot) ^ Registers { old }.predicate(0);
      forEachLane(lanes, [&](unsigned lane) {
        differ |= Mask{std::memcmp(old + (lane * width), registers.base + slot + (lane * width), width) != 0} << lane;
      });
      std::memcpy(registers.base + slot, old, bytesOf(slot));
    }
    return differ & lanes;
  }

  /// The bytes that a lane's access starts at; null outside every array.
  static std::pair<const Region*, const char*> target(Warp& warp, const Instruction& instruction, unsigned lane) {
    const uint64_t address = addressOf(warp.registers(), instruction, lane);
    const Region* region = regionNear(warp, address);
    if (region == nullptr) return {};
    const auto offset = static_cast<uint64_t>(offsetIn(*region, address));
    const bool isInside = region->holds(region->address + offset, std::max<uint64_t>(instruction.bytes, 1));
    return {region, isInside ? &region->data[offset] : nullptr};
  }

  [[nodiscard]] bool loadsTheSame(const Future& future, const Instruction& instruction, unsigned lane) const {
    const auto [region, data] = target(*future.warp, instruction, lane);
    if (data == nullptr || region->isIncomplete) return false;
    if (!region->readOnly && !region->onlyRead) {
      const auto written = m_written.lower_bound(data);
      if (m_writesAnywhere || !(region->isShared || m_seesAllWriters) ||
          (written != m_written.end() && *written < data + instruction.bytes))
        return false;
    }
    const size_t each = instruction.bytes / instruction.out.size();
    for (size_t i = 0; const Slot slot : instruction.out) {
      const char* held = future.warp->registers().base + slot + (lane * std::max<size_t>(each, 4));
      if (std::memcmp(held, data + (each * i++), each) != 0) return false;
    }
    return instruction.effect == Effect::Loads ||
           leavesUnchanged(future.warp->registers(), instruction, lane, data, region->isShared);
  }

  void noteWrites(const Future& future, const Instruction& instruction, Mask active) {
    if (m_writesAnywhere) return;
    if (instruction.bytes == 0 || (future.changes[instruction.in[0] / slotBytes] & active) != 0) return noteWildWrite();
    forEachLane(active, [&](unsigned lane) {
      const char* data = target(*future.warp, instruction, lane).second;
      for (size_t i = 0; data != nullptr && i < instruction.bytes; ++i)
        m_grew = m_written.insert(data + i).second || m_grew;
    });
  }

  void noteWildWrite() { m_grew = !std::exchange(m_writesAnywhere, true) || m_grew; }

  const Code& m_code;
  bool m_seesAllWriters;
  std::vector<std::vector<Future>> m_blocks;
  std::set<const char*> m_written;
  bool m_writesAnywhere = false;
  /// A thread may yet do something that ends another's wait.
  bool m_stirs = false;
  bool m_allSleep = true;
  bool m_grew = false;
};

}  // namespace

bool loopsForever(std::span<const std::unique_ptr<Block>> cluster) {
  HangProver prover(*cluster[0]->warps[0].machine, false);
  for (const auto& block : cluster) prover.add(*block);
  return prover.prove().inSomeBlock;
}

Waits endlessWaits(std::span<const std::unique_ptr<Block>> blocks) {
  HangProver prover(*blocks[0]->warps[0].machine, true);
  for (const auto& block : blocks) prover.add(*block);
  return prover.prove();
}

}  // namespace launchlab::sim
