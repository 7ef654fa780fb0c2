#include "core/experiment/check/waivers.h"

#include <filesystem>
#include <utility>

namespace launchlab::experiment {

Findings takeWaived(Findings& findings, const std::vector<Waiver>& waivers) {
  Findings waived;
  for (Finding& finding : std::exchange(findings, {})) {
    const auto waiver = std::ranges::find_if(waivers, [&](const Waiver& named) {
      return named.kind == finding.kind && (finding.line == named.line || finding.otherLine == named.line) &&
             (named.file.empty() || std::filesystem::path(finding.file).filename() == named.file);
    });
    if (waiver != waivers.end() && !waiver->reason.empty()) finding.message += " Waived: " + waiver->reason;
    (waiver != waivers.end() ? waived : findings).push_back(std::move(finding));
  }
  return waived;
}

}  // namespace launchlab::experiment
