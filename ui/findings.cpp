#include "ui/findings.h"

namespace launchlab {

Mark markOf(Severity severity) {
  if (severity == Severity::Error) return Mark::Bad;
  return severity == Severity::Warning ? Mark::Warning : Mark::Info;
}

Findings withoutRepeats(const Findings& findings) {
  Findings distinct = findings;
  std::erase_if(distinct, [&](const Finding& axis) {
    return axis.kind == "block-dim" && std::any_of(findings.begin(), findings.end(), [&](const Finding& threads) {
             return threads.kind == "block-threads" && threads.launch == axis.launch && threads.limit == axis.limit;
           });
  });
  return distinct;
}

}  // namespace launchlab
