#include "core/program/runtime/mistakes/refusals.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/cuda/launch/cuda_error.h"
#include "core/program/runtime/error_names.h"
#include "core/program/runtime/source/call_source.h"

namespace launchlab::runtime {
namespace {

Finding uncheckedFinding(Call& call, cudaError_t error, bool isSticky) {
  if (call.isLibrarys())
    return call.site().cite(
        {.kind = FindingKind::UncheckedError,
         .severity = Severity::Warning,
         .message = fmt::format("{} fails with {}, and the program never checks.", call.name(), call.step.error),
         .fixes = {{"Check the status that it returns"}}});
  const bool isLaunch = call.step.kind == Step::Kind::Launch && !isSticky;
  return call.site().cite(
      {.kind = FindingKind::UncheckedError,
       .severity = Severity::Warning,
       .message =
           fmt::format("{} {} \"{}\", and the program never checks.", isLaunch ? "The launch" : call.name(),
                       isSticky ? "reports a kernel's fault as" : "fails with", cuda::errorWording(errorName(error))),
       .fixes = {{isLaunch ? "Check after the launch" : "Check what it returns",
                  fmt::format("if (cudaError_t error = {}; error != cudaSuccess)\n"
                              "  fprintf(stderr, \"%s\\n\", cudaGetErrorString(error));",
                              isLaunch ? "cudaGetLastError()" : fmt::format("{}(...)", call.name()))}},
       .launch = call.step.launch});
}

}  // namespace

void Refusals::noteRefusal(Call& call, cudaError_t error, Findings explanation) {
  const CallSource& source = sourceOf(call);
  // A launch between <<< and >>> returns nothing. Where the source does not show, the program is taken to look.
  const bool isChevrons = call.step.kind == Step::Kind::Launch && !source.isWritten &&
                          std::string_view(call.name()) != "cudaLaunchKernelExC" &&
                          std::string_view(call.name()) != "cudaGraphLaunch";
  const bool isIgnored = source.isDiscarded || isChevrons;
  const bool isSticky = error == m_context.stickyError;
  // A fault is one error, however many calls report it.
  const Key key{isSticky ? nullptr : &call.site(), error};
  const auto [entry, isNew] = m_refused.try_emplace(key, Refused{call.step.kind});
  Refused& refused = entry->second;
  refused.lastAt = m_successes;
  refused.errorName = call.step.error;
  if (call.step.launch) refused.kernel = m_context.record.kernelOf(*call.step.launch);
  refused.isUnexplained = explanation.empty();
  if (explanation.empty() && !isSticky)
    explanation = {
        {.kind = FindingKind::Refused,
         .message = fmt::format("CUDA refuses {} with \"{}\".", call.name(), cuda::errorWording(errorName(error)))}};
  const bool onlyTidies = call.step.kind == Step::Kind::Free || std::string_view(call.name()).ends_with("Destroy");
  for (Finding& finding : explanation) {
    if (m_wasReset && onlyTidies) {
      finding.severity = Severity::Warning;
      finding.message += " cudaDeviceReset frees everything, so it comes last.";
    }
    if (finding.isError() && finding.cudaError.empty()) finding.cudaError = call.step.error;
    if (!finding.launch) finding.launch = call.step.launch;
    refused.findings.insert(m_context.record.report(finding.line ? finding : call.site().cite(finding)));
  }
  if (!isIgnored) return markSeen(refused);
  if (isNew && !(m_wasReset && onlyTidies))
    refused.unchecked = m_context.record.report(uncheckedFinding(call, error, isSticky));
  refused.thread = std::this_thread::get_id();
}

void Refusals::noteSuccess(Call& call) {
  ++m_successes;
  m_sitesThatSucceeded[&call.site()] = m_successes;
  if (call.step.launch) m_launchesThatSucceeded.insert(*call.step.launch);
  using enum Step::Kind;
  if (std::ranges::count(std::array{Free, Wait, Other}, call.step.kind) == 0) m_lastWork = m_successes;
}

void Refusals::markSeen(Refused& refused) const {
  refused.wasSeen = true;
  if (const auto unchecked = std::exchange(refused.unchecked, std::nullopt)) m_context.record.withdraw(*unchecked);
}

void Refusals::noteSeen() {
  for (auto& [key, refused] : m_refused)
    if (key.first == nullptr || refused.thread == std::this_thread::get_id()) markSeen(refused);
}

bool Refusals::hasRecovered(const Key& key, const Refused& refused, bool programFailed) {
  const auto& [site, error] = key;
  if (!refused.wasSeen || site == nullptr) return false;
  if (programFailed) return m_sitesThatSucceeded.contains(site) && m_sitesThatSucceeded[site] > refused.lastAt;
  // It expects this very error.
  if (m_context.part<SourceText>().mentions(*site, refused.errorName)) return true;
  if (m_successes == refused.lastAt) return false;
  const bool hasWorkedSince = m_lastWork > refused.lastAt;
  if (refused.kind == Step::Kind::Launch)
    return m_sitesThatSucceeded.contains(site) || std::ranges::any_of(m_launchesThatSucceeded, [&](int launch) {
             return m_context.record.kernelOf(launch) == refused.kernel;
           });
  // Asking for memory, a limit or a feature is how programs find out what there is. A bad copy is never that.
  if (error == cudaErrorMemoryAllocation) return hasWorkedSince || m_sitesThatSucceeded.contains(site);
  return hasWorkedSince && (refused.isUnexplained || refused.kind == Step::Kind::Other);
}

void Refusals::forgiveRecovered(bool programFailed) {
  for (const auto& [key, refused] : m_refused) {
    if (!hasRecovered(key, refused, programFailed)) continue;
    for (const Recorder::FindingId id : refused.findings) {
      const Finding* known = m_context.record.finding(id);
      if (known == nullptr || !known->isError()) continue;
      Finding finding = *known;
      finding.severity = Severity::Advice;
      finding.message += " The program saw the error, and went on.";
      m_context.record.revise(id, finding);
    }
  }
}

}  // namespace launchlab::runtime
