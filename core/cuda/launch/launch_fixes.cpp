#include "core/cuda/launch/launch_fixes.h"

#include <fmt/core.h>

#include <bit>

#include "core/base/units.h"
#include "core/cuda/launch/advice.h"
#include "core/cuda/launch/rules.h"

namespace launchlab::cuda {
namespace {

/// Gives up z first and x last, because x usually runs along memory.
Dim3 shrunkTo(Dim3 size, uint64_t mostInAll, const Dim3& mostPerAxis) {
  for (size_t axis = 0; axis < 3; ++axis) size[axis] = std::clamp<uint64_t>(size[axis], 1, mostPerAxis[axis]);
  for (size_t axis = 3; axis-- > 0 && volume(size) > mostInAll;) {
    const bool wasPowerOfTwo = std::has_single_bit(size[axis]);
    size[axis] = 1;
    size[axis] = std::max<uint64_t>(1, mostInAll / volume(size));
    if (wasPowerOfTwo) size[axis] = std::bit_floor(size[axis]);  // reductions often rely on it
  }
  return size;
}

class Candidates {
 public:
  Candidates(const LaunchOnCard& launch, const std::string& kernel)
      : m_launch(launch), m_config(launch.config), m_limits(launch.limits()), m_kernel(kernel) {}

  std::vector<Fix> of(FindingKind kind) {
    using enum FindingKind;
    if (kind == ZeroDim) fillEmptyDimensions();
    if (kind == BlockDim || kind == BlockThreads || kind == LaunchBounds || kind == Registers) shrinkBlock();
    if (kind == RequiredBlock) offerBlock(m_launch.facts.requiredBlock.value_or(m_config.block));
    if (kind == Registers) capRegisters();
    if (kind == GridDim) shrinkGrid();
    if (kind == SharedOptIn) optIn();
    if (kind == SharedOptIn || kind == SharedLimit) shrinkShared(kind == SharedLimit);
    if (kind == Cluster) repairCluster();
    if (kind == Cooperative) repairCooperative();
    if (kind == PartialWarp) fillLastWarp();
    return std::move(m_fixes);
  }

 private:
  template <class Change>
  void offer(std::string label, const Change& change, const std::string& codeBefore = {}) {
    LaunchConfig config = m_config;
    change(config);
    std::string code = codeBefore;
    if (config.optIn && (!m_config.optIn || config.shared != m_config.shared))
      code += fmt::format("cudaFuncSetAttribute({}, cudaFuncAttributeMaxDynamicSharedMemorySize, {});\n", m_kernel,
                          config.shared);
    if (config.nonPortableCluster && !m_config.nonPortableCluster)
      code += fmt::format("cudaFuncSetAttribute({}, cudaFuncAttributeNonPortableClusterSizeAllowed, 1);\n", m_kernel);
    if (config.cooperative)
      code += fmt::format("cudaLaunchCooperativeKernel((void*){}, {}, {}, args, {});", m_kernel, dimAsCode(config.grid),
                          dimAsCode(config.block), config.shared);
    else
      code += launchAsCode(m_kernel, config) + "(...);";
    m_fixes.push_back({.label = std::move(label), .code = std::move(code), .launch = config});
  }

  void fillEmptyDimensions() {
    offer("Use 1 instead of 0", [](LaunchConfig& config) {
      for (Dim3* size : {&config.block, &config.grid}) std::replace(size->begin(), size->end(), 0, 1);
    });
  }

  void shrinkBlock() {
    const uint64_t allowed = threadsAllowed(m_launch.facts, *m_launch.device);
    offerBlock(m_launch.facts.requiredBlock.value_or(
        shrunkTo(m_config.block, allowed != 0 ? allowed : m_limits.threadsPerBlock, m_limits.block)));
  }

  void offerBlock(const Dim3& block) {
    if (volume(block) == 0) return;
    offer(fmt::format("Use a block of {}", formatDim(block)), [&](LaunchConfig& config) { config.block = block; });
    Dim3 grid{};
    for (size_t axis = 0; axis < 3; ++axis)
      grid[axis] = ceilDiv(saturatingMultiply(m_config.grid[axis], m_config.block[axis]), block[axis]);
    if (grid == m_config.grid || volume(grid) > INT64_MAX) return;
    offer(fmt::format("Use a block of {} and a grid of {}", formatDim(block), formatDim(grid)),
          [&](LaunchConfig& config) {
            config.block = block;
            config.grid = grid;
          });
  }

  void capRegisters() {
    if (m_launch.facts.maxThreads != 0) return;  // launch bounds override the cap
    KernelFacts facts = m_launch.facts;
    for (facts.registers = m_limits.registersPerThread; facts.registers >= 16; --facts.registers) {
      if (threadsAllowedByRegisters(facts, *m_launch.device) < m_launch.threads()) continue;
      m_fixes.push_back(
          {.label = fmt::format("Compile for {} registers", facts.registers),
           .code = fmt::format("__global__ void __launch_bounds__({}) {}(...)  // or nvcc -maxrregcount={}",
                               m_launch.threads(), m_kernel, facts.registers),
           .maxRegisters = facts.registers});
      return;
    }
  }

  void shrinkGrid() {
    const Dim3& old = m_config.grid;
    const uint64_t blocks = volume(old);
    const uint64_t rows = ceilDiv(blocks, m_limits.grid[0]);
    Dim3 folded{ceilDiv(blocks, std::max<uint64_t>(rows, 1)), rows, 1};
    if (const uint64_t planes = saturatingMultiply(old[1], old[2]);
        old[0] <= m_limits.grid[0] && planes <= m_limits.grid[1])
      folded = {old[0], planes, 1};
    offer(
        fmt::format("Fold the grid into {} (needs blockIdx.y)", formatDim(folded)),
        [&](LaunchConfig& config) { config.grid = folded; },
        "// In the kernel: block = blockIdx.y * gridDim.x + blockIdx.x, with a guard for the last ones.\n");
    const Dim3 capped = shrunkTo(old, saturated, m_limits.grid);
    offer(fmt::format("Cap the grid at {} (needs a grid-stride loop)", formatDim(capped)),
          [&](LaunchConfig& config) { config.grid = capped; });
  }

  void optIn() {
    offer(fmt::format("Opt in to {}", counted(m_config.shared, "byte")),
          [](LaunchConfig& config) { config.optIn = true; });
  }

  void shrinkShared(bool useOptIn) {
    const uint64_t limit = useOptIn ? m_limits.sharedPerBlockOptIn : m_limits.sharedPerBlock;
    const uint64_t fixedPart =
        m_launch.sharedBytes() == saturated ? m_launch.facts.staticShared : m_launch.sharedBytes() - m_config.shared;
    if (fixedPart > limit) return;
    offer(fmt::format("Ask for {} (the kernel must then use less)", counted(limit - fixedPart, "byte")),
          [&](LaunchConfig& config) {
            config.shared = limit - fixedPart;
            config.optIn = limit > m_limits.sharedPerBlock;
          });
  }

  void repairCluster() {
    if (!m_config.nonPortableCluster)
      offer("Opt in to a non-portable cluster size", [](LaunchConfig& config) { config.nonPortableCluster = true; });
    const uint64_t most = std::max<uint64_t>(clusterBlocksAllowed(m_launch), 1);
    const Dim3 given = clusterOf(m_launch).value_or(Dim3{1, 1, 1});
    const Dim3 cluster = m_launch.facts.requiredCluster.value_or(shrunkTo(given, most, {most, most, most}));
    Dim3 grid{};
    for (size_t axis = 0; axis < 3; ++axis)
      grid[axis] = roundUp(m_config.grid[axis], std::max<uint64_t>(cluster[axis], 1));
    offer(
        grid == m_config.grid
            ? fmt::format("Use a cluster of {}", formatDim(cluster))
            : fmt::format("Use a cluster of {} and a grid of {}", formatDim(cluster), formatDim(grid)),
        [&](LaunchConfig& config) {
          config.cluster = cluster;
          config.grid = grid;
        },
        fmt::format("// On the kernel: __cluster_dims__({}, {}, {})\n", cluster[0], cluster[1], cluster[2]));
    offer("Launch without clusters", [](LaunchConfig& config) { config.cluster.reset(); });
  }

  void repairCooperative() {
    const Dim3 grid = shrunkTo(m_config.grid, occupancyOf(m_launch).blocksPerWave, m_limits.grid);
    offer(fmt::format("Use a grid of {} (needs a grid-stride loop)", formatDim(grid)),
          [&](LaunchConfig& config) { config.grid = grid; });
    offer("Launch normally (no grid-wide barrier)", [](LaunchConfig& config) { config.cooperative = false; });
  }

  void fillLastWarp() {
    if (axesUsed(m_config.block) != 1) return;
    const uint64_t threads = roundUp(m_config.block[0], warpSize);
    offer(fmt::format("Use {}", counted(threads, "thread")), [&](LaunchConfig& config) { config.block[0] = threads; });
  }

  const LaunchOnCard& m_launch;
  const LaunchConfig& m_config;
  const Limits& m_limits;
  const std::string& m_kernel;
  std::vector<Fix> m_fixes;
};

}  // namespace

std::vector<Fix> launchFixes(const LaunchOnCard& launch, const std::string& kernel, FindingKind kind) {
  const Findings before = judgeLaunch(launch);
  std::vector<Fix> fixes = Candidates(launch, kernel).of(kind);
  std::erase_if(fixes, [&](const Fix& fix) {
    LaunchOnCard repaired = launch;
    repaired.config = fix.launch.value_or(launch.config);
    if (fix.maxRegisters != 0) repaired.facts.registers = fix.maxRegisters;
    return !clears(kind, before, judgeLaunch(repaired));
  });
  return fixes;
}

Findings judgeLaunch(const LaunchOnCard& launch, int runtime) {
  Findings findings = brokenRules(launch, runtime);
  if (hasError(findings)) return findings;
  for (Finding& advice : adviceFor(launch)) findings.push_back(std::move(advice));
  return findings;
}

bool clears(FindingKind kind, const Findings& before, const Findings& after) {
  return std::ranges::none_of(after, [&](const Finding& finding) {
    return finding.kind == kind || (finding.isError() && !hasKind(before, finding.kind));
  });
}

}  // namespace launchlab::cuda
