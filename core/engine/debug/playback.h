#pragma once

#include <memory>
#include <span>

#include "core/engine/debug/recording.h"

namespace launchlab::engine {

/// Its place in Recording::lines. The end of a file's path is enough.
std::optional<uint32_t> findLine(const Recording& recording, std::string_view file, int line);

/// One variable of one warp at a step.
struct VariableValues {
  const DebugVariable* variable = nullptr;
  LaneValues bits{};
  /// Of the step's lanes: those that have given it a value, and those whose value is new since their last step.
  uint32_t set = 0;
  uint32_t changed = 0;

  [[nodiscard]] bool isSet(size_t lane) const { return ((set >> lane) & 1) != 0; }
};

/// An array's kept elements before some step.
struct ArrayValues {
  std::string contents;
  experiment::BitSet unwritten;
};

experiment::Number numberIn(uint64_t bits, ElementType type);

/// Answers for any step of a recording, in any order.
class Playback {
 public:
  explicit Playback(Recording recording);

  [[nodiscard]] const Recording& recording() const { return m_recording; }
  [[nodiscard]] std::span<const DebugStep> steps() const {
    return {m_recording.steps.begin(), m_recording.steps.end()};
  }
  [[nodiscard]] const SourceLine& lineOf(uint32_t step) const { return m_recording.lines[steps()[step].line]; }
  [[nodiscard]] size_t warpCount() const { return m_stepsByWarp.size(); }
  [[nodiscard]] std::span<const uint32_t> stepsOf(size_t warp) const { return m_stepsByWarp[warp]; }
  /// The accesses that a step's line makes. They index Recording::accesses.
  [[nodiscard]] std::vector<uint32_t> accessesOf(uint32_t step) const;

  /// Those in scope that have been declared, parameters first.
  [[nodiscard]] std::vector<VariableValues> variablesAt(uint32_t step) const;
  /// As C++ writes a value, with a pointer as "in + 12" where it leads into an array.
  [[nodiscard]] std::string textOf(const DebugVariable& variable, uint64_t bits) const;
  /// One past the last step gives what the recording ends with.
  [[nodiscard]] ArrayValues arrayAt(size_t array, uint32_t step) const;

 private:
  [[nodiscard]] VariableValues valuesAt(uint32_t variable, uint32_t step) const;
  void write(ArrayValues& values, const DebugAccess& access) const;

  Recording m_recording;
  std::vector<std::vector<uint32_t>> m_stepsByWarp;
  /// They index Recording::changes, by warp and then variable, and Recording::accesses, by array.
  std::vector<std::vector<uint32_t>> m_changes;
  std::vector<std::vector<uint32_t>> m_writes;
  /// The latest array that was asked for, after so many of its writes, which is a little before what was asked.
  struct Bookmark {
    size_t array = SIZE_MAX;
    size_t writes = 0;
    ArrayValues values;
  };
  mutable Bookmark m_bookmark;
};

}  // namespace launchlab::engine
