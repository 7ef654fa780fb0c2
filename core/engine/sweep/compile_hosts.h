#pragma once

#include "core/engine/sweep/connection_gate.h"
#include "core/engine/sweep/sweep.h"

namespace launchlab::engine {

/// Where a measured sweep compiles: on the machines that its GPUs are in. Of those, it takes the ones with the oldest
/// NVRTC, whose programs every driver among them can load.
class CompileHosts {
 public:
  CompileHosts(const std::vector<cuda::Device>& gpus, const cuda::Environment& environment,
               ExecutorFactory makeExecutor);

  /// How many compilers the hosts have room for.
  [[nodiscard]] size_t seats() const;
  /// An executor that only compiles, and moves to another host when its own is lost. It throws a NoWorkerLeft when
  /// all are.
  std::unique_ptr<Executor> makeCompiler();

 private:
  class Compiler;
  struct Seat {
    cuda::Device gpu;
    int nvrtcMajor = 0;
  };

  [[nodiscard]] std::vector<cuda::Device> openSeats() const;
  [[nodiscard]] cuda::Device seat(size_t number) const;
  [[nodiscard]] bool isGivenUp(const std::string& host) const;
  void giveUp(const std::string& host, const std::string& cause);

  ExecutorFactory m_makeExecutor;
  ConnectionGate m_gate;
  mutable std::mutex m_mutex;
  std::vector<Seat> m_seats;
  size_t m_compilers = 0;
  std::string m_lastLoss;
};

}  // namespace launchlab::engine
