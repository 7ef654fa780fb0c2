#include "core/program/runtime/mistakes/suspicions.h"

#include <fmt/core.h>

#include "core/base/text.h"
#include "core/program/runtime/mistakes/size_rules.h"

namespace launchlab::runtime {

Recorder::FindingId Suspicions::warn(Finding finding) {
  finding.severity = Severity::Warning;
  return *m_warnings.insert(m_context.record.report(finding)).first;
}

void Suspicions::confirm(Recorder::FindingId id) {
  const Finding* known = m_context.record.finding(id);
  if (known == nullptr || known->isError()) return;
  Finding finding = *known;
  finding.severity = Severity::Error;
  m_context.record.revise(id, finding);
}

void Suspicions::keepForFailure(Finding finding) {
  Finding& kept = m_kept[{finding.file, finding.line}];
  kept = std::move(finding);
}

void Suspicions::resultsWereFetched() {
  for (const Recorder::FindingId id : std::exchange(m_confirmedByFetching, {})) confirm(id);
}

void Suspicions::programFailed() {
  // A spot check leaves out blocks, which is cause enough.
  if (m_context.record.hasError() || m_context.settings.isSpotCheck) return;
  for (const Recorder::FindingId id : m_warnings) confirm(id);
  if (m_context.record.hasError()) return;
  for (const auto& [place, finding] : std::exchange(m_kept, {})) m_context.record.report(finding);
}

void Suspicions::programExitedWell() {
  if (m_context.record.hasError() || m_context.settings.isSpotCheck) return;
  for (const auto& [place, finding] : std::exchange(m_kept, {})) m_context.record.noteSuspicion(finding);
}

void Suspicions::explain(const Finding& finding) {
  if (!finding.isError()) return;
  if (finding.kind == FindingKind::OutOfBounds && !finding.buffer.empty())
    explainOverrun(finding);
  else if (isOneOf(finding.kind, {FindingKind::OutOfBounds, FindingKind::CopyPointer, FindingKind::Crash}) &&
           (contains(finding.message, "null") || contains(finding.message, " no array") ||
            contains(finding.message, " no memory")))
    explainLostPointer();
}

void Suspicions::explainOverrun(const Finding& finding) {
  for (const Allocation& allocation : m_context.memory.all()) {
    if (allocation.name != finding.buffer) continue;
    std::optional<Finding> cause = shortAllocation(allocation);
    // With a size that counts elements, at least half of them are missing.
    if (!cause || finding.count < finding.limit.value_or(0) || !m_explained.insert(allocation.site).second) return;
    cause->limit.reset();
    m_context.record.report(*cause);
    return;
  }
}

void Suspicions::explainLostPointer() {
  for (const Allocation& allocation : m_context.memory.all()) {
    const AllocationHistory& history = allocation.history;
    if (history.wasUsed || history.source == nullptr || !(*history.source)[0].pointee.isParameter ||
        !m_explained.insert(allocation.site).second)
      continue;
    const std::string& name = history.source->variable;
    m_context.record.report(allocation.site->cite(
        {.kind = FindingKind::CopyPointer,
         .message =
             fmt::format("{} sets '{}', which is only {}'s own copy of an argument. The caller's pointer stays as "
                         "it was, and the memory is lost.",
                         allocation.madeBy, name, allocation.site->function),
         .fixes = {{"Take the parameter by reference",
                    fmt::format("void {}(T*& {}, ...)", allocation.site->function, name.substr(0, name.find('.')))}},
         .buffer = allocation.name}));
  }
}

}  // namespace launchlab::runtime
