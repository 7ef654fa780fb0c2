#pragma once

#include <functional>
#include <map>

#include "core/cuda/launch/launch.h"
#include "core/experiment/plan.h"
#include "core/program/capture/debug_types.h"

namespace launchlab::program::capture {

/// Zero where the bytes end too soon.
uint64_t wordAt(std::string_view bytes, uint64_t offset = 0);
/// As its source calls it.
std::string nameOfVariable(const std::string& symbol);

/// One of a launch's allocations or variables.
struct Region {
  const cuda::Launch::Allocation* allocation = nullptr;
  /// A buffer's in the experiment.
  std::string name;
  /// Nothing where the pointers to it do not say, or disagree.
  std::optional<experiment::BufferType> knownType;
  bool hasSeveralTypes = false;
  /// Its type has pointers, so the kernel may store some there.
  bool mayGetPointers = false;
  /// Of the pointers to it whose types are known.
  bool hasTypedPointer = false;
  bool hasPointerToWrite = false;
  bool isUsed = false;
  bool mayBeWritten = false;
  /// A pointer leads past its start, so the launch may be meant for only a part of it.
  bool isEnteredMidway = false;
  experiment::Links links;
  /// Where a texture tells it.
  std::vector<uint64_t> shape;

  [[nodiscard]] experiment::BufferType type() const { return knownType.value_or(ElementType::UInt8); }
  [[nodiscard]] bool isUnwritten() const { return allocation->unwrittenTail == allocation->contents.size(); }
  [[nodiscard]] uint64_t elements() const { return allocation->contents.size() / type().bytes; }
};

/// The memory that a launch can reach, with the types that its pointers give it. It views both arguments.
class CapturedMemory {
 public:
  /// The launch has its code, arguments and memory. It is types alone that are settled here.
  CapturedMemory(const cuda::Launch& launch, const KernelTypes& types);

  /// The one that an address leads into, or to the end of. Null for any other.
  Region* regionAt(uint64_t address);
  /// It becomes part of the experiment, with all that its pointers lead to.
  void use(Region& region, bool mayBeWritten);
  /// The same for whatever these bytes point to, which then keeps its address. Returns the pointers' offsets.
  std::vector<size_t> followPointersIn(std::string_view bytes, const experiment::BufferType& type);
  /// A kernel that writes pointers may write one to anything that it uses. Call it last.
  void keepAddressesThatMayBeStored();

  /// Those in use, in the order of their first use.
  [[nodiscard]] const std::vector<Region*>& used() const { return m_used; }

 private:
  struct TypedPointer {
    uint64_t address;
    size_t pointee;
  };

  void addTypedPointers(std::string_view bytes, const DebugType& type);
  void spreadTypes();
  static void noteType(Region& region, uint64_t offset, const experiment::BufferType& type);
  void add(Region& region, bool mayBeWritten);
  /// False when it leads nowhere.
  bool follow(uint64_t pointer);
  void scanNewlyUsed();

  const KernelTypes& m_types;
  /// By address, highest first.
  std::map<uint64_t, Region, std::greater<>> m_regions;
  std::vector<TypedPointer> m_waiting;
  std::vector<Region*> m_used;
  size_t m_scanned = 0;
};

}  // namespace launchlab::program::capture
