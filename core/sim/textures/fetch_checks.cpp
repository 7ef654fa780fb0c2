#include "core/sim/textures/fetch_checks.h"

#include <fmt/core.h>

#include <climits>

#include "core/sim/checks/race_report.h"
#include "core/sim/textures/objects.h"

namespace launchlab::sim::texture {
namespace {

/// Nothing unless this launch has written any of the bytes.
std::optional<PastAccess> earlierWrite(const Machine& machine, const Shadow& shadow, uint64_t offset, uint32_t bytes) {
  const Time start = machine.gridClock.start;
  if (shadow.lastWrite < start) return std::nullopt;
  const unsigned wanted = bytes >= 4 ? PastAccess::wholeWord : ((1U << bytes) - 1) << (offset % 4);
  for (uint64_t word = offset / 4; word <= (offset + bytes - 1) / 4; ++word)
    for (const AccessList* list : {&shadow.writes, shadow.atomics.data()})
      if (*list && (*list)[word].time() >= start && ((*list)[word].bytes() & wanted) != 0) return (*list)[word];
  return std::nullopt;
}

}  // namespace

void checkFetch(Warp& warp, unsigned lane, const Access& access, const Place& place) {
  Machine& machine = *warp.machine;
  const Region& region = *place.region();
  if (region.onlyRead) {
    if (!region.use.output().isEmpty()) place.noteRead();
    return;
  }
  // Blocks that run side by side keep no record of a thread's own writes.
  requireOrder(machine);
  const std::optional<PastAccess> write = earlierWrite(machine, region.shadow, place.offset(), access.bytes);
  if (!write) return place.noteRead();
  const uint32_t writeSite = instructionOf(machine.code, *write).site;
  const auto describe = [&](Finding& finding) {
    const uint64_t width = elementBytesOf(&region, access);
    finding.buffer = region.name;
    finding.index = place.offset() / static_cast<int64_t>(width);
    finding.limit = region.bytes / width;
    finding.message = fmt::format(
        "{} is read through a texture by {} on {}, after the same launch wrote it on {}. A texture need not see such a "
        "write, even after a barrier.",
        elementName(region.name, place.offset(), width), threadName(warp, warp.block->number, warp.threadOf(lane)),
        lineOf(warp, access.site), lineOf(warp, writeSite));
    finding.fixes = {{"Write to a second buffer, or read it in a later launch"}};
  };
  // It says more than a plain race between the same lines, whose barrier would not help.
  machine.reporter.report(Problem::GlobalRace, warp, lane, access.site, writeSite, describe, INT_MAX);
}

void reportWrongType(Warp& warp, const Instruction& instruction, unsigned lane, const Object& object) {
  const uint32_t site = instruction.site;
  warp.machine->reporter.report(Problem::Padding, warp, lane, site, site, [&](Finding& finding) {
    const bool givesFloats = object.givesFloats();
    finding.kind = FindingKind::ArgumentType;
    finding.severity = Severity::Warning;
    finding.buffer = nameOf(warp, object);
    finding.message =
        fmt::format("The texture over '{}' gives {}, but this reads their bits as {}: nothing converts them.",
                    finding.buffer, givesFloats ? "floats" : "integers", givesFloats ? "integers" : "floats");
    if (givesFloats)
      finding.fixes = {{"Fetch float, float2 or float4"}};
    else
      finding.fixes = {
          {"Fetch the texels' own type"},
          {"Or have them scaled to floats of up to 1", "description.readMode = cudaReadModeNormalizedFloat;"}};
  });
}

}  // namespace launchlab::sim::texture
