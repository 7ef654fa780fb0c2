#include <algorithm>
#include <array>
#include <set>

#include "core/sim/decode/decoder.h"

namespace launchlab::sim {

void markAddressReuse(Code& code) {
  std::set<uint64_t> targets;
  for (const Instruction& instruction : code.instructions)
    if (instruction.flow == Flow::Branch) targets.insert(instruction.offset);
  for (const std::vector<uint32_t>& table : code.jumpTables) targets.insert(table.begin(), table.end());

  // The address register behind each footprint. Slot 0 is never one, and footprint 0 is for everything else.
  std::array<Slot, footprintCount> addresses{};
  size_t assigned = 0;
  for (uint64_t pc = 0; Instruction & instruction : code.instructions) {
    if (targets.contains(pc++)) addresses = {};
    const bool isLoad = instruction.effect == Effect::Loads;
    if (isLoad && instruction.guard == 0) {
      const auto* known = std::find(addresses.begin(), addresses.end(), instruction.in[0]);
      instruction.reusesFootprint = known != addresses.end();
      instruction.footprint =
          instruction.reusesFootprint ? known - addresses.begin() : 1 + (assigned++ % (footprintCount - 1));
      addresses[instruction.footprint] = instruction.in[0];
    }
    for (const Slot written : instruction.out) std::replace(addresses.begin(), addresses.end(), written, Slot{0});
    // Anything that may write memory, or empty the race check's list of deferred reads, ends the run.
    if (!onlyComputes(instruction) && !isLoad) addresses = {};
  }
}

}  // namespace launchlab::sim
