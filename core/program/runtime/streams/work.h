#pragma once

#include <cuda_runtime_api.h>

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/program/runtime/source/site.h"
#include "core/sim/listener.h"

namespace launchlab::runtime {

/// Memory that work reads or writes: for a kernel, all that it may; for anything else, all that it does.
struct Use {
  uint64_t address = 0;
  uint64_t bytes = 0;
  bool reads = false;
  bool writes = false;
  /// With more than one, `bytes` is of each row, and they start `pitch` apart.
  uint64_t rows = 1;
  uint64_t pitch = 0;

  [[nodiscard]] uint64_t end() const { return address + ((rows - 1) * pitch) + bytes; }
  [[nodiscard]] bool meets(uint64_t first, uint64_t last) const { return address < last && first < end(); }
};

struct Running;

/// A kernel that has begun, and that cannot go on until something else writes to memory.
class Stall {
 public:
  virtual ~Stall() = default;

  /// Whether anything that it has read has changed since it stopped.
  [[nodiscard]] virtual bool canGoOn() const = 0;
  [[nodiscard]] virtual bool fillsTheCard() const = 0;
  /// If it waits only until a time limit: lets that time pass, and returns true.
  virtual bool runOutOfPatience() = 0;
  /// As Work::run, so it may stall again.
  virtual void goOn(Running& running) = 0;
  /// Ends the program. Unless that is certain, the kernel is only suspected of hanging.
  virtual void giveUp(bool isCertain) = 0;
};

/// One run of a piece of work.
struct Running {
  /// When it is not null, a kernel must really be simulated, with this subscribed to Topic::Accesses.
  sim::Listener* listener = nullptr;

  /// The rest is for the work to fill in. What it would take on the card.
  double microseconds = 0;
  /// A kernel's fault. It sticks, and no more work runs.
  cudaError_t fault = cudaSuccess;
  /// For the program's standard output, and its standard error.
  std::string printed;
  std::string printedErrors;
  /// Null when it has ended.
  std::shared_ptr<Stall> stall;
};

/// Something for a stream to do. It may be copied and run many times, by a graph.
struct Work {
  enum class Kind : uint8_t { Kernel, Copy, Fill, Library, HostFunction, Marker };

  Kind kind = Kind::Marker;
  /// As the subject of a sentence: "the kernel scale", "cudaMemcpyAsync".
  std::string label;
  const Site* site = nullptr;
  /// Its place among the record's launches.
  std::optional<int> launch;
  std::vector<Use> uses;
  /// Called as late as CUDA allows, on any thread, with the context's lock held but for a host function. It may throw
  /// an UnsupportedError.
  std::function<void(Running&)> run;
  /// What a graph's node tells of it: cudaKernelNodeParams's owner, a Copy, a Fill or cudaHostNodeParams.
  std::shared_ptr<const void> description;
};

}  // namespace launchlab::runtime
