#pragma once

#include <memory>
#include <set>
#include <span>

#include "core/base/error.h"
#include "core/base/finding.h"
#include "core/cuda/compile/program.h"
#include "core/sim/line_cost.h"

namespace launchlab::sim::texture {
struct Object;
}

namespace launchlab::engine {

using Address = uint64_t;

/// A texture or surface object over a buffer. It must not outlive its back end.
class Texture {
 public:
  virtual ~Texture() = default;

  [[nodiscard]] virtual uint64_t handle() const = 0;
  /// They keep the buffer and any array that stands for it alike.
  virtual void beforeLaunch() const {}
  virtual void afterLaunch() const {}
};

/// What a back end is asked to run: a launch whose code is loaded, and whose arguments have that back end's addresses.
struct KernelCall {
  std::string symbol;
  LaunchConfig config;
  /// Each parameter's bytes.
  std::vector<std::string> parameters;
  /// Among the experiment's launches, or -1 for one of launchlab's own.
  int index = -1;
  /// What the driver is asked for, where that is not `config`: a kernel with __block_size__ counts clusters.
  std::optional<LaunchConfig> asWritten;
  std::vector<std::shared_ptr<const Texture>> textures;
};

/// What a back end saw inside the kernels. A GPU sees nothing, and has only what its outputs show.
struct Observations {
  Findings findings;
  std::vector<sim::LineCost> lineCosts;
  /// What a partial run did not simulate; empty when everything ran.
  std::string leftOut;
  /// The blocks that were simulated to their end, and those of every launch and repeat that was asked for.
  uint64_t blocksRun = 0;
  uint64_t blocksInAll = 0;
};

enum class CacheState : uint8_t { Warm, Cold };

struct TimeSample {
  double microseconds = 0;
  /// The clock was far below its usual rate.
  bool throttled = false;
  /// False when launch latency could not be hidden, as under a profiler.
  bool gated = true;
};

/// An output and what it should hold, both on the device. Laid out as compare.cu reads it.
struct DeviceComparison {
  Address got = 0;
  Address want = 0;
  /// A byte for each element; zero when all are checked.
  Address checked = 0;
  uint64_t count = 0;
  /// The bits of an element that was never written; zero when the buffer was not poisoned.
  uint64_t poison = 0;
  double relative = 0;
  double absolute = 0;
  /// From one number to the next, in numbers. More than one picks a field out of structs.
  uint32_t stride = 1;
  ElementType type = ElementType::Float32;
};

/// What a CUDA program can ask of a device. Every call may throw a DeviceError.
class Backend {
 public:
  virtual ~Backend() = default;

  /// Replaces any earlier program, so device variables start afresh.
  virtual void load(const cuda::Program& program) = 0;
  /// Nothing when the compiler removed it.
  virtual std::optional<Address> findVariable(const std::string& symbol) = 0;

  virtual Address allocate(const std::string& name, uint64_t bytes) = 0;
  /// Findings about this allocation then count whole vectors or structs, whatever the width of an access.
  virtual void setElementSize(Address /*allocation*/, uint64_t /*bytes*/) {}
  virtual void release(Address address) noexcept = 0;
  /// Returns how many microseconds the copy itself took.
  virtual double upload(Address to, std::span<const char> bytes, bool pinned) = 0;
  virtual void download(std::span<char> bytes, Address from) = 0;
  virtual void copy(Address to, Address from, uint64_t bytes) = 0;
  /// Repeats a 32-bit word, and ends with part of one if need be.
  virtual void fill(Address to, uint64_t bytes, uint32_t word) = 0;
  /// The same, for memory that is to count as never written.
  virtual void poison(Address to, uint64_t bytes, uint32_t word) { fill(to, bytes, word); }

  virtual std::shared_ptr<const Texture> makeTexture(const sim::texture::Object& object) = 0;

  /// Throws when the launch is refused. Faults surface in synchronize().
  virtual void launch(const KernelCall& launch) = 0;
  virtual void synchronize() = 0;
  /// Whether it left out blocks of the latest launch, so that further repeats of it are of no use.
  [[nodiscard]] virtual bool isCutShort() const { return false; }
  /// Runs the launch once more, to its end, and times it.
  virtual TimeSample time(const KernelCall& launch, CacheState cache) = 0;

  /// How many elements were checked, when all of them pass. Nothing when one may not, or it cannot compare.
  virtual std::optional<uint64_t> countIfAllPass(const DeviceComparison& /*comparison*/) { return std::nullopt; }

  /// What kernels have printed since the last call, failed assertions included.
  virtual std::string takePrinted() = 0;
  /// Since the last call. Undefined data is an error in a compared buffer, and a warning elsewhere.
  virtual Observations takeObservations(const std::set<std::string>& /*comparedBuffers*/) { return {}; }
};

}  // namespace launchlab::engine
