#include "core/program/runtime/mistakes/crash_findings.h"

#include <fmt/core.h>
#include <sys/auxv.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>

#include "core/base/text.h"
#include "core/base/units.h"
#include "core/program/runtime/memory/transfers.h"
#include "core/program/runtime/source/call_source.h"
#include "core/program/runtime/source/host_code.h"
#include "core/program/runtime/thread_state.h"

namespace launchlab::runtime {
namespace {

/// An allocator looks this far before a block.
constexpr uint64_t headerBytes = 16;

const char* verbOf(const HostFault& fault) { return fault.writes ? "writes" : "reads"; }

Finding devicePointerFinding(Context& context, const HostFault& fault, const Site& site, const sim::Region& region) {
  const Allocation* allocation = context.memory.find(region.address);
  const bool isHostVisible = allocation != nullptr && allocation->isHostVisible();
  const bool frees = std::ranges::any_of(context.part<SourceText>().statementAt(site),
                                         [](const auto& token) { return isOneOf(token.text, {"free", "delete"}); });
  const std::string name = region.name.substr(0, region.name.find('#'));
  Finding finding{.kind = FindingKind::DevicePointer, .buffer = region.name};
  if (frees && region.address - fault.address <= headerBytes) {
    const char* freer = allocation != nullptr && allocation->kind == MemoryKind::Pinned ? "cudaFreeHost" : "cudaFree";
    finding.message = fmt::format("'{}' came from CUDA, but is given to free or delete.", region.name);
    finding.fixes = {{fmt::format("Use {}", freer), fmt::format("{}({});", freer, name)}};
  } else if (isHostVisible) {
    finding.kind = FindingKind::HostOverrun;
    finding.message = fmt::format("The host {} outside '{}', at byte {}; it holds {}.", verbOf(fault), region.name,
                                  static_cast<int64_t>(fault.address - region.address), counted(region.bytes, "byte"));
    finding.fixes = {{"Check the index, and that the size was allocated in bytes"}};
  } else if (thisThread.call != nullptr) {
    finding.message = fmt::format("{} is given a place inside '{}', which is device memory, but it runs on the host.",
                                  thisThread.call->name(), region.name);
    finding.fixes = {{"Use a variable on the host, and copy that to the device",
                      "T* inner;\ncudaMalloc(&inner, bytes);\n"
                      "cudaMemcpy(&d_outer->member, &inner, sizeof inner, cudaMemcpyHostToDevice);"}};
  } else {
    finding.message =
        fmt::format("The host {} '{}', at byte {}, but that is device memory, which only kernels can use.",
                    verbOf(fault), region.name, static_cast<int64_t>(fault.address - region.address));
    finding.fixes = {{fault.writes ? "Write to a host array, and copy that" : "Copy it to the host first",
                      fault.writes ? fmt::format("cudaMemcpy({}, host, bytes, cudaMemcpyHostToDevice);", name)
                                   : fmt::format("cudaMemcpy(host, {}, bytes, cudaMemcpyDeviceToHost);", name)},
                     {"Or allocate it as managed memory, and wait before the host uses it",
                      fmt::format("cudaMallocManaged(&{}, {});", name, region.bytes)}};
  }
  return finding;
}

Finding freedFinding(const HostFault& fault, const Site& site, const Allocation& freed) {
  return {.kind = FindingKind::UseAfterFree,
          .message = fmt::format("The host {} '{}', which was freed{}.", verbOf(fault), freed.name,
                                 freed.freedAt != nullptr ? " on " + freed.freedAt->lineAsSeenFrom(site) : ""),
          .fixes = {{"Free it only after its last use"}},
          .buffer = freed.name};
}

Finding copyFinding(const HostFault& fault, const Copy& copy) {
  const Pitched& side = fault.writes ? copy.to : copy.from;
  const uint64_t reached = fault.address - side.address;
  const uint64_t bytes = side.span(copy.extent);
  const bool isPartWay = !fault.isWild && reached > hostPageBytes() && reached < bytes;
  return {.kind = FindingKind::HostOverrun,
          .message =
              fmt::format("The program crashed in this copy of {}: {}. CUDA cannot tell.", counted(bytes, "byte"),
                          isPartWay ? fmt::format("the host's memory ends before byte {}", withCommas(reached))
                                    : "its host pointer was never set, or its array is too short, freed or constant"),
          .value = bytes,
          .fixes = {{fmt::format("Give it a host array of {}", counted(bytes, "byte"))}}};
}

/// The stack's limit, if the main thread has passed it.
std::optional<uint64_t> overflowedStack(const HostFault& fault) {
  const uint64_t top = getauxval(AT_EXECFN);
  rlimit limit{};
  if (gettid() != getpid() || getrlimit(RLIMIT_STACK, &limit) != 0 || fault.address > top ||
      fault.address + hostPageBytes() < fault.stack || top - fault.address < limit.rlim_cur - (limit.rlim_cur / 16))
    return std::nullopt;
  return limit.rlim_cur;
}

Finding plainCrash(const HostFault& fault) {
  Finding finding{.kind = FindingKind::Crash};
  const std::string subject = thisThread.call != nullptr ? thisThread.call->name() : "it";
  if (fault.signal == SIGFPE) {
    finding.message = "The program crashed here, dividing an integer by zero.";
  } else if (fault.signal != SIGSEGV) {
    finding.message =
        fmt::format("The program crashed here, with signal {} ({}).", fault.signal, strsignal(fault.signal));
  } else if (const std::optional<uint64_t> limit = overflowedStack(fault)) {
    finding.message = fmt::format(
        "The program crashed here, because its local arrays or its recursion need more than "
        "the stack's {}.",
        formatBytes(*limit));
    finding.limit = limit;
    finding.fixes = {{"Put large arrays on the heap", "std::vector<T> x(n);  // not T x[n]"}};
  } else if (!fault.isWild && fault.address < hostPageBytes()) {
    finding.message = fmt::format("The program crashed here: {} {} through a null pointer.", subject, verbOf(fault));
  } else {
    finding.message = fmt::format(
        "The program crashed here: {} uses a pointer or an index that leads to no memory that "
        "it may {}.",
        subject, fault.writes ? "write" : "use");
  }
  return finding;
}

}  // namespace

std::optional<Finding> findingOfFault(Context& context, const HostFault& fault) {
  const bool isOfMemory = fault.signal == SIGSEGV || fault.signal == SIGBUS;
  if (thisThread.copy != nullptr && isOfMemory) return thisThread.copySite->cite(copyFinding(fault, *thisThread.copy));
  if (thisThread.isRunningWork) {
    context.record.setUnsupported(
        fmt::format("The simulator crashed ({}). Either the program overwrote its memory, or launchlab is at fault.",
                    strsignal(fault.signal)));
    return std::nullopt;
  }
  const Site& site = context.part<HostCode>().current();
  if (!isOfMemory || !Allocations::isDeviceAddress(fault.address)) return site.cite(plainCrash(fault));
  if (const Allocation* freed = context.memory.findFreed(fault.address))
    return site.cite(freedFinding(fault, site, *freed));
  if (const sim::DeviceHeap::Block* block = context.gpu.heap().near(fault.address))
    return site.cite({.kind = FindingKind::DevicePointer,
                      .message = fmt::format("The host {} {}, but only kernels can use what a kernel has allocated.",
                                             verbOf(fault), sim::nameOf(*block)),
                      .fixes = {{"Let a kernel copy it to memory that cudaMalloc gave the host, and copy that"}}});
  const sim::Region* region = context.gpu.memory().near(fault.address);
  return site.cite(region != nullptr ? devicePointerFinding(context, fault, site, *region) : plainCrash(fault));
}

}  // namespace launchlab::runtime
