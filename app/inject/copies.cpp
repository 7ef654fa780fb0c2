#include "app/inject/copies.h"

#include <algorithm>
#include <map>
#include <utility>

#include "app/inject/host_memory.h"
#include "app/inject/recorder.h"
#include "app/inject/sites.h"

namespace launchlab::inject {
namespace {
using namespace program::recording;
using Place = program::Pointee::Place;
using Direction = program::MemoryCopy::Direction;

constexpr size_t mostAllocations = 65'536;
/// Below this, ratios are chance.
constexpr uint64_t smallestShortCopy = 16;

struct Allocation : NewAllocation {
  bool uploaded = false;
  bool downloaded = false;
};

struct Freed {
  uint64_t address = 0;
  uint64_t bytes = 0;
  bool wasOnDevice = false;
  bool wasLaunchedWith = false;
};

/// A copy that seems to lack a sizeof, until another moves the rest.
struct Doubt {
  int32_t event;
  program::MemoryCopy transfer;
  uint64_t wholeBytes;
};

struct Books {
  std::map<uint64_t, Allocation> live;
  uint64_t heldBytes = 0;
  /// The latest, in a ring.
  std::array<Freed, 256> freed;
  size_t frees = 0;
  std::vector<Doubt> doubts;
};

/// Never destroyed, since CUDA calls go on during exit.
Books& books() {
  static auto* const instance = new Books;
  return *instance;
}

const std::pair<const uint64_t, Allocation>* allocationAt(uint64_t address) {
  auto found = books().live.upper_bound(address);
  if (found == books().live.begin()) return nullptr;
  --found;
  return address - found->first < found->second.bytes ? &*found : nullptr;
}

program::Pointee findLive(uint64_t address) {
  const auto* found = allocationAt(address);
  if (found == nullptr) return {Place::Unknown, address};
  const auto& [start, allocation] = *found;
  return {allocation.place, address, address - start, allocation.bytes - (address - start)};
}

Freed* freedAt(uint64_t address) {
  auto* found =
      std::ranges::find_if(books().freed, [&](const Freed& freed) { return address - freed.address < freed.bytes; });
  return found != books().freed.end() ? found : nullptr;
}

program::Pointee pointeeIn(const Freed& freed, uint64_t address) {
  return {Place::Freed, address, address - freed.address, freed.bytes - (address - freed.address)};
}

/// One for an allocation, and minus one for its end.
void countLive(const Allocation& allocation, int change) {
  if (allocation.place == Place::Device) books().heldBytes += change * allocation.bytes;
  if (allocation.site == none) return;
  Site& site = shared().sites.rows[allocation.site];
  site.liveAllocations += change;
  site.liveBytes += change * allocation.bytes;
}

template <class Test>
uint64_t scaledToFit(uint64_t bytes, const Test& fits) {
  for (const uint64_t size : {4, 8, 2})
    if (fits(bytes * size)) return bytes * size;
  return 0;
}

/// Whether this is its allocation's first copy that way. It also settles doubts about earlier ones.
bool noteUse(const program::MemoryCopy& transfer) {
  const auto movesRest = [&](const Doubt& doubt, const program::Pointee& then, const program::Pointee& now,
                             uint64_t wholeBytes) {
    return now.address < then.address + wholeBytes &&
           now.address + transfer.bytes > then.address + doubt.transfer.bytes;
  };
  std::erase_if(books().doubts, [&](const Doubt& doubt) {
    const program::MemoryCopy& first = doubt.transfer;
    const bool settles = first.direction == Direction::Upload
                             ? movesRest(doubt, first.destination, transfer.destination, first.destination.room) ||
                                   movesRest(doubt, first.source, transfer.source, doubt.wholeBytes)
                             : movesRest(doubt, first.source, transfer.source, first.source.room) ||
                                   movesRest(doubt, first.destination, transfer.destination, doubt.wholeBytes);
    if (settles) shared().events.rows[doubt.event].withdrawn = true;
    return settles;
  });
  const program::Pointee& device = transfer.deviceSide();
  if (device.place != Place::Device) return false;
  Allocation& allocation = books().live.at(device.address - device.offset);
  bool& used = transfer.direction == Direction::Download ? allocation.downloaded : allocation.uploaded;
  return !std::exchange(used, true) && device.offset == 0;
}

/// The size that the copy would have with the sizeof that it seems to lack, or zero.
uint64_t intendedBytes(const program::MemoryCopy& transfer, program::Pointee& host, uint64_t apparentBytes,
                       std::string_view call) {
  const uint64_t bytes = transfer.bytes;
  const uint64_t device = transfer.deviceSide().room;
  if (isPython() || bytes < smallestShortCopy) return 0;
  const bool fillsDevice = bytes == device;
  const uint64_t whole = scaledToFit(bytes, [&](uint64_t scaled) {
    if (!fillsDevice) return scaled == device;
    return host.place == Place::Pinned ? host.room == scaled : bytes >= 64 && isHeapSizeFor(apparentBytes, scaled);
  });
  if (whole == 0) return 0;
  if (host.place == Place::Unknown) host = describePointer(host.address);
  if (host.place == Place::Pinned) return host.offset == 0 && host.room == whole ? whole : 0;
  if (host.place == Place::Heap) return isHeapSizeFor(host.room, whole) ? whole : 0;
  // With the host array's size unknown, only the plainest case counts. Pools copy asynchronously.
  const bool isPlain = transfer.direction == Direction::Upload && call.find("Async") == std::string_view::npos;
  return isPlain && !fillsDevice && whole != 2 * bytes && host.isPageable() && host.room >= whole ? whole : 0;
}

/// Returns the overrun's event, if there is one.
int32_t examine(program::MemoryCopy& transfer, bool isFirstUse, std::string_view call) {
  program::Pointee& host = transfer.direction == Direction::Download ? transfer.destination : transfer.source;
  uint64_t apparentBytes = 0;
  if (host.place == Place::Unknown) {
    apparentBytes = apparentHeapBytes(host.address);
    // The same false header would otherwise cost a slow look at every copy.
    thread_local std::pair<uint64_t, uint64_t> cleared;
    const std::pair copy{host.address, transfer.bytes};
    if (!seemsReadable(host.address, transfer.bytes) ||
        (apparentBytes != 0 && apparentBytes < transfer.bytes && cleared != copy)) {
      host = describePointer(host.address);
      if (host.isPageable() && host.room < transfer.bytes)
        return recordEvent({.type = program::Incident::Type::Overrun, .transfer = transfer}, call);
      cleared = copy;
    }
  }
  const uint64_t whole = isFirstUse ? intendedBytes(transfer, host, apparentBytes, call) : 0;
  if (whole == 0) return none;
  const int32_t event = recordEvent({.type = program::Incident::Type::ShortCopy, .transfer = transfer}, call);
  if (const Lock lock; event != none && books().doubts.size() < shared().events.rows.size())
    books().doubts.push_back({event, transfer, whole});
  return none;
}

}  // namespace

void noteAllocation(uint64_t address, const NewAllocation& allocation) {
  ++shared().allocations;
  const Lock lock;
  if (books().live.size() < mostAllocations && books().live.emplace(address, Allocation{allocation}).second)
    countLive({allocation}, 1);
}

void noteFree(uint64_t address) {
  const Lock lock;
  Books& all = books();
  const auto freed = all.live.extract(address);
  if (!freed) return;
  countLive(freed.mapped(), -1);
  all.freed[all.frees++ % all.freed.size()] = {address, freed.mapped().bytes, freed.mapped().place == Place::Device};
  // The address will be used again, for something else.
  std::erase_if(all.doubts, [&](const Doubt& doubt) {
    return doubt.transfer.deviceSide().address == address && doubt.transfer.bytes != doubt.transfer.deviceSide().room;
  });
}

void forgetAllocations() {
  const Lock lock;
  for (const auto& [address, allocation] : books().live) countLive(allocation, -1);
  books() = {};
}

uint64_t heldBytes() {
  const Lock lock;
  return books().heldBytes;
}

program::Pointee describePointer(uint64_t address) {
  if (const Lock lock; findLive(address).place != Place::Unknown) return findLive(address);
  // The driver also knows memory that was mapped, registered or shared, and answers zeros for the rest.
  unsigned type = 0;
  uint64_t start = 0;
  size_t bytes = 0;
  std::array attributes{CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
                        CU_POINTER_ATTRIBUTE_RANGE_SIZE};
  std::array<void*, 3> answers{&type, &start, &bytes};
  if (LAUNCHLAB_ASK(cuPointerGetAttributes, attributes.size(), attributes.data(), answers.data(), address) &&
      type != 0 && address - start < bytes)
    return {type == CU_MEMORYTYPE_HOST ? Place::Pinned : Place::Device, address, address - start,
            bytes - (address - start)};
  const program::Pointee host = describeHostMemory(address);
  if (host.isPageable()) return host;
  const Lock lock;
  const Freed* freed = freedAt(address);
  return freed != nullptr && freed->wasOnDevice ? pointeeIn(*freed, address) : host;
}

program::Pointee describeKnownPointer(uint64_t address) {
  const Lock lock;
  const Freed* freed = allocationAt(address) == nullptr ? freedAt(address) : nullptr;
  return freed != nullptr ? pointeeIn(*freed, address) : findLive(address);
}

bool isNewlyFoundFreed(uint64_t address) {
  {
    const Lock lock;
    // A pointer to one array's end may be where another began.
    if (allocationAt(address) != nullptr || allocationAt(address - 1) != nullptr) return false;
    Freed* freed = freedAt(address);
    if (freed == nullptr || std::exchange(freed->wasLaunchedWith, true)) return false;
  }
  return describePointer(address).place == Place::Freed;
}

NewAllocation allocationHolding(uint64_t address) {
  const Lock lock;
  const auto* found = allocationAt(address);
  return found != nullptr ? NewAllocation(found->second) : NewAllocation{};
}

Flight* beginCopy(program::MemoryCopy transfer, std::string_view call) {
  ++shared().copies;
  if (transfer.bytes == 0) return nullptr;
  bool isFirstUse = false;
  {
    const Lock lock;
    transfer.destination = findLive(transfer.destination.address);
    transfer.source = findLive(transfer.source.address);
    const bool toDevice = transfer.destination.place == Place::Device;
    if (transfer.direction == Direction::Unstated && toDevice != (transfer.source.place == Place::Device))
      transfer.direction = toDevice ? Direction::Upload : Direction::Download;
    isFirstUse = noteUse(transfer);
  }
  if (transfer.direction != Direction::Upload && transfer.direction != Direction::Download) return nullptr;
  const int32_t event = examine(transfer, isFirstUse, call);
  for (Flight& flight : shared().flights) {
    if (flight.taken.exchange(true)) continue;
    flight.event = event;
    flight.transfer = transfer;
    return &flight;
  }
  return nullptr;
}

void endCopy(Flight* flight) {
  if (flight != nullptr) flight->taken = false;
}

}  // namespace launchlab::inject
