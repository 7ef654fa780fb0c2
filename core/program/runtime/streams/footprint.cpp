#include "core/program/runtime/streams/footprint.h"

#include <algorithm>

#include "core/program/runtime/context.h"

namespace launchlab::runtime {
namespace {

constexpr size_t mostSpans = 1 << 16;
constexpr uint64_t largestSnapshot = 64 << 20;
constexpr uint64_t largestFlags = 256;

}  // namespace

void Spans::add(uint64_t first, uint64_t last) {
  auto next = m_ends.upper_bound(first);
  const bool extends = next != m_ends.begin() && std::prev(next)->second >= first;
  if (!extends && m_ends.size() >= mostSpans) return;
  const auto span = extends ? std::prev(next) : m_ends.emplace_hint(next, first, last);
  span->second = std::max(span->second, last);
  for (; next != m_ends.end() && next->first <= span->second; next = m_ends.erase(next))
    span->second = std::max(span->second, next->second);
}

bool Spans::meets(uint64_t first, uint64_t last) const {
  const auto after = m_ends.lower_bound(last);
  return after != m_ends.begin() && std::prev(after)->second > first;
}

std::optional<Spans::Span> Spans::firstShared(const Spans& other, const std::function<bool(Span)>& counts) const {
  auto mine = m_ends.begin();
  auto theirs = other.m_ends.begin();
  while (mine != m_ends.end() && theirs != other.m_ends.end()) {
    const Span shared{std::max(mine->first, theirs->first), std::min(mine->second, theirs->second)};
    if (shared.first < shared.second && counts(shared)) return shared;
    ++(mine->second < theirs->second ? mine : theirs);
  }
  return std::nullopt;
}

Footprint::Footprint(Context& context, const Queued& queued, std::set<uint64_t> allocations)
    : label(queued.work.label),
      site(queued.work.site),
      stream(queued.stream),
      sequence(queued.sequence),
      m_context(context),
      m_allocations(std::move(allocations)),
      m_isKernel(queued.work.kind == Work::Kind::Kernel) {
  for (const Use& use : queued.work.uses) {
    const Allocation* allocation = context.memory.find(use.address);
    if (allocation == nullptr || !m_allocations.contains(allocation->address)) continue;
    for (uint64_t row = 0; row < use.rows && !m_isKernel; ++row) {
      const uint64_t first = use.address + (row * use.pitch);
      if (use.reads) reads.add(first, first + use.bytes);
      if (use.writes) writes.add(first, first + use.bytes);
    }
    const uint64_t bytes = use.end() - use.address;
    const char* contents = context.memory.contents(use.address, bytes, false);
    if (use.writes && contents != nullptr && bytes <= largestSnapshot)
      m_changes.push_back({use.address, std::string(contents, bytes)});
  }
  for (const sim::Region& region : context.gpu.memory().regions())
    if (region.bytes != 0 && region.bytes <= largestFlags)
      m_small.try_emplace(region.address, &region.data[0], region.bytes);
}

void Footprint::finish() {
  for (Change& change : m_changes) {
    const char* contents = m_context.memory.contents(change.address, change.before.size(), false);
    const std::string_view now = contents != nullptr ? std::string_view(contents, change.before.size()) : change.before;
    // Only the stretch that differs is kept.
    const size_t first = std::ranges::mismatch(now, change.before).in1 - now.begin();
    size_t last = now.size();
    while (last > first && now[last - 1] == change.before[last - 1]) --last;
    change = {change.address + first, change.before.substr(first, last - first),
              std::string(now.substr(first, last - first))};
  }
  if (m_isKernel) findFlags();
}

/// An atomic that leaves a word as it was is a look at it.
void Footprint::findFlags() {
  lookedAtAFlag = lookedAtAFlag || atomics.firstShared(atomics, [&](Spans::Span span) { return !changed(span); });
  for (const auto& [address, found] : m_small) {
    const sim::Region* region = m_context.gpu.memory().whole(address, found.size());
    if (region == nullptr || region->use.strong.isEmpty()) continue;
    m_flags.insert(address);
    const auto [first, last] = region->use.strong;
    lookedAtAFlag = lookedAtAFlag || found.compare(first, last - first, &region->data[first], last - first) == 0;
  }
}

bool Footprint::mayHaveHeardFrom(const Footprint& earlier) const {
  for (const Spans* own : {&atomics, &volatiles})
    for (const Spans* theirs : {&earlier.writes, &earlier.atomics, &earlier.volatiles})
      if (own->firstShared(*theirs, [](Spans::Span /*span*/) { return true; })) return true;
  return std::ranges::any_of(m_flags, [&](uint64_t address) {
    const auto then = earlier.m_small.find(address);
    return earlier.m_flags.contains(address) || (then != earlier.m_small.end() && then->second != m_small.at(address));
  });
}

bool Footprint::changed(Spans::Span span) const {
  const Allocation* allocation = m_context.memory.find(span.first);
  bool wasCompared = false;
  for (const Change& change : m_changes) {
    if (allocation == nullptr || !allocation->holds(change.address, 0)) continue;
    wasCompared = true;
    const uint64_t first = std::max(span.first, change.address);
    const uint64_t last = std::min(span.second, change.address + change.before.size());
    const uint64_t offset = first - change.address;
    if (first < last && change.before.compare(offset, last - first, change.after, offset, last - first) != 0)
      return true;
  }
  return !wasCompared;
}

bool Footprint::follows(const sim::Warp& /*warp*/, const sim::Region& region, const sim::Access& /*access*/) {
  return isContested(region);
}

void Footprint::transferred(const sim::Region& region, sim::ByteRange bytes, bool isWritten) {
  if (isContested(region)) (isWritten ? writes : reads).add(region.address + bytes.begin, region.address + bytes.end);
}

bool Footprint::isContested(const sim::Region& region) const {
  // Registered memory's region may start a little before it.
  const auto next = m_allocations.lower_bound(region.address);
  return !region.isShared && next != m_allocations.end() && region.holds(*next, 1);
}

void Footprint::accessed(const sim::Warp& /*warp*/, const sim::AccessEvent& event) {
  if (event.region == nullptr || !isContested(*event.region)) return;
  Spans& strong = event.access.strength == sim::Strength::Atomic ? atomics : volatiles;
  Spans& plain = event.writes ? writes : reads;
  Spans& spans = event.access.strength == sim::Strength::Plain ? plain : strong;
  lookedAtAFlag = lookedAtAFlag || (event.access.strength != sim::Strength::Plain && !event.writes);
  Spans::Span run{0, 0};
  for (size_t lane = 0; lane < event.offsets.size(); ++lane) {
    if (((event.lanes >> lane) & 1) == 0) continue;
    const uint64_t first = event.region->address + event.offsets[lane];
    if (first < run.first || first > run.second) {
      if (run.second != 0) spans.add(run.first, run.second);
      run = {first, first};
    }
    run.second = std::max(run.second, first + event.access.bytes);
  }
  if (run.second != 0) spans.add(run.first, run.second);
}

}  // namespace launchlab::runtime
