#pragma once

#include "core/base/stopwatch.h"
#include "core/cuda/launch/occupancy.h"
#include "core/engine/run/job.h"
#include "core/engine/simulation/simulator.h"
#include "core/sim/decode/loaded_module.h"
#include "core/sim/machine.h"

namespace launchlab::sim {

/// The simulator's back end. The timing estimate builds on it, and everything else uses makeSimulator.
class Simulator : public Backend {
 public:
  Simulator(Device device, const RunOptions& options, ProgressSink report, std::optional<SpotBudget> spot = {})
      : m_options(options), m_spot(spot), m_device(std::move(device)), m_report(std::move(report)) {}

  void load(const Program& program) override;
  std::optional<Address> findVariable(const std::string& symbol) override;
  Address allocate(const std::string& name, uint64_t bytes) override;
  void setElementSize(Address allocation, uint64_t bytes) override;
  void release(Address address) noexcept override;
  double upload(Address to, std::span<const char> bytes, bool pinned) override;
  void download(std::span<char> bytes, Address from) override;
  void copy(Address to, Address from, uint64_t bytes) override;
  void fill(Address to, uint64_t bytes, uint32_t word) override;
  void poison(Address to, uint64_t bytes, uint32_t word) override;
  void launch(const KernelLaunch& launch) override;
  void synchronize() override;
  [[nodiscard]] bool isCutShort() const override { return m_launchCut && m_launchCut == m_latestLaunch; }
  TimeSample time(const KernelLaunch& launch, CacheState cache) override;
  std::string takePrinted() override;
  Observations takeObservations(const std::set<std::string>& comparedBuffers) override;

  void traceWith(Tracer* tracer) { m_tracer = tracer; }

  Launch judged(const KernelLaunch& launch);
  /// Throws a DeviceError when the card would refuse it.
  void requireValid(const KernelLaunch& launch);
  /// Passes the arguments and starts the timeout. The caller chooses the blocks, and releases the grid's workspace.
  Machine prepare(const KernelLaunch& launch, const Code& code);
  [[nodiscard]] bool hasTimeLeft() const;
  LoadedModule& module() { return m_module.value(); }  // NOLINT(bugprone-unchecked-optional-access)
  GlobalMemory& memory() { return m_memory; }

 private:
  void markOnlyRead(const KernelLaunch& launch);
  /// The share of the timeout, or of a spot check's budget, that is gone once this launch has run so many instructions.
  [[nodiscard]] double spent(uint64_t instructions) const;
  [[nodiscard]] bool skips(const KernelLaunch& launch);
  uint64_t runBlocks(Machine& machine);
  void leaveOut(const KernelLaunch& launch, uint64_t blocksDone);
  void markIncomplete(const KernelLaunch& launch);
  std::pair<Region*, uint64_t> locate(Address address, uint64_t bytes);
  char* define(Address address, uint64_t bytes, Definedness state);
  void repeat(Address to, uint64_t bytes, uint32_t word, Definedness state);
  void addCosts(const Code& code, const std::vector<LineCost>& costs);

  RunOptions m_options;
  std::optional<SpotBudget> m_spot;
  Tracer* m_tracer = nullptr;
  Device m_device;
  ProgressSink m_report;
  GlobalMemory m_memory;
  std::optional<LoadedModule> m_module;
  std::map<std::string, Code> m_code;
  std::map<std::string, Kernel> m_kernels;
  std::vector<std::string> m_mutableVariables;
  Reporter m_reporter;
  std::map<std::pair<std::string, int>, LineCost> m_costs;
  std::string m_printed;
  std::string m_fault;
  /// Since observations were last taken.
  Observations m_seen;
  uint64_t m_instructions = 0;
  double m_seconds = 0;
  std::optional<int> m_launchCut;
  int m_latestLaunch = -1;
  double m_spentBeforeLaunch = 0;
  Time m_clock = 0;
  uint32_t m_stackLimit = 0;
  /// The timeout covers a launch with all its repeats.
  int m_launchTimed = -1;
  Stopwatch m_sinceLaunch;
  Stopwatch m_sinceReport;
};

}  // namespace launchlab::sim
