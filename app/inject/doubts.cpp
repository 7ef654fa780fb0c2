#include "app/inject/doubts.h"

#include <algorithm>

#include "app/inject/copies.h"
#include "app/inject/recorder.h"
#include "app/inject/sites.h"

namespace launchlab::inject {
using program::Incident;

void doubtMemset(const cupti::Memset& memset, std::string_view call) {
  const auto value = static_cast<uint32_t>(memset.value);
  const uint32_t byte = value & UINT8_MAX;
  const bool isOneByte = memset.value >= INT8_MIN && memset.value <= UINT8_MAX;
  if (isOneByte || value == byte * 0x0101U || value == byte * 0x0101'0101U) return;
  recordEvent({.type = Incident::Type::MemsetValue, .transfer = {.bytes = memset.bytes}, .value = value}, call);
}

void doubtPitches(const cupti::Copy2D& copy, std::string_view call) {
  if (copy.height < 2) return;
  for (const auto& [address, given] :
       {std::pair{copy.destination, copy.destinationPitch}, {copy.source, copy.sourcePitch}})
    if (const NewAllocation rows = allocationHolding(address); given == rows.rowBytes && given != rows.pitch)
      recordEvent(
          {.type = Incident::Type::Pitch, .transfer = {.bytes = copy.width}, .value = given, .pitch = rows.pitch},
          call);
}

void doubtArguments(const ArgumentWords& words, int32_t launch, std::string_view call) {
  if (isPython()) return;
  // A struct may well carry a pointer that is no longer in use.
  for (const ArgumentWords::Word& word : words)
    if (!word.isMember && isNewlyFoundFreed(word.value))
      recordEvent({.type = Incident::Type::Dangling,
                   .transfer = {.source = describeKnownPointer(word.value)},
                   .suspects = {launch},
                   .suspectCount = 1,
                   .argument = word.argument},
                  call);
}

program::recording::Event refusedPitch(const cupti::Copy2D& copy) {
  const uint64_t least = std::min(copy.destinationPitch, copy.sourcePitch);
  if (least >= copy.width) return {};
  return {.type = Incident::Type::Pitch, .transfer = {.bytes = copy.width}, .value = least};
}

}  // namespace launchlab::inject
