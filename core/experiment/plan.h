#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "core/base/finding_kind.h"
#include "core/base/launch_config.h"
#include "core/experiment/data/array.h"
#include "core/experiment/data/file_options.h"

namespace launchlab::experiment {

using Scalar = std::variant<int64_t, double>;
using Parameters = std::map<std::string, Scalar>;

Number numberOf(const Scalar& value);
/// As TOML and C++ write it: a float keeps its point.
std::string formatScalar(const Scalar& value);

struct Argument {
  enum class Kind : uint8_t { Value, Buffer, Null, Fields, Bytes, TensorMap, Texture };
  Kind kind = Kind::Value;
  /// The number, or the offset into the buffer in elements.
  Scalar value;
  std::string buffer;
  /// A struct's, with nested lists flattened. A tensor map's are its buffer, its swizzle, 1 for NaN, and its box.
  /// TextureField tells a texture's or a surface's.
  std::vector<Argument> fields;
  /// As a program passed it, with its own addresses.
  std::string bytes;

  bool operator==(const Argument&) const = default;
};

/// One launch, or `repeat` identical ones.
struct Step {
  LaunchConfig config;
  std::vector<Argument> arguments;
  uint64_t iteration = 0;
  uint64_t repeat = 1;

  bool operator==(const Step&) const = default;
};

struct LaunchPlan {
  /// Its place among the file's launches, including those that `when` turned off.
  int index = 0;
  /// "file:line: launch[0]", for errors.
  std::string place;
  std::string kernel;
  std::vector<std::string> clear;
  /// Never empty. Several when the launch depends on `iteration`.
  std::vector<Step> steps;
  /// The buffers that pointers in memory may lead it to, which it may both read and write.
  std::vector<std::string> reached;

  [[nodiscard]] const LaunchConfig& config() const { return steps.front().config; }
  /// How often it is launched in a run.
  [[nodiscard]] uint64_t count() const;
  /// The buffers among its arguments, in order, and then any others that it may reach.
  [[nodiscard]] std::vector<std::string> buffers() const;
};

struct Init {
  enum class Kind : uint8_t { Zeros, Iota, Constant, Random, None, Previous, File, Generator, List, Each, Fields };
  Kind kind = Kind::Zeros;
  /// The file, the generator, or the expression of `i`.
  std::string source;
  /// The constant, or the random range's start.
  Scalar low;
  Scalar high;
  int64_t seed = 1;
  /// The list's numbers, in memory order.
  std::vector<Scalar> values;
  /// Multiplies the expression's value.
  std::optional<double> scale;
  FileOptions file;
  /// One for each field that is not zero.
  std::vector<Init> fields;
  /// Among those, its field's name.
  std::string field;

  [[nodiscard]] bool hasContents() const { return kind != Kind::None && kind != Kind::Previous; }
  bool operator==(const Init&) const = default;
};

struct Expect {
  enum class Kind : uint8_t { Nothing, File, Reference, Baseline, Values };
  Kind kind = Kind::Nothing;
  /// The file or reference.
  std::string source;
  double rtol = 0;
  double atol = 0;
  /// How to read the file, or make the values.
  Init values;
  /// Elements that the baseline leaves unwritten need not be written.
  bool mayStayUnwritten = false;
  /// In place of `atol`, one is worked out from the size of the expected values.
  bool atolFollowsData = false;

  [[nodiscard]] bool isBaseline() const { return kind == Kind::Baseline; }
  /// The values do not come from the kernel itself.
  [[nodiscard]] bool isIndependent() const { return kind != Kind::Nothing && kind != Kind::Baseline; }
};

enum class HostMemory : uint8_t { Heap, Pinned, Stack };
inline constexpr uint64_t stackBytes = 8 << 20;

/// How memory that was taken from a program is tied together by pointers.
struct Links {
  /// Where the program had it; zero when no pointer leads there.
  uint64_t address = 0;
  /// Its contents have such addresses.
  bool holdsPointers = false;

  bool operator==(const Links&) const = default;
};

struct BufferPlan {
  std::string name;
  std::string place;
  BufferType type;
  Shape shape;
  Init init;
  Expect expect;
  HostMemory host = HostMemory::Heap;
  uint64_t hostBytes = 0;
  uint64_t copyBytes = 0;
  bool hostArrayAsPointer = false;
  /// The kernel is given the host's own array.
  bool neverOnDevice = false;
  bool zeroFirst = false;
  Links links;

  [[nodiscard]] uint64_t bytes() const { return saturatingMultiply(elementCount(shape), sizeOf(type)); }
  /// How much of the host array exists.
  [[nodiscard]] uint64_t hostCapacity() const {
    return host == HostMemory::Stack && hostBytes > stackBytes ? stackBytes : hostBytes;
  }
  /// CUDA checks the device side first, so only a copy that it accepts can overrun the host's array.
  [[nodiscard]] bool overrunsHost() const {
    return init.hasContents() && (copyBytes < bytes() ? copyBytes : bytes()) > hostCapacity();
  }
};

/// What a __constant__ or __device__ variable is filled with.
struct SymbolPlan {
  std::string place;
  /// Needed for a struct; otherwise it is the variable's own.
  std::optional<BufferType> type;
  Init init;
  Links links;
};

/// A finding of the simulator's that the user accepts.
struct Waiver {
  FindingKind kind = FindingKind::None;
  int line = 0;
  /// A file's name; empty means any.
  std::string file;
  std::string reason;
};

/// An experiment with every expression worked out.
struct Plan {
  Parameters parameters;
  std::map<std::string, std::string> defines;
  /// Zero leaves it to the compiler.
  uint64_t maxRegisters = 0;
  std::vector<BufferPlan> buffers;
  std::map<std::string, SymbolPlan> symbols;
  /// Those that will run, in order.
  std::vector<LaunchPlan> launches;
  /// The index of the launch that controls start on.
  int mainLaunch = 0;
  std::vector<Waiver> waivers;

  /// Null when there is none.
  [[nodiscard]] const BufferPlan* findBuffer(const std::string& name) const;
  [[nodiscard]] const LaunchPlan* findLaunch(int index) const;
  [[nodiscard]] uint64_t deviceBytes() const;
  /// Those that have `expect`.
  [[nodiscard]] std::set<std::string> comparedBuffers() const;
};

}  // namespace launchlab::experiment
