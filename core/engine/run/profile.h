#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace launchlab::engine {

/// What of a GPU can be too busy: a level of its memory, or a pipe of its SMs.
enum class GpuPart : uint8_t { Memory, L2, L1, Issue, Integer, Float32, Float64, Special, Tensor };
inline constexpr std::array gpuPartNames{"memory", "l2", "l1", "issue", "integer", "fp32", "fp64", "special", "tensor"};
inline const char* nameOf(GpuPart part) { return gpuPartNames.at(static_cast<size_t>(part)); }

struct CostlyLine {
  std::string file;
  int line = 0;
  /// Its text, where the source is at hand.
  std::string code;
  /// Of the launch's time.
  double share = 0;
  /// "bank conflicts", "FP32 arithmetic", …
  std::string cause;

  bool operator==(const CostlyLine&) const = default;
};

/// A change to a kernel or its launch.
struct Suggestion {
  /// "pad-shared", "coalesce", …
  std::string kind;
  /// A sentence.
  std::string advice;
  /// Where to start; no line for a change to the launch.
  std::string file;
  int line = 0;
  /// How many times as fast the model makes it.
  double gain = 1;

  bool operator==(const Suggestion&) const = default;
};

/// An amount of work, and how much of it the card can do in a microsecond.
struct Work {
  double amount = 0;
  double peakRate = 0;

  bool operator==(const Work&) const = default;
};

/// Why one launch takes its time. All of it is estimated from a few simulated blocks, and none of it measured.
struct Profile {
  int launch = 0;
  std::string kernel;
  /// The model's own time for it, and how often it is launched in a run.
  double microseconds = 0;
  uint64_t repeat = 1;
  /// Its work was cut short or guessed at, so it may be far out.
  bool isRough = false;
  /// "memory bandwidth", "bank conflicts", "latency", …
  std::string bottleneck;
  /// Nothing when no part is the limit, as with latency.
  std::optional<GpuPart> part;
  /// How long each part would need at its peak rate.
  std::array<double, gpuPartNames.size()> busyMicroseconds{};
  /// Of the kind that comes nearest to its peak. A multiply-add is two.
  GpuPart arithmetic = GpuPart::Integer;
  Work operations;
  Work memoryBytes;
  Work l2Bytes;
  /// Of global memory: those that warps ask for, and the fewest that could hold the same bytes.
  double sectors = 0;
  double idealSectors = 0;
  /// Extra passes through shared memory.
  double bankConflicts = 0;
  /// Stored and loaded by all threads, for registers that did not fit.
  double spillTraffic = 0;
  /// The costliest first.
  std::vector<CostlyLine> lines;
  std::optional<Suggestion> suggestion;

  /// From 0 to 1, in a launch that takes this long.
  [[nodiscard]] double busyShare(GpuPart which, double taken) const {
    const double busy = busyMicroseconds.at(static_cast<size_t>(which));
    return busy < taken ? busy / taken : 1;
  }
  /// The level of memory that its roofline is drawn for: L2, when the data stays there.
  [[nodiscard]] GpuPart roof() const { return memoryBytes.amount == 0 ? GpuPart::L2 : GpuPart::Memory; }
  [[nodiscard]] const Work& bytes() const { return roof() == GpuPart::L2 ? l2Bytes : memoryBytes; }

  bool operator==(const Profile&) const = default;
};

}  // namespace launchlab::engine
