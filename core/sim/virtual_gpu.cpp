#include "core/sim/virtual_gpu.h"

#include "core/base/error.h"
#include "core/sim/address.h"
#include "core/sim/device/family.h"
#include "core/sim/side_by_side/side_by_side.h"

namespace launchlab::sim {

LoadedModule& VirtualGpu::load(std::string ptx, std::vector<std::string> userFiles) {
  return m_modules.emplace_back(std::move(ptx), std::move(userFiles), m_memory, m_checks);
}

void VirtualGpu::unload(const LoadedModule& module) {
  m_sideBySide.clear();
  m_modules.remove_if([gone = &module](const LoadedModule& loaded) { return &loaded == gone; });
}

std::unique_ptr<KernelRun> VirtualGpu::start(const Code& kernel, LaunchRequest request) {
  Machine machine = machineFor(kernel, request);
  // A child may write what its parent only reads.
  m_memory.beginLaunch(kernel.queuesWork ? std::set<uint64_t>() : request.onlyRead);
  m_reporter.beginLaunch(request.number ? *request.number : m_launchesNumbered++);
  if (kernel.clockSite)
    m_reporter.advise(Problem::ClockRead, kernel, *kernel.clockSite,
                      "The clock that this kernel reads is not a GPU's: it counts its block's simulated instructions "
                      "and sleeps, and hurries through a wait. Time the kernel on a GPU.");
  if (kernel.usesRuntime) {
    const auto startChild = [this](const Code& code, const LaunchRequest& own, const Machine& root,
                                   ChildOrigin origin) {
      Machine child = machineFor(code, own);
      child.family = root.family;
      child.origin = origin;
      return std::make_unique<KernelRun>(std::move(child), own.budget);
    };
    machine.family = std::make_shared<Family>(kernel, request, startChild);
    if (m_checks && kernel.queuesWork) machine.listeners.add(machine.family->races(), Topic::Accesses);
  }
  SideBySide* sideBySide = nullptr;
  if (request.budget.cores != 0 && !kernel.usesHeap && !kernel.usesRuntime) {
    std::shared_ptr<SideBySide>& known = m_sideBySide[&kernel];
    if (!known) known = std::make_shared<SideBySide>();
    sideBySide = known.get();
  }
  return std::make_unique<KernelRun>(std::move(machine), std::move(request.budget), sideBySide);
}

Machine VirtualGpu::machineFor(const Code& kernel, LaunchRequest request) {
  LaunchConfig& config = request.config;
  if (!config.cluster || (*config.cluster)[0] == 0) config.cluster = kernel.requiredCluster;
  const Dim3 cluster = config.cluster.value_or(Dim3{1, 1, 1});
  const uint64_t threads = volume(config.block);
  if (threads == 0 || threads > mostWarps * laneCount || volume(config.grid) == 0 ||
      config.shared > address::largestSharedArray || request.parameters.size() < kernel.kernelParameters.size())
    throw DeviceError("CUDA_ERROR_INVALID_VALUE");
  for (size_t axis = 0; axis < 3; ++axis)
    if (volume(cluster) - 1 >= mostBlocksInACluster || config.grid[axis] % cluster[axis] != 0)
      throw DeviceError("CUDA_ERROR_INVALID_CLUSTER_SIZE");
  BlockOrder order = request.order.value_or(BlockOrder(config.grid));
  order.keepClusters(cluster);
  for (size_t i = 0; const auto& [offset, bytes] : kernel.kernelParameters)
    m_memory.write(kernel.parameterAddress + offset, std::string_view(request.parameters[i++]).substr(0, bytes));
  m_device.beginGrid();
  return Machine{.memory = m_memory,
                 .reporter = m_reporter,
                 .code = kernel,
                 .config = config,
                 .cluster = cluster,
                 .order = std::move(order),
                 .sms = m_sms,
                 .blocksResident = std::max(roundDown(request.blocksResident, volume(cluster)), volume(cluster)),
                 .checks = m_checks,
                 .stackLimit = request.stackLimit,
                 .printed = m_printed,
                 .clock = m_clock,
                 .costs = std::vector<LineCost>(kernel.sites.size()),
                 .blockWaits = request.blockWaits,
                 .explain = std::move(request.explain),
                 .mostPrinted = request.mostPrinted,
                 .device = &m_device};
}

void VirtualGpu::dropFindings() {
  m_reporter = {};
  for (Region& region : m_memory.regions()) region.suspectPieces.clear();
}

}  // namespace launchlab::sim
