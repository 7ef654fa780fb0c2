#include <algorithm>
#include <map>
#include <set>

#include "core/engine/estimate/constants.h"
#include "core/engine/estimate/lowered_kernel.h"
#include "core/engine/estimate/machine_code.h"

namespace launchlab::engine::estimate {
namespace {

/// Numbers of machine instructions.
using Listing = std::vector<uint32_t>;

/// Matches each loop of the PTX, and the code outside them, with what ptxas made of it.
class Fitter {
 public:
  Fitter(LoweredKernel& kernel, const std::vector<MachineInstruction>& code, const std::map<int, uint32_t>& pcOfLine)
      : m_kernel(kernel), m_code(code), m_pcOfLine(pcOfLine), m_regionOf(kernel.operations.size(), outside) {
    const std::vector<std::set<uint32_t>> bodies = loopBodiesOf(kernel.code);
    m_regions.resize(bodies.size() + 1);
    for (size_t loop = bodies.size(); loop-- > 0;)
      for (const uint32_t pc : bodies[loop]) m_regionOf[pc] = loop + 1;
    const uint32_t first = std::ranges::min_element(pcOfLine, {}, [](auto& entry) { return entry.second; })->second;
    const uint32_t last = std::ranges::max_element(pcOfLine, {}, [](auto& entry) { return entry.second; })->second;
    for (uint32_t pc = first; pc <= last; ++pc) m_regions[m_regionOf[pc]].pcs.push_back(pc);
  }

  void fit() {
    if (std::ranges::none_of(m_code, &MachineInstruction::usesLocalMemory)) keepArraysInRegisters();
    predicateShortBranches();
    const std::vector<Listing> listings = listingsByLoop();
    std::vector<size_t> owners{outside};
    for (size_t loop = 1; loop < listings.size(); ++loop) {
      owners.push_back(ownerOf(listings[loop]));
      // An unrolled loop is followed by smaller ones for the remainder.
      Region& region = m_regions[owners.back()];
      if (owners.back() != outside && listings[loop].size() > region.listing.size()) region.listing = listings[loop];
    }
    for (Region& region : m_regions) region.isStillALoop = !region.listing.empty();
    for (size_t loop = 0; loop < listings.size(); ++loop) {
      Region& owner = m_regions[owners[loop]];
      if (loop != 0 && owner.listing != listings[loop]) continue;
      owner.listing.clear();
      for (const uint32_t number : listings[loop]) {
        Region& own = m_regions[regionOf(number)];
        (own.isStillALoop || regionOf(number) == outside ? owner : own).listing.push_back(number);
      }
    }
    for (const Region& region : m_regions)
      if (!region.listing.empty() && !region.pcs.empty()) fitRegion(region);
  }

 private:
  static constexpr size_t outside = 0;

  /// A loop without those inside it, or the code outside all.
  struct Region {
    std::vector<uint32_t> pcs;
    Listing listing;
    bool isStillALoop = false;
  };

  [[nodiscard]] std::optional<uint32_t> pcOf(uint32_t number) const {
    const auto found = m_pcOfLine.find(m_code[number].ptxLine);
    return found != m_pcOfLine.end() ? std::optional(found->second) : std::nullopt;
  }
  [[nodiscard]] size_t regionOf(uint32_t number) const {
    const std::optional<uint32_t> pc = pcOf(number);
    return pc ? m_regionOf[*pc] : outside;
  }
  [[nodiscard]] bool isSpill(uint32_t number) const {
    const std::optional<uint32_t> pc = pcOf(number);
    return m_code[number].frameWords != 0 && !(pc && m_kernel.operations[*pc].isLocal);
  }

  /// ptxas does so with a small array, and then selects among its elements.
  void keepArraysInRegisters() {
    const double selects = std::max(m_kernel.code.kernel->localBytes / 4.0, 1.0);
    for (const auto& [line, pc] : m_pcOfLine)
      if (Operation& operation = m_kernel.operations[pc]; operation.isLocal)
        operation = {.instructions = selects, .busy = selects / 4, .latency = 2 * selects};
  }

  /// Where ptxas guards the instructions instead of jumping over them, loads can be moved up past the place.
  void predicateShortBranches() {
    constexpr uint32_t longestGuarded = 24;
    std::set<uint32_t> kept;
    for (uint32_t number = 0; number < m_code.size(); ++number)
      if (const std::optional<uint32_t> pc = pcOf(number); pc && m_code[number].branches)
        kept.insert({*pc - 1, *pc, *pc + 1});
    for (const auto& [line, pc] : m_pcOfLine)
      if (const sim::Instruction& branch = m_kernel.code.instructions[pc];
          branch.flow == sim::Flow::Branch && branch.offset - pc <= longestGuarded && !kept.contains(pc))
        m_kernel.operations[pc].foldAway();
  }

  /// The first has the code outside all loops. Each other has a loop's, without those inside it.
  [[nodiscard]] std::vector<Listing> listingsByLoop() const {
    std::map<uint32_t, uint32_t> ends;
    for (uint32_t number = 0; number < m_code.size(); ++number)
      if (const std::optional<uint32_t> start = m_code[number].loopStart) ends[*start] = number;
    std::vector<size_t> loopOf(m_code.size(), 0);
    for (size_t loop = 0; const auto& [start, end] : ends) std::fill(&loopOf[start], &loopOf[end] + 1, ++loop);
    std::vector<Listing> listings(ends.size() + 1);
    for (uint32_t number = 0; number < m_code.size(); ++number) listings[loopOf[number]].push_back(number);
    return listings;
  }

  /// That of the branch which closes the loop, or else the one that most of it came from.
  [[nodiscard]] size_t ownerOf(const Listing& listing) const {
    if (listing.empty()) return outside;
    const auto branch = std::ranges::find_if(listing.rbegin(), listing.rend(),
                                             [&](uint32_t number) { return m_code[number].loopStart.has_value(); });
    if (branch != listing.rend() && regionOf(*branch) != outside) return regionOf(*branch);
    std::vector<size_t> counts(m_regions.size());
    for (const uint32_t number : listing) ++counts[regionOf(number)];
    return std::ranges::max_element(counts) - counts.begin();
  }

  /// How many times ptxas copied the region, going by the statements that become one instruction.
  [[nodiscard]] uint32_t copiesOf(const Region& region) const {
    std::map<std::pair<uint32_t, uint16_t>, uint32_t> counts;
    for (const uint32_t number : region.listing)
      if (const std::optional<uint32_t> pc = pcOf(number); pc && !isSpill(number) &&
                                                           &m_regions[m_regionOf[*pc]] == &region &&
                                                           m_kernel.operations[*pc].instructions == 1)
        ++counts[{*pc, m_code[number].opcode}];
    std::vector<uint32_t> votes;
    for (const auto& [statement, count] : counts) votes.insert(votes.end(), count, count);
    std::ranges::sort(votes);
    return votes.empty() ? 1 : votes[votes.size() / 2];
  }

  void fitRegion(const Region& region) {
    const uint32_t copies = &region == m_regions.data() ? 1 : copiesOf(region);
    const auto spills = std::ranges::count_if(region.listing, [&](uint32_t number) { return isSpill(number); });
    const double real = static_cast<double>(std::ssize(region.listing) - spills) / copies;
    double guessed = 0;
    for (const uint32_t pc : region.pcs) guessed += m_kernel.operations[pc].instructions;
    const double scale =
        std::clamp(real / std::max(guessed, 1.0), constants::leastInstructionScale, constants::mostInstructionScale);
    for (const uint32_t pc : region.pcs) {
      Operation& operation = m_kernel.operations[pc];
      operation.issues = operation.instructions * scale;
      if (operation.pipe == Integer) operation.busy *= std::min(scale, 1.0);
      const sim::Instruction& instruction = m_kernel.code.instructions[pc];
      if (instruction.flow == sim::Flow::Branch && instruction.offset <= pc) operation.unrolled = copies;
    }
    addSpills(region, copies);
  }

  void addSpills(const Region& region, uint32_t copies) {
    Listing spills;
    std::ranges::copy_if(region.listing, std::back_inserter(spills), [&](uint32_t number) { return isSpill(number); });
    // Most recently used first. A loop is gone through twice, so that it meets what its last turn left.
    std::vector<uint32_t> recent;
    for (int turn = region.isStillALoop ? 0 : 1; turn < 2; ++turn) {
      for (const uint32_t number : spills) {
        const MachineInstruction& spill = m_code[number];
        const auto found = std::ranges::find(recent, spill.frameOffset);
        const auto since =
            found != recent.end() ? std::optional<uint32_t>(found - recent.begin() + spill.frameWords) : std::nullopt;
        for (uint32_t word = spill.frameWords; word-- > 0;) {
          std::erase(recent, spill.frameOffset + (4 * word));
          recent.insert(recent.begin(), spill.frameOffset + (4 * word));
        }
        if (turn == 0) continue;
        const uint32_t pc = pcOf(number).value_or(region.pcs[0]);
        Operation& operation = m_kernel.operations[&m_regions[m_regionOf[pc]] == &region ? pc : region.pcs[0]];
        if (operation.spills == 0) {
          operation.spills = m_kernel.spills.size();
          m_kernel.spills.emplace_back();
        }
        m_kernel.spills[operation.spills].push_back({1.0 / copies, spill.frameWords, spill.stores, since});
      }
    }
    // What a loop uses again and again counts over what the code around it uses once.
    const std::pair weight(region.isStillALoop, recent.size());
    if (recent.empty() || weight < m_heaviest) return;
    m_heaviest = weight;
    m_kernel.spilledWords = recent.size();
    const auto stores = std::ranges::count_if(spills, [&](uint32_t number) { return m_code[number].stores; });
    m_kernel.rewrittenShare = std::min(2 * static_cast<double>(stores) / static_cast<double>(spills.size()), 1.0);
  }

  LoweredKernel& m_kernel;
  const std::vector<MachineInstruction>& m_code;
  const std::map<int, uint32_t>& m_pcOfLine;
  std::vector<size_t> m_regionOf;
  std::vector<Region> m_regions;
  std::pair<bool, size_t> m_heaviest;
};

}  // namespace

void fitToMachineCode(LoweredKernel& kernel, const std::string& cubin, const std::map<int, uint32_t>& pcOfLine) {
  const std::vector<MachineInstruction> code = readMachineCode(cubin, kernel.code.symbol);
  if (!code.empty() && !pcOfLine.empty()) Fitter(kernel, code, pcOfLine).fit();
}

}  // namespace launchlab::engine::estimate
