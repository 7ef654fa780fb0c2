#include "core/sim/instructions/matrix/early_sums.h"

#include <algorithm>
#include <ranges>
#include <set>
#include <span>

namespace launchlab::sim::matrix {
namespace {

bool goesStraightOn(const Instruction& instruction) {
  const Flow flow = instruction.flow;
  return flow == Flow::Next || flow == Flow::BlockBarrier || flow == Flow::WarpSync || flow == Flow::Wait;
}

/// One that the wait ends, and a later one with the same accumulators that it does not.
std::pair<const Instruction*, const Instruction*> endedAndPending(const Code& code, const Instruction& wait) {
  std::vector<const Instruction*> pending;
  uint64_t commits = 0;
  uint64_t inFlightBefore = UINT64_MAX;
  for (const Instruction& earlier : std::views::reverse(std::span(code.instructions).first(wait.pc))) {
    if (!goesStraightOn(earlier)) break;
    const WgmmaStep step = wgmmaStepOf(earlier);
    if (step != WgmmaStep::None && earlier.guard != 0) break;
    if (step == WgmmaStep::Waits) inFlightBefore = std::min(inFlightBefore, commits + earlier.offset);
    if (step == WgmmaStep::Commits && ++commits > inFlightBefore) break;
    if (step != WgmmaStep::Multiplies || commits == 0) continue;
    if (commits <= wait.offset) {
      pending.push_back(&earlier);
      continue;
    }
    for (const Instruction* later : pending)
      if (later->out[0] == earlier.out[0]) return {&earlier, later};
  }
  return {};
}

const Instruction* firstUse(const Code& code, const Instruction& wait, const Instruction& wgmma) {
  std::set<Slot> sums(wgmma.out.begin(), wgmma.out.end());
  for (const Instruction& next : std::span(code.instructions).subspan(wait.pc + 1)) {
    if (!goesStraightOn(next) || wgmmaStepOf(next) != WgmmaStep::None) break;
    if (std::ranges::none_of(next.in, [&](Slot slot) { return sums.contains(slot); })) continue;
    // A copy is not there in the machine code.
    if (!onlyComputes(next) || next.in.size() != 1) return &next;
    sums.insert(next.out[0]);
  }
  return nullptr;
}

}  // namespace

std::optional<EarlyUse> unrepairedUseAfter(const Code& code, const Instruction& wait) {
  if (wait.offset == 0) return std::nullopt;
  const auto [ended, pending] = endedAndPending(code, wait);
  const Instruction* use = pending != nullptr ? firstUse(code, wait, *pending) : nullptr;
  if (use == nullptr) return std::nullopt;
  const auto loopsOver = [first = ended->pc](const Instruction& later) {
    return later.flow == Flow::Branch && later.offset <= first;
  };
  if (std::ranges::any_of(std::span(code.instructions).subspan(use->pc), loopsOver)) return std::nullopt;
  return EarlyUse{use, pending};
}

}  // namespace launchlab::sim::matrix
