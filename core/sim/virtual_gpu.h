#pragma once

#include <list>

#include "core/sim/decode/loaded_module.h"
#include "core/sim/device/device_runtime.h"
#include "core/sim/device/device_state.h"
#include "core/sim/kernel_run.h"

namespace launchlab::sim {

struct LaunchRequest {
  LaunchConfig config;
  /// Each parameter's bytes.
  std::vector<std::string> parameters;
  /// Its findings carry this, unless it is negative. Launches that share one must be repeats of one kernel, and their
  /// findings are merged. Without one, they are numbered from zero.
  std::optional<int> number;
  /// How many blocks the card holds at once, which decides whether blocks that wait for others ever end.
  uint64_t blocksResident = UINT64_MAX;
  /// What recursion may take of each thread's stack; zero when that is not known.
  uint32_t stackLimit = 0;
  /// The addresses of regions that it has only const pointers to, which are quicker to check.
  std::set<uint64_t> onlyRead;
  /// Without one, every block runs, by number.
  std::optional<BlockOrder> order;
  BlockWaits blockWaits = BlockWaits::Possible;
  GridBudget budget;
  AccessExplainer explain;
  /// Of what has been printed and not taken.
  size_t mostPrinted = defaultMostPrinted;
  /// For a kernel that calls the CUDA runtime.
  std::shared_ptr<DeviceRuntime> runtime;
};

/// A GPU that interprets PTX: its memory, its modules, and one launch at a time. It knows no card's rules.
///
///     VirtualGpu gpu;
///     LoadedModule& module = gpu.load(ptx, {"scale.cu"});
///     const uint64_t data = gpu.memory().allocate("data", 1024).address;
///     gpu.start(module.kernel("scale"), {config, {bytesOf(data)}})->run();
///     const Findings findings = gpu.takeFindings();
class VirtualGpu {
 public:
  /// Without `checks` it looks for no race or undefined value, and counts no costs.
  explicit VirtualGpu(uint64_t sms = 1, bool checks = true) : m_sms(sms), m_checks(checks) {}

  GlobalMemory& memory() { return m_memory; }
  DeviceHeap& heap() { return m_device.heap; }

  /// Each module has its own variables and kernels. Findings cite the lines of `userFiles`, and not of libraries.
  LoadedModule& load(std::string ptx, std::vector<std::string> userFiles);
  void unload(const LoadedModule& module);

  /// Nothing runs until the result is told to, and the module must outlive it. Throws a DeviceError for a shape that no
  /// GPU takes, or for too few parameters.
  std::unique_ptr<KernelRun> start(const Code& kernel, LaunchRequest request);

  /// Since the last call. Undefined data is an error where it has ended up in `outputs`, and a warning elsewhere.
  Findings takeFindings(const std::set<std::string>& outputs = {}) { return m_reporter.take(m_memory, outputs); }
  /// The same, but for undefined data that has only been stored. It takes no time to look through the buffers.
  Findings takeFindingsOfUses() { return m_reporter.take(); }
  /// Of the read that gave an undefined value.
  [[nodiscard]] const Finding& suspicionOf(Definedness suspect) const { return m_reporter.suspicionOf(suspect); }
  /// Also forgets the undefined values that launches have stored, so that they are not blamed on the next program.
  void dropFindings();
  std::string takePrinted() { return std::exchange(m_printed, {}); }

 private:
  /// Checks the request, and puts the parameters in place.
  Machine machineFor(const Code& kernel, LaunchRequest request);

  uint64_t m_sms;
  bool m_checks;
  GlobalMemory m_memory;
  DeviceState m_device{m_memory};
  std::list<LoadedModule> m_modules;
  std::map<const Code*, std::shared_ptr<SideBySide>> m_sideBySide;
  Reporter m_reporter;
  std::string m_printed;
  Time m_clock = 0;
  int m_launchesNumbered = 0;
};

}  // namespace launchlab::sim
