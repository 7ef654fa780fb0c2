#include "core/program/runtime/call.h"

#include <fmt/core.h>

#include <cerrno>
#include <utility>

#include "core/base/error.h"
#include "core/cuda/launch/cuda_error.h"
#include "core/program/runtime/context.h"
#include "core/program/runtime/error_names.h"
#include "core/program/runtime/mistakes/refusals.h"
#include "core/program/runtime/source/host_code.h"
#include "core/program/runtime/streams/scheduler.h"
#include "core/program/runtime/thread_state.h"

namespace launchlab::runtime {

void usePerThreadStream() { thisThread.wantsPerThreadStream = true; }

Call::Call(const Entry& entry, const void* returnAddress)
    : context(Context::get()),
      step{entry.kind.value_or(Step::Kind::Other)},
      m_entry(entry),
      m_returnAddress(returnAddress),
      m_isPerThread(std::exchange(thisThread.wantsPerThreadStream, false)) {}

const Site& Call::site() {
  if (m_site == nullptr) m_site = &context.part<HostCode>().callerOf(m_returnAddress);
  return *m_site;
}

void Call::report(Finding finding) {
  context.record.report(finding.line ? std::move(finding) : site().cite(std::move(finding)));
}

void Call::refuse(cudaError_t error, Findings findings) {
  m_explanation = std::move(findings);
  throw Refusal{error};
}

void Call::unsupported(std::string_view what) {
  const engine::SourceLine& place = site().place;
  const std::string where = place.line == 0 ? ""
                                            : fmt::format(" on line {} of {}", place.line,
                                                          std::filesystem::path(place.file).filename().string());
  context.endAsUnsupported(what.empty()
                               ? fmt::format("The program calls {}{}, which the simulator lacks.", name(), where)
                               : fmt::format("{}{} uses {}, which the simulator lacks.", name(), where, what));
}

cudaError_t Call::attempt(cudaError_t (*body)(void*, Call&), void* closure) {
  try {
    if (context.isInherited && m_entry.kind)
      refuse(cudaErrorInitializationError,
             {.kind = FindingKind::Refused,
              .message = fmt::format("{} is called in a child process, but CUDA was started before the fork.", name()),
              .fixes = {{"Fork before the first CUDA call, or exec a new program in the child"}}});
    if (thisThread.isInHostFunction && m_entry.kind)
      refuse(cudaErrorNotPermitted,
             {.kind = FindingKind::Refused,
              .message = fmt::format("{} is called from a stream's callback, which may make no CUDA call.", name()),
              .fixes = {{"Have the callback tell another thread to make the call"}}});
    if (context.stickyError != cudaSuccess && !m_entry.survivesFault) return context.stickyError;
    return body(closure, *this);
  } catch (const Refusal& refusal) {
    return refusal.error;
  } catch (const DeviceError& error) {
    return errorNamed(cuda::runtimeErrorFor(error.what()));
  } catch (const std::exception&) {
    context.endAtException();
  }
}

void Call::noteFailure(cudaError_t error) {
  step.error = isLibrarys() ? m_entry.statusName(error) : errorName(error);
  if (!isLibrarys() && error != cudaErrorNotReady) thisThread.lastError = error;
  if (!m_entry.kind && m_explanation.empty()) return;
  context.record.noteError(step.error);
  context.part<Refusals>().noteRefusal(*this, error, std::move(m_explanation));
}

cudaError_t Call::run(cudaError_t (*body)(void*, Call&), void* closure) {
  const int programsErrno = errno;
  const auto away = thisThread.away ? std::optional(thisThread.away->spent()) : std::nullopt;
  const Locked locked(context);
  Call* const outer = std::exchange(thisThread.call, this);
  context.streams.scheduler().hostEntered(away);
  const cudaError_t error = attempt(body, closure);
  const bool failed = error != cudaSuccess && (error != cudaErrorNotReady || !m_explanation.empty());
  if (failed)
    noteFailure(error);
  else if (m_entry.kind)
    context.part<Refusals>().noteSuccess(*this);
  if (failed || m_entry.kind) {
    step.call = name();
    context.record.addStep(step, site());
  }
  context.streams.scheduler().hostLeft();
  thisThread.call = outer;
  errno = programsErrno;
  return error;
}

}  // namespace launchlab::runtime
