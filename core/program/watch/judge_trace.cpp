#include "core/program/watch/judge_trace.h"

#include <fmt/core.h>

#include <csignal>

#include "core/base/text.h"
#include "core/base/units.h"
#include "core/cuda/launch/advice.h"
#include "core/cuda/launch/cuda_error.h"
#include "core/cuda/launch/launch_fixes.h"
#include "core/cuda/launch/rules.h"

namespace launchlab::program {
namespace {
using Type = Incident::Type;

Findings refusedLaunch(const Trace& trace, size_t index) {
  const TracedLaunch& traced = trace.launches[index];
  const cuda::LaunchOnCard launch = trace.launchAt(index);
  const std::string kernel = shortKernelName(traced.kernel);
  Findings findings = cuda::brokenRules(launch, trace.runtime());
  // A launch that the runtime stopped tells nothing of the kernel, which may well have opted in.
  if (traced.facts.registers == 0 && traced.error != cuda::cuda_error::invalidValue)
    std::erase_if(findings, [](const Finding& finding) { return finding.kind == FindingKind::SharedOptIn; });
  for (Finding& finding : findings) finding.fixes = cuda::launchFixes(launch, kernel, finding.kind);

  // The rules know only whether a kernel opted in, while a program chooses by how much.
  const uint64_t shared = traced.config.shared;
  const uint64_t limit = traced.dynamicSharedLimit.value_or(shared);
  if (shared <= limit || limit + traced.facts.staticShared == launch.limits().sharedPerBlock ||
      hasKind(findings, FindingKind::SharedLimit))
    return findings;
  std::erase_if(findings, [](const Finding& finding) { return finding.kind == FindingKind::SharedOptIn; });
  findings.push_back(beyondOwnOptIn(kernel, shared, limit));
  return findings;
}

Findings refusedOptIn(const Trace& trace, const Incident& incident) {
  if (!incident.gpu || incident.error != cuda::cuda_error::invalidValue) return {};
  const uint64_t limit = trace.gpus[*incident.gpu].limits.sharedPerBlockOptIn;
  return {{.kind = FindingKind::SharedLimit,
           .message = fmt::format("{} opts in to {} of shared memory per block; this card's limit is {}, less the "
                                  "kernel's static shared memory.",
                                  incident.call, counted(incident.transfer.bytes, "byte"), withCommas(limit)),
           .value = incident.transfer.bytes,
           .limit = limit}};
}

Finding fault(const Trace& trace, const Incident& incident) {
  static const std::map<std::string_view, std::pair<FindingKind, const char*>> known{
      {"cudaErrorIllegalAddress",
       {FindingKind::OutOfBounds,
        " The usual causes are an index past a buffer's end, and a host pointer as an argument."}},
      {"cudaErrorMisalignedAddress",
       {FindingKind::Misaligned, " A pointer was probably cast to a wider type than it is aligned for."}},
      {"cudaErrorAssert", {FindingKind::Assert, " The program's own output names the assertion and the thread."}},
      {"cudaErrorLaunchTimeout", {FindingKind::Timeout, " The display's watchdog ends kernels that run for seconds."}}};
  const auto found = known.find(incident.error);
  const auto [kind, hint] = found != known.end() ? found->second : std::pair{FindingKind::DeviceFault, ""};
  std::vector<std::string> names;
  names.reserve(incident.suspects.size() + 1);
  for (const uint64_t suspect : incident.suspects)
    names.push_back(launchAsCode(shortKernelName(trace.launches[suspect].kernel), trace.launches[suspect].config));
  if (incident.hasOtherSuspects) names.emplace_back(trace.graphLaunches != 0 ? "a graph or another launch" : "others");

  Finding finding{.kind = kind,
                  .message = fmt::format("A kernel faulted: \"{}\". {} only reports it, as every later call does.",
                                         cuda::errorWording(incident.error), incident.call)};
  if (names.size() == 1 && !incident.hasOtherSuspects) {
    finding.launch = static_cast<int>(incident.suspects[0]);
    finding.message += fmt::format(" The only launch since the last good synchronisation was {}.", names[0]);
  } else if (!names.empty()) {
    finding.message += fmt::format(" Since the last good synchronisation came, newest first: {}.", joined(names, "; "));
    finding.fixes = {{"Find out which", "CUDA_LAUNCH_BLOCKING=1 launchlab watch -- ..."}};
  }
  finding.message += hint;
  return finding;
}

Finding unexplained(const Incident& incident) {
  static const std::map<std::string_view, const char*> hints{
      {"cudaErrorNoKernelImageForDevice", "The program was not compiled for this card: build it with -arch=native."},
      {"cudaErrorInvalidDeviceFunction", "The function is not a kernel, or was not compiled for this card."},
      {"cudaErrorUnsupportedPtxVersion",
       "The compiler is newer than the driver: build with -arch=native, or update it."},
      {"cudaErrorInvalidSymbol", "Pass the __device__ or __constant__ variable itself, not its address or name."},
      {"cudaErrorInvalidResourceHandle", "A stream or event was destroyed, never created, or belongs to another GPU."},
      {"cudaErrorInvalidDevice", "There is no GPU of that number; CUDA_VISIBLE_DEVICES can hide some."},
      {"cudaErrorNoDevice", "CUDA sees no GPU; check nvidia-smi and CUDA_VISIBLE_DEVICES."}};
  const auto hint = hints.find(incident.error);
  // Libraries try other calls to see whether they work.
  return {.kind = FindingKind::Refused,
          .severity = incident.type == Type::Call && hint == hints.end() ? Severity::Warning : Severity::Error,
          .message = fmt::format("{} failed with {}. {}", incident.call, incident.error,
                                 hint != hints.end() ? hint->second : "No rule that launchlab knows explains it.")};
}

Finding unchecked() {
  return {.kind = FindingKind::UncheckedError,
          .severity = Severity::Warning,
          .message =
              "The program never checked this launch: no cudaGetLastError or cudaPeekAtLastError returned its "
              "error. Synchronising does not report it, so the program went on as if the kernel had run.",
          .fixes = {{"Check after each launch",
                     "if (cudaError_t error = cudaGetLastError(); error != cudaSuccess)\n"
                     "  fprintf(stderr, \"%s\\n\", cudaGetErrorString(error));"}}};
}

/// Frameworks empty their caches and ask again, which is still one failure.
bool isRetriedBy(const Incident& first, const Incident& next) {
  return first.type == Type::Allocation && next.type == first.type && next.transfer == first.transfer &&
         next.file == first.file && next.line == first.line;
}

std::string headlineOf(const Incident& incident, const Trace& trace) {
  if (incident.type == Type::Overrun)
    return incident.sequel == Incident::Sequel::Died ? "The program crashed in a copy, with no CUDA error."
                                                     : "A copy overran a host array, with no CUDA error.";
  if (incident.type == Type::Crash) return "The program crashed, with no CUDA error.";
  const std::string wording = cuda::errorWording(incident.error);
  if (incident.type == Type::Fault) return fmt::format("A kernel faulted on the GPU: \"{}\".", wording);
  if (!incident.launch) return fmt::format("CUDA refused {} with \"{}\".", incident.call, wording);
  return fmt::format("CUDA refused a launch of {} with \"{}\".",
                     shortKernelName(trace.launches[*incident.launch].kernel), wording);
}

/// The program's own verdict, where no call explains it. Whoever interrupted it knows why.
void addEnding(engine::Result& result, const Trace& trace) {
  if (trace.signal != 0 &&
      std::ranges::count(std::array<uint64_t, 5>{SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT}, trace.signal) != 0) {
    const Incident crash{.type = Type::Crash, .value = trace.signal};
    result.status = engine::Status::Fault;
    result.message = headlineOf(crash, trace);
    result.findings.push_back(*hostFinding(crash));
  } else if (trace.signal == 0 && trace.exitStatus != 0 && (!trace.launches.empty() || trace.graphLaunches != 0)) {
    result.status = engine::Status::WrongResult;
    result.message = "The program says that it failed.";
    result.findings.push_back({.kind = FindingKind::ProgramFailed,
                               .message = fmt::format("The program exited with status {} after launching its kernels. "
                                                      "'launchlab watch --on sim' can look inside them.",
                                                      trace.exitStatus)});
  }
}

}  // namespace

int Trace::runtime() const {
  if (std::ranges::count(launches, cuda::cuda_error::invalidConfiguration, &TracedLaunch::error) != 0) return 12;
  return (runtimeMajor != 0 ? runtimeMajor : driverVersion / 1000) == 12 ? 12 : 13;
}

std::string shortKernelName(std::string_view kernel) {
  constexpr size_t longest = 60;
  if (kernel.size() <= longest) return std::string(kernel);
  std::string name;
  int depth = 0;
  for (const char letter : kernel) {
    if (letter == '>' && depth > 0) --depth;
    if (depth == 0) name += letter;
    if (letter == '<' && depth++ == 0) name += "...";
  }
  // Thrust and CUB put their version and the architectures in a namespace.
  if (const size_t scope = name.find("::"); name.starts_with("cub::CUB_") || name.starts_with("thrust::THRUST_"))
    name.erase(scope, name.find("::", scope + 2) - scope);
  return replacedAll(name, "(anonymous namespace)::", "");
}

Finding beyondOwnOptIn(const std::string& kernel, uint64_t shared, uint64_t limit) {
  return {.kind = FindingKind::SharedOptIn,
          .message = fmt::format("{} of dynamic shared memory per block; the kernel opted in to only {}.",
                                 counted(shared, "byte"), withCommas(limit)),
          .value = shared,
          .limit = limit,
          .fixes = {{fmt::format("Opt in to {}", counted(shared, "byte")),
                     fmt::format("cudaFuncSetAttribute({}, cudaFuncAttributeMaxDynamicSharedMemorySize, {});", kernel,
                                 shared)}}};
}

Findings findingsOf(const Trace& trace, const Incident& incident) {
  Findings findings;
  if (incident.launch) findings = refusedLaunch(trace, *incident.launch);
  if (incident.type == Type::OptIn) findings = refusedOptIn(trace, incident);
  if (incident.type == Type::Fault) findings = {fault(trace, incident)};
  if (std::optional<Finding> finding = memoryFinding(trace, incident)) findings = {std::move(*finding)};
  if (std::optional<Finding> finding = hostFinding(incident)) findings = {std::move(*finding)};
  if (std::optional<Finding> finding = argumentFinding(trace, incident)) findings = {std::move(*finding)};
  if (findings.empty()) findings = {unexplained(incident)};
  for (Finding& finding : findings) finding.cudaError = incident.error;
  if (incident.count > 1 && incident.type != Type::Fault && incident.type != Type::Leak)
    findings.front().message += fmt::format(" This happened {} times.", withCommas(incident.count));
  if (incident.sequel == Incident::Sequel::Unchecked) findings.push_back(unchecked());
  for (Finding& finding : findings) {
    if (incident.launch) finding.launch = static_cast<int>(*incident.launch);
    finding.file = incident.file;
    if (incident.line != 0) finding.line = static_cast<int>(incident.line);
  }
  return findings;
}

Findings adviceOn(const Trace& trace, size_t launch) {
  const TracedLaunch& traced = trace.launches[launch];
  Findings findings = traced.error.empty() ? cuda::adviceFor(trace.launchAt(launch)) : Findings{};
  for (Finding& advice : findings) {
    advice.launch = static_cast<int>(launch);
    advice.fixes = cuda::launchFixes(trace.launchAt(launch), shortKernelName(traced.kernel), advice.kind);
  }
  return findings;
}

engine::Result judgeTrace(const Trace& trace) {
  engine::Result result{
      .message = "No CUDA call failed.", .origin = engine::Origin::Gpu, .cudaError = cuda::cuda_error::success};
  if (!trace.gpus.empty()) result.device = trace.gpus.front();
  for (const Incident& incident : trace.incidents) {
    if (&incident != &trace.incidents.back() && isRetriedBy(incident, *(&incident + 1))) continue;
    const Findings findings = findingsOf(trace, incident);
    result.findings.insert(result.findings.end(), findings.begin(), findings.end());
    if (!hasError(findings)) {
      if (result.status == engine::Status::Ok && !incident.error.empty())
        result.message = "A CUDA call failed, which the program may have expected.";
      continue;
    }
    if (result.status == engine::Status::Ok) {
      result.message = headlineOf(incident, trace);
      if (incident.gpu) result.device = trace.gpus[*incident.gpu];
    }
    const bool isFault = incident.type == Type::Fault || incident.type == Type::Overrun || incident.type == Type::Crash;
    result.status = std::min(result.status, isFault ? engine::Status::Fault : engine::Status::Rejected);
    if (!incident.error.empty() && result.cudaError.value_or(cuda::cuda_error::success) == cuda::cuda_error::success)
      result.cudaError = incident.error;
    else if (result.cudaError == cuda::cuda_error::success)
      result.cudaError.reset();
  }
  if (result.status == engine::Status::Ok && trace.processes != 0) addEnding(result, trace);

  for (size_t index = 0; index < trace.launches.size(); ++index) {
    const TracedLaunch& traced = trace.launches[index];
    const cuda::LaunchOnCard launch = trace.launchAt(index);
    result.launches.push_back({static_cast<int>(index), traced.kernel, traced.config, traced.facts,
                               cuda::occupancyOf(launch),
                               traced.error.empty() ? cuda::cuda_error::success : traced.error});
    std::ranges::move(adviceOn(trace, index), std::back_inserter(result.findings));
  }
  experiment::sortBySeverity(result.findings);
  // A warning may well be why it failed.
  if (result.status == engine::Status::WrongResult)
    std::ranges::stable_partition(result.findings,
                                  [](const Finding& finding) { return finding.severity == Severity::Warning; });
  if (trace.processes == 0 && trace.incidents.empty()) {
    result.status = engine::Status::Unsupported;
    result.message = trace.problem;
    result.cudaError.reset();
  }
  return result;
}

}  // namespace launchlab::program
