#include "app/inject/host_memory.h"

#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <string_view>

namespace launchlab::inject {
namespace {

/// What glibc keeps before each block.
struct Header {
  uint64_t previous = 0;
  uint64_t sizeAndFlags = 0;

  [[nodiscard]] uint64_t size() const { return sizeAndFlags & ~uint64_t{7}; }
  [[nodiscard]] uint64_t flags() const { return sizeAndFlags & 7U; }
};
constexpr uint64_t ownMapping = 2;
constexpr uint64_t smallestBlock = 32;

uint64_t pageBytes() { return sysconf(_SC_PAGESIZE); }

void* pointerTo(uint64_t address) { return reinterpret_cast<void*>(address); }  // NOLINT(performance-no-int-to-ptr)

ssize_t peek(uint64_t address, void* into, size_t bytes) {
  const iovec local{into, bytes};
  const iovec remote{pointerTo(address), bytes};
  return process_vm_readv(getpid(), &local, 1, &remote, 1, 0);
}

/// Only a walk from the first block tells a header from data. It is slow, so a process gets only so many.
bool startsHeapBlock(uint64_t heap, uint64_t address) {
  static std::atomic<int> walksLeft = 64;
  if (walksLeft <= 0) return false;
  --walksLeft;
  std::vector<Header> window(4096);
  uint64_t windowStart = 0;
  uint64_t windowEnd = 0;
  uint64_t at = heap;
  while (at + sizeof(Header) < address) {
    if (at >= windowEnd) {
      const ssize_t got = peek(at, window.data(), window.size() * sizeof(Header));
      if (got < static_cast<ssize_t>(sizeof(Header))) return false;
      windowStart = at;
      windowEnd = at + got;
    }
    const uint64_t size = window[(at - windowStart) / sizeof(Header)].size();
    if (size < smallestBlock || size % sizeof(Header) != 0 || size > address - at) return false;
    at += size;
  }
  return at + sizeof(Header) == address;
}

struct Span {
  uint64_t start = 0;
  /// Of the readable mappings that follow without a gap.
  uint64_t end = 0;
  bool isStack = false;
  /// The start of the main heap, if the address is in it.
  uint64_t heap = 0;
};

std::optional<Span> readableSpanAt(uint64_t address) {
  FILE* maps = std::fopen("/proc/self/maps", "re");
  if (maps == nullptr) return std::nullopt;
  Span span;
  uint64_t heap = 0;
  char* line = nullptr;
  size_t capacity = 0;
  while (getline(&line, &capacity, maps) > 0) {
    char* rest = nullptr;
    const uint64_t start = std::strtoull(line, &rest, 16);
    const uint64_t end = std::strtoull(rest + 1, &rest, 16);
    const std::string_view details(rest + 1);
    const bool isHeap = details.ends_with("[heap]\n");
    if (isHeap && heap == 0) heap = start;
    if (end <= address) continue;
    if (details[0] != 'r' || start > (span.end != 0 ? span.end : address)) break;
    if (span.end == 0) span = {start, end, details.ends_with("[stack]\n"), isHeap ? heap : 0};
    span.end = end;
  }
  std::free(line);
  std::fclose(maps);
  return span;
}

}  // namespace

bool seemsReadable(uint64_t address, uint64_t bytes) {
  const uint64_t lead = address % pageBytes();
  if (char last = 0; peek(address + bytes - 1, &last, 1) < 0 && errno == EFAULT) return false;
  // This msync does nothing but fail at a gap.
  return lead + bytes <= pageBytes() || msync(pointerTo(address - lead), lead + bytes, MS_ASYNC) == 0 ||
         errno != ENOMEM;
}

uint64_t apparentHeapBytes(uint64_t address) {
  Header header;
  if (address % sizeof header != 0 || peek(address - sizeof header, &header, sizeof header) != sizeof header) return 0;
  if (header.size() < smallestBlock || header.size() % sizeof header != 0 || header.size() > (1ULL << 44U)) return 0;
  // A block in the heap also has the first word of the next one's header.
  if (header.flags() < ownMapping) return address < reinterpret_cast<uintptr_t>(sbrk(0)) ? header.size() - 8 : 0;
  const bool isMapping = header.flags() == ownMapping && header.previous == 0 &&
                         address % pageBytes() == sizeof header && header.size() % pageBytes() == 0;
  return isMapping ? header.size() - sizeof header : 0;
}

bool isHeapSizeFor(uint64_t room, uint64_t bytes) {
  const bool isMapping = (room + sizeof(Header)) % pageBytes() == 0;
  return room >= bytes && room - bytes < smallestBlock + (isMapping ? pageBytes() : 0);
}

program::Pointee describeHostMemory(uint64_t address) {
  using Place = program::Pointee::Place;
  const std::optional<Span> span = readableSpanAt(address);
  if (!span || span->end == 0) return {span ? Place::Nowhere : Place::Unknown, address};
  const uint64_t readable = span->end - address;
  if (span->isStack) return {Place::Stack, address, 0, readable};
  const uint64_t bytes = apparentHeapBytes(address);
  const bool isMapping = (bytes + sizeof(Header)) % pageBytes() == 0;
  if (bytes != 0 && bytes <= readable &&
      (span->heap != 0 ? !isMapping && startsHeapBlock(span->heap, address) : isMapping))
    return {Place::Heap, address, 0, bytes};
  return {Place::Host, address, 0, readable};
}

}  // namespace launchlab::inject
