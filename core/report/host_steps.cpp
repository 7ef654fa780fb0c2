#include "core/report/host_steps.h"

#include <fmt/core.h>

#include "core/base/text.h"
#include "core/base/units.h"
#include "core/cuda/launch/cuda_error.h"

namespace launchlab::report {
namespace {

using Kind = HostStep::Kind;
using Outcome = HostStep::Outcome;

std::string listed(std::vector<std::string> names) {
  constexpr size_t most = 12;
  if (const size_t count = names.size(); count > most) {
    names.resize(most);
    names.push_back(fmt::format("and {} more", count - most));
  }
  return joined(names, ", ");
}

std::vector<HostStep> stepsOf(const experiment::Plan& plan) {
  std::vector<std::string> uploads;
  std::vector<std::string> downloads;
  uint64_t allocations = 0;
  uint64_t allocated = 0;
  for (const experiment::BufferPlan& buffer : plan.buffers) {
    if (buffer.neverOnDevice) continue;
    ++allocations;
    allocated = saturatingAdd(allocated, buffer.bytes());
    if (buffer.init.hasContents()) uploads.push_back(buffer.name);
    if (buffer.expect.kind != experiment::Expect::Kind::Nothing) downloads.push_back(buffer.name);
  }
  for (const auto& symbol : plan.symbols) uploads.push_back(symbol.first);

  std::vector<HostStep> steps{
      {Kind::Allocate, "Allocate",
       fmt::format("cudaMalloc: {} in {}", formatBytes(allocated), counted(allocations, "buffer"))},
      {Kind::Upload, "Upload", "cudaMemcpy to the device: " + (uploads.empty() ? "nothing" : listed(uploads))}};
  for (const experiment::LaunchPlan& launch : plan.launches)
    steps.push_back({Kind::Launch, launch.kernel,
                     launchAsCode(launch.kernel, launch.config()) +
                         (launch.count() > 1 ? ", " + counted(launch.count(), "time") : ""),
                     launch.index});
  steps.push_back({Kind::Check, "Check", "cudaGetLastError()"});
  steps.push_back({Kind::Synchronise, "Synchronise", "cudaDeviceSynchronize()"});
  steps.push_back({Kind::Download, "Download",
                   "cudaMemcpy to the host: " + (downloads.empty() ? "any results" : listed(downloads))});
  return steps;
}

/// Finds where among the steps a finding's mistake is made, and where it surfaces.
class Locator {
 public:
  Locator(const experiment::Plan& plan, const engine::Result& result, const std::vector<HostStep>& steps,
          const Finding& finding)
      : m_plan(plan), m_result(result), m_steps(steps), m_finding(finding) {}

  [[nodiscard]] HostMistake locate() const {
    if (m_finding.kind == FindingKind::Refused && m_finding.thread) return silent();
    if (isOneOf(m_finding.kind, {FindingKind::DeviceMemory, FindingKind::Refused}) && m_finding.launch &&
        m_finding.buffer.empty())
      return refusedLaunch();
    if (isOneOf(m_finding.kind, {FindingKind::DeviceMemory, FindingKind::CopyPointer, FindingKind::CopySize,
                                 FindingKind::HostOverrun, FindingKind::Refused}))
      return onHost();
    if (isLaunchRule(m_finding.kind)) return refusedLaunch();
    if (isFault(m_finding.kind) || m_finding.kind == FindingKind::Timeout) return fault();
    if (m_finding.kind == FindingKind::HostPointer) return hostPointer();
    return silent();
  }

 private:
  [[nodiscard]] size_t at(Kind kind) const {
    return std::ranges::find(m_steps, kind, &HostStep::kind) - m_steps.begin();
  }

  /// The finding's own, or else the last that is given its buffer.
  [[nodiscard]] const experiment::LaunchPlan& launch() const {
    if (const experiment::LaunchPlan* own = m_plan.findLaunch(m_finding.launch.value_or(-1))) return *own;
    const experiment::LaunchPlan* last = &m_plan.launches.back();
    for (const experiment::LaunchPlan& other : m_plan.launches)
      if (std::ranges::count(other.buffers(), m_finding.buffer) != 0) last = &other;
    return *last;
  }
  [[nodiscard]] size_t atLaunch() const { return at(Kind::Launch) + (&launch() - m_plan.launches.data()); }

  [[nodiscard]] std::string error() const {
    const bool isAnswered = m_result.cudaError && m_result.cudaError != cuda::cuda_error::success;
    return m_finding.cudaError.empty() && isAnswered ? *m_result.cudaError : m_finding.cudaError;
  }
  [[nodiscard]] std::string quoted() const {
    return error().empty() ? "an error" : '"' + cuda::errorWording(error()) + '"';
  }

  [[nodiscard]] HostMistake reported(size_t made, size_t surfaces, std::string what, std::string report) const {
    return {made, surfaces, Telling::Reported, error(), std::move(what), std::move(report)};
  }

  [[nodiscard]] HostMistake onHost() const {
    const std::string name = "'" + m_finding.buffer + "'";
    const size_t allocate = at(Kind::Allocate);
    const size_t upload = at(Kind::Upload);
    if (m_finding.kind == FindingKind::DeviceMemory)
      return reported(allocate, allocate, "The buffers do not fit in the card's free memory.",
                      fmt::format("cudaMalloc returns {} at once.", quoted()));
    if (m_finding.kind == FindingKind::CopyPointer) {
      const experiment::BufferPlan* buffer = m_plan.findBuffer(m_finding.buffer);
      const bool isUploaded = buffer == nullptr || buffer->init.hasContents();
      return reported(allocate, isUploaded ? upload : at(Kind::Download),
                      fmt::format("The device pointer for {} is declared as a host array.", name),
                      fmt::format("cudaMalloc says success. Only the copy returns {}{}.", quoted(),
                                  isUploaded ? "" : ", unless a kernel faults on the address first"));
    }
    if (m_finding.kind == FindingKind::HostOverrun)
      return {
          .madeAt = upload,
          .surfacesAt = upload,
          .telling = Telling::Crash,
          .what = fmt::format("The upload of {} reads past the end of the host's array.", name),
          .report = "CUDA cannot tell. The program dies with a segmentation fault, or copies whatever lies beyond."};
    if (m_finding.cudaError.empty())
      return {.madeAt = upload,
              .what = fmt::format("The upload fills only part of {}.", name),
              .report = "A short copy is legal, so CUDA says nothing. Only checking the output shows it."};
    return reported(upload, upload,
                    m_finding.kind == FindingKind::Refused ? fmt::format("The GPU refuses the copy of {}.", name)
                                                           : fmt::format("The upload is longer than {}.", name),
                    fmt::format("cudaMemcpy returns {} at once.", quoted()));
  }

  [[nodiscard]] HostMistake refusedLaunch() const {
    const std::string& kernel = launch().kernel;
    if (!m_finding.isError() && m_result.origin == engine::Origin::Gpu)
      return {.madeAt = atLaunch(),
              .what = fmt::format("The launch of {} breaks a rule that launchlab knows.", kernel),
              .report = "This GPU accepted it all the same."};
    HostMistake mistake = reported(
        atLaunch(), at(Kind::Check), fmt::format("The launch is refused, so {} never runs.", kernel),
        fmt::format("Only cudaGetLastError() returns {}. Synchronising and downloading then say success.", quoted()));
    // These cannot be written with <<< >>>, and the functions that launch them return the error.
    if (const LaunchConfig& config = launch().config(); config.cooperative || config.cluster) {
      mistake.surfacesAt = atLaunch();
      mistake.report = fmt::format("{} returns {}, as does cudaGetLastError(). Synchronising then says success.",
                                   config.cooperative ? "cudaLaunchCooperativeKernel" : "cudaLaunchKernelEx", quoted());
    }
    if (!m_finding.isError()) {
      mistake.telling = Telling::MaybeReported;
      mistake.what = fmt::format("The launch of {} may be refused; that rests on an estimate.", kernel);
    }
    return mistake;
  }

  [[nodiscard]] HostMistake fault() const {
    const std::string& kernel = launch().kernel;
    HostMistake mistake =
        reported(atLaunch(), at(Kind::Synchronise), fmt::format("{} faults after the launch has returned.", kernel),
                 fmt::format("The next synchronise or copy returns {}, and so does every call after it.", quoted()));
    if (m_finding.kind == FindingKind::Timeout) {
      mistake.what = fmt::format("{} does not finish.", kernel);
      if (!m_finding.cudaError.empty()) return mistake;
      mistake.telling = Telling::Hang;
      mistake.error.clear();
      mistake.report = "The next synchronise or copy waits with no error, unless a display's watchdog ends the kernel.";
    } else if (m_finding.kind == FindingKind::OutOfBounds &&
               (m_result.origin == engine::Origin::Simulator || error().empty())) {
      mistake.telling = Telling::MaybeReported;
      mistake.error = "cudaErrorIllegalAddress";
      mistake.what = fmt::format("{} goes out of bounds.", kernel);
      mistake.report =
          "A GPU notices only an address that is not mapped, and says so at the next synchronise or copy. A small "
          "overrun may never be reported.";
    }
    return mistake;
  }

  [[nodiscard]] HostMistake hostPointer() const {
    const auto first = std::ranges::find_if(m_plan.launches, [&](const experiment::LaunchPlan& other) {
      return std::ranges::count(other.buffers(), m_finding.buffer) != 0;
    });
    const experiment::LaunchPlan& given = first != m_plan.launches.end() ? *first : launch();
    return {.madeAt = at(Kind::Launch) + (&given - m_plan.launches.data()),
            .surfacesAt = at(Kind::Synchronise),
            .telling = Telling::MaybeReported,
            .error = "cudaErrorIllegalAddress",
            .what = fmt::format("{} is given '{}', which is host memory.", given.kernel, m_finding.buffer),
            .report =
                "The launch is accepted. Unless the system lets the GPU reach pageable memory, the next synchronise or "
                "copy returns an illegal memory access."};
  }

  [[nodiscard]] HostMistake silent() const {
    static const std::map<FindingKind, std::string_view> deeds{
        {FindingKind::SharedRace, "has a race in shared memory"},
        {FindingKind::GlobalRace, "has a race in global memory"},
        {FindingKind::UninitializedRead, "reads memory that nothing has written"},
        {FindingKind::BarrierDivergence, "has a barrier that only some threads reach"},
        {FindingKind::WarpMask, "gives a warp function the wrong mask"},
        {FindingKind::ArgumentType, "is given a buffer of another type than it reads"},
        {FindingKind::UnwrittenOutput, "leaves part of the output unwritten"},
        {FindingKind::Mismatch, "leaves wrong values in the output"}};
    const auto deed = deeds.find(m_finding.kind);
    const bool isInferred = !m_finding.launch && m_plan.launches.size() > 1;
    return {.madeAt = atLaunch(),
            .what = deed == deeds.end() ? m_finding.message
                                        : fmt::format("{}{} {}.", launch().kernel,
                                                      isInferred ? ", or a launch before it," : "", deed->second),
            .report = isOneOf(m_finding.kind, {FindingKind::BarrierDivergence, FindingKind::WarpMask})
                          ? "CUDA does not check this. The kernel may hang, or finish with wrong values."
                          : "CUDA does not check this, so no call reports it."};
  }

  const experiment::Plan& m_plan;
  const engine::Result& m_result;
  const std::vector<HostStep>& m_steps;
  const Finding& m_finding;
};

void answer(HostStep& step, Outcome outcome, std::string words) {
  step.outcome = outcome;
  step.answer = std::move(words);
}

void answerAfter(std::vector<HostStep>& steps, const HostMistake& mistake, size_t surfaces) {
  const bool isCertain = mistake.telling != Telling::MaybeReported;
  const auto fail = [&](HostStep& step) {
    const std::string words = mistake.error.empty() ? "an error" : cuda::errorWording(mistake.error);
    answer(step, isCertain ? Outcome::Fails : Outcome::MayFail, isCertain ? words : "may fail");
  };
  HostStep& made = steps[mistake.madeAt];
  const bool isInKernel = steps[surfaces].kind == Kind::Synchronise;
  if (made.kind == Kind::Launch && !isInKernel) {
    answer(made, isCertain ? Outcome::Fails : Outcome::MayFail, isCertain ? "never runs" : "may not run");
    for (HostStep& step : steps)
      if (step.kind == Kind::Check) fail(step);
    return;
  }
  fail(steps[surfaces]);
  if (mistake.telling == Telling::Crash) steps[surfaces].answer = "crashes";
  if (mistake.telling == Telling::Hang) steps[surfaces].answer = "waits";
  for (size_t later = mistake.madeAt + 1; later < steps.size(); ++later) {
    HostStep& step = steps[later];
    if (later > surfaces && isInKernel && mistake.telling != Telling::Hang)
      fail(step);
    else if (later > surfaces)
      answer(step, Outcome::NotReached, "not reached");
    else if (later < surfaces && step.kind == Kind::Launch && isInKernel && isCertain)
      answer(step, Outcome::NotReached, "never runs");
    else if (later < surfaces && step.kind == Kind::Synchronise)
      answer(step, Outcome::MayFail, "may fail");
  }
}

}  // namespace

bool isProgramsMistake(const Finding& finding) {
  return finding.severity != Severity::Advice &&
         !isOneOf(finding.kind, {FindingKind::Prediction, FindingKind::Baseline, FindingKind::RoughEstimate,
                                 FindingKind::NanReference, FindingKind::Guessed});
}

HostSteps hostStepsOf(const experiment::Plan& plan, const engine::Result& result, const Finding* finding) {
  HostSteps host{stepsOf(plan)};
  if (finding != nullptr && isProgramsMistake(*finding))
    host.mistake = Locator(plan, result, host.steps, *finding).locate();

  // What the program sees is decided by the first mistake that surfaces, which need not be the one asked about.
  std::optional<HostMistake> first;
  const auto rank = [](const HostMistake& mistake) {
    return std::tuple(mistake.telling == Telling::MaybeReported, mistake.surfacesAt, mistake.madeAt);
  };
  for (const Finding& other : result.findings) {
    if (!isProgramsMistake(other)) continue;
    HostMistake mistake = Locator(plan, result, host.steps, other).locate();
    if (mistake.surfacesAt && (!first || rank(mistake) < rank(*first))) first = std::move(mistake);
  }
  const bool isKnown = result.origin != engine::Origin::Prediction || result.status == engine::Status::Rejected;
  for (HostStep& step : host.steps)
    if (!isKnown && step.kind > Kind::Check)
      answer(step, Outcome::Unknown, "not run yet");
    else
      step.answer = step.kind == Kind::Launch ? "launches" : "success";
  // A refusal stops only its own launch, so there can be several.
  for (const experiment::CheckedLaunch& launch : result.launches)
    for (HostStep& step : host.steps)
      if (step.launch == launch.index && launch.cudaError != cuda::cuda_error::success &&
          result.status == engine::Status::Rejected)
        answer(step, Outcome::Fails, "never runs");
  if (first && first->surfacesAt) {
    // CUDA gives one error for a launch that breaks several rules.
    if (first->telling == Telling::Reported && result.cudaError && result.cudaError != cuda::cuda_error::success)
      first->error = *result.cudaError;
    answerAfter(host.steps, *first, *first->surfacesAt);
  }
  return host;
}

}  // namespace launchlab::report
