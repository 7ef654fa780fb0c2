#include "ui/findings.h"

#include "core/engine/run/interpret.h"
#include "core/report/verdict.h"
#include "ui/text.h"

namespace launchlab {

Mark markOf(Severity severity) {
  if (severity == Severity::Error) return Mark::Bad;
  return severity == Severity::Warning ? Mark::Warning : Mark::Info;
}

Mark markOf(const engine::Result& result) {
  switch (report::toneOf(result)) {
    case report::Tone::Right: return Mark::Good;
    case report::Tone::Same: return Mark::Same;
    case report::Tone::Neutral: return Mark::None;
    case report::Tone::Pending: return Mark::Waiting;
    case report::Tone::Unknown: return Mark::Info;
    case report::Tone::Warning: return Mark::Warning;
    case report::Tone::Bad: break;
  }
  return Mark::Bad;
}

Mark markOf(const engine::OutputReport& output) {
  if (!output.comparison.passed()) return Mark::Bad;
  if (!engine::wasCompared(output)) return Mark::None;
  return output.isIndependent ? Mark::Good : Mark::Same;
}

QString describeEdits(const SourceEdits& edits) {
  QStringList lines;
  for (const SourceEdit& edit : edits)
    lines << qt(report::placeOf({.file = edit.file, .line = edit.line}) + ": " + edit.before + " → " + edit.after);
  return lines.join('\n');
}

Findings withoutRepeats(const Findings& findings) {
  Findings distinct = findings;
  std::erase_if(distinct, [&](const Finding& axis) {
    return axis.kind == FindingKind::BlockDim &&
           std::any_of(findings.begin(), findings.end(), [&](const Finding& threads) {
             return threads.kind == FindingKind::BlockThreads && threads.launch == axis.launch &&
                    threads.limit == axis.limit;
           });
  });
  return distinct;
}

}  // namespace launchlab
