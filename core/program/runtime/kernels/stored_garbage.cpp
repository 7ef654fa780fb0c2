#include "core/program/runtime/kernels/stored_garbage.h"

#include <fmt/core.h>

#include "core/program/runtime/kernels/bad_pointers.h"
#include "core/program/runtime/mistakes/suspicions.h"

namespace launchlab::runtime {
namespace {

/// Enough to judge by, so that a benchmark on garbage is not slowed.
constexpr uint64_t mostPiecesLookedAt = 256;
constexpr uint64_t longestPadding = 12;
constexpr uint64_t largestPaddedStruct = 128;

/// Where one suspect's bytes lie.
struct Spread {
  uint64_t bytes = 0;
  uint64_t runs = 0;
  sim::ByteRange range;

  /// Short runs, close together.
  [[nodiscard]] bool looksLikePadding() const {
    return runs > 1 && bytes <= runs * longestPadding && bytes * 2 <= range.bytes() + (range.bytes() / runs) &&
           range.bytes() <= runs * largestPaddedStruct;
  }
};

struct Census {
  std::map<sim::Definedness, Spread> suspects;
  /// Of the bytes that something has written, as far as it looked.
  uint64_t written = 0;
};

Census censusOf(const sim::Region& region, const sim::ByteRange& range) {
  constexpr uint64_t pieceBytes = sim::Region::pieceBytes;
  Census census;
  uint64_t next = range.begin;
  auto piece = region.suspectPieces.lower_bound(range.begin / pieceBytes);
  for (uint64_t looked = 0; piece != region.suspectPieces.end() && *piece * pieceBytes < range.end; ++piece) {
    if (looked++ == mostPiecesLookedAt) return census;
    const uint64_t first = std::max(range.begin, *piece * pieceBytes);
    census.written += first - next;
    next = std::min(range.end, (*piece + 1) * pieceBytes);
    for (uint64_t at = first; at < next; ++at) {
      const sim::Definedness state = region.stateAt(at);
      census.written += state != sim::neverWritten ? 1 : 0;
      if (state < sim::firstSuspect) continue;
      Spread& spread = census.suspects[state];
      spread = {spread.bytes + 1, spread.runs + (spread.bytes == 0 || spread.range.end != at ? 1 : 0),
                spread.range.with({at, at + 1})};
    }
  }
  census.written += range.end - next;
  return census;
}

/// A struct's padding is only moved: from a wide load, or straight from a load to a store.
bool mayMovePadding(const sim::Code& code, const Finding& read) {
  std::set<sim::Slot> loaded;
  for (const sim::Instruction& it : code.instructions) {
    if (!it.isLoadOrStore || it.out.empty() || it.loadsParameter || code.sites[it.site].line != read.line) continue;
    if (it.out.size() > 1 || it.bytes > sizeof(uint32_t)) return true;
    loaded.insert(it.out[0]);
  }
  return loaded.empty() || std::ranges::any_of(code.instructions, [&](const sim::Instruction& it) {
           return it.effect == sim::Effect::Stores &&
                  std::ranges::any_of(it.in, [&](sim::Slot slot) { return loaded.contains(slot); });
         });
}

}  // namespace

Finding StoredGarbage::describe(sim::Definedness suspect, Severity severity, const std::string& fate) const {
  Finding finding = m_context.gpu.suspicionOf(suspect);
  finding.severity = severity;
  finding.message += fmt::format(" The value {}.", fate);
  finding.count = 1;
  if (!finding.line) moveToHost(finding, *m_suspects.at(suspect).site);
  return finding;
}

void StoredGarbage::afterLaunch(const ListedLaunch& listed, bool isExplained) {
  for (const sim::Region& region : m_context.gpu.memory().regions()) {
    if (!region.gotSuspects) continue;
    for (const auto& [number, spread] : censusOf(region, region.use.output()).suspects) {
      const auto [entry, isNew] = m_suspects.try_emplace(number, Suspect{listed.site});
      if (!isNew) continue;
      Suspect& suspect = entry->second;
      suspect.isSettled =
          isExplained || (spread.looksLikePadding() &&
                          mayMovePadding(*listed.function->decoded->code, m_context.gpu.suspicionOf(number)));
      if (suspect.isSettled || listed.function->isLibrary) continue;
      const Finding finding = describe(number, Severity::Error, fmt::format("ends up in '{}'", region.name));
      // Unwritten input may be a benchmark's, but no one means to keep what a shuffle left undefined.
      suspect.isSettled = finding.kind == FindingKind::WarpMask;
      if (suspect.isSettled)
        m_context.record.report(finding);
      else
        suspect.warning = m_context.part<Suspicions>().warn(finding);
    }
  }
}

void StoredGarbage::noteDownload(const sim::Region& region, const sim::ByteRange& range) {
  const Census census = censusOf(region, range);
  for (const auto& [number, spread] : census.suspects) {
    const auto known = m_suspects.find(number);
    if (known == m_suspects.end() || known->second.isSettled || spread.bytes * 2 <= census.written) continue;
    known->second.isSettled = true;
    if (known->second.warning) m_context.record.withdraw(*known->second.warning);
    m_context.record.report(
        describe(number, Severity::Error, fmt::format("ends up in '{}', which is copied to the host", region.name)));
  }
}

}  // namespace launchlab::runtime
