#include "core/program/runtime/memory/allocations.h"

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

#include "core/base/error.h"
#include "core/base/units.h"
#include "core/program/runtime/context.h"
#include "core/program/runtime/kernels/pointer_words.h"
#include "core/program/runtime/memory/pools.h"
#include "core/program/runtime/source/call_source.h"
#include "core/sim/address.h"
#include "core/sim/textures/texture.h"

namespace launchlab::runtime {
namespace {

constexpr size_t mostFreedRemembered = 256;
constexpr uint64_t allocationUnit = 512;
/// What a context takes of its card.
constexpr uint64_t mostReserved = 512 << 20;
constexpr uint64_t largestAllocation = uint64_t{1} << 40;
constexpr uint64_t regionAlignment = 4;

Allocation* holderIn(std::map<uint64_t, Allocation>& allocations, uint64_t address) {
  const auto after = allocations.upper_bound(address);
  return after != allocations.begin() && std::prev(after)->second.holds(address) ? &std::prev(after)->second : nullptr;
}

[[noreturn]] void refuseAsTooLarge(Call& call, MemoryKind kind, uint64_t bytes) {
  const Allocations& memory = call.context.memory;
  const uint64_t total = call.context.device.memoryBytes;
  Finding finding{.kind = FindingKind::DeviceMemory,
                  .message = fmt::format("{} asks for {}", call.name(), formatBytes(bytes)),
                  .value = bytes};
  if (bytes > uint64_t{1} << 60) {
    finding.message += ". That looks like a negative number: did the size overflow an int?";
    finding.fixes = {{"Work the size out in size_t", "cudaMalloc(&d_x, size_t(width) * height * sizeof(*d_x));"}};
  } else if (kind != MemoryKind::Device || bytes > total) {
    finding.message += kind == MemoryKind::Device ? fmt::format(", and this card has {}.", formatBytes(total))
                                                  : ", which is more than the host has.";
    finding.fixes = {{"Check the size, or work in pieces"}};
  } else {
    finding.message +=
        fmt::format("; this card has {}, of which {} is free and the program holds {}.", formatBytes(total),
                    formatBytes(memory.bytesFree()), formatBytes(memory.bytesInUse()));
    finding.fixes = {{"Free buffers that are no longer needed, or work in pieces"}};
  }
  if (kind == MemoryKind::Device && total != 0) finding.limit = memory.bytesFree();
  call.refuse(cudaErrorMemoryAllocation, std::move(finding));
}

}  // namespace

uint64_t hostPageBytes() { return getpagesize(); }

bool Allocations::isDeviceAddress(uint64_t address) {
  return address >= sim::address::arenaStart && address < sim::address::heapEnd;
}

uint64_t Allocations::bytesFree() const {
  const uint64_t total = m_context.device.memoryBytes != 0 ? m_context.device.memoryBytes : largestAllocation;
  return total - std::min(total, std::min(total / 16, mostReserved) + m_deviceBytes);
}

std::string Allocations::takeName(Call& call) {
  std::string name = m_context.part<SourceText>().bufferName(call);
  if (name.empty())
    name = call.site().place.line != 0 ? fmt::format("line{}_buffer", call.site().place.line) : "buffer";
  auto& [live, made] = m_namesakes[name];
  made = live++ == 0 ? 1 : made + 1;
  return made == 1 ? name : fmt::format("{}#{}", name, made);
}

uint64_t Allocations::makeRegion(const std::string& name, MemoryKind kind, uint64_t bytes) {
  sim::Region& region = m_context.gpu.memory().allocate(name, bytes);
  if (kind == MemoryKind::Device) {
    if (m_context.settings.checks) region.markAll(sim::neverWritten);
    return region.address;
  }
  // The host gets the arena's own pages, so this too lies far from any other, at the same address on every run.
  if (mprotect(pointerTo(region.address), roundUp(bytes, hostPageBytes()), PROT_READ | PROT_WRITE) != 0)
    throw UnsupportedError(fmt::format("This machine has no room for '{}' ({}), after {} of pinned or managed memory.",
                                       name, formatBytes(bytes), counted(m_hostVisible, "allocation")));
  region.data = Zeroed<char>::borrowing(pointerTo(region.address));
  return region.address;
}

Allocation& Allocations::add(Allocation allocation) {
  if (allocation.isHostVisible())
    ++m_hostVisible;
  else
    m_deviceBytes += roundUp(allocation.bytes, allocationUnit);
  const uint64_t address = allocation.address;
  return m_live[address] = std::move(allocation);
}

Allocation& Allocations::allocate(Call& call, MemoryKind kind, uint64_t bytes) {
  call.step.bytes = bytes;
  if (bytes > (kind == MemoryKind::Device ? bytesFree() : largestAllocation - 1)) refuseAsTooLarge(call, kind, bytes);
  const std::string name = takeName(call);
  call.step.buffer = name;
  const uint64_t address = makeRegion(name, kind, bytes);
  const CallSource& source = sourceOf(call);
  if (const HostType& element = source[0].pointee.inner; element.kind == HostType::Kind::Record)
    m_context.gpu.memory().near(address)->elementBytes = element.bytes;
  return add({.kind = kind,
              .name = name,
              .address = address,
              .bytes = bytes,
              .site = &call.site(),
              .madeBy = call.name(),
              .history = {&source}});
}

Allocation& Allocations::allocateManagedVariable(std::string name, uint64_t bytes) {
  const uint64_t address = m_managedVariables.emplace_back(makeRegion(name, MemoryKind::Managed, bytes));
  return add(
      {.kind = MemoryKind::Managed, .name = std::move(name), .address = address, .bytes = bytes, .isVariable = true});
}

Allocation& Allocations::registerHost(Call& call, uint64_t address, uint64_t bytes) {
  const auto next = m_live.lower_bound(address);
  require(find(address) == nullptr && (next == m_live.end() || next->first - address >= bytes),
          isDeviceAddress(address) ? cudaErrorInvalidValue : cudaErrorHostMemoryAlreadyRegistered);
  const std::string name = takeName(call);
  call.step.bytes = bytes;
  call.step.buffer = name;
  const uint64_t lead = address % regionAlignment;
  try {
    m_context.gpu.memory().adopt(name, {pointerTo(address - lead), bytes + lead});
  } catch (const InputError&) {
    throw Refusal{cudaErrorHostMemoryAlreadyRegistered};
  }
  return add({.kind = MemoryKind::Registered,
              .name = name,
              .address = address,
              .bytes = bytes,
              .site = &call.site(),
              .madeBy = call.name()});
}

void Allocations::release(uint64_t address, const Site* site) {
  const auto node = m_live.extract(address);
  if (node.empty()) return;
  Allocation& gone = node.mapped();
  if (gone.pool != nullptr) m_context.part<Pools>().countFreed(gone.pool, gone.bytes);
  m_context.gpu.memory().release(roundDown(address, regionAlignment));
  --m_namesakes[gone.name.substr(0, gone.name.find('#'))].first;
  if (gone.isHostVisible())
    --m_hostVisible;
  else
    m_deviceBytes -= roundUp(gone.bytes, allocationUnit);
  if (gone.kind == MemoryKind::Registered) return;
  if (gone.isHostVisible())
    std::ignore = mmap(pointerTo(address), roundUp(gone.bytes, hostPageBytes()), PROT_NONE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0);
  gone.freedAt = site;
  m_freed.push_front(std::move(gone));
  if (m_freed.size() > mostFreedRemembered) m_freed.pop_back();
}

void Allocations::releaseAll(const Site* site) {
  for (auto next = m_live.begin(); next != m_live.end();)
    if (const Allocation& allocation = (next++)->second; !allocation.isVariable) release(allocation.address, site);
}

Allocation* Allocations::find(uint64_t address) {
  if (Allocation* allocation = holderIn(m_live, address)) return allocation;
  const sim::Region* region = isDeviceAddress(address) ? m_context.gpu.memory().near(address) : nullptr;
  if (region == nullptr || !region->holds(address, 1) || region->holdsParameters) return nullptr;
  Allocation& variable = m_variables[region->address];
  if (variable.bytes != region->bytes || variable.name != region->name)
    variable = {.name = region->name, .address = region->address, .bytes = region->bytes, .isVariable = true};
  return &variable;
}

Allocation* Allocations::findByPage(uint64_t address) {
  Allocation* holder = holderIn(m_live, address);
  return holder != nullptr || !isDeviceAddress(address) ? holder
                                                        : holderIn(m_live, roundDown(address, hostPageBytes()));
}

const Allocation* Allocations::findFreed(uint64_t address) const {
  const auto found = std::ranges::find_if(m_freed, [&](const Allocation& it) { return it.holds(address); });
  return found != m_freed.end() ? &*found : nullptr;
}

void Allocations::addUses(std::vector<Use>& uses, std::string_view parameter, bool mayWrite) {
  const auto addUse = [&](uint64_t address, bool writes) {
    const Allocation* allocation = find(address);
    if (allocation == nullptr) return;
    const auto known = std::ranges::find(uses, allocation->address, &Use::address);
    if (known != uses.end())
      known->writes = known->writes || writes;
    else
      uses.push_back({allocation->address, allocation->bytes, true, writes});
  };
  forEachWord(parameter, [&](uint64_t word, size_t /*offset*/) {
    const sim::texture::Object* object = sim::texture::findObject(m_context.gpu.memory(), word);
    if (object == nullptr) return addUse(word, mayWrite);
    for (uint32_t level = 0; level < object->levels; ++level) addUse(object->addresses.at(level), object->isSurface);
  });
}

char* Allocations::contents(uint64_t address, uint64_t bytes, bool willWrite) {
  const Allocation* allocation = find(address);
  if (allocation == nullptr || !allocation->holds(address, bytes)) return nullptr;
  sim::Region& region = *m_context.gpu.memory().near(address);
  if (willWrite && bytes == region.bytes)
    region.markAll(sim::defined);
  else if (willWrite && bytes != 0)
    region.mark(address - region.address, bytes, sim::defined);
  return &region.data[address - region.address];
}

}  // namespace launchlab::runtime
