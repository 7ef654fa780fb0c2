#include "core/engine/simulation/card_runtime.h"

#include <fmt/core.h>

#include "core/base/error.h"
#include "core/cuda/launch/rules.h"
#include "core/cuda/launch/runtime_errors.h"

namespace launchlab::engine {

cuda::LaunchOnCard CardRuntime::launchOf(const sim::Code& kernel, const LaunchConfig& config) const {
  cuda::LaunchOnCard launch = m_needs(kernel.symbol);
  launch.config.grid = config.grid;
  launch.config.block = config.block;
  launch.config.shared = config.shared;
  return launch;
}

CardRuntime::Fit CardRuntime::fit(const sim::Code& kernel, const LaunchConfig& config) {
  const cuda::LaunchOnCard launch = launchOf(kernel, config);
  const Findings broken = cuda::brokenRules(launch);
  if (const auto first = std::ranges::find_if(broken, &Finding::isError); first != broken.end())
    return {fmt::format("In {}, {}", launchAsCode(sim::kernelName(kernel), config), first->message)};
  const cuda::Occupancy occupancy = cuda::occupancyOf(launch);
  return {{}, occupancy.blocksPerSm, std::max<uint64_t>(occupancy.blocksPerWave, 1)};
}

CardRuntime::KernelAttributes CardRuntime::attributesOf(const sim::Code& kernel) {
  const cuda::LaunchOnCard launch = launchOf(kernel, {});
  const cuda::KernelFacts& facts = launch.facts;
  const auto architecture = static_cast<uint32_t>(launch.device->architecture);
  return {.sharedBytes = facts.staticShared,
          .localBytes = facts.localBytes,
          .mostThreads = static_cast<uint32_t>(cuda::threadsAllowed(facts, *launch.device)),
          .registers = static_cast<uint32_t>(cuda::registersOn(facts, launch.limits())),
          .ptxVersion = architecture,
          .binaryVersion = architecture};
}

std::optional<int> CardRuntime::attribute(int /*number*/) {
  throw UnsupportedError("The simulator supports a kernel's call of cudaDeviceGetAttribute only in a whole program.");
}

std::optional<uint64_t> CardRuntime::limit(int /*number*/) {
  throw UnsupportedError("The simulator supports a kernel's call of cudaDeviceGetLimit only in a whole program.");
}

std::string CardRuntime::errorText(int error, bool isName) {
  const auto found = std::ranges::find(cuda::runtimeErrors(), error, &cuda::RuntimeError::number);
  if (found == cuda::runtimeErrors().end()) return "unrecognized error code";
  return isName ? found->name : found->wording;
}

}  // namespace launchlab::engine
