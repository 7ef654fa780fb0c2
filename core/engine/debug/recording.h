#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/base/finding_kind.h"
#include "core/engine/run/access_log.h"
#include "core/experiment/data/buffer_type.h"

namespace launchlab::engine {

/// A warp's K-th coming to a line, from 1.
struct LineVisit {
  /// The end of a file's path; empty for the source itself.
  std::string file;
  int line = 0;
  uint32_t warp = 0;
  uint64_t visit = 1;

  bool operator==(const LineVisit&) const = default;
};

/// Which block to record, a source line at a time.
struct DebugQuery {
  /// Nothing for the main one.
  std::optional<int> launch;
  Dim3 block{};
  /// A long block is recorded a stretch at a time.
  uint64_t firstStep = 0;
  /// Records that one step instead.
  std::optional<LineVisit> only;
  /// Between barriers, the block's last warp goes first.
  bool warpsBackwards = false;

  bool operator==(const DebugQuery&) const = default;
};

/// A variable that is a number or a pointer, or one such part of a struct or an array.
struct DebugVariable {
  /// "sum", "span.last", "acc[1]"
  std::string name;
  /// As C++ writes it.
  std::string type;
  ElementType number = ElementType::Int32;
  bool isBool = false;
  bool isPointer = false;
  /// Where it is declared; zero for a parameter.
  int line = 0;

  /// The name of the variable that it is part of.
  [[nodiscard]] std::string_view stem() const { return std::string_view(name).substr(0, name.find_first_of(".[")); }
};

struct DebugScope {
  /// A function's outermost scope is its own parent.
  uint32_t parent = 0;
  std::string function;
  /// They index Recording::variables.
  std::vector<uint32_t> variables;
};

/// A buffer, a device variable or one of the block's shared arrays, as the recording's first step found it.
struct DebugArray {
  std::string name;
  bool isShared = false;
  experiment::BufferType type;
  experiment::Shape shape;
  /// As a pointer holds it.
  uint64_t address = 0;
  uint64_t bytes = 0;
  /// Of a large one, only the elements around those that the block uses are kept.
  uint64_t firstKept = 0;
  std::string contents;
  /// By kept element.
  experiment::BitSet unwritten;

  [[nodiscard]] uint64_t count() const { return experiment::elementCount(shape); }
  [[nodiscard]] bool holds(uint64_t offset, uint64_t length) const {
    return offset <= bytes && length <= bytes - offset;
  }
  [[nodiscard]] uint64_t countKept() const { return contents.size() / type.bytes; }
};

/// Some lanes of a warp are about to run a line.
struct DebugStep {
  enum Mark : uint8_t {
    /// They come back to it from a call, which is no new visit.
    Resumes = 1,
    /// While running it they come to a barrier of the block, wait for something else, or end.
    Barrier = 2,
    Waits = 4,
    Ends = 8
  };

  /// They index Recording::lines and Recording::scopes.
  uint32_t line = 0;
  uint32_t scope = 0;
  uint32_t lanes = 0;
  /// How many calls deep, inlined ones included.
  uint16_t depth = 0;
  uint8_t warp = 0;
  uint8_t marks = 0;

  [[nodiscard]] bool has(Mark mark) const { return (marks & mark) != 0; }
  [[nodiscard]] bool isActive(size_t lane) const { return ((lanes >> lane) & 1) != 0; }
};

using LaneValues = std::array<uint64_t, warpSize>;

/// From this step on, its warp has these values of a variable.
struct VariableChange {
  uint32_t step = 0;
  uint32_t variable = 0;
  /// The lanes that have given it a value.
  uint32_t lanes = 0;
  /// In the pool.
  uint32_t values = 0;
};

struct DebugAccess {
  static constexpr uint32_t ofAnotherBlock = UINT32_MAX;

  /// The step whose line makes it, and the first step that comes after it.
  uint32_t step = 0;
  uint32_t before = 0;
  uint32_t lanes = 0;
  /// It is the same for all between two of the block's barriers.
  uint32_t phase = 0;
  /// For each lane.
  uint32_t bytes = 0;
  /// In the pool: offsets in bytes, which may be outside the array, and for a write each lane's bytes in turn.
  uint32_t offsets = 0;
  uint32_t written = 0;
  uint32_t elementBytes = 1;
  uint16_t array = 0;
  bool writes = false;
};

/// A check spoke of a thread while it ran a step's line.
struct DebugAlarm {
  FindingKind kind = FindingKind::None;
  uint32_t step = 0;
  uint32_t thread = 0;
};

/// Numbers for a warp's lanes. Most rise evenly, and take little room.
class LanePool {
 public:
  /// Each returns where they are.
  uint32_t add(const LaneValues& values, uint32_t lanes);
  uint32_t add(std::string_view raw);
  /// Those of the lanes that it was not given mean nothing.
  [[nodiscard]] LaneValues valuesAt(uint32_t place) const;
  [[nodiscard]] const char* bytesAt(uint32_t place) const { return &bytes[place]; }

  std::string bytes;
};

/// A list of plain records in a string, because that is what travels fastest between processes.
template <class Record>
struct Tape {
  std::string bytes;

  void add(const Record& record) { bytes.append(reinterpret_cast<const char*>(&record), sizeof record); }
  [[nodiscard]] size_t size() const { return bytes.size() / sizeof(Record); }
  [[nodiscard]] bool empty() const { return bytes.empty(); }
  [[nodiscard]] const Record* begin() const { return reinterpret_cast<const Record*>(bytes.data()); }
  [[nodiscard]] const Record* end() const { return begin() + size(); }
  const Record& operator[](size_t index) const { return begin()[index]; }
  Record& operator[](size_t index) { return reinterpret_cast<Record*>(bytes.data())[index]; }
};

/// What one block did, by source line, in the simulator's order.
struct Recording {
  int launch = 0;
  Dim3 grid{};
  Dim3 block{};
  std::vector<SourceLine> lines;
  std::vector<DebugScope> scopes;
  std::vector<DebugVariable> variables;
  std::vector<DebugArray> arrays;
  std::vector<DebugAlarm> alarms;
  /// How many steps came before these, and whether more come after.
  uint64_t firstStep = 0;
  bool goesOn = false;
  /// The blocks before it would have taken too long, so memory lacks what they write.
  bool ranAlone = false;
  /// How often a query's `only` line was visited, up to the one that was wanted.
  uint64_t visits = 0;

  /// All three are in order of time.
  Tape<DebugStep> steps;
  Tape<VariableChange> changes;
  Tape<DebugAccess> accesses;
  LanePool pool;

  [[nodiscard]] size_t bytes() const {
    return steps.bytes.size() + changes.bytes.size() + accesses.bytes.size() + pool.bytes.size();
  }
};

}  // namespace launchlab::engine
