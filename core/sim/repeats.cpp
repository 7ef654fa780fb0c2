#include "core/sim/repeats.h"

#include <algorithm>
#include <bit>

#include "core/base/files.h"

namespace launchlab::sim {
namespace {

constexpr size_t mostRepeatsKnown = 4096;
constexpr uint64_t mostBytesHeld = 512 << 20;
/// Hashing this much takes about as long as a warp's instruction.
constexpr uint64_t bytesPerInstruction = 128;
constexpr uint64_t bytesAlwaysStudied = 4096;

/// Empty when all of them are defined.
std::vector<Definedness> statesIn(const Region& region, const ByteRange& range) {
  if (region.undefinedBytes == 0) return {};
  std::vector<Definedness> states(range.bytes());
  for (size_t i = 0; i < states.size(); ++i) states[i] = region.stateAt(range.begin + i);
  if (std::ranges::all_of(states, [](Definedness state) { return state == defined; })) return {};
  return states;
}

std::string_view bytesIn(const Region& region, const ByteRange& range) {
  return range.isEmpty() ? std::string_view() : std::string_view(&region.data[range.begin], range.bytes());
}

std::string hashOf(const Region& region, const ByteRange& range) {
  const std::vector<Definedness> states = statesIn(region, range);
  return contentHash(bytesIn(region, range)) +
         contentHash({reinterpret_cast<const char*>(states.data()), states.size() * sizeof(Definedness)});
}

Region* regionNumbered(GlobalMemory& memory, uint64_t address, uint64_t number) {
  Region* region = memory.near(address);
  return region != nullptr && region->number == number && !region->isIncomplete ? region : nullptr;
}

}  // namespace

uint64_t Repeats::Entry::bytesHeld() const {
  uint64_t held = outcome.printed.size() + (outcome.costs.size() * sizeof(LineCost));
  for (const Part& part : parts) held += sizeof part + part.bytes.size() + (part.states.size() * sizeof(Definedness));
  return held;
}

Repeats::Match Repeats::matchOf(const Part& part, const Region* region) {
  if (region == nullptr) return Match::No;
  if (part.isSteady && part.version == region->version && !region->data.isBorrowed()) return Match::AsLeft;
  if (part.input.empty() || hashOf(*region, part.use.input()) != part.input) return Match::No;
  // The output counts too, because the launch may leave gaps in it.
  const std::string output = hashOf(*region, part.use.output());
  if (output == part.outputAfter) return Match::AsLeft;
  return output == part.outputBefore ? Match::AsFound : Match::No;
}

void Repeats::restore(const Part& part, Region& region) {
  const uint64_t begin = part.use.output().begin;
  part.bytes.copy(&region.data[begin], part.bytes.size());
  region.mark(begin, part.bytes.size(), defined);
  for (auto run = part.states.begin(); run != part.states.end();) {
    const auto end = std::find_if(run, part.states.end(), [&](Definedness state) { return state != *run; });
    region.mark(begin + (run - part.states.begin()), end - run, *run);
    run = end;
  }
}

const Repeats::Outcome* Repeats::replay(const std::string& identity, GlobalMemory& memory) {
  const auto found = m_entries.find(identity);
  if (found == m_entries.end()) return nullptr;
  Entry& entry = found->second;
  // A study that was never finished has only half its hashes.
  if (entry.isBeingStudied) {
    m_bytesHeld -= entry.bytesHeld();
    m_entries.erase(found);
    return nullptr;
  }
  std::vector<Match> matches;
  for (const Part& part : entry.parts) {
    matches.push_back(matchOf(part, regionNumbered(memory, part.address, part.number)));
    if (matches.back() != Match::No) continue;
    if (std::has_single_bit(++entry.misses)) study(entry, memory);
    return nullptr;
  }
  entry.misses = 0;
  memory.beginLaunch({});
  for (size_t i = 0; Part & part : entry.parts) {
    Region& region = *memory.near(part.address);
    if (matches[i++] == Match::AsFound) restore(part, region);
    region.use = part.use;
    part.version = region.version;
  }
  return &entry.outcome;
}

void Repeats::study(Entry& entry, GlobalMemory& memory) {
  uint64_t bytes = 0;
  for (const Part& part : entry.parts) {
    if (regionNumbered(memory, part.address, part.number) == nullptr) return;
    bytes += part.use.input().bytes() + part.use.output().bytes();
  }
  if (bytes > std::min(bytesAlwaysStudied + (entry.outcome.instructions * bytesPerInstruction), mostBytesHeld)) return;
  for (Part& part : entry.parts) {
    const Region& region = *memory.near(part.address);
    part.input = hashOf(region, part.use.input());
    part.outputBefore = hashOf(region, part.use.output());
  }
  entry.isBeingStudied = true;
}

void Repeats::finishStudy(Part& part, const Part& before, const Region& region) {
  part.input = before.input;
  part.outputBefore = before.outputBefore;
  part.outputAfter = hashOf(region, part.use.output());
  if (part.outputAfter == part.outputBefore) {
    part.isSteady = true;
    return;
  }
  part.bytes = bytesIn(region, part.use.output());
  part.states = statesIn(region, part.use.output());
}

void Repeats::learn(const std::string& identity, const Machine& machine, std::string printed) {
  Entry before;
  if (const auto node = m_entries.extract(identity)) before = std::move(node.mapped());
  m_bytesHeld -= before.bytesHeld();
  // The heap, children and clocks have state besides the regions' bytes.
  const auto isHeapInUse = [](const Region& region) { return region.blockBytes != 0 && !region.use.all().isEmpty(); };
  const Code& code = machine.code;
  if (code.usesHeap || code.usesRuntime || code.clockSite || std::ranges::any_of(machine.memory.regions(), isHeapInUse))
    return;
  Entry entry{.outcome = {machine.instructionsRun, machine.costs, std::move(printed)}, .misses = before.misses};
  auto earlier = before.parts.begin();
  for (const Region& region : machine.memory.regions()) {
    if (region.use.all().isEmpty() || region.holdsParameters || region.address == machine.gridWorkspace) continue;
    Part& part = entry.parts.emplace_back(Part{region.address, region.number, region.use, region.version,
                                               !region.use.input().meets(region.use.output())});
    while (earlier != before.parts.end() && earlier->address < region.address) ++earlier;
    if (before.isBeingStudied && earlier != before.parts.end() && earlier->number == part.number &&
        earlier->use == part.use)
      finishStudy(part, *earlier, region);
  }
  if (m_entries.size() >= mostRepeatsKnown || m_bytesHeld + entry.bytesHeld() > mostBytesHeld) {
    m_entries.clear();
    m_bytesHeld = 0;
  }
  m_bytesHeld += entry.bytesHeld();
  m_entries.emplace(identity, std::move(entry));
}

}  // namespace launchlab::sim
