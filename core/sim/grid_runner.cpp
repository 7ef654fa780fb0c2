#include "core/sim/grid_runner.h"

#include <fmt/core.h>

#include "core/base/files.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/sim/barriers.h"
#include "core/sim/calls.h"
#include "core/sim/checks/races.h"
#include "core/sim/warp_runner.h"

namespace launchlab::sim {
namespace {

constexpr uint64_t instructionsPerHeartbeat = 200'000;
constexpr int barriersPerTurn = 64;
constexpr uint64_t idleRoundsPerLook = 16;

class GridRunner {
 public:
  explicit GridRunner(Machine& machine) : m_machine(machine), m_total(machine.blocksToRun) {}

  void run(const std::function<bool(uint64_t)>& heartbeat) {
    m_machine.launchTime = tick(m_machine);
    // A short launch never comes to a heartbeat, however often it is repeated. An estimate has a budget of its own.
    if (m_machine.observer == nullptr && m_total != 0 && !heartbeat(0)) {
      admit();
      return reportTimeout("The time ran out before the last repeat");
    }
    uint64_t nextHeartbeat = instructionsPerHeartbeat;
    while (m_started < m_total || !m_running.empty()) {
      while (m_started < m_total && (m_running.empty() || m_machine.config.cooperative)) admit();
      m_machine.progressed = false;
      for (const auto& block : m_running) giveTurn(*block);
      retire();
      if (m_running.empty()) {
        m_idleRounds = 0;
      } else if (isStuck()) {
        // They may be waiting for a block that was left out.
        if (m_total != volume(m_machine.config.grid) && m_machine.blocksMayWait) return;
        return reportTimeout("The threads can never finish: nothing that they wait for will change");
      }
      if (m_machine.instructionsRun < nextHeartbeat) continue;
      nextHeartbeat = m_machine.instructionsRun + instructionsPerHeartbeat;
      if (heartbeat(m_started - m_running.size()) || (m_started == m_total && m_running.empty())) continue;
      if (m_running.empty()) admit();
      return reportTimeout(fmt::format("The time ran out with {} of {} done", withCommas(m_started - m_running.size()),
                                       counted(m_total, "block")));
    }
  }

 private:
  [[nodiscard]] std::unique_ptr<Block> makeBlock() const {
    auto block = std::make_unique<Block>();
    block->warps.resize(ceilDiv(volume(m_machine.config.block), laneCount));
    for (uint32_t index = 0; Warp & warp : block->warps)
      warp = {
          .machine = &m_machine, .block = block.get(), .index = index++, .storage = m_machine.code.initialRegisters};
    block->shared.reserve(m_machine.code.sharedArrays.size());
    for (const SharedArray& array : m_machine.code.sharedArrays) {
      block->shared.emplace_back(array.name, array.bytes != 0 ? array.bytes : m_machine.config.shared, true);
      block->shared.back().isReserved = array.isReserved;
    }
    return block;
  }

  void admit() {
    if (m_spare.empty()) m_spare.push_back(makeBlock());
    Block& block = *m_running.emplace_back(std::move(m_spare.back()));
    m_spare.pop_back();
    block.turn = m_started++;
    block.number = m_machine.blockNumber(block.turn);
    block.threadsAlive = volume(m_machine.config.block);
    block.arrived = {};
    block.barrierTime = tick(m_machine);
    block.fenceTime = block.acquiredTime = 0;
    for (Region& array : block.shared) {
      std::memset(&array.data[0], 0, array.bytes);
      if (m_machine.checks && !array.isReserved) array.mark(0, array.bytes, neverWritten);
    }
    for (Warp& warp : block.warps) begin(warp);
  }

  void begin(Warp& warp) const {
    const Code& code = m_machine.code;
    warp.alive = allLanes >> (laneCount - std::min(laneCount, warp.block->threadsAlive - warp.threadOf(0)));
    warp.groups = {{code.kernel->entry, warp.alive}};
    warp.undefinedLanes.clear();
    for (const SpecialRegister& special : code.specialRegisters) {
      uint32_t* lanes = warp.registers().lanes<uint32_t>(special.slot);
      if (!special.byLane) std::fill_n(lanes, laneCount, special.value(warp, 0));
      // What differs by lane is the same in every block, and a block's storage is used again.
      for (unsigned lane = 0; lane < laneCount && special.byLane && !warp.hasRunBefore; ++lane)
        lanes[lane] = special.value(warp, lane);
    }
    warp.hasRunBefore = true;
    if (code.usesFrames)
      for (Stack& stack : warp.stacks) resetStack(stack, *code.kernel);
  }

  void giveTurn(Block& block) const {
    bool released = true;
    for (int phase = 0; phase < barriersPerTurn && released && block.threadsAlive != 0; ++phase) {
      released = false;
      const uint64_t before = m_machine.instructionsRun;
      for (Warp& warp : block.warps) {
        runWarp(warp);
        released = releaseBarriers(block) || released;
      }
      if (m_machine.instructionsRun - before > instructionsPerHeartbeat) break;
    }
  }

  void retire() {
    for (auto& block : m_running)
      if (block->threadsAlive == 0) m_spare.push_back(std::move(block));
    std::erase(m_running, nullptr);
  }

  /// True only when it is certain: memory is unchanged and every thread is exactly as it was some rounds ago.
  bool isStuck() {
    m_idleRounds = m_machine.progressed ? 0 : m_idleRounds + 1;
    if (m_idleRounds == 0) m_statesSeen.clear();
    if (m_idleRounds == 0 || m_idleRounds % idleRoundsPerLook != 0) return false;
    std::string state;
    for (const auto& block : m_running) {
      for (const Warp& warp : block->warps) {
        state += contentHash({reinterpret_cast<const char*>(warp.storage.data()), warp.storage.size() * slotBytes});
        for (const Group& group : warp.groups) state += fmt::format("{} {} ", group.pc, group.lanes);
      }
    }
    const bool repeats = !m_statesSeen.insert(contentHash(state)).second;
    // They may be waiting for a block that has not begun. A loop that counts its tries never repeats, so it gets help
    // too.
    const bool hasRoom = m_started < m_total && m_running.size() < m_machine.blocksResident;
    const bool waits = repeats || m_idleRounds % (idleRoundsPerLook * 16) == 0;
    for (size_t more = m_running.size();
         waits && more != 0 && m_started < m_total && m_running.size() < m_machine.blocksResident; --more)
      admit();
    return repeats && !hasRoom;
  }

  void reportTimeout(const std::string& reason) {
    std::map<std::pair<bool, uint32_t>, uint64_t> threads;
    const Warp* example = nullptr;
    Group exampleGroup;
    for (const auto& block : m_running) {
      for (const Warp& warp : block->warps) {
        for (const Group& group : warp.groups) {
          threads[{group.state >= Group::State::AtWarpSync, siteOf(group)}] += std::popcount(group.lanes);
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
    m_machine.fault = "CUDA_ERROR_LAUNCH_TIMEOUT";
    m_machine.reporter.report(
        Problem::Timeout, *example, std::countr_zero(exampleGroup.lanes), siteOf(exampleGroup), siteOf(exampleGroup),
        [&](Finding& finding) { finding.message = fmt::format("{}, with {}.", reason, joined(places, ", ")); });
  }

  /// The decoder's own instructions have no line, so take the next that has.
  [[nodiscard]] uint32_t siteOf(const Group& group) const {
    const std::vector<Instruction>& code = m_machine.code.instructions;
    const auto found = std::find_if(code.begin() + group.pc, code.end(),
                                    [](const Instruction& instruction) { return instruction.site != 0; });
    return found != code.end() ? found->site : 0;
  }

  Machine& m_machine;
  uint64_t m_total;
  uint64_t m_started = 0;
  std::vector<std::unique_ptr<Block>> m_running;
  std::vector<std::unique_ptr<Block>> m_spare;
  uint64_t m_idleRounds = 0;
  std::set<std::string> m_statesSeen;
};

}  // namespace

void runGrid(Machine& machine, const std::function<bool(uint64_t)>& heartbeat) { GridRunner(machine).run(heartbeat); }

}  // namespace launchlab::sim
