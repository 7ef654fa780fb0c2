#include "core/program/watch/judge_trace.h"

#include <fmt/core.h>

#include "core/base/text.h"
#include "core/base/units.h"
#include "core/cuda/launch/cuda_error.h"

namespace launchlab::program {
namespace {
using Place = Pointee::Place;
using Direction = MemoryCopy::Direction;

const char* kindOf(Direction direction) {
  return direction == Direction::Download ? "cudaMemcpyDeviceToHost" : "cudaMemcpyHostToDevice";
}

std::string wholeCopyCode(Direction direction) {
  return fmt::format("cudaMemcpy({}, n * sizeof(*x), {});", direction == Direction::Download ? "x, d_x" : "d_x, x",
                     kindOf(direction));
}

Fix sizeofInAllocation() { return {"Allocate bytes, not elements", "cudaMalloc(&d_x, n * sizeof(*d_x));"}; }

bool isElementSize(uint64_t whole, uint64_t part) {
  return part != 0 && whole % part == 0 && (whole / part == 2 || whole / part == 4 || whole / part == 8);
}

/// For the side that should be device memory.
std::optional<Finding> badDevicePointer(const Incident& incident, const Pointee& pointee, std::string_view side) {
  const std::string subject = fmt::format("The device pointer that {} is given{}", incident.call, side);
  const auto finding = [&](std::string_view cause, Fix fix) {
    return Finding{
        .kind = FindingKind::CopyPointer, .message = fmt::format("{} {}", subject, cause), .fixes = {std::move(fix)}};
  };
  const std::string bytes = incident.transfer.bytes != 0 ? std::to_string(incident.transfer.bytes) : "bytes";
  if (pointee.place == Place::Freed)
    return finding("was already freed.", {"Free it once, after its last use",
                                          "cudaFree(d_x);\nd_x = nullptr;  // so that a later use shows"});
  if (pointee.place == Place::Nowhere)
    return finding(pointee.address == 0 ? "is null: its cudaMalloc failed, never ran, or filled a copy of the pointer."
                                        : fmt::format("({:#x}) is in no allocation: it was never set, or it points "
                                                      "past the end of its buffer.",
                                                      pointee.address),
                   {"Allocate it, and check the answer",
                    fmt::format("if (cudaMalloc(&d_x, {}) != cudaSuccess) ...  // a helper must take T**", bytes)});
  if (!pointee.isPageable()) return std::nullopt;
  if (pointee.place == Place::Heap)
    return finding("is really host memory, from malloc or new.",
                   {"Use a pointer from cudaMalloc", fmt::format("T* d_x;\ncudaMalloc(&d_x, {});", bytes)});
  return finding(fmt::format("is really a host array{}. Given an array, cudaMalloc succeeds, writing into its first "
                             "bytes, and later calls get the array's host address. Passing &d_x for d_x does the same.",
                             pointee.place == Place::Stack ? ", on the stack" : ""),
                 {"Make it a real pointer", fmt::format("T* d_x;  // not T d_x[...]\ncudaMalloc(&d_x, {});", bytes)});
}

Finding swappedDirection(const Incident& incident) {
  const Direction stated = incident.transfer.direction;
  const bool uploads = stated == Direction::Upload;
  const Direction other = uploads ? Direction::Download : Direction::Upload;
  const uint64_t bytes = incident.transfer.bytes;
  return {
      .kind = FindingKind::CopyPointer,
      .message = fmt::format("{} says {}, but its destination is on the {} and its source is on the {}. The "
                             "destination comes first.",
                             incident.call, kindOf(stated), uploads ? "host" : "device", uploads ? "device" : "host"),
      .fixes = {{"Swap the pointers",
                 fmt::format("cudaMemcpy({}, {}, {});", uploads ? "d_x, x" : "x, d_x", bytes, kindOf(stated))},
                {fmt::format("Say {}", kindOf(other)),
                 fmt::format("cudaMemcpy({}, {}, {});", uploads ? "x, d_x" : "d_x, x", bytes, kindOf(other))}}};
}

std::optional<Finding> tooLong(const Incident& incident, const Pointee& pointee, std::string_view preposition) {
  const uint64_t bytes = incident.transfer.bytes;
  if ((pointee.place != Place::Device && pointee.place != Place::Pinned && pointee.place != Place::Managed) ||
      bytes <= pointee.room)
    return std::nullopt;
  Finding finding{.kind = FindingKind::CopySize,
                  .message = fmt::format(
                      "{} {} {} {} a {} buffer that holds {}{}.", incident.call,
                      contains(incident.call, "Memset") ? "writes" : "copies", counted(bytes, "byte"), preposition,
                      pointee.place == Place::Pinned ? "pinned host" : "device", withCommas(pointee.room),
                      pointee.offset != 0 ? fmt::format(" after its first {}", withCommas(pointee.offset)) : ""),
                  .value = bytes,
                  .limit = pointee.room};
  if (pointee.offset == 0 && isElementSize(bytes, pointee.room)) {
    finding.message +=
        fmt::format(" That is exactly 1/{}: is a sizeof missing from the allocation?", bytes / pointee.room);
    finding.fixes = {sizeofInAllocation()};
  } else {
    const uint64_t needed = saturatingAdd(pointee.offset, bytes);
    finding.fixes = {
        {fmt::format("Allocate {}", counted(needed, "byte")),
         fmt::format("{}, {});", pointee.place == Place::Pinned ? "cudaMallocHost(&x" : "cudaMalloc(&d_x", needed)}};
  }
  return finding;
}

std::optional<Finding> refusedCopy(const Incident& incident) {
  if (incident.error != cuda::cuda_error::invalidValue) return std::nullopt;
  const auto& [direction, bytes, destination, source] = incident.transfer;
  const Pointee& host = incident.transfer.hostSide();
  const Pointee& device = incident.transfer.deviceSide();
  const bool crosses = direction == Direction::Upload || direction == Direction::Download;
  if (crosses && host.place == Place::Device && (device.isPageable() || device.place == Place::Pinned))
    return swappedDirection(incident);
  if (device.place == Place::Variable)
    return Finding{.kind = FindingKind::CopySize,
                   .message = fmt::format("{} copies {}, which with its offset is more than the variable holds.",
                                          incident.call, counted(bytes, "byte")),
                   .value = bytes,
                   .fixes = {{"Copy the variable's own size", "cudaMemcpyToSymbol(variable, x, sizeof(variable));"}}};
  for (const auto& [pointee, side, isDevice] :
       {std::tuple{destination, " as its destination", direction == Direction::Upload},
        std::tuple{source, " as its source", direction == Direction::Download}})
    if (isDevice || direction == Direction::OnDevice || pointee.place == Place::Freed)
      if (auto finding = badDevicePointer(incident, pointee, side)) return finding;
  if (auto finding = tooLong(incident, destination, "into")) return finding;
  if (auto finding = tooLong(incident, source, "out of")) return finding;
  if (!crosses || host.place != Place::Nowhere) return std::nullopt;
  return Finding{.kind = FindingKind::CopyPointer,
                 .message = fmt::format("The host pointer that {} is given ({:#x}) points to no memory.", incident.call,
                                        host.address)};
}

Finding hostOverrun(const Incident& incident) {
  const uint64_t bytes = incident.transfer.bytes;
  const Pointee& host = incident.transfer.hostSide();
  const bool uploads = incident.transfer.direction != Direction::Download;
  Finding finding{.kind = FindingKind::HostOverrun,
                  .message = fmt::format("{} {} {} {} ", incident.call, uploads ? "reads" : "writes",
                                         counted(bytes, "byte"), uploads ? "from" : "into"),
                  .value = bytes,
                  .fixes = {{fmt::format("Allocate {} on the heap", formatBytes(bytes)),
                             fmt::format("std::vector<T> x({} / sizeof(T));", bytes)}}};
  const bool isKnownShort = host.isPageable() && host.room < bytes;
  if (isKnownShort) finding.limit = host.room;
  if (host.place == Place::Nowhere)
    finding.message += fmt::format("a host pointer ({:#x}) that points to no memory.", host.address);
  else if (!isKnownShort)
    finding.message += "host memory whose size is not known.";
  else if (host.place == Place::Heap)
    finding.message += fmt::format("a host array that holds at most {}.", withCommas(host.room));
  else
    finding.message +=
        fmt::format("a host array{}, but the {} ends after {}.", host.place == Place::Stack ? " on the stack" : "",
                    host.place == Place::Stack ? "stack" : "program's memory there", withCommas(host.room));
  if (incident.sequel == Incident::Sequel::Died)
    finding.message += isKnownShort || host.place == Place::Nowhere
                           ? " The program died in this copy; CUDA cannot tell."
                           : " The program crashed during this copy: the array may be too short, freed or read-only.";
  else if (uploads)
    finding.message += " That copies whatever lies beyond, or kills the program; CUDA cannot tell.";
  else
    finding.message += " That overwrites whatever lies beyond, or kills the program; CUDA cannot tell.";
  return finding;
}

Finding shortCopy(const Incident& incident) {
  const MemoryCopy& transfer = incident.transfer;
  const bool uploads = transfer.direction != Direction::Download;
  const uint64_t bytes = std::max<uint64_t>(transfer.bytes, 1);
  const bool fillsDevice = bytes == transfer.deviceSide().room;
  const uint64_t ratio = (fillsDevice ? transfer.hostSide() : transfer.deviceSide()).room / bytes;
  Finding finding{.kind = FindingKind::CopySize, .severity = Severity::Warning, .value = bytes, .limit = ratio * bytes};
  const std::string copies = fmt::format("{} copies {} {} a device buffer", incident.call, counted(bytes, "byte"),
                                         uploads ? "into" : "out of");
  if (fillsDevice) {
    finding.message = fmt::format(
        "{} of that size, but the host array is {} times as large, and the rest of it is never "
        "copied. Is a sizeof missing from both the allocation and the copy?",
        copies, ratio);
    finding.fixes = {sizeofInAllocation()};
    finding.fixes[0].code += "\n" + wholeCopyCode(transfer.direction);
    return finding;
  }
  finding.message = fmt::format(
      "{} that holds {}; the rest is never {}, and CUDA says nothing. That is exactly 1/{}: "
      "is a sizeof missing?",
      copies, withCommas(ratio * bytes), uploads ? "uploaded" : "downloaded", ratio);
  finding.fixes = {{fmt::format("{} all {}", uploads ? "Upload" : "Download", counted(ratio * bytes, "byte")),
                    wholeCopyCode(transfer.direction)}};
  return finding;
}

Finding deviceMemory(const Trace& trace, const Incident& incident) {
  const uint64_t bytes = incident.transfer.bytes;
  const uint64_t total = incident.gpu ? trace.gpus[*incident.gpu].memoryBytes : 0;
  Finding finding{
      .kind = FindingKind::DeviceMemory,
      .message = fmt::format("{} asks for {}; this card has {}, of which {} was free and this process held {}.",
                             incident.call, formatBytes(bytes), formatBytes(total), formatBytes(incident.freeBytes),
                             formatBytes(incident.heldBytes)),
      .value = bytes,
      .limit = incident.freeBytes};
  if (incident.sequel == Incident::Sequel::Recovered) {
    finding.severity = Severity::Warning;
    finding.message += " The same request succeeded later.";
  } else if (bytes > (1ULL << 60U)) {
    finding.message += " That looks like a negative number: did the size overflow an int?";
    finding.fixes = {{"Work the size out in size_t", "cudaMalloc(&d_x, size_t(width) * height * sizeof(*d_x));"}};
  } else if (bytes > total) {
    finding.message += " It can never fit: check the size, or work in pieces.";
  } else if (saturatingAdd(incident.freeBytes, incident.heldBytes) >= bytes) {
    finding.message += " Free buffers that are no longer needed, or work in pieces.";
  } else {
    finding.message += " Most of the rest belongs to other processes or to CUDA itself; nvidia-smi lists them.";
  }
  return finding;
}

std::optional<Finding> refusedFree(const Incident& incident) {
  const Pointee& pointee = incident.transfer.destination;
  if (incident.error != cuda::cuda_error::invalidValue || contains(incident.call, "Host")) return std::nullopt;
  if (pointee.place == Place::Pinned)
    return Finding{.kind = FindingKind::CopyPointer,
                   .message = incident.call + " is given pinned host memory.",
                   .fixes = {{"Use cudaFreeHost", "cudaFreeHost(x);"}}};
  if (pointee.place == Place::Device && pointee.offset != 0)
    return Finding{
        .kind = FindingKind::CopyPointer,
        .message = fmt::format("{} is given a pointer {} into a buffer; it takes the one that cudaMalloc gave.",
                               incident.call, counted(pointee.offset, "byte"))};
  return badDevicePointer(incident, pointee, "");
}

}  // namespace

std::optional<Finding> memoryFinding(const Trace& trace, const Incident& incident) {
  switch (incident.type) {
    case Incident::Type::Allocation: return deviceMemory(trace, incident);
    case Incident::Type::Free: return refusedFree(incident);
    case Incident::Type::Copy: return refusedCopy(incident);
    case Incident::Type::Overrun: return hostOverrun(incident);
    case Incident::Type::ShortCopy: return shortCopy(incident);
    default: return std::nullopt;
  }
}

}  // namespace launchlab::program
