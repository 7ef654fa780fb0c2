#include "core/experiment/check/host_rules.h"

#include <fmt/core.h>

#include "core/base/units.h"
#include "core/cuda/launch/cuda_error.h"

namespace launchlab::experiment {
namespace {

Edit bufferEdit(const BufferPlan& buffer, const char* key, std::string value = {}) {
  return {{"buffers", buffer.name}, key, std::move(value)};
}

Finding deviceMemory(const Plan& plan, const cuda::Device& device) {
  const auto largest = std::ranges::max_element(plan.buffers, {}, &BufferPlan::bytes);
  return {.kind = FindingKind::DeviceMemory,
          .message = fmt::format("The buffers take {}; this card has {}. The largest is '{}', with {}.",
                                 formatBytes(plan.deviceBytes()), formatBytes(device.memoryBytes), largest->name,
                                 formatBytes(largest->bytes())),
          .value = plan.deviceBytes(),
          .limit = device.memoryBytes,
          .cudaError = cuda::cuda_error::memoryAllocation,
          .buffer = largest->name};
}

Finding copyPointer(const BufferPlan& buffer) {
  return {
      .kind = FindingKind::CopyPointer,
      .message =
          fmt::format("The device pointer for '{}' is really a host array. cudaMalloc succeeds, writing into the "
                      "array's first bytes, and the copy is then given the array's host address.",
                      buffer.name),
      .cudaError = cuda::cuda_error::invalidValue,
      .fixes = {{fmt::format("Make '{}' a real pointer", buffer.name),
                 fmt::format("T* d_{0};  // not T d_{0}[...]\ncudaMalloc(&d_{0}, {1});", buffer.name, buffer.bytes()),
                 {bufferEdit(buffer, "pointer", "\"device\"")}}},
      .buffer = buffer.name};
}

Finding hostPointer(const BufferPlan& buffer) {
  return {.kind = FindingKind::HostPointer,
          .message = fmt::format("The kernel is given '{}', which is host memory. The launch is accepted, and on most "
                                 "systems the first access then faults with \"illegal memory access\".",
                                 buffer.name),
          .fixes = {{fmt::format("Copy '{}' to the device", buffer.name),
                     fmt::format("T* d_{0};  // pass this to the kernel\ncudaMalloc(&d_{0}, {1});\n"
                                 "cudaMemcpy(d_{0}, {0}, {1}, cudaMemcpyHostToDevice);",
                                 buffer.name, buffer.bytes()),
                     {bufferEdit(buffer, "pointer", "\"device\"")}}},
          .buffer = buffer.name};
}

Finding copySize(const BufferPlan& buffer) {
  Finding finding{.kind = FindingKind::CopySize,
                  .message = fmt::format("The upload copies {} into '{}', which holds {}",
                                         counted(buffer.copyBytes, "byte"), buffer.name, withCommas(buffer.bytes())),
                  .value = buffer.copyBytes,
                  .limit = buffer.bytes(),
                  .buffer = buffer.name};
  if (buffer.copyBytes > buffer.bytes()) {
    finding.message += ".";
    finding.cudaError = cuda::cuda_error::invalidValue;
  } else {
    finding.severity = Severity::Warning;
    finding.message += buffer.zeroFirst ? "; the rest stays zero, and CUDA says nothing."
                                        : "; the rest is never set, and CUDA says nothing.";
    if (buffer.copyBytes == elementCount(buffer.shape))
      finding.message += " That is its number of elements: is a sizeof missing?";
  }
  // A host array that is too short for the whole buffer has to grow with the copy.
  Edits edits{bufferEdit(buffer, "copy_bytes")};
  if (buffer.hostBytes < buffer.bytes()) edits.push_back(bufferEdit(buffer, "host_bytes"));
  if (buffer.host == HostMemory::Stack && buffer.bytes() > stackBytes)
    edits.push_back(bufferEdit(buffer, "host", "\"heap\""));
  finding.fixes = {{fmt::format("Upload all {}", counted(buffer.bytes(), "byte")),
                    fmt::format("cudaMemcpy(d_{0}, {0}, {1} * sizeof(*{0}), cudaMemcpyHostToDevice);", buffer.name,
                                elementCount(buffer.shape)),
                    edits}};
  return finding;
}

Finding hostOverrun(const BufferPlan& buffer) {
  const bool onStack = buffer.host == HostMemory::Stack && buffer.copyBytes > stackBytes;
  Edits edits;
  if (buffer.hostBytes < buffer.bytes()) edits.push_back(bufferEdit(buffer, "host_bytes"));
  if (buffer.host == HostMemory::Stack) edits.push_back(bufferEdit(buffer, "host", "\"heap\""));
  return {
      .kind = FindingKind::HostOverrun,
      .message = fmt::format("The upload of '{}' reads {} from a host array that holds {}{}. The program dies with a "
                             "segmentation fault, or copies whatever lies beyond; CUDA cannot tell.",
                             buffer.name, counted(buffer.copyBytes, "byte"), withCommas(buffer.hostCapacity()),
                             onStack ? ", because it is on the 8 MiB stack" : ""),
      .value = buffer.copyBytes,
      .limit = buffer.hostCapacity(),
      .fixes = {{fmt::format("Allocate {} on the heap", formatBytes(buffer.bytes())),
                 fmt::format("std::vector<T> {}({});", buffer.name, elementCount(buffer.shape)), edits}},
      .buffer = buffer.name};
}

}  // namespace

Findings hostFindings(const Plan& plan, const cuda::Device& device) {
  Findings findings;
  if (device.memoryBytes != 0 && plan.deviceBytes() > device.memoryBytes)
    findings.push_back(deviceMemory(plan, device));
  for (const BufferPlan& buffer : plan.buffers) {
    if (buffer.neverOnDevice) findings.push_back(hostPointer(buffer));
    if (buffer.hostArrayAsPointer) findings.push_back(copyPointer(buffer));
    if (buffer.init.hasContents() && buffer.copyBytes != buffer.bytes()) findings.push_back(copySize(buffer));
    if (buffer.overrunsHost()) findings.push_back(hostOverrun(buffer));
  }
  // One mistake made for several buffers is mended at once.
  Edits allPointers;
  for (const Finding& finding : findings)
    if (finding.kind == FindingKind::CopyPointer) allPointers.push_back(finding.fixes[0].edits[0]);
  for (Finding& finding : findings)
    if (finding.kind == FindingKind::CopyPointer && allPointers.size() > 1)
      finding.fixes[0] = {"Use real pointers for these buffers", finding.fixes[0].code, allPointers};
  return findings;
}

}  // namespace launchlab::experiment
