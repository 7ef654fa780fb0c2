#include <fmt/core.h>

#include <csignal>
#include <cstring>

#include "core/base/units.h"
#include "core/program/watch/judge_trace.h"

namespace launchlab::program {
namespace {

Fix freeLater() {
  return {"Free it after its last use",
          "kernel<<<grid, block>>>(d_x);\ncudaMemcpy(x, d_x, bytes, cudaMemcpyDeviceToHost);\ncudaFree(d_x);"};
}

Finding hostCrash(const Incident& incident) {
  using enum Pointee::Place;
  const Pointee& touched = incident.transfer.source;
  const std::string buffer = counted(saturatingAdd(touched.offset, touched.room), "byte");
  if (incident.call == "free")
    return {.kind = FindingKind::DevicePointer,
            .message = "free or delete is given a pointer from cudaMalloc, and crashes.",
            .fixes = {{"Use cudaFree", "cudaFree(d_x);"}}};
  if (touched.place == Device)
    return {.kind = FindingKind::DevicePointer,
            .message = fmt::format(
                "Host code reads or writes byte {} of a device buffer of {}, and crashes. Only kernels and CUDA's "
                "copies can reach memory from cudaMalloc.",
                withCommas(touched.offset), buffer),
            .fixes = {{"Work on a copy on the host", "cudaMemcpy(x, d_x, bytes, cudaMemcpyDeviceToHost);"},
                      {"Use memory that both can reach", "cudaMallocManaged(&x, bytes);"}}};
  if (touched.place == Freed)
    return {.kind = FindingKind::UseAfterFree,
            .message = fmt::format("Host code reads or writes a CUDA buffer of {} that was already freed, and crashes.",
                                   buffer),
            .fixes = {{"Free it after its last use", "use(x);\ncudaFree(x);  // or cudaFreeHost"}}};
  if (touched.place == Managed)
    return {.kind = FindingKind::MissingWait,
            .message =
                "Host code crashes on managed memory. On some systems the host may not touch any while a kernel is "
                "running.",
            .fixes = {{"Wait for the kernel first", "cudaDeviceSynchronize();"}}};
  const auto signal = static_cast<int>(std::min<uint64_t>(incident.value, NSIG));
  constexpr uint64_t nullPageBytes = 4096;
  const bool isNull = touched.place == Nowhere && touched.address < nullPageBytes;
  return {.kind = FindingKind::Crash,
          .message = fmt::format("The program crashed with signal {} ({}){}.", signal, strsignal(signal),
                                 isNull ? ", on a null pointer" : "")};
}

Finding oddMemset(const Incident& incident) {
  const auto value = static_cast<int32_t>(incident.value);
  Finding finding{
      .kind = FindingKind::MemsetValue,
      .severity = Severity::Warning,
      .message = fmt::format("{} is given the value {}, but it sets single bytes, so each becomes {}.", incident.call,
                             value, value & UINT8_MAX),
      .fixes = {{"Fill whole elements", fmt::format("thrust::fill_n(thrust::device, d_x, n, {});", value)}}};
  if (incident.transfer.bytes != 0) return finding;
  finding.message =
      fmt::format("{} is given the value {} and a size of 0, so it sets nothing. The value comes before the size.",
                  incident.call, value);
  finding.fixes = {{"Swap them", fmt::format("cudaMemset(d_x, 0, {});", value)}};
  return finding;
}

Finding oddPitch(const Incident& incident) {
  if (!incident.error.empty())
    return {
        .kind = FindingKind::Pitch,
        .message = fmt::format(
            "{} copies rows of {}, but is given a pitch of only {}. A pitch is the distance between rows, in bytes.",
            incident.call, counted(incident.transfer.bytes, "byte"), withCommas(incident.value)),
        .value = incident.value,
        .limit = incident.transfer.bytes,
        .fixes = {
            {"Give each side's pitch in bytes",
             "cudaMemcpy2D(d_x, pitch, x, width * sizeof(*x), width * sizeof(*x), height, cudaMemcpyHostToDevice);"}}};
  return {.kind = FindingKind::Pitch,
          .severity = Severity::Warning,
          .message = fmt::format(
              "{} is given a row's width, {}, as the pitch of a buffer whose rows cudaMallocPitch put {} apart.",
              incident.call, counted(incident.value, "byte"), withCommas(incident.pitch)),
          .value = incident.value,
          .limit = incident.pitch,
          .fixes = {{"Use the pitch that cudaMallocPitch gave",
                     "size_t pitch;\ncudaMallocPitch(&d_x, &pitch, width * sizeof(*d_x), height);"}}};
}

Finding leakAdvice(const Incident& incident) {
  return {
      .kind = FindingKind::Leak,
      .severity = Severity::Advice,
      .message = fmt::format("{} from {}, {} in all, had not been freed when the program ended.",
                             counted(incident.count, "buffer"), incident.call, formatBytes(incident.transfer.bytes)),
      .fixes = {{"Free it after its last use",
                 incident.call.find("Host") != std::string::npos ? "cudaFreeHost(x);" : "cudaFree(d_x);"}}};
}

std::string argumentOf(const Trace& trace, const Incident& incident) {
  const TracedLaunch& launch = trace.launches[incident.suspects.front()];
  return fmt::format("Argument {} of {} {}", incident.argument, shortKernelName(launch.kernel),
                     incident.isInsideArgument ? "holds" : "is");
}

}  // namespace

std::optional<Finding> argumentFinding(const Trace& trace, const Incident& incident) {
  if (incident.argument == 0 || incident.suspects.empty()) return std::nullopt;
  const Pointee& pointee = incident.transfer.source;
  const bool faulted = incident.type == Incident::Type::Fault;
  Finding finding{.severity = faulted ? Severity::Error : Severity::Warning,
                  .launch = static_cast<int>(incident.suspects.front())};
  std::string what;
  if (pointee.place == Pointee::Place::Freed) {
    finding.kind = FindingKind::UseAfterFree;
    what = "a pointer to a buffer that was already freed";
    finding.fixes = {freeLater()};
  } else if (pointee.isPageable()) {
    finding.kind = FindingKind::HostPointer;
    what = fmt::format("a pointer to host memory{}, which kernels cannot reach",
                       pointee.place == Pointee::Place::Stack ? " on the stack" : "");
    finding.fixes = {{"Give it a copy on the device",
                      "cudaMalloc(&d_x, bytes);\ncudaMemcpy(d_x, x, bytes, cudaMemcpyHostToDevice);"}};
  } else {
    finding.kind = FindingKind::OutOfBounds;
    what = "a null pointer";
    finding.fixes = {{"Allocate it, and check the answer",
                      "if (cudaMalloc(&d_x, bytes) != cudaSuccess) ...  // a helper must take T**"}};
  }
  finding.message = fmt::format("{} {}. ", argumentOf(trace, incident), what);
  finding.message +=
      faulted
          ? fmt::format("That is the likely cause of the illegal memory access that {} then reported.", incident.call)
          : "A GPU may not notice if the kernel uses it.";
  return finding;
}

std::optional<Finding> hostFinding(const Incident& incident) {
  switch (incident.type) {
    case Incident::Type::Crash: return hostCrash(incident);
    case Incident::Type::MemsetValue: return oddMemset(incident);
    case Incident::Type::Pitch: return oddPitch(incident);
    case Incident::Type::Leak: return leakAdvice(incident);
    default: return std::nullopt;
  }
}

}  // namespace launchlab::program
