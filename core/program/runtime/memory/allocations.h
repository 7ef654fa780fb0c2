#pragma once

#include <array>
#include <bit>
#include <deque>
#include <map>
#include <ranges>

#include "core/program/runtime/call.h"
#include "core/program/runtime/streams/work.h"
#include "core/sim/region.h"

namespace launchlab::runtime {

enum class MemoryKind : uint8_t { Device, Managed, Pinned, Registered };

struct CallSource;

/// What has been done with an allocation, for telling mistakes from what was meant.
struct AllocationHistory {
  enum Transfer : uint8_t { Upload, Download, Filling, TransferKinds };

  /// The call that made it; null for a variable.
  const CallSource* source = nullptr;
  bool wasUsed = false;
  bool wasKernelsOutput = false;
  /// By Transfer: a finding that one was too short, and whether any started further in.
  std::array<std::optional<uint64_t>, TransferKinds> shortTransfer;
  std::array<bool, TransferKinds> wasTakenInParts{};
  /// Of pitched memory: a finding that a copy ignored the pitch, and whether any heeded it.
  std::optional<uint64_t> ignoredPitch;
  bool heededPitch = false;
  /// The allocations that its contents pointed into, when they were last looked through.
  std::vector<uint64_t> pointsTo;
};

struct Allocation {
  MemoryKind kind = MemoryKind::Device;
  /// As findings call it, and as its region is called: the user's variable, where the source shows it.
  std::string name;
  uint64_t address = 0;
  uint64_t bytes = 0;
  /// Null for a variable.
  const Site* site = nullptr;
  /// The function that made it.
  const char* madeBy = "";
  /// A module's. It is no leak, cannot be freed, and outlives a reset.
  bool isVariable = false;
  /// As given to cudaHostAlloc, cudaHostRegister or cudaMallocManaged.
  unsigned flags = 0;
  /// Of pitched memory: the bytes from row to row, and those asked for in each.
  uint64_t pitch = 0;
  uint64_t rowBytes = 0;
  /// Of stream-ordered memory; null for a graph's.
  cudaMemPool_t pool = nullptr;
  bool isStreamOrdered = false;
  /// Where cudaFreeAsync was called, while the stream has yet to get there.
  const Site* freedAt = nullptr;
  /// A graph owns it.
  bool isNoLeak = false;
  AllocationHistory history;

  [[nodiscard]] bool isHostVisible() const { return kind != MemoryKind::Device; }
  [[nodiscard]] bool holds(uint64_t first, uint64_t count = 1) const {
    return first - address <= bytes && count <= bytes - (first - address);
  }
};

uint64_t hostPageBytes();

inline char* pointerTo(uint64_t address) { return std::bit_cast<char*>(address); }

/// All the memory that CUDA knows of. Each allocation is also a region of the simulator, at the same address.
class Allocations {
 public:
  explicit Allocations(Context& context) : m_context(context) {}

  /// Names it from the call's source, and fills in the step. Refuses the call when the card is full. Device memory
  /// starts as never written. Not for MemoryKind::Registered.
  Allocation& allocate(Call& call, MemoryKind kind, uint64_t bytes);
  /// Zeros for a __managed__ variable, which any kernel is taken to reach.
  Allocation& allocateManagedVariable(std::string name, uint64_t bytes);
  Allocation& registerHost(Call& call, uint64_t address, uint64_t bytes);
  /// At once: it waits for nothing.
  void release(uint64_t address, const Site* site);
  void releaseAll(const Site* site);

  /// The one that holds this byte, or null. Modules' variables are found too, without being added.
  [[nodiscard]] Allocation* find(uint64_t address);
  [[nodiscard]] Allocation* find(const void* pointer) { return find(reinterpret_cast<uint64_t>(pointer)); }
  /// A lately freed one that held it, or null. Its `freedAt` may be null.
  [[nodiscard]] const Allocation* findFreed(uint64_t address) const;
  /// It is where device memory lies, whether or not any is there. Any other address that `find` lacks is the host's.
  [[nodiscard]] static bool isDeviceAddress(uint64_t address);
  [[nodiscard]] auto all() const { return std::views::values(m_live); }
  /// Of the card's memory.
  [[nodiscard]] uint64_t bytesInUse() const { return m_deviceBytes; }
  [[nodiscard]] uint64_t bytesFree() const;
  [[nodiscard]] bool anyIsHostVisible() const { return m_hostVisible != 0; }
  [[nodiscard]] const std::vector<uint64_t>& managedVariables() const { return m_managedVariables; }
  /// The one whose pages hold the address, even just past its end.
  [[nodiscard]] Allocation* findByPage(uint64_t address);

  /// Adds the allocations that a kernel's parameter points into or has textures over, by its aligned 8-byte words.
  void addUses(std::vector<Use>& uses, std::string_view parameter, bool mayWrite);
  /// Where the bytes are kept, for work that is running, such as a library's. Writing makes them defined. Null unless
  /// one allocation holds them all.
  [[nodiscard]] char* contents(uint64_t address, uint64_t bytes, bool willWrite);

 private:
  Allocation& add(Allocation allocation);
  std::string takeName(Call& call);
  uint64_t makeRegion(const std::string& name, MemoryKind kind, uint64_t bytes);

  Context& m_context;
  std::map<uint64_t, Allocation> m_live;
  std::map<uint64_t, Allocation> m_variables;
  std::deque<Allocation> m_freed;
  /// For each name asked for, how many live allocations have it, and how many have had it since none did.
  std::map<std::string, std::pair<uint64_t, uint64_t>> m_namesakes;
  std::vector<uint64_t> m_managedVariables;
  uint64_t m_hostVisible = 0;
  uint64_t m_deviceBytes = 0;
};

/// cudaMallocAsync and cudaMallocFromPoolAsync, which also work in a stream that is being captured.
void* allocateInStream(Call& call, uint64_t bytes, cudaMemPool_t pool, cudaStream_t handle);

}  // namespace launchlab::runtime
