#pragma once

#include <unistd.h>

#include <map>
#include <memory>
#include <mutex>

#include "core/program/runtime/call.h"
#include "core/program/runtime/memory/allocations.h"
#include "core/program/runtime/recorder.h"
#include "core/program/runtime/streams/streams.h"
#include "core/program/simulated/simulation.h"
#include "core/sim/virtual_gpu.h"

namespace launchlab::runtime {

/// State that one folder keeps in the context. It is made from a Context& when first asked for, and never destroyed.
class Part {
 public:
  virtual ~Part() = default;
  /// cudaDeviceReset, after all work has run and before the program's allocations and streams go.
  virtual void reset() {}
  /// The program is ending, by itself or by `Context::end`, and no more work will run.
  virtual void finish() {}
};

/// Holds the context's lock, and tells the handler of faults so.
class Locked {
 public:
  explicit Locked(Context& context);
  Locked(const Locked&) = delete;
  Locked& operator=(const Locked&) = delete;
  ~Locked();

 private:
  Context& m_context;
};

/// The device as one process sees it. The first Call makes it, so registering a fat binary must not need it. All of it
/// is guarded by `lock`, which a Call holds and which is held while work runs, but for a host function.
class Context {
 public:
  static Context& get();
  /// Null until the program has made a call.
  static Context* ifStarted();

  template <class Kind>
  Kind& part() {
    static constexpr char key = 0;
    for (const auto& [owner, held] : m_parts)
      if (owner == &key) return static_cast<Kind&>(*held);
    auto made = std::make_unique<Kind>(*this);
    return static_cast<Kind&>(*m_parts.emplace_back(&key, std::move(made)).second);
  }

  /// Ends the program now, with its output flushed. Tell `record` why first.
  [[noreturn]] void end();
  /// The same, because launchlab lacks something. It takes a whole sentence.
  [[noreturn]] void endAsUnsupported(const std::string& sentence);
  /// Inside a catch block: the same for whatever launchlab's own code threw.
  [[noreturn]] void endAtException();
  /// The program is ending by itself, so what it has left queued is run for the checks.
  void atExit(int status);
  void reset();

  std::mutex lock;
  const program::SimulationSettings settings;
  const cuda::Device& device = settings.device;
  Recorder record;
  sim::VirtualGpu gpu;
  Allocations memory;
  Streams streams;
  /// As cudaDeviceSetLimit left them. Every limit that the card has is there.
  std::map<cudaLimit, size_t> limits;
  bool setStackLimit = false;
  /// A kernel that can allocate has run, so the heap keeps its size.
  bool heapIsInUse = false;
  /// A kernel's fault, which every later call answers.
  cudaError_t stickyError = cudaSuccess;
  /// It was copied by fork, and CUDA cannot be used here.
  bool isInherited = false;

 private:
  explicit Context(const std::filesystem::path& folder);
  void finishParts();
  void handleFork();

  /// A child of vfork shares all this, and is not told so.
  const pid_t m_process = getpid();
  std::vector<std::pair<const void*, std::unique_ptr<Part>>> m_parts;
};

}  // namespace launchlab::runtime
