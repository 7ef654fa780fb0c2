#include "core/engine/sweep/sweep_gpus.h"

#include <fmt/format.h>

#include <map>
#include <set>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/cuda/device/catalogue.h"
#include "core/cuda/device/environment.h"

namespace launchlab::engine {
namespace {

/// Empty when the hosts agree.
std::string differenceOfHosts(const std::vector<cuda::Device>& gpus, const cuda::Environment& environment) {
  std::map<std::string, std::set<std::string>> hostsByTools;
  for (const cuda::Device& gpu : gpus) {
    const cuda::RemoteHost host = hostOf(gpu, environment);
    hostsByTools[fmt::format("driver {} and NVRTC {}", driverText(host.driverVersion), host.nvrtcMajor)].insert(
        host.name.empty() ? "this machine" : host.name);
  }
  if (hostsByTools.size() < 2) return {};
  std::vector<std::string> parts;
  parts.reserve(hostsByTools.size());
  for (const auto& [tools, hosts] : hostsByTools)
    parts.push_back(tools + " on " + joined({hosts.begin(), hosts.end()}, ", "));
  return fmt::format("The hosts differ, so their times may too: {}.", joined(parts, "; "));
}

}  // namespace

std::string driverText(int version) { return fmt::format("{}.{}", version / 1000, version % 1000 / 10); }

cuda::RemoteHost hostOf(const cuda::Device& gpu, const cuda::Environment& environment) {
  const cuda::Environment there = cuda::environmentFor(environment, gpu);
  return {gpu.host, there.driver.driverVersion, there.nvrtcMajor, there.compilerProblem};
}

bool canShareASweep(const cuda::Device& a, const cuda::Device& b) {
  return a.detected() && b.detected() && a.name == b.name && cuda::isSameModel(a, b);
}

std::vector<cuda::Device> othersOfItsModel(const cuda::Device& gpu, const cuda::Environment& environment) {
  std::vector<cuda::Device> others;
  for (const cuda::Device& other : environment.driver.gpus)
    if (other.id() != gpu.id() && canShareASweep(other, gpu)) others.push_back(other);
  return others;
}

SweepGpus usableGpus(const SweepRequest& request) {
  const cuda::Device& first = request.setup.device;
  if (first.venue() == cuda::Venue::Simulator) return {};
  std::vector<cuda::Device> asked{first};
  asked.insert(asked.end(), request.otherGpus.begin(), request.otherGpus.end());

  SweepGpus usable;
  std::map<std::string, std::vector<std::string>> leftOut;
  for (const cuda::Device& gpu : asked) {
    if (!canShareASweep(gpu, first))
      leftOut[fmt::format("Times on the {} cannot be compared with those on the {}.", gpu.name, first.name)].push_back(
          gpu.id());
    else if (const std::string problem = hostOf(gpu, request.environment).problem; !problem.empty())
      leftOut[problem].push_back(gpu.id());
    else
      usable.gpus.push_back(gpu);
  }
  if (usable.gpus.empty()) throw UnsupportedError(hostOf(first, request.environment).problem);
  for (const auto& [why, ids] : leftOut)
    usable.warnings.push_back(
        fmt::format("{} {} left out. {}", joined(ids, ", "), ids.size() == 1 ? "was" : "were", why));
  if (std::string difference = differenceOfHosts(usable.gpus, request.environment); !difference.empty())
    usable.warnings.push_back(std::move(difference));
  return usable;
}

}  // namespace launchlab::engine
