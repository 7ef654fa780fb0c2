#include "core/sim/checks/reporter.h"

#include <fmt/format.h>
#include <span>

#include "core/base/memory_units.h"
#include "core/base/units.h"
#include "core/sim/device/device_runtime.h"
#include "core/sim/machine.h"

namespace launchlab::sim {
namespace {

std::string coordinatesText(uint64_t number, const Dim3& size) {
  const Dim3 place = coordinatesOf(number, size);
  return axesUsed(size) == 1 ? std::to_string(number)
                             : fmt::format("({})", fmt::join(std::span(place).first(axesUsed(size)), ", "));
}

FindingKind kindOf(Problem problem) {
  switch (problem) {
    case Problem::Padding: return FindingKind::Pitch;
    case Problem::FullHeap:
    case Problem::Refused: return FindingKind::Refused;
    case Problem::ClockRead: return FindingKind::RoughEstimate;
    case Problem::Misaligned: return FindingKind::Misaligned;
    case Problem::OutOfBounds: return FindingKind::OutOfBounds;
    case Problem::BarrierDivergence: return FindingKind::BarrierDivergence;
    case Problem::WarpMask: return FindingKind::WarpMask;
    case Problem::UnreadyBarrier:
    case Problem::Uninitialized: return FindingKind::UninitializedRead;
    case Problem::GlobalRace:
    case Problem::SameValueGlobalRace: return FindingKind::GlobalRace;
    case Problem::Assert: return FindingKind::Assert;
    case Problem::BadCopy:
    case Problem::BarrierMisuse:
    case Problem::Trap: return FindingKind::DeviceFault;
    case Problem::UnbegunChild:
    case Problem::Timeout: return FindingKind::Timeout;
    case Problem::PeerNotBegun:
    case Problem::SharedRace:
    case Problem::CopyOverItself:
    case Problem::PeerEnded:
    case Problem::SameValueSharedRace:
    case Problem::ProxyFence:
    case Problem::LateArrival: break;
  }
  return FindingKind::SharedRace;
}

}  // namespace

std::string lineOf(const Warp& warp, uint32_t site) {
  const std::vector<Site>& sites = warp.machine->code.sites;
  return site != 0 && site < sites.size() ? fmt::format("line {}", sites[site].line) : "a line of a library";
}

uint32_t callingSite(const Warp& warp, unsigned lane) {
  const std::vector<Frame>& frames = warp.stacks[lane].frames;
  for (size_t depth = frames.size(); depth-- > 1;)
    if (const uint32_t site = warp.machine->code.instructions[frames[depth].callPc].site; site != 0) return site;
  return 0;
}

std::string threadName(const Warp& warp, uint64_t block, uint64_t thread) {
  const Machine& machine = *warp.machine;
  return threadName(machine.config, block, thread) +
         (machine.origin ? " of the child " + kernelName(machine.code) : "");
}

std::string threadName(const LaunchConfig& config, uint64_t block, uint64_t thread) {
  return fmt::format("thread {} of block {}", coordinatesText(thread, config.block),
                     coordinatesText(block, config.grid));
}

std::string elementName(const std::string& array, int64_t offset, uint64_t elementBytes) {
  return fmt::format("{}[{}]", array, unitOf(offset, std::max<int64_t>(elementBytes, 1)));
}

Finding Reporter::locate(Problem problem, const Warp& warp, unsigned lane, uint32_t site, uint32_t otherSite) const {
  const Machine& machine = *warp.machine;
  Finding finding{kindOf(problem), problem >= Problem::SameValueSharedRace ? Severity::Warning : Severity::Error};
  if (m_launch >= 0) finding.launch = m_launch;
  if (onFinding) onFinding(finding.kind, warp, lane);
  if (site == 0) site = callingSite(warp, lane);
  finding.file = machine.code.sites.at(site).file;
  if (site != 0) finding.line = machine.code.sites[site].line;
  if (otherSite != site && otherSite != 0) finding.otherLine = machine.code.sites.at(otherSite).line;
  finding.block = coordinatesOf(warp.block->number, machine.config.grid);
  finding.thread = coordinatesOf(warp.threadOf(lane), machine.config.block);
  // These are shown in the host's launch.
  if (const std::optional<ChildOrigin>& origin = machine.origin) {
    finding.block = coordinatesOf(origin->block, origin->config.grid);
    finding.thread = coordinatesOf(origin->thread, origin->config.block);
  }
  return finding;
}

bool Reporter::runsSideBySide(const Warp& warp) { return warp.machine->claims != nullptr; }

void Reporter::add(Problem problem, uint32_t site, uint32_t otherSite, Finding finding) {
  finding.count = std::max<uint64_t>(finding.count, 1);
  const auto [entry, isNew] =
      m_findings.try_emplace({m_launch, problem, std::min(site, otherSite), std::max(site, otherSite)}, finding, 0);
  if (!isNew) entry->second.first.count += finding.count;
}

void Reporter::advise(Problem problem, const Code& code, uint32_t site, std::string message) {
  Finding finding{.kind = kindOf(problem),
                  .severity = Severity::Advice,
                  .message = std::move(message),
                  .file = code.sites[site].file,
                  .count = 1};
  if (m_launch >= 0) finding.launch = m_launch;
  if (site != 0) finding.line = code.sites[site].line;
  m_findings.try_emplace({m_launch, problem, site, site}, std::move(finding), 0);
}

Definedness Reporter::standIn(Problem problem, uint32_t site) const {
  const auto same = std::find_if(m_suspects.rbegin(), m_suspects.rend(), [&](const auto& suspect) {
    return std::get<1>(suspect.first) == problem && std::get<2>(suspect.first) == site;
  });
  return same == m_suspects.rend() ? UINT16_MAX : static_cast<Definedness>(m_suspects.rend() - same - 1 + firstNamed);
}

void Reporter::convict(Definedness suspect, uint64_t times, const std::function<std::string()>& use,
                       Severity severity) {
  if (suspect == unknown) throw Misled{};
  if (suspect == unnamedSuspect) throw NotIndependent{};
  const auto& [key, suspicion] = m_suspects.at(suspect - firstNamed);
  const auto [entry, isNew] = m_findings.try_emplace(key);
  Finding& finding = entry->second.first;
  if (isNew || severity < finding.severity) {
    finding = suspicion;
    finding.severity = severity;
    finding.message += fmt::format(" The value {}.", use());
  }
  if (severity == finding.severity) finding.count += times;
}

Findings Reporter::take(GlobalMemory& memory, const std::set<std::string>& comparedBuffers) {
  for (const Region& region : memory.regions()) {
    std::map<Definedness, uint64_t> bytes;
    for (const uint64_t piece : region.suspectPieces)
      for (uint64_t i = piece * Region::pieceBytes; i < std::min(region.bytes, (piece + 1) * Region::pieceBytes); ++i)
        if (const Definedness state = region.stateAt(i); state >= firstSuspect) ++bytes[state];
    for (const auto& [suspect, count] : bytes)
      convict(
          suspect, ceilDiv(count, 4), [&] { return fmt::format("ends up in '{}'", region.name); },
          comparedBuffers.contains(region.name) ? Severity::Error : Severity::Warning);
  }
  return take();
}

Findings Reporter::take() {
  Findings findings;
  auto found = std::exchange(m_findings, {});
  std::vector<decltype(found)::value_type*> inOrder;
  inOrder.reserve(found.size());
  for (auto& item : found) inOrder.push_back(&item);
  // What mends a race between warps mends one within a warp too, but not the other way round.
  std::ranges::stable_sort(inOrder, {}, [](const auto* item) {
    const Problem problem = std::get<1>(item->first);
    return std::tuple(std::get<0>(item->first), problem, problem == Problem::SharedRace ? -item->second.second : 0);
  });
  for (auto* item : inOrder) {
    auto& [key, entry] = *item;
    Finding& finding = entry.first;
    // Lines that also race with different values are not harmless.
    const auto [launch, problem, site, otherSite] = key;
    const Problem harmful = problem == Problem::SameValueGlobalRace ? Problem::GlobalRace : Problem::SharedRace;
    if (problem >= Problem::SameValueSharedRace && found.contains({launch, harmful, site, otherSite})) continue;
    if (finding.count > 1 && finding.kind != FindingKind::Timeout)
      finding.message += fmt::format(" It happened {} times.", withCommas(finding.count));
    findings.push_back(std::move(finding));
  }
  return findings;
}

}  // namespace launchlab::sim
