#include "core/sim/checks/hangs.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/text.h"
#include "core/base/units.h"
#include "core/sim/instructions/families.h"
#include "core/sim/place.h"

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
};

class HangProver {
 public:
  HangProver(const Machine& machine, bool seesAllWriters) : m_code(machine.code), m_seesAllWriters(seesAllWriters) {}

  void add(Block& block) {
    std::vector<Future>& futures = m_blocks.emplace_back();
    for (Warp& warp : block.warps) {
      Future& future = futures.emplace_back(Future{.warp = &warp, .changes = std::vector<Mask>(warp.storage.size())});
      for (const Group& group : warp.groups) future.reaches[group.pc] |= group.lanes;
    }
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
    const Mask holds = future.warp->registers().predicate(instruction.guard) ^ instruction.guardFlip;
    const Mask unsure = future.changes[instruction.guard / slotBytes];
    const Mask active = lanes & (holds | unsure);
    reach(future, pc + 1, lanes & (~holds | unsure));
    if (active == 0) return;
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

  Mask lanesChanged(const Future& future, const Instruction& instruction, Mask active) {
    Mask changed = 0;
    for (const Slot slot : instruction.in) changed |= future.changes[slot / slotBytes] & active;
    Mask steady = active & ~changed;
    if (steady == 0 || instruction.out.empty()) return changed;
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
    const bool isInside = region != nullptr && region->holds(address, std::max<uint64_t>(instruction.bytes, 1));
    return {region, isInside ? &region->data[address - region->address] : nullptr};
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
  bool m_grew = false;
};

/// The decoder's own instructions have no line, so take the next that has.
uint32_t siteOf(const Machine& machine, const Group& group) {
  const std::vector<Instruction>& code = machine.code.instructions;
  const auto found = std::find_if(code.begin() + group.pc, code.end(),
                                  [](const Instruction& instruction) { return instruction.site != 0; });
  return found != code.end() ? found->site : 0;
}

}  // namespace

bool loopsForever(Block& block) {
  HangProver prover(*block.warps[0].machine, false);
  prover.add(block);
  return prover.prove().inSomeBlock;
}

Waits endlessWaits(std::span<const std::unique_ptr<Block>> blocks) {
  HangProver prover(*blocks[0]->warps[0].machine, true);
  for (const auto& block : blocks) prover.add(*block);
  return prover.prove();
}

bool reportHang(std::span<const std::unique_ptr<Block>> blocks, const char* reason) {
  Machine& machine = *blocks[0]->warps[0].machine;
  std::map<std::pair<bool, uint32_t>, uint64_t> threads;
  const Warp* example = nullptr;
  Group exampleGroup;
  for (const auto& block : blocks) {
    for (const Warp& warp : block->warps) {
      for (const Group& group : warp.groups) {
        threads[{group.state >= Group::State::AtWarpSync, siteOf(machine, group)}] += std::popcount(group.lanes);
        if (example != nullptr && group.state >= exampleGroup.state) continue;
        example = &warp;
        exampleGroup = group;
      }
    }
  }
  std::vector<std::string> places;
  for (const auto& [place, count] : threads)
    if (places.size() < 4)
      places.push_back(fmt::format("{} {} {}", counted(count, "thread"), place.first ? "waiting on" : "running",
                                   lineOf(*example, place.second)));
  const uint32_t site = siteOf(machine, exampleGroup);
  machine.fault = "CUDA_ERROR_LAUNCH_TIMEOUT";
  machine.reporter.report(
      Problem::Timeout, *example, std::countr_zero(exampleGroup.lanes), site, site, [&](Finding& finding) {
        finding.message = fmt::format("The threads can never finish: {}, with {}.", reason, joined(places, ", "));
      });
  return true;
}

}  // namespace launchlab::sim
