#include <algorithm>
#include <array>

#include "core/sim/decode/decoder.h"
#include "core/sim/decode/paths.h"

namespace launchlab::sim {
namespace {

bool loadsParameter(Code& code, const Instruction& load) {
  if (load.space != Space::Generic || code.kernelParameters.empty()) return false;
  // Only a constant's slot starts with anything in it.
  const Registers initial{reinterpret_cast<char*>(code.initialRegisters.data())};
  const uint64_t constant = initial.lanes<uint64_t>(load.in[0])[0];
  const auto [offset, bytes] = code.kernelParameters.back();
  return constant != 0 && constant + load.offset - code.parameterAddress < offset + bytes;
}

}  // namespace

void markAddressReuse(Code& code) {
  const std::vector<bool> isTarget = jumpTargetsOf(code);
  // The address register behind each footprint. Slot 0 is never one, and footprint 0 is for everything else.
  std::array<Slot, footprintCount> addresses{};
  std::array<Instruction*, footprintCount> latestLoads{};
  size_t assigned = 0;
  for (Instruction& instruction : code.instructions) {
    if (isTarget[instruction.pc]) addresses = {};
    const bool isLoad = instruction.effect == Effect::Loads && instruction.isLoadOrStore;
    instruction.loadsParameter = isLoad && loadsParameter(code, instruction);
    if (isLoad && instruction.guard == 0 && !instruction.loadsParameter) {
      const auto* known = std::find(addresses.begin(), addresses.end(), instruction.in[0]);
      instruction.reusesFootprint = known != addresses.end();
      instruction.footprint =
          instruction.reusesFootprint ? known - addresses.begin() : 1 + (assigned++ % (footprintCount - 1));
      addresses[instruction.footprint] = instruction.in[0];
      if (Instruction* before = std::exchange(latestLoads[instruction.footprint], &instruction);
          instruction.reusesFootprint)
        before->isReused = true;
    }
    for (const Slot written : instruction.out) std::replace(addresses.begin(), addresses.end(), written, Slot{0});
    // Anything that may write memory, or empty the race check's list of deferred reads, ends the run.
    if (!onlyComputes(instruction) && !isLoad) addresses = {};
  }
}

}  // namespace launchlab::sim
