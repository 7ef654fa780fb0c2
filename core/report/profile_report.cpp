#include "core/report/profile_report.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/text.h"
#include "core/base/units.h"
#include "core/program/watch/judge_trace.h"
#include "core/report/safe_text.h"
#include "core/report/wrapping.h"

namespace launchlab::report {
namespace {

using engine::GpuPart;

std::string rateAsText(double perMicrosecond, std::string_view unit) {
  size_t step = 0;
  for (; perMicrosecond >= 999.5 && step < 3; ++step) perMicrosecond /= 1000;
  return fmt::format("{:.{}f} {}{}/s", perMicrosecond, perMicrosecond < 9.95 ? 1 : 0,
                     std::array{"M", "G", "T", "P"}.at(step), unit);
}

/// Estimates are not exact to the last digit.
std::string roughCount(double count) {
  if (count >= 1e9) return fmt::format("{:.3g} billion", count / 1e9);
  return count >= 1e6 ? fmt::format("{:.3g} million", count / 1e6)
                      : withCommas(static_cast<uint64_t>(std::max(count, 0.0)));
}

std::string busyAsText(const engine::Profile& profile, double microseconds) {
  std::vector<std::pair<double, GpuPart>> parts;
  for (size_t index = 0; index < engine::gpuPartNames.size(); ++index)
    if (const auto part = static_cast<GpuPart>(index); profile.busyShare(part, microseconds) >= 0.005)
      parts.emplace_back(profile.busyShare(part, microseconds), part);
  std::ranges::sort(parts, std::greater());
  std::vector<std::string> texts;
  texts.reserve(parts.size());
  for (const auto& [share, part] : parts) texts.push_back(fmt::format("{} {:.0f}%", labelOf(part), share * 100));
  return texts.empty() ? "No part is busy." : "Busy: " + joined(texts, ", ") + ".";
}

}  // namespace

const char* labelOf(GpuPart part) {
  return std::array{"memory", "L2", "L1 and shared", "issue", "integer", "FP32", "FP64", "special", "tensor"}.at(
      static_cast<size_t>(part));
}

std::string shortPlace(const std::string& file, int line) {
  return line == 0 ? "" : fmt::format("{}:{}", file.substr(file.rfind('/') + 1), line);
}

std::string formatByteRate(double perMicrosecond) { return rateAsText(perMicrosecond, "B"); }

std::string formatOperationRate(double perMicrosecond, GpuPart arithmetic) {
  return rateAsText(perMicrosecond, arithmetic == GpuPart::Integer ? "OP" : "FLOP");
}

std::string describeLimit(const engine::Profile& profile) {
  const char* where = "";
  if (profile.part && profile.part <= GpuPart::L1 && !contains(profile.bottleneck, "bandwidth"))
    where = std::array{", which L2 cannot hold", ", in L2", ", in L1 and shared memory"}.at(
        static_cast<size_t>(*profile.part));
  return fmt::format("Limited by {}{}.", profile.bottleneck, where);
}

std::string describeRates(const engine::Profile& profile, double microseconds) {
  const double taken = std::max(microseconds, 1e-3);
  return fmt::format("{} to and from {}, of a peak {}; {} of {}, of a peak {}.",
                     formatByteRate(profile.bytes().amount / taken), labelOf(profile.roof()),
                     formatByteRate(profile.bytes().peakRate),
                     formatOperationRate(profile.operations.amount / taken, profile.arithmetic),
                     labelOf(profile.arithmetic), formatOperationRate(profile.operations.peakRate, profile.arithmetic));
}

std::string describeCounts(const engine::Profile& profile) {
  const std::string waste = profile.sectors > 1.05 * profile.idealSectors
                                ? fmt::format(", where {} would do", roughCount(profile.idealSectors))
                                : "";
  return fmt::format(
      "{}Sectors: {}{}. Bank conflicts: {}. Spills: {}.",
      profile.isRough ? "Only a part of its work could be followed, so all this may be far out. " : "",
      roughCount(profile.sectors), waste, profile.bankConflicts > 0 ? roughCount(profile.bankConflicts) : "none",
      profile.spillTraffic > 0 ? formatBytes(static_cast<uint64_t>(std::min(profile.spillTraffic, 1e18))) + " moved"
                               : "none seen");
}

std::string describeSuggestion(const engine::Profile& profile) {
  if (const std::optional<engine::Suggestion>& change = profile.suggestion)
    return fmt::format("Worth trying{}, for an estimated {:.1f} times the speed: {}",
                       change->line != 0 ? " at " + shortPlace(change->file, change->line) : "", change->gain,
                       change->advice);
  if (profile.bottleneck == "launch overhead") return "It is over so soon that only fewer, larger launches would help.";
  if (profile.part == GpuPart::Memory)
    return "No change that launchlab knows would gain a tenth. To go faster, move fewer bytes.";
  return "No change that launchlab knows would gain a tenth.";
}

const engine::Profile* costliestProfile(const engine::Result& result) {
  const engine::Profile* costliest = nullptr;
  double most = -1;
  for (const experiment::CheckedLaunch& launch : result.launches) {
    const engine::Profile* profile = result.profileOf(launch.index);
    if (profile == nullptr) continue;
    const double total = result.measuredMicroseconds(launch.index).value_or(profile->microseconds) *
                         static_cast<double>(profile->repeat);
    if (total > most) costliest = profile;
    most = std::max(most, total);
  }
  return costliest;
}

const engine::Profile* costliestProfile(const std::vector<engine::Profile>& profiles) {
  const auto costliest = std::ranges::max_element(profiles, {}, [](const engine::Profile& profile) {
    return profile.microseconds * static_cast<double>(profile.repeat);
  });
  return costliest != profiles.end() ? &*costliest : nullptr;
}

std::string profileAsText(const engine::Profile& profile, std::optional<double> measuredMicroseconds) {
  constexpr size_t linesShown = 3;
  constexpr double leastShown = 0.05;
  const double taken = measuredMicroseconds.value_or(profile.microseconds);
  const std::string kernel = program::shortKernelName(profile.kernel);
  std::string text = wrapped(
      measuredMicroseconds
          ? fmt::format("Why {} takes the measured {}. The rest is estimated, by a model that gives {}:", kernel,
                        formatTime(taken), formatTime(profile.microseconds))
          : fmt::format("Why {} would take {}. All of this is estimated:", kernel, formatTime(taken)));
  for (const std::string& sentence : {describeLimit(profile) + " " + busyAsText(profile, taken),
                                      describeRates(profile, taken), describeCounts(profile)})
    text += wrapped(sentence, 2, 2);
  for (size_t place = 0; place < std::min(profile.lines.size(), linesShown); ++place)
    if (const engine::CostlyLine& line = profile.lines[place]; line.share >= leastShown)
      text += fmt::format("  {:>3.0f}%  {}  {}\n", line.share * 100, shortPlace(line.file, line.line), line.cause);
  return printable(text + wrapped(describeSuggestion(profile), 2, 2));
}

}  // namespace launchlab::report
