#pragma once

#include "core/cuda/launch/occupancy.h"
#include "core/engine/simulation/card_runtime.h"
#include "core/engine/simulation/simulator.h"
#include "core/sim/costs_by_line.h"
#include "core/sim/virtual_gpu.h"

namespace launchlab::engine {

/// Puts a card's launch rules, and a timeout or a spot check's budget, on the virtual GPU. The estimate and the access
/// log build on it, and everything else uses makeSimulator.
class SimulatedBackend : public Backend {
 public:
  SimulatedBackend(cuda::Device device, RunOptions options, ProgressSink report, std::optional<SpotBudget> spot = {});

  void load(const cuda::Program& program) override;
  std::optional<Address> findVariable(const std::string& symbol) override { return m_module->addressOf(symbol); }
  Address allocate(const std::string& name, uint64_t bytes) override { return memory().allocate(name, bytes).address; }
  void setElementSize(Address allocation, uint64_t bytes) override { memory().near(allocation)->elementBytes = bytes; }
  void release(Address address) noexcept override { memory().release(address); }
  double upload(Address to, std::span<const char> bytes, bool pinned) override;
  void download(std::span<char> bytes, Address from) override { memory().read(bytes, from); }
  void copy(Address to, Address from, uint64_t bytes) override { memory().copy(to, from, bytes); }
  void fill(Address to, uint64_t bytes, uint32_t word) override { memory().fill(to, bytes, word); }
  void poison(Address to, uint64_t bytes, uint32_t word) override;
  std::shared_ptr<const Texture> makeTexture(const sim::texture::Object& object) override;
  void launch(const KernelCall& launch) override;
  void synchronize() override;
  [[nodiscard]] bool isCutShort() const override { return m_launchCut && m_launchCut == m_latestLaunch; }
  TimeSample time(const KernelCall& launch, CacheState cache) override;
  std::string takePrinted() override { return m_gpu.takePrinted(); }
  Observations takeObservations(const std::set<std::string>& comparedBuffers) override;

  cuda::LaunchOnCard judged(const KernelCall& launch) {
    return {launch.config, m_kernels[launch.symbol].facts, &m_device};
  }
  /// Of the kernels that kernels launch.
  CardRuntime::Needs childNeeds();
  /// Throws a DeviceError when the card would refuse it.
  void requireValid(const KernelCall& launch);
  /// For all its blocks, with no budget. It starts the timeout.
  sim::LaunchRequest requestFor(const KernelCall& launch);
  [[nodiscard]] bool hasTimeLeft() const { return spent(0) < 1; }
  sim::VirtualGpu& gpu() { return m_gpu; }
  sim::LoadedModule& module() { return *m_module; }
  sim::GlobalMemory& memory() { return m_gpu.memory(); }

 protected:
  virtual void prepare(sim::LaunchRequest& /*request*/, const KernelCall& /*launch*/) {}
  virtual void runToTheEnd(sim::KernelRun& run, const KernelCall& /*launch*/) { run.run(); }

 private:
  bool takesAStruct(const KernelCall& launch);
  std::set<Address> onlyRead(const KernelCall& launch);
  /// The share of the timeout, or of a spot check's budget, that is gone once this launch has run so many instructions.
  [[nodiscard]] double spent(uint64_t instructions) const;
  [[nodiscard]] bool skips(const KernelCall& launch);
  uint64_t runBlocks(const KernelCall& launch);
  void leaveOut(const KernelCall& launch, uint64_t blocksDone);
  void markIncomplete(const KernelCall& launch);

  RunOptions m_options;
  std::optional<SpotBudget> m_spot;
  cuda::Device m_device;
  ProgressSink m_report;
  sim::VirtualGpu m_gpu;
  sim::LoadedModule* m_module = nullptr;
  std::map<std::string, cuda::Kernel> m_kernels;
  std::vector<cuda::DeviceVariable> m_mutableVariables;
  sim::CostsByLine m_costs;
  std::string m_fault;
  /// Since observations were last taken.
  Observations m_seen;
  uint64_t m_instructions = 0;
  double m_seconds = 0;
  std::optional<int> m_launchCut;
  int m_latestLaunch = -1;
  double m_spentBeforeLaunch = 0;
  uint32_t m_stackLimit = 0;
  uint64_t m_pendingLimit = defaultPendingLimit;
  uint64_t m_texturesMade = 0;
  /// The timeout covers a launch with all its repeats.
  int m_launchTimed = -1;
  Stopwatch m_sinceLaunch;
  Stopwatch m_sinceReport;
};

}  // namespace launchlab::engine
