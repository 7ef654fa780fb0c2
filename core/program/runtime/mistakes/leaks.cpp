#include "core/program/runtime/mistakes/leaks.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/text.h"
#include "core/base/units.h"
#include "core/program/runtime/textures/texture_objects.h"

namespace launchlab::runtime {
namespace {

const char* freerOf(const Allocation& allocation) {
  if (contains(allocation.madeBy, "Mipmapped")) return "cudaFreeMipmappedArray";
  if (contains(allocation.madeBy, "Array")) return "cudaFreeArray";
  return allocation.kind == MemoryKind::Pinned ? "cudaFreeHost" : "cudaFree";
}

}  // namespace

void reportLeaks(Context& context) {
  constexpr size_t mostNamed = 4;
  if (context.record.hasError()) return;
  context.part<TextureObjects>().reportLeaks();
  std::vector<const Allocation*> held;
  for (const Allocation& allocation : context.memory.all())
    if (!allocation.isVariable && !allocation.isNoLeak && allocation.kind != MemoryKind::Registered)
      held.push_back(&allocation);
  if (held.empty()) return;
  uint64_t bytes = 0;
  std::vector<std::string> names;
  for (const Allocation* allocation : held) {
    bytes += allocation->bytes;
    if (names.size() < mostNamed) names.push_back(fmt::format("'{}'", allocation->name));
  }
  if (held.size() > mostNamed) names.push_back(fmt::format("and {} more", withCommas(held.size() - mostNamed)));
  const Allocation& first = *held[0];
  context.record.report(first.site->cite(
      {.kind = FindingKind::Leak,
       .severity = Severity::Advice,
       .message = fmt::format("The program ends without freeing {} ({}).", joined(names, ", "), formatBytes(bytes)),
       .value = bytes,
       .fixes = {{"Free each after its last use",
                  fmt::format("{}({});", freerOf(first), first.name.substr(0, first.name.find('#')))}},
       .buffer = first.name}));
}

}  // namespace launchlab::runtime
