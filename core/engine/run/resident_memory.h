#pragma once

#include <list>
#include <memory>

#include "core/engine/run/backend.h"

namespace launchlab::engine {

/// Device memory that outlives a run, so that the next one need neither allocate nor upload.
class ResidentMemory {
 public:
  explicit ResidentMemory(Backend& backend) : m_backend(backend) {}
  ResidentMemory(const ResidentMemory&) = delete;
  ResidentMemory& operator=(const ResidentMemory&) = delete;
  ~ResidentMemory() { clear(); }

  /// An idle allocation of this name and size, or a new one. It is busy until the next beginRun.
  Address allocate(const std::string& name, uint64_t bytes);
  /// A device copy of bytes that never change while `owner` lives; zero when there is no room for one.
  Address copyOf(std::shared_ptr<const void> owner, std::span<const char> bytes);
  /// False when a kernel has written over one of this run's copies, as an overrun can.
  bool copiesAreIntact();

  /// Frees what the last run did not use, and makes the rest idle.
  void beginRun();
  void clear();

 private:
  struct Allocation {
    Address address = 0;
    uint64_t bytes = 0;
    std::string name;
    /// Of a copy.
    std::shared_ptr<const void> owner;
    const char* original = nullptr;
    bool busy = true;
  };

  Address allocateAnew(const std::string& name, uint64_t bytes);
  void releaseIdle();

  Backend& m_backend;
  std::list<Allocation> m_allocations;
};

}  // namespace launchlab::engine
