#include "core/sim/place.h"

#include <fmt/core.h>

#include "core/base/memory_units.h"
#include "core/base/units.h"
#include "core/sim/checks/peer_visits.h"
#include "core/sim/checks/undefined.h"
#include "core/sim/device/heap_checks.h"
#include "core/sim/side_by_side/block_claims.h"

namespace launchlab::sim {

Region* sharedArrayAt(Block& block, uint32_t offset) {
  if (offset > 2 * address::largestSharedArray) return nullptr;
  const auto after = std::ranges::upper_bound(block.shared, offset, {},
                                              [](const Region& array) { return address::sharedOffset(array.address); });
  return after != block.shared.begin() ? &after[-1] : nullptr;
}

Region* peerArrayNear(Block& block, uint64_t address) {
  Block* peer = blockAt(block, address);
  return peer != nullptr ? sharedArrayNear(*peer, address::withoutRank(address)) : nullptr;
}

void checkPadding(Warp& warp, unsigned lane, const Region& region, const Access& access, uint64_t offset, bool writes) {
  if (offset % region.pitch < region.rowBytes || !warp.machine->checks) return;
  warp.machine->reporter.report(Problem::Padding, warp, lane, access.site, access.site, [&](Finding& finding) {
    finding.severity = Severity::Advice;
    finding.buffer = region.name;
    finding.index = static_cast<int64_t>(offset / elementBytesOf(&region, access));
    finding.message = fmt::format("The padding after row {} of '{}' is {} by {}: its rows hold {}, and lie {} apart.",
                                  withCommas(offset / region.pitch), region.name, writes ? "written" : "read",
                                  threadName(warp, warp.block->number, warp.threadOf(lane)),
                                  counted(region.rowBytes, "byte"), withCommas(region.pitch));
  });
}

Place::Place(Warp& warp, unsigned lane, uint64_t address, const Access& access, bool writes, uint32_t alignment)
    : m_warp(warp), m_lane(lane), m_access(access) {
  Stack& stack = warp.stacks[lane];
  uint64_t size = 0;
  if (address::isLocal(address) && address::frameDepth(address) < stack.frames.size()) {
    const Frame& frame = stack.frames[address::frameDepth(address)];
    const bool parameters = address::inParameters(address);
    const uint32_t start = frame.base + (parameters ? frame.function->localBytes : 0);
    m_offset = static_cast<int64_t>(address - address::ofFrame(address::frameDepth(address), parameters));
    size = parameters ? frame.function->parameterBytes : frame.function->localBytes;
    m_data = stack.bytes.data() + start;
    m_state = stack.state.data() + start;
  } else if (address::isHeap(address)) {
    const DeviceHeap::Block* block = heapBlockFor(warp, lane, address, access, writes);
    if (block == nullptr) return;
    m_region = block->slab->region;
    m_offset = static_cast<int64_t>(block->offset + (address - block->address));
    size = m_region->bytes;
    m_data = &m_region->data[0];
  } else if (Region* region = regionNear(warp, address); region != nullptr && !(writes && region->readOnly)) {
    m_region = region;
    m_offset = offsetIn(*region, address);
    size = region->bytes;
    m_data = &region->data[0];
  } else {
    reportStray(writes, address);
    return;
  }

  const bool isOutside = m_offset < 0 || static_cast<uint64_t>(m_offset) + access.bytes > size;
  if (Listeners& listeners = warp.machine->listeners;
      listeners.any(Topic::Accesses) &&
      !(m_region != nullptr ? m_region->holdsParameters : address::inParameters(address))) {
    AccessEvent& event = listeners.join(lane, access, writes, m_region, size);
    event.offsets[lane] = m_offset;
    if ((!writes || access.strength == Strength::Atomic) && !isOutside && stateAt(0) == neverWritten)
      event.readUnwritten |= 1U << lane;
  }
  if (isOutside) {
    reportOverrun(writes, address, size);
    m_data = nullptr;
  } else if ((address & ((alignment != 0 ? alignment : std::bit_floor(access.bytes)) - 1)) != 0) {
    reportMisaligned(writes);
    m_data = nullptr;
  } else {
    m_data += m_offset;
    if (m_region == nullptr) return;
    const auto offset = static_cast<uint64_t>(m_offset);
    if (BlockClaims* claims = warp.machine->claims)
      m_isClaimed = claims->claimLane(warp, lane, *m_region, offset, access, writes);
    if (m_region->isShared && address::hasRank(address)) notePeerVisit(warp, lane, address, access, *m_region, offset);
    if (m_region->isShared || m_isClaimed) return;
    m_region->use.note(access.strength, writes, {offset, offset + access.bytes});
    if (m_region->pitch != 0) checkPadding(warp, lane, *m_region, access, offset, writes);
  }
}

void Place::explain(BadAccess access, Finding& finding) const {
  if (!m_warp.machine->explain) return;
  access.thread = threadName(m_warp, m_warp.block->number, m_warp.threadOf(m_lane));
  m_warp.machine->explain(access, finding);
}

void Place::reportStray(bool writes, uint64_t address) const {
  // Freed memory often stays mapped.
  bool& isIllegal = m_warp.machine->trespass.isIllegal;
  isIllegal = isIllegal || m_warp.machine->memory.releasedNear(address) == nullptr;
  if (blameFullHeap(m_warp, m_lane, address, m_access, writes)) return;
  m_warp.machine->reporter.report(
      Problem::OutOfBounds, m_warp, m_lane, m_access.site, m_access.site, [&](Finding& finding) {
        std::string what = address < 4096 ? "a null pointer" : "an address that belongs to no array";
        if (regionNear(m_warp, address) != nullptr)
          what = "a pointer to constant memory";
        else if (m_warp.machine->code.reachesPeers && address::isShared(address) && address::hasRank(address))
          what = fmt::format("an address in a block that its cluster of {} does not have",
                             volume(m_warp.machine->cluster));
        else if (const std::string* released = m_warp.machine->memory.releasedNear(address))
          what = fmt::format("a pointer to '{}', which has been freed", finding.buffer = *released);
        finding.message = fmt::format("There is a {} through {} ({:#x}), by {}.", writes ? "write" : "read", what,
                                      address, threadName(m_warp, m_warp.block->number, m_warp.threadOf(m_lane)));
        explain({address, writes}, finding);
      });
}

void Place::reportMisaligned(bool writes) const {
  m_warp.machine->fault = "CUDA_ERROR_MISALIGNED_ADDRESS";
  const uint32_t bytes = m_access.bytes;
  m_warp.machine->reporter.report(
      Problem::Misaligned, m_warp, m_lane, m_access.site, m_access.site, [&](Finding& finding) {
        finding.buffer = arrayName(m_region);
        const uint64_t width = elementBytesOf(m_region, m_access);
        const int64_t offset = offsetInArray(0);
        finding.index = unitOf(offset, width);
        finding.message = fmt::format("{} bytes are {} at once from {}, by {}. ", bytes, writes ? "written" : "read",
                                      elementName(arrayName(m_region), offset, width),
                                      threadName(m_warp, m_warp.block->number, m_warp.threadOf(m_lane)));
        if (m_offset % std::bit_floor(bytes) != 0)
          finding.message +=
              fmt::format("That is {} bytes into it, which is not a multiple of {}.", withCommas(offset), bytes);
        else if (!m_region->isShared)
          finding.message += fmt::format("The array's start is no multiple of {}.", bytes);
        else
          finding.message += fmt::format(
              "The shared variables before it leave the array's start {} past a multiple of {}. Declare it with "
              "__align__({}).",
              counted(m_region->skew % bytes, "byte"), bytes, bytes);
      });
}

void Place::reportOverrun(bool writes, uint64_t address, uint64_t size) const {
  Trespass& trespass = m_warp.machine->trespass;
  const uint64_t end = static_cast<uint64_t>(m_offset) + m_access.bytes;
  const bool inShared = m_region != nullptr && m_region->isShared;
  const std::vector<SharedArray>& arrays = m_warp.machine->code.sharedArrays;
  const bool isDynamic =
      inShared && arrays.back().bytes == 0 && arrays.back().address == static_cast<uint32_t>(m_region->address);
  uint64_t& farthest = inShared ? trespass.inShared : trespass.inGlobal;
  if (m_region != nullptr) farthest = std::max(farthest, m_offset < 0 ? -static_cast<uint64_t>(m_offset) : end - size);
  if (isDynamic && m_offset >= 0) trespass.dynamicSharedWanted = std::max(trespass.dynamicSharedWanted, end);
  m_warp.machine->reporter.report(
      Problem::OutOfBounds, m_warp, m_lane, m_access.site, m_access.site, [&](Finding& finding) {
        const uint64_t width = elementBytesOf(m_region, m_access);
        const int64_t first =
            m_offset < 0 ? m_offset : std::max<int64_t>(m_offset, static_cast<int64_t>(roundDown(size, width)));
        finding.buffer = arrayName(m_region);
        finding.index = unitOf(first, width);
        finding.limit = size / width;
        finding.message =
            fmt::format("{} is {} by {}, but {} only {} of {}.", elementName(arrayName(m_region), first, width),
                        writes ? "written" : "read", threadName(m_warp, m_warp.block->number, m_warp.threadOf(m_lane)),
                        m_region != nullptr ? "it has" : "the function's local arrays together have",
                        counted(size / width, "element"), counted(width, "byte"));
        if (m_warp.machine->code.isFromTriton)
          finding.fixes = {{isDynamic ? "Set the launch's shared to the compiled kernel's metadata.shared"
                                      : "Give it a mask that holds only inside the array, such as mask=offsets < n"}};
        explain({address, writes, m_region, isDynamic}, finding);
      });
}

void Place::noteRead() const {
  if (needsRaceCheck()) checkRead(m_warp, *m_region, m_access, m_offset, m_lane);
}

Definedness Place::stateAt(uint32_t within) const {
  if (m_isClaimed) return defined;
  if (m_region == nullptr) return m_state[m_offset + within];
  return m_region->isIncomplete ? unknown : m_region->stateAt(m_offset + within);
}

Definedness Place::definedness(uint32_t within) const {
  const Definedness state = stateAt(within);
  if (state == defined) return defined;
  return blameLoad(m_warp, m_access.site, m_lane, state, arrayName(m_region), offsetInArray(within),
                   elementBytesOf(m_region, m_access));
}

bool Place::isDefined() const {
  return m_isClaimed || (!m_region->isIncomplete && m_region->isDefined(m_offset, m_access.bytes));
}

void Place::write(const char* value) const {
  if (needsRaceCheck()) checkWrite(m_warp, *m_region, m_access, m_offset, m_lane, value);
  store(value);
}

void Place::store(const char* value) const {
  if (std::memcmp(m_data, value, m_access.bytes) != 0) m_warp.machine->progressed = true;
  std::memcpy(m_data, value, m_access.bytes);
  spoil(0, m_access.bytes, defined);
}

void Place::spoil(uint32_t within, uint32_t count, Definedness blame) const {
  if (m_isClaimed) {
    if (blame != defined) throw NotIndependent{};
    return;
  }
  if (m_region != nullptr)
    m_region->mark(m_offset + within, count, blame);
  else
    std::fill_n(m_state + m_offset + within, count, blame);
}

Definedness readBytes(Warp& warp, const Instruction& instruction, unsigned lane, uint64_t address,
                      std::span<char> bytes) {
  const auto size = static_cast<uint32_t>(bytes.size());
  std::memset(bytes.data(), 0, size);
  const Place place(warp, lane, address, {instruction.site, instruction.pc, size, size}, false);
  if (!place) return defined;
  place.noteRead();
  std::memcpy(bytes.data(), place.data(), size);
  return place.definedness(0);
}

void writeBytes(Warp& warp, const Instruction& instruction, unsigned lane, uint64_t address,
                std::span<const char> bytes, Definedness state) {
  const auto size = static_cast<uint32_t>(bytes.size());
  const Place place(warp, lane, address, {instruction.site, instruction.pc, size, size}, true);
  if (!place) return;
  place.write(bytes.data());
  if (state != defined) place.spoil(0, size, state);
}

}  // namespace launchlab::sim
