#include "core/program/runtime/streams/races.h"

#include <fmt/core.h>

#include "core/base/units.h"
#include "core/program/runtime/context.h"
#include "core/program/runtime/graphs/executable.h"

namespace launchlab::runtime {
namespace {

constexpr int mostTimesFollowed = 32;
constexpr size_t mostRivals = 64;

std::string streamName(uint64_t number) {
  if (number > firstBranchNumber) return "a branch of a graph";
  return number == 0 ? "the default stream" : fmt::format("stream {}", number);
}

}  // namespace

void forgetRivals(const Pending& pending, const Queued* waiter) {
  for (const auto& [sequence, queued] : pending)
    if (waiter == nullptr || queued->follows(*waiter)) queued->rivals.clear();
}

bool mayHaveWaited(const Queued& queued) {
  const Footprint& own = *queued.footprint;
  return own.lookedAtAFlag &&
         (std::ranges::any_of(queued.touches, &EarlyTouch::writes) ||
          std::ranges::any_of(queued.rivals, [&](const auto& rival) { return own.mayHaveHeardFrom(*rival); }));
}

std::vector<Mark> StreamRaces::rivalsOf(const Queued& queued, const Pending& pending, std::set<uint64_t>& allocations) {
  if (queued.work.uses.empty() || !m_context.settings.checks) return {};
  int& timesFollowed = m_timesFollowed[queued.work.site];
  if (timesFollowed >= mostTimesFollowed) return {};
  const auto contest = [&](const Use& use) {
    if (const Allocation* allocation = m_context.memory.find(use.address)) allocations.insert(allocation->address);
  };
  std::vector<Mark> rivals;
  for (const auto& [sequence, other] : pending) {
    if (other->state != Queued::State::Waiting || other->stream == queued.stream || other->follows(queued) ||
        other->rivals.size() >= mostRivals)
      continue;
    for (const Use& mine : queued.work.uses)
      for (const Use& theirs : other->work.uses) {
        if ((!mine.writes && !theirs.writes) || !mine.meets(theirs.address, theirs.end())) continue;
        contest(mine);
        if (rivals.empty() || rivals.back() != other) rivals.push_back(other);
      }
  }
  for (const std::shared_ptr<const Footprint>& earlier : queued.rivals)
    for (const Use& use : queued.work.uses)
      if (earlier->writes.meets(use.address, use.end()) || earlier->atomics.meets(use.address, use.end()) ||
          earlier->volatiles.meets(use.address, use.end()) ||
          (use.writes && earlier->reads.meets(use.address, use.end())))
        contest(use);
  timesFollowed += allocations.empty() ? 0 : 1;
  return rivals;
}

void StreamRaces::judge(const Queued& queued, const std::shared_ptr<const Footprint>& footprint,
                        const std::vector<Mark>& rivals) {
  const auto clash = [&](const Footprint& writer, const Spans& written, const Footprint& other, const Spans& used) {
    const auto span = written.firstShared(used, [&](Spans::Span shared) { return writer.changed(shared); });
    if (span) report(writer, other, &used != &other.reads, *span);
    return span.has_value();
  };
  const Footprint& later = *footprint;
  for (const std::shared_ptr<const Footprint>& rival : queued.rivals) {
    const Footprint& earlier = *rival;
    // Two writes of the same value leave the same, so only the later one's change counts.
    if (clash(earlier, earlier.writes, later, later.reads) || clash(later, later.writes, earlier, earlier.reads) ||
        clash(later, later.writes, earlier, earlier.writes) || clash(later, later.writes, earlier, earlier.atomics) ||
        clash(later, later.atomics, earlier, earlier.writes) || clash(later, later.atomics, earlier, earlier.reads) ||
        clash(earlier, earlier.atomics, later, later.reads))
      break;
  }
  for (const Mark& rival : rivals) rival->rivals.push_back(footprint);
}

void StreamRaces::report(const Footprint& writer, const Footprint& other, bool otherWrites, Spans::Span span) {
  const Allocation* allocation = m_context.memory.find(span.first);
  if (allocation == nullptr) return;
  const bool writerIsSecond = writer.sequence > other.sequence;
  const Footprint& first = writerIsSecond ? other : writer;
  const Footprint& second = writerIsSecond ? writer : other;
  const char* otherVerb = otherWrites ? "writes" : "reads";
  Finding finding{.kind = FindingKind::StreamRace,
                  .message = fmt::format(
                      "In {}, {} {} '{}' from byte {}, while in {}, {} on {} {} the same bytes. Nothing makes "
                      "one wait for the other, so the result depends on timing.",
                      streamName(second.stream), second.label, writerIsSecond ? "writes" : otherVerb, allocation->name,
                      withCommas(span.first - allocation->address), streamName(first.stream), first.label,
                      first.site->lineAsSeenFrom(*second.site), writerIsSecond ? otherVerb : "writes"),
                  .fixes = {{"Make the second stream wait for the first",
                             "cudaEventRecord(done, first);\ncudaStreamWaitEvent(second, done);"},
                            {"Put both in one stream, or give each stream its own buffer"}},
                  .buffer = allocation->name};
  if (std::max(first.stream, second.stream) > firstBranchNumber)
    finding.fixes = {{"Make one node depend on the other; in a capture, with an event between their streams"}};
  if (first.site->place.line != 0 && first.site->place.file == second.site->place.file &&
      first.site->place.line != second.site->place.line)
    finding.otherLine = first.site->place.line;
  m_context.record.report(second.site->cite(std::move(finding)));
}

}  // namespace launchlab::runtime
