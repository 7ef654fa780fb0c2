#include <fmt/core.h>

#include <algorithm>

#include "core/base/text.h"
#include "core/base/units.h"
#include "core/sim/checks/hangs.h"
#include "core/sim/checks/stalls.h"

namespace launchlab::sim {
namespace {

/// The decoder's own instructions have no line, so take the next that has.
uint32_t siteOf(const Machine& machine, const Group& group) {
  const std::vector<Instruction>& code = machine.code.instructions;
  const auto found = std::find_if(code.begin() + group.pc, code.end(),
                                  [](const Instruction& instruction) { return instruction.site != 0; });
  return found != code.end() ? found->site : 0;
}

struct Culprit {
  const Warp* warp = nullptr;
  Group group;
  Stall stall;

  /// Threads that run hold up those that wait, and a wait that can tell what it lacks says more than a barrier.
  [[nodiscard]] std::tuple<bool, int, int> blame() const {
    return {group.state < Group::State::AtWarpSync, stall.rank, -static_cast<int>(group.state)};
  }
};

}  // namespace

bool reportHang(std::span<const std::unique_ptr<Block>> blocks, const char* reason) {
  Machine& machine = *blocks[0]->warps[0].machine;
  std::map<std::pair<bool, uint32_t>, uint64_t> threads;
  Culprit worst;
  for (const auto& block : blocks) {
    for (Warp& warp : block->warps) {
      for (const Group& group : warp.groups) {
        threads[{group.state >= Group::State::AtWarpSync, siteOf(machine, group)}] += std::popcount(group.lanes);
        Culprit culprit{&warp, group, group.state == Group::State::AtWait ? stallOf(warp, group) : Stall{}};
        if (worst.warp == nullptr || culprit.blame() > worst.blame()) worst = std::move(culprit);
      }
    }
  }
  std::vector<std::string> places;
  for (const auto& [place, count] : threads)
    if (places.size() < 4)
      places.push_back(fmt::format("{} {} {}", counted(count, "thread"), place.first ? "waiting on" : "running",
                                   lineOf(*worst.warp, place.second)));
  const uint32_t site = siteOf(machine, worst.group);
  if (worst.group.state >= Group::State::AtWarpSync) reason = "nothing that they wait for will change";
  machine.fault = "CUDA_ERROR_LAUNCH_TIMEOUT";
  machine.reporter.report(
      Problem::Timeout, *worst.warp, std::countr_zero(worst.group.lanes), site, site, [&](Finding& finding) {
        finding.message = fmt::format("The threads can never finish: {}, with {}.", reason, joined(places, ", "));
        if (worst.stall.rank != 0) finding.message += fmt::format(" {}.", worst.stall.reason);
      });
  return true;
}

}  // namespace launchlab::sim
