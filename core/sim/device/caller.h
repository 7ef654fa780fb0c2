#pragma once

#include <string>

#include "core/base/memory_units.h"
#include "core/sim/place.h"

namespace launchlab::sim {

/// One lane's view of a call that the simulator answers itself: its arguments, and the memory behind them.
/// The instruction's `flags` index Code::calls.
class Caller {
 public:
  Caller(Warp& warp, const Instruction& instruction, unsigned lane)
      : m_warp(warp), m_instruction(instruction), m_lane(lane) {}

  template <class T>
  [[nodiscard]] T read(uint64_t address) const {
    T value{};
    readBytes(m_warp, m_instruction, m_lane, address, {reinterpret_cast<char*>(&value), sizeof value});
    return value;
  }
  template <class T>
  void write(uint64_t address, T value) const {
    writeBytes(m_warp, m_instruction, m_lane, address, {reinterpret_cast<const char*>(&value), sizeof value}, defined);
  }

  /// Or the part of it that starts so many bytes in. One that is undefined is reported.
  template <class T = uint64_t>
  [[nodiscard]] T argument(size_t position, uint32_t within = 0) const {
    T value{};
    readArgument(position, within, {reinterpret_cast<char*>(&value), sizeof value});
    return value;
  }
  /// Gives the call its result, if it takes one.
  void answer(uint64_t value) const;

  [[nodiscard]] std::string string(uint64_t address) const;
  /// vprintf's arguments lie one after another, each at its own alignment.
  template <class T>
  T next(uint64_t& address) const {
    address = roundUp(address, sizeof(T)) + sizeof(T);
    return read<T>(address - sizeof(T));
  }

  [[nodiscard]] Warp& warp() const { return m_warp; }
  [[nodiscard]] Machine& machine() const { return *m_warp.machine; }
  [[nodiscard]] unsigned lane() const { return m_lane; }
  /// The user's own line, even where a library's function makes the call.
  [[nodiscard]] uint32_t site() const {
    return m_instruction.site != 0 ? m_instruction.site : callingSite(m_warp, m_lane);
  }
  [[nodiscard]] const Site& place() const { return machine().code.sites[site()]; }
  [[nodiscard]] std::string thread() const { return threadName(m_warp, m_warp.block->number, m_warp.threadOf(m_lane)); }

  template <class Describe>
  void report(Problem problem, const Describe& describe, int rank = 0) const {
    machine().reporter.report(problem, m_warp, m_lane, site(), site(), describe, rank);
  }

 private:
  void readArgument(size_t position, uint32_t within, std::span<char> bytes) const;
  [[nodiscard]] uint64_t addressOf(const ParameterSpan& span) const {
    return address::ofFrame(m_warp.stacks[m_lane].frames.size() - 1, true) + span.offset;
  }

  Warp& m_warp;
  const Instruction& m_instruction;
  unsigned m_lane;
};

}  // namespace launchlab::sim
