#include "core/experiment/fragment/pasted_memory.h"

#include <fmt/core.h>

#include "core/base/arithmetic.h"
#include "core/base/units.h"
#include "core/cuda/launch/cuda_error.h"
#include "core/experiment/check/check.h"

namespace launchlab::experiment {
namespace {

using CallKind = MemoryCall::Kind;
using Space = MemorySpace;

bool isLess(const std::optional<FragmentSize>& a, const std::optional<FragmentSize>& b) {
  return a && b && a->unknownNames == b->unknownNames && a->samples.back() >= 0 &&
         std::ranges::equal(a->samples, b->samples, std::less{});
}

/// Whether `part` counts the elements of `whole`, and not its bytes.
bool lacksSizeof(const FragmentSize& part, const FragmentSize& whole, int64_t elementBytes) {
  const auto isTimes = [&](int64_t times) {
    return std::ranges::equal(part.samples, whole.samples,
                              [&](int64_t a, int64_t b) { return b % times == 0 && b / times == a; });
  };
  // One element, of an array of as many elements as it has bytes, is no mistake.
  if (part.unknownNames.empty() && part.samples[0] <= (elementBytes > 0 ? elementBytes : 8)) return false;
  return elementBytes > 0 ? isTimes(elementBytes) : isTimes(4) || isTimes(8);
}

std::optional<uint64_t> knownBytes(const FragmentSize& size) {
  return size.unknownNames.empty() ? std::optional<uint64_t>(size.samples[0]) : std::nullopt;
}

std::string bytesAsText(const FragmentSize& size) {
  return knownBytes(size) ? counted(*knownBytes(size), "byte") : size.formula + " bytes";
}

const char* verbOf(const MemoryCall& call) { return call.kind == CallKind::Set ? "sets" : "copies"; }

class MemoryJudge {
 public:
  MemoryJudge(const std::vector<MemoryCall>& calls, const cuda::Device& device) : m_calls(calls), m_device(device) {}

  Findings judge() {
    for (const MemoryCall& call : m_calls) {
      if (call.kind == CallKind::Allocation)
        judgeAllocation(call);
      else if (call.kind == CallKind::Argument)
        judgeArgument(call);
      else if (hasRightPointers(call) && hasRoom(call, call.to) && hasRoom(call, call.from))
        judgeShortness(call);
    }
    sortBySeverity(m_findings);
    return std::move(m_findings);
  }

 private:
  /// A mistake is told once for each array, however often a loop makes it.
  void add(Finding finding) {
    if (m_told.insert(nameOf(finding.kind) + " " + finding.buffer).second) m_findings.push_back(std::move(finding));
  }

  void judgeAllocation(const MemoryCall& call) {
    if (const std::string& array = call.to.array; !array.empty())
      return add(
          {.kind = FindingKind::CopyPointer,
           .message = fmt::format("'{}' is a host array, not a pointer. {} succeeds, writing into its first bytes, "
                                  "and copies and kernels are then given the array's host address.",
                                  array, call.name),
           .cudaError = cuda::cuda_error::invalidValue,
           .fixes = {{fmt::format("Make '{}' a real pointer", array),
                      fmt::format("T* {0};  // not T {0}[...]\n{1}(&{0}, {2});", array, call.name,
                                  call.bytes ? call.bytes->formula : "bytes")}},
           .buffer = array});
    const std::optional<uint64_t> bytes = call.bytes ? knownBytes(*call.bytes) : std::nullopt;
    const uint64_t total = saturatingAdd(bytes.value_or(0), call.held);
    if (!bytes || !(call.name == "cudaMalloc" || call.name == "cudaMallocAsync") || m_device.memoryBytes == 0 ||
        total <= m_device.memoryBytes)
      return;
    const std::string asked =
        call.bytes->samples[0] < 0 ? "a negative size, as from an int that overflows" : formatBytes(*bytes);
    add({.kind = FindingKind::DeviceMemory,
         .message = fmt::format("{} asks for {}{}; the {} has {}.", call.name, asked,
                                call.held != 0 ? fmt::format(", with {} already held", formatBytes(call.held)) : "",
                                m_device.name, formatBytes(m_device.memoryBytes)),
         .value = total,
         .limit = m_device.memoryBytes,
         .cudaError = cuda::cuda_error::memoryAllocation});
  }

  void judgeArgument(const MemoryCall& call) {
    const FragmentPointer& given = call.to;
    if (m_told.contains("copy-pointer " + given.array)) return;
    Fix fix{fmt::format("Copy '{}' to the device", given.array),
            fmt::format("T* d_{0};  // pass this to the kernel\ncudaMalloc(&d_{0}, {1});\n"
                        "cudaMemcpy(d_{0}, {2}, {1}, cudaMemcpyHostToDevice);",
                        given.array, given.room ? given.room->formula : "bytes", given.written)};
    add({.kind = FindingKind::HostPointer,
         .message = fmt::format("{} is given '{}', which is host memory. The launch is accepted, and on most systems "
                                "the first access then faults with \"illegal memory access\".",
                                call.name, given.written),
         .fixes = {given.pointsToPointer ? Fix{"Pass the pointer itself, without the &"} : std::move(fix)},
         .buffer = given.array});
  }

  bool hasRightPointers(const MemoryCall& call) {
    const bool uploads = call.kind == CallKind::Upload;
    const FragmentPointer& device = call.kind == CallKind::Download ? call.from : call.to;
    const FragmentPointer& host = call.kind == CallKind::Download ? call.to : call.from;
    if ((uploads || call.kind == CallKind::Download) && host.space == Space::Device && device.space < Space::Pinned) {
      add({.kind = FindingKind::CopyPointer,
           .message = fmt::format("{} says {}, but its {} '{}' is on the device. The destination comes first.",
                                  call.name, uploads ? "cudaMemcpyHostToDevice" : "cudaMemcpyDeviceToHost",
                                  uploads ? "source" : "destination", host.written),
           .cudaError = cuda::cuda_error::invalidValue,
           .fixes = {{fmt::format("Swap the pointers, or say {}",
                                  uploads ? "cudaMemcpyDeviceToHost" : "cudaMemcpyHostToDevice")}},
           .buffer = host.array});
      return false;
    }
    const FragmentPointer& wrong = call.kind == CallKind::OnDevice && host.isPageable() ? host : device;
    if (call.kind == CallKind::Copy || !wrong.isPageable()) return true;
    add({.kind = FindingKind::CopyPointer,
         .message = fmt::format("{} is given '{}' as a device pointer, but that is {}.", call.name, wrong.written,
                                wrong.pointsToPointer ? "the host address of the pointer itself" : "host memory"),
         .cudaError = cuda::cuda_error::invalidValue,
         .fixes = {{wrong.pointsToPointer ? "Leave out the &" : "Use a pointer from cudaMalloc"}},
         .buffer = wrong.array});
    return false;
  }

  bool hasRoom(const MemoryCall& call, const FragmentPointer& side) {
    if (!side.room) return true;
    if (side.space == Space::Stack && knownBytes(*side.room).value_or(0) > stackBytes && side.room->samples[0] > 0) {
      add({.kind = FindingKind::HostOverrun,
           .message =
               fmt::format("'{}' takes {} of a stack that usually has 8 MiB. The program dies with a segmentation "
                           "fault; CUDA cannot tell.",
                           side.array, formatBytes(side.room->samples[0])),
           .value = knownBytes(*side.room),
           .limit = stackBytes,
           .fixes = {{fmt::format("Allocate '{}' on the heap, as a std::vector", side.array)}},
           .buffer = side.array});
      return false;
    }
    if (!isLess(side.room, call.bytes)) return true;
    Finding finding{
        .kind = side.isPageable() ? FindingKind::HostOverrun : FindingKind::CopySize,
        .message = fmt::format("{} {} {}, but '{}' has only {}.", call.name, verbOf(call), bytesAsText(*call.bytes),
                               side.written, bytesAsText(*side.room)),
        .value = knownBytes(*call.bytes),
        .limit = knownBytes(*side.room),
        .cudaError = side.isPageable() ? "" : cuda::cuda_error::invalidValue,
        .fixes = {{side.pointsToPointer ? "Leave out the &"
                                        : fmt::format("Make '{}' larger, or the count smaller", side.array)}},
        .buffer = side.array};
    if (lacksSizeof(*side.room, *call.bytes, side.elementBytes))
      finding.message += " Is a sizeof missing from its allocation?";
    if (side.isPageable())
      finding.message += " That reaches whatever lies beyond, or kills the program; CUDA cannot tell.";
    add(std::move(finding));
    return false;
  }

  /// Pieces, padding and a look at the first few values are all short on purpose.
  void judgeShortness(const MemoryCall& call) {
    const auto deviceSide = [](const MemoryCall& one) -> const FragmentPointer& {
      return one.kind == CallKind::Download ? one.from : one.to;
    };
    const FragmentPointer& device = deviceSide(call);
    const FragmentPointer& host = call.kind == CallKind::Download ? call.to : call.from;
    const auto isAnother = [&](const MemoryCall& other) {
      return other.kind == call.kind && deviceSide(other).array == device.array &&
             (other.bytes != call.bytes || !deviceSide(other).isWhole);
    };
    if (!call.bytes || !device.isWhole || std::ranges::any_of(m_calls, isAnother)) return;
    const bool hostIsLonger = host.isWhole && isLess(call.bytes, host.room);
    const FragmentPointer& longer = isLess(call.bytes, device.room) || !hostIsLonger ? device : host;
    if (!isLess(call.bytes, longer.room) || (host.room && !hostIsLonger)) return;
    const bool countsElements = lacksSizeof(*call.bytes, *longer.room, longer.elementBytes);
    if (!countsElements && (call.kind != CallKind::Upload || &longer == &host)) return;
    const std::string question = &longer == &host ? " Is a sizeof missing from both the allocation and the copy?"
                                                  : " That is its number of elements: is a sizeof missing?";
    add({.kind = FindingKind::CopySize,
         .severity = Severity::Warning,
         .message = fmt::format("{} {} only {}, though '{}' has {}, and CUDA says nothing.{}", call.name, verbOf(call),
                                bytesAsText(*call.bytes), longer.written, bytesAsText(*longer.room),
                                countsElements ? question : ""),
         .value = knownBytes(*call.bytes),
         .limit = knownBytes(*longer.room),
         .fixes = {{"Give it all " + bytesAsText(*longer.room)}},
         .buffer = device.array});
  }

  const std::vector<MemoryCall>& m_calls;
  const cuda::Device& m_device;
  Findings m_findings;
  std::set<std::string> m_told;
};

}  // namespace

Findings judgeMemoryCalls(const std::vector<MemoryCall>& calls, const cuda::Device& device) {
  return MemoryJudge(calls, device).judge();
}

}  // namespace launchlab::experiment
