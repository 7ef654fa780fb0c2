#include "core/cuda/launch/rules.h"

#include <fmt/core.h>

#include "core/base/text.h"
#include "core/base/units.h"
#include "core/cuda/launch/cuda_error.h"

namespace launchlab::cuda {
namespace {

constexpr uint64_t largestNonPortableCluster = 16;

std::string whereItRuns(const CodeTarget& target) {
  const std::string first = Device{.architecture = target.architecture}.capability();
  if (target.features == CodeTarget::Features::OfArchitecture) return first + " only";
  if (target.runsOn(target.architecture + 100)) return first + " and later";
  return fmt::format("{} to {}.x", first, target.architecture / 10);
}

class Rules {
 public:
  Rules(const LaunchOnCard& launch, int runtime)
      : m_launch(launch),
        m_config(launch.config),
        m_facts(launch.facts),
        m_limits(launch.limits()),
        m_shapeError(runtime >= 13 ? cuda_error::invalidValue : cuda_error::invalidConfiguration) {}

  Findings apply() {
    architecture();
    zeroDimensions();
    dimensions(FindingKind::BlockDim, "block", m_config.block, m_limits.block);
    blockThreads();
    dimensions(FindingKind::GridDim, "grid", m_config.grid, m_limits.grid);
    sharedMemory();
    registers();
    requiredBlock();
    launchBounds();
    cluster();
    cooperative();
    parameters();
    localMemory();
    return std::move(m_findings);
  }

 private:
  void add(FindingKind kind, const char* error, uint64_t value, uint64_t limit, std::string message) {
    m_findings.push_back({kind, Severity::Error, std::move(message), value, limit, error});
  }

  [[nodiscard]] std::string blockInWords() const {
    const std::string threads = counted(m_launch.threads(), "thread");
    return axesUsed(m_config.block) == 1 ? threads : fmt::format("{} = {}", formatDim(m_config.block), threads);
  }

  void architecture() {
    const CodeTargets& targets = m_facts.builtFor;
    const Device& card = *m_launch.device;
    if (targets.empty() || targetFor(targets, card.architecture)) return;
    std::vector<std::string> built;
    built.reserve(targets.size());
    for (const CodeTarget& target : targets)
      built.push_back(fmt::format("{} ({})", target.name(), whereItRuns(target)));
    const bool isFile = targets[0].form == CodeTarget::Form::PtxFile;
    add(FindingKind::Architecture, isFile ? cuda_error::invalidPtx : cuda_error::noKernelImage, targets[0].architecture,
        card.architecture,
        fmt::format("{} {}; this card has compute capability {}. Build {} with -arch=sm_{}.",
                    isFile ? "The PTX file's .target is" : "The compiler options build code for", joined(built, ", "),
                    card.capability(), isFile ? "the file again" : "it", card.architecture));
  }

  void zeroDimensions() {
    std::vector<std::string> empty;
    for (const auto& [name, size] : {std::pair{"block", m_config.block}, {"grid", m_config.grid}})
      for (size_t axis = 0; axis < 3; ++axis)
        if (size[axis] == 0) empty.push_back(fmt::format("{}.{}", name, axisNames[axis]));
    if (!empty.empty())
      add(FindingKind::ZeroDim, m_shapeError, 0, 1,
          fmt::format("{} {} 0; every dimension must be at least 1.", joined(empty, " and "),
                      empty.size() == 1 ? "is" : "are"));
  }

  void dimensions(FindingKind kind, const char* name, const Dim3& size, const Dim3& limit) {
    for (size_t axis = 0; axis < 3; ++axis)
      if (size[axis] > limit[axis])
        add(kind, m_shapeError, size[axis], limit[axis],
            fmt::format("{}.{} is {}; its limit is {}.", name, axisNames[axis], withCommas(size[axis]),
                        withCommas(limit[axis])));
  }

  void blockThreads() {
    if (m_launch.threads() > m_limits.threadsPerBlock)
      add(FindingKind::BlockThreads, m_shapeError, m_launch.threads(), m_limits.threadsPerBlock,
          fmt::format("{} per block; the limit is {}.", blockInWords(), withCommas(m_limits.threadsPerBlock)));
  }

  void sharedMemory() {
    const uint64_t total = m_launch.sharedBytes();
    const std::string parts = total == m_config.shared || m_config.shared == 0
                                  ? ""
                                  : fmt::format(" ({} dynamic, the rest {})", withCommas(m_config.shared),
                                                m_facts.staticShared == 0 ? "the kernel's parameters" : "static");
    const std::string asked = fmt::format("{} of shared memory per block{}", counted(total, "byte"), parts);
    if (m_facts.staticShared > m_limits.sharedPerBlock)
      add(FindingKind::SharedLimit, cuda_error::invalidValue, m_facts.staticShared, m_limits.sharedPerBlock,
          fmt::format(
              "{} of static shared memory per block; the limit is {}, and opting in raises it only for dynamic memory.",
              counted(m_facts.staticShared, "byte"), withCommas(m_limits.sharedPerBlock)));
    else if (total > m_limits.sharedPerBlockOptIn)
      add(FindingKind::SharedLimit, cuda_error::invalidValue, total, m_limits.sharedPerBlockOptIn,
          fmt::format("{}; this card's limit is {}{}.", asked, withCommas(m_limits.sharedPerBlockOptIn),
                      m_limits.sharedPerBlockOptIn > m_limits.sharedPerBlock ? ", even with opt-in" : ""));
    else if (total > m_launch.sharedAllowed())
      add(FindingKind::SharedOptIn, cuda_error::invalidValue, total, m_limits.sharedPerBlock,
          fmt::format("{}; without opt-in the limit is {}.", asked, withCommas(m_limits.sharedPerBlock)));
  }

  void registers() {
    const uint64_t allowed = threadsAllowedByRegisters(m_facts, *m_launch.device);
    // Where the registers allow the card's largest block, only the block's size is at fault.
    if (m_launch.threads() <= allowed || allowed == m_limits.threadsPerBlock) return;
    if (allowed == 0)
      add(FindingKind::Registers, cuda_error::outOfResources, m_facts.registers, m_limits.registersPerThread,
          fmt::format("{} per thread; the limit is {}.", counted(m_facts.registers, "register"),
                      m_limits.registersPerThread));
    else
      add(FindingKind::Registers, cuda_error::outOfResources, m_launch.threads(), allowed,
          fmt::format(
              "{} per block at {} each; a block's {} registers, handed out in whole warps, are enough for {} threads.",
              blockInWords(), counted(m_facts.registers, "register"), withCommas(m_limits.registersPerBlock),
              withCommas(allowed)));
    if (!m_facts.registersEstimated) return;
    m_findings.back().severity = Severity::Warning;
    m_findings.back().message += " The register count is an estimate, because this NVRTC cannot compile for this card.";
  }

  void requiredBlock() {
    if (m_facts.requiredBlock && m_config.block != *m_facts.requiredBlock)
      add(FindingKind::RequiredBlock, cuda_error::invalidValue, m_launch.threads(), volume(*m_facts.requiredBlock),
          fmt::format("The block is {}; the kernel's {} asks for exactly {}.", formatDim(m_config.block),
                      m_facts.gridCountsClusters ? "__block_size__" : ".reqntid", formatDim(*m_facts.requiredBlock)));
  }

  void launchBounds() {
    if (!m_facts.requiredBlock && m_facts.maxThreads != 0 && m_launch.threads() > m_facts.maxThreads)
      add(FindingKind::LaunchBounds, cuda_error::invalidValue, m_launch.threads(), m_facts.maxThreads,
          fmt::format("{} per block; the kernel's __launch_bounds__ allow {}.", blockInWords(),
                      withCommas(m_facts.maxThreads)));
  }

  void refuseCluster(uint64_t value, uint64_t limit, std::string message) {
    add(FindingKind::Cluster, cuda_error::invalidClusterSize, value, limit, std::move(message));
  }

  void cluster() {
    const std::optional<Dim3> size = clusterOf(m_launch);
    if (!size && m_facts.needsCluster)
      refuseCluster(0, 1, "The kernel's __cluster_dims__() leaves the cluster's size to the launch, which gives none.");
    if (!size) return;
    const uint64_t blocks = volume(*size);
    if (m_limits.clusterBlocks == 0)
      return refuseCluster(
          blocks, 0,
          fmt::format("Clusters need compute capability 9.0; this card has {}.", m_launch.device->capability()));
    if (m_facts.requiredCluster && *size != *m_facts.requiredCluster)
      return refuseCluster(blocks, volume(*m_facts.requiredCluster),
                           fmt::format("The cluster is {}, but the kernel's __cluster_dims__ are {}.", formatDim(*size),
                                       formatDim(*m_facts.requiredCluster)));
    if (blocks == 0 || blocks > clusterBlocksAllowed(m_launch)) return refuseClusterOf(blocks);
    for (size_t axis = 0; axis < 3; ++axis)
      if (m_config.grid[axis] % (*size)[axis] != 0)
        return refuseCluster(m_config.grid[axis], (*size)[axis],
                             fmt::format("grid.{0} is {1}, which is not a multiple of cluster.{0}, {2}.",
                                         axisNames[axis], withCommas(m_config.grid[axis]), (*size)[axis]));
    // NVIDIA documents the larger size for Hopper and for the data centre's Blackwell alone.
    if (blocks <= m_limits.clusterBlocks || m_launch.device->architecture < 110) return;
    refuseCluster(blocks, m_limits.clusterBlocks,
                  fmt::format("{} per cluster; whether this card takes more than {} is not documented. "
                              "cudaOccupancyMaxPotentialClusterSize tells.",
                              counted(blocks, "block"), m_limits.clusterBlocks));
    m_findings.back().severity = Severity::Warning;
  }

  void refuseClusterOf(uint64_t blocks) {
    const uint64_t most = clusterBlocksAllowed(m_launch);
    std::string reason = m_config.nonPortableCluster
                             ? ", even with the opt-in"
                             : fmt::format(", or to {} with the non-portable opt-in", largestNonPortableCluster);
    if (most == m_facts.maxClusterBlocks) reason = ", by the kernel's __launch_bounds__";
    refuseCluster(blocks, most,
                  fmt::format("{} per cluster; it must be from 1 to {}{}.", counted(blocks, "block"), most, reason));
  }

  void cooperative() {
    if (!m_config.cooperative) return;
    const uint64_t blocks = volume(m_config.grid);
    if (!m_limits.cooperative)
      return add(FindingKind::Cooperative, cuda_error::notSupported, blocks, 0,
                 "This card cannot launch cooperatively.");
    const Occupancy occupancy = occupancyOf(m_launch);
    if (occupancy.byThreads == 0 || blocks <= occupancy.blocksPerWave) return;
    add(FindingKind::Cooperative, cuda_error::cooperativeTooLarge, blocks, occupancy.blocksPerWave,
        fmt::format("A cooperative launch needs all its blocks resident at once. It has {}; {} with {} each hold {}.",
                    withCommas(blocks), counted(m_launch.device->sms, "SM"), occupancy.blocksPerSm,
                    withCommas(occupancy.blocksPerWave)));
    LaunchOnCard withoutRegisters = m_launch;
    withoutRegisters.facts.registers = 0;
    if (m_facts.registersEstimated && blocks <= occupancyOf(withoutRegisters).blocksPerWave) {
      m_findings.back().severity = Severity::Warning;
      m_findings.back().message += " That rests on an estimated register count.";
    }
  }

  void parameters() {
    if (m_facts.parameterBytes > m_limits.parameterBytes)
      add(FindingKind::ParamSize, cuda_error::invalidValue, m_facts.parameterBytes, m_limits.parameterBytes,
          fmt::format(
              "The kernel's parameters take {}; the limit is {}. Put large arguments in a buffer and pass a pointer.",
              counted(m_facts.parameterBytes, "byte"), withCommas(m_limits.parameterBytes)));
  }

  void localMemory() {
    const Device& card = *m_launch.device;
    const uint64_t bytes = m_facts.localBytes;
    const uint64_t most = uint64_t{card.architecture < 20 ? 16U : 512U} << 10;
    constexpr const char* remedy = "Make the kernel's local arrays smaller, or put them in a buffer.";
    if (bytes > most)
      return add(FindingKind::LocalMemory, cuda_error::invalidValue, bytes, most,
                 fmt::format("{} of local memory per thread; the limit is {}. {}", counted(bytes, "byte"),
                             withCommas(most), remedy));
    // The driver sets it aside for every thread that could be resident, however few are launched.
    const uint64_t threads = card.sms * m_limits.threadsPerSm;
    if (threads == 0 || m_launch.allocatedBytes >= card.memoryBytes) return;
    const uint64_t room = card.memoryBytes - m_launch.allocatedBytes;
    if (bytes > room / threads)
      add(FindingKind::LocalMemory, cuda_error::memoryAllocation, bytes, room / threads,
          fmt::format("{} of local memory per thread. The driver sets that aside for all {} threads that this card "
                      "can hold, which takes {}, and {} is free. {}",
                      counted(bytes, "byte"), withCommas(threads), formatBytes(bytes * threads), formatBytes(room),
                      remedy));
  }

  const LaunchOnCard& m_launch;
  const LaunchConfig& m_config;
  const KernelFacts& m_facts;
  const Limits& m_limits;
  const char* m_shapeError;
  Findings m_findings;
};

}  // namespace

Findings brokenRules(const LaunchOnCard& launch, int runtime) { return Rules(launch, runtime).apply(); }

std::string launchError(const Findings& broken) {
  const Finding* first = nullptr;
  for (const Finding& finding : broken)
    if (finding.isError() && isLaunchRule(finding.kind) && (first == nullptr || finding.kind < first->kind))
      first = &finding;
  return first != nullptr ? first->cudaError : cuda_error::success;
}

uint64_t clusterBlocksAllowed(const LaunchOnCard& launch) {
  const uint64_t portable = launch.limits().clusterBlocks;
  const bool optedIn = portable != 0 && launch.config.nonPortableCluster;
  return std::min(optedIn ? std::max(portable, largestNonPortableCluster) : portable,
                  launch.facts.maxClusterBlocks != 0 ? launch.facts.maxClusterBlocks : saturated);
}

std::optional<Dim3> clusterOf(const LaunchOnCard& launch) {
  const bool given = launch.config.cluster && (*launch.config.cluster)[0] != 0;  // CUDA reads zero as none
  return given ? launch.config.cluster : launch.facts.requiredCluster;
}

}  // namespace launchlab::cuda
