#include "core/program/runtime/mistakes/pointer_findings.h"

#include <fmt/core.h>
#include <sys/mman.h>

#include <cerrno>

#include "core/base/text.h"
#include "core/base/units.h"
#include "core/program/runtime/memory/transfers.h"

namespace launchlab::runtime {
namespace {

[[noreturn]] void refusePointer(Call& call, std::string message, Fix fix, FindingKind kind = FindingKind::CopyPointer,
                                std::string buffer = {}) {
  call.refuse(cudaErrorInvalidValue,
              {.kind = kind, .message = std::move(message), .fixes = {std::move(fix)}, .buffer = std::move(buffer)});
}

std::string quotedOr(const Argument& argument, std::string_view otherwise) {
  return argument.text.empty() ? std::string(otherwise) : fmt::format("'{}'", argument.text);
}

[[noreturn]] void refuseFreed(Call& call, const Allocation& freed) {
  const std::string where = freed.freedAt != nullptr ? " on " + freed.freedAt->lineAsSeenFrom(call.site()) : "";
  const bool isTwice = call.step.kind == Step::Kind::Free;
  refusePointer(
      call,
      fmt::format("{} is given '{}', which was {}freed{}.", call.name(), freed.name, isTwice ? "already " : "", where),
      {isTwice ? "Free it only once" : "Free it only after its last use"}, FindingKind::UseAfterFree, freed.name);
}

const char* freerOf(MemoryKind kind) {
  if (kind == MemoryKind::Registered) return "cudaHostUnregister";
  return kind == MemoryKind::Pinned ? "cudaFreeHost" : "cudaFree";
}

}  // namespace

bool isMapped(uint64_t address, uint64_t bytes) {
  const uint64_t lead = address % hostPageBytes();
  // This msync does nothing but fail at a gap.
  return msync(pointerTo(address - lead), saturatingAdd(lead, bytes), MS_ASYNC) == 0 || errno != ENOMEM;
}

const char* directionName(cudaMemcpyKind kind) {
  return std::array{"cudaMemcpyHostToHost", "cudaMemcpyHostToDevice", "cudaMemcpyDeviceToHost",
                    "cudaMemcpyDeviceToDevice", "cudaMemcpyDefault"}
      .at(kind);
}

void refuseStrayPointer(Call& call, uint64_t address, const Argument& argument, std::string_view role) {
  Context& context = call.context;
  if (const Allocation* freed = context.memory.findFreed(address)) refuseFreed(call, *freed);
  const std::string subject =
      fmt::format("{} is given {}{}{}", call.name(), quotedOr(argument, "a pointer"), role.empty() ? "" : " as ", role);
  const Fix allocate{"Allocate it, and check the answer. A function that allocates needs the pointer's address",
                     fmt::format("cudaMalloc(&{}, bytes);", argument.textOr("d_x"))};
  if (address == 0)
    refusePointer(call, subject + ", which is null: it was never allocated, or its allocation failed.", allocate);
  if (const sim::DeviceHeap::Block* block = context.gpu.heap().near(address))
    refusePointer(
        call,
        fmt::format("{}, which points into {}. Only kernels can use what a kernel has allocated.", subject,
                    sim::nameOf(*block)),
        {call.step.kind == Step::Kind::Free ? "Free it in a kernel, with free or delete"
                                            : "Let a kernel copy it to or from memory that cudaMalloc gave the host"});
  if (const sim::Region* near = Allocations::isDeviceAddress(address) ? context.gpu.memory().near(address) : nullptr) {
    const bool isPast = address >= near->address;
    refusePointer(call,
                  fmt::format("{}, which points {} {} of '{}'.", subject,
                              counted(isPast ? address - near->address - near->bytes : near->address - address, "byte"),
                              isPast ? "past the end" : "before the start", near->name),
                  {"Count an offset in elements, and not in bytes, when adding it to a typed pointer"},
                  FindingKind::CopyPointer, near->name);
  }
  if (Allocations::isDeviceAddress(address) || !isMapped(address, 1))
    refusePointer(call, fmt::format("{}, which points to no memory ({:#x}): it was never set.", subject, address),
                  allocate);
  if (findSymbol(call, pointerTo(address)))
    refusePointer(call, subject + ", which is a device variable: host code has only a stand-in for it.",
                  {"Use the calls for symbols", "cudaMemcpyToSymbol(variable, x, bytes);  // or cudaGetSymbolAddress"});
  if (argument.pointee.type.kind == HostType::Kind::Pointer && contains(argument.text, "&"))
    refusePointer(call, subject + ", which is where the host keeps the pointer, and not where it points.",
                  {"Leave out the &"});
  if (call.step.kind == Step::Kind::Free)
    refusePointer(call, subject + ", which CUDA did not allocate.", {"Use free or delete for what malloc or new gave"});
  refusePointer(call,
                subject + (argument.pointee.room ? ", which is a variable on the host, where device memory is needed."
                                                 : ", which is host memory, where device memory is needed."),
                {"Use a pointer that cudaMalloc has set", "T* d_x;\ncudaMalloc(&d_x, bytes);"});
}

Allocation& freeable(Call& call, const void* pointer, MemoryKind kind) {
  const auto address = reinterpret_cast<uint64_t>(pointer);
  Allocation* allocation = call.context.memory.find(address);
  if (allocation == nullptr) refuseStrayPointer(call, address, sourceOf(call)[0], "");
  const std::string& name = allocation->name;
  call.step.buffer = name;
  call.step.bytes = allocation->bytes;
  if (allocation->freedAt != nullptr) refuseFreed(call, *allocation);
  if (allocation->isVariable)
    refusePointer(call, fmt::format("{} is given the variable '{}', which cannot be freed.", call.name(), name),
                  {"Leave the call out"});
  if (const char* freer = freerOf(allocation->kind); std::string_view(freer) != freerOf(kind))
    refusePointer(call, fmt::format("{} is given '{}', which came from {}.", call.name(), name, allocation->madeBy),
                  sourceOf(call).withName(fmt::format("Use {}", freer), freer, fmt::format("{}({});", freer, name)),
                  FindingKind::CopyPointer, name);
  if (address != allocation->address)
    refusePointer(call,
                  fmt::format("{} is given a pointer {} into '{}'; it takes the one that {} gave.", call.name(),
                              counted(address - allocation->address, "byte"), name, allocation->madeBy),
                  {"Keep the first pointer, and free that"}, FindingKind::CopyPointer, name);
  return *allocation;
}

Symbol requireSymbol(Call& call, const void* symbol) {
  if (const std::optional<Symbol> found = findSymbol(call, symbol)) return *found;
  const size_t position = std::string_view(call.name()).starts_with("cudaMemcpyToSymbol") ? 0 : 1;
  const CallSource& source = sourceOf(call);
  const std::string& text = source[position].text;
  Finding finding{
      .kind = FindingKind::CopyPointer,
      .message = fmt::format("{} is given {}, which is not a __device__ or __constant__ variable itself.", call.name(),
                             quotedOr(source[position], "something")),
      .fixes = {{"Name the variable, with no quotes, & or offset. For cudaMalloc's memory, use cudaMemcpy"}}};
  if (text.starts_with('"') && text.size() > 2)
    finding.fixes = {source.withArguments("Leave out the quotes", {{position, text.substr(1, text.size() - 2)}}, "")};
  else if (text.starts_with('&') && !contains(text, "["))
    finding.fixes = {source.withArguments("Leave out the &", {{position, text.substr(1)}}, "")};
  call.refuse(cudaErrorInvalidSymbol, std::move(finding));
}

void requireSymbolDirection(Call& call, cudaMemcpyKind given, cudaMemcpyKind usual) {
  if (given == usual || given == cudaMemcpyDeviceToDevice || given == cudaMemcpyDefault) return;
  require(given <= cudaMemcpyDefault, cudaErrorInvalidMemcpyDirection);
  call.refuse(
      cudaErrorInvalidMemcpyDirection,
      {.kind = FindingKind::CopyPointer,
       .message = fmt::format("{} says {}, but the variable is on the device.", call.name(), directionName(given)),
       .fixes = {sourceOf(call).withArguments(fmt::format("Say {}", directionName(usual)), {{4, directionName(usual)}},
                                              "")}});
}

void* symbolAddress(Call& call, const void* symbol, uint64_t offset, uint64_t bytes) {
  const Symbol variable = requireSymbol(call, symbol);
  if (saturatingAdd(offset, bytes) <= variable.bytes) return pointerTo(variable.address + offset);
  const Allocation* allocation = call.context.memory.find(variable.address);
  const std::string name = allocation != nullptr ? allocation->name : "variable";
  Finding finding{
      .kind = FindingKind::CopySize,
      .message = fmt::format("{} copies {}{}, but '{}' holds {}.", call.name(), counted(bytes, "byte"),
                             offset != 0 ? " from offset " + withCommas(offset) : "", name, withCommas(variable.bytes)),
      .value = bytes,
      .limit = variable.bytes,
      .fixes = {{fmt::format("Copy no more than sizeof({}), or declare it larger", name)}},
      .buffer = name};
  if (contains(sourceOf(call)[3].text, "cudaMemcpy")) {
    finding.message += " The fourth argument is the offset, and not the direction.";
    finding.fixes = {sourceOf(call).withArguments("Give an offset of 0", {{3, "0, " + sourceOf(call)[3].text}}, "")};
  }
  call.refuse(cudaErrorInvalidValue, std::move(finding));
}

}  // namespace launchlab::runtime
