#pragma once

#include <functional>
#include <map>
#include <span>

#include "core/engine/run/backend.h"
#include "core/experiment/data/buffer_type.h"

namespace launchlab::engine {

/// Moves pointers between where a program had its memory and where a run has it. Memory does not say which of its words
/// are pointers, so any that leads into an allocation, or to its end, is one. Only 64-bit integers and bytes can be.
class Relocation {
 public:
  void add(Address inProgram, Address onDevice, uint64_t bytes);

  void toDevice(std::span<char> contents, const experiment::BufferType& type) const {
    move(contents, type, m_toDevice);
  }
  /// So that outputs compare alike wherever each run had its memory.
  void toProgram(std::span<char> contents, const experiment::BufferType& type) const {
    move(contents, type, m_toProgram);
  }

 private:
  struct Target {
    Address address = 0;
    uint64_t bytes = 0;
  };
  /// By the address to move from, highest first.
  using Moves = std::map<Address, Target, std::greater<>>;

  static void move(std::span<char> contents, const experiment::BufferType& type, const Moves& moves);

  Moves m_toDevice;
  Moves m_toProgram;
};

/// Calls `visit` with the offset and value of each word of `contents` that could be a pointer.
void forEachPossiblePointer(std::span<const char> contents, const experiment::BufferType& type,
                            const std::function<void(size_t, Address)>& visit);

}  // namespace launchlab::engine
