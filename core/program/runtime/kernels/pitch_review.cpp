#include "core/program/runtime/kernels/pitch_review.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "core/base/units.h"
#include "core/program/runtime/kernels/bad_pointers.h"

namespace launchlab::runtime {
namespace {

/// A stencil may leave out this many rows at the end.
constexpr uint64_t mostBorderRows = 3;

/// Whether an argument, or a field of one, is this number.
bool isGiven(const Invocation& launch, uint64_t number) {
  return std::ranges::any_of(launch.arguments, [&](const std::string& argument) {
    const auto word = static_cast<uint32_t>(number);
    for (size_t at = 0; at + sizeof word <= argument.size(); at += sizeof word)
      if (std::memcmp(&argument[at], &word, sizeof word) == 0) return true;
    return false;
  });
}

/// The accesses end where they would if the rows had no padding, which is short of where the last row does.
bool stepsByWidth(const sim::Region& region) {
  const uint64_t rows = region.bytes / region.pitch;
  const uint64_t end = region.use.all().end;
  return rows > 1 && end <= rows * region.rowBytes &&
         end + (mostBorderRows * region.rowBytes) > rows * region.rowBytes && end % region.pitch != 0;
}

/// The host filled it as one long row too, so the kernel finds what it expects.
bool isFilledDensely(const sim::Region& region) {
  return region.use.output().isEmpty() && region.stateAt(region.rowBytes) == sim::defined &&
         region.stateAt(region.bytes - region.pitch + region.rowBytes - 1) == sim::neverWritten;
}

/// Before the launch, its last row had been written, so someone else goes by the pitch.
bool isUsedByPitch(const sim::Region& region) {
  const uint64_t lastByte = region.bytes - region.pitch + region.rowBytes - 1;
  return region.stateAt(lastByte) == sim::defined && region.undefinedBytes != 0;
}

Fix pitchFix(const sim::Region& region) {
  return {fmt::format("Pass the pitch, {}, and step from row to row by that many bytes", withCommas(region.pitch)),
          "T* row = (T*)((char*)base + y * pitch);"};
}

void blameWidth(Finding& finding, const sim::Region& region, const Invocation& launch) {
  const ListedLaunch& listed = *launch.listed;
  const bool hasPitch = isGiven(launch, region.pitch);
  finding.severity = isUsedByPitch(region) ? Severity::Error : Severity::Warning;
  finding.message = fmt::format(
      "{} steps through '{}' by the width of a row, {}, but the rows lie {} apart. So it runs into their padding{}, "
      "and never gets to the last.",
      listed.function->shortName, region.name, counted(region.rowBytes, "byte"), withCommas(region.pitch),
      onKernelLine(finding, *listed.site));
  finding.value = region.rowBytes;
  finding.limit = region.pitch;
  finding.count = 1;
  finding.fixes = {pitchFix(region)};
  if (!hasPitch) moveToHost(finding, *listed.site);
}

void reviewPitch(Findings& findings, const sim::Region& region, const Invocation& launch) {
  const auto isOf = [&](FindingKind kind) {
    return [&region, kind](const Finding& finding) { return finding.kind == kind && finding.buffer == region.name; };
  };
  if (const auto overrun = std::ranges::find_if(findings, isOf(FindingKind::OutOfBounds));
      overrun != findings.end() && isGiven(launch, region.pitch))
    overrun->fixes.push_back(
        {"If the index adds up pitches: a pitch counts bytes, and not elements", pitchFix(region).code});
  const auto first = std::ranges::find_if(findings, isOf(FindingKind::Pitch));
  if (first == findings.end()) return;
  Finding cause = *first;
  std::erase_if(findings, isOf(FindingKind::Pitch));
  // Whole rows, padding and all, are one way to clear or copy it.
  if (isFilledDensely(region) || region.use.all().end == region.bytes) return;
  if (stepsByWidth(region)) {
    blameWidth(cause, region, launch);
    if (cause.isError()) std::erase_if(findings, isOf(FindingKind::UninitializedRead));
  } else {
    cause.fixes = {{"If that is not meant, keep the column below the width"}};
  }
  findings.insert(findings.begin(), std::move(cause));
}

}  // namespace

void markPitches(Context& context, const Invocation& launch) {
  for (const Use& use : launch.uses) {
    const Allocation* allocation = context.memory.find(use.address);
    if (allocation == nullptr || allocation->pitch <= allocation->rowBytes) continue;
    sim::Region& region = *context.gpu.memory().near(allocation->address);
    region.pitch = allocation->pitch;
    region.rowBytes = allocation->rowBytes;
  }
}

void reviewPitches(Findings& findings, const Invocation& launch, sim::GlobalMemory& memory) {
  for (const sim::Region& region : memory.regions())
    if (region.pitch != 0) reviewPitch(findings, region, launch);
}

}  // namespace launchlab::runtime
