#include "app/sweep_gpu_flags.h"

#include <fmt/format.h>

#include <algorithm>

#include "app/output.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/engine/sweep/sweep_gpus.h"
#include "core/engine/worker/hosts.h"

namespace launchlab {
namespace {

bool namesGpus(const SweepFlags& flags) { return !flags.gpus.empty() && flags.gpus != std::vector<std::string>{"all"}; }

bool takesEveryGpu(const Arguments& arguments) {
  const SweepFlags& flags = arguments.sweep;
  if (!flags.gpus.empty()) return !namesGpus(flags);
  return flags.usesSlurm ||
         (!arguments.remotes.empty() && arguments.device.empty() && arguments.on != RunOn::Simulator);
}

std::vector<Device> namedGpus(const std::vector<std::string>& ids, const std::vector<Device>& detected) {
  std::vector<std::string> known(detected.size());
  std::ranges::transform(detected, known.begin(), &Device::id);
  std::vector<Device> gpus;
  for (const std::string& id : ids) {
    const auto found = std::ranges::find(detected, id, &Device::id);
    if (found == detected.end())
      throw InputError(
          fmt::format("--gpus: '{}' is not a GPU. Give 'all' alone, or some of {}.", id, joined(known, ",")));
    if (std::ranges::count(ids, id) > 1) throw InputError(fmt::format("--gpus: {} is named twice.", id));
    if (!gpus.empty() && !canShareASweep(gpus[0], *found))
      throw InputError(fmt::format("--gpus: {} is the {} and {} is the {}. A sweep's GPUs must be of one model.",
                                   gpus[0].id(), gpus[0].name, id, found->name));
    gpus.push_back(*found);
  }
  return gpus;
}

std::vector<Device> everyGpu(const Arguments& arguments, const Environment& environment, const std::string& model) {
  GpuReport found = environment.driver;
  // In an allocation, this machine's GPUs are those of one of the nodes.
  if (arguments.sweep.gpus.empty() || arguments.sweep.usesSlurm)
    std::erase_if(found.gpus, [](const Device& gpu) { return gpu.host.empty(); });
  std::ranges::stable_partition(found.gpus, [](const Device& gpu) { return !gpu.host.empty(); });
  const auto resumed = std::ranges::find(found.gpus, model, &Device::name);
  const bool followsModel = arguments.device.empty() && resumed != found.gpus.end();
  const Device first = followsModel ? *resumed : chooseDevice(found, RunOn::Gpu, arguments.device, {});
  std::ranges::stable_partition(found.gpus, [&](const Device& gpu) { return gpu == first; });
  return found.gpus;
}

}  // namespace

void addSweepHosts(const Arguments& arguments, Environment& environment, const Control& control) {
  const SweepFlags& flags = arguments.sweep;
  if (arguments.on == RunOn::Simulator && (flags.usesSlurm || !flags.gpus.empty()))
    throw InputError("--gpus and --slurm measure on GPUs, so they cannot go with --estimate or --on sim.");
  if (namesGpus(flags) && !arguments.device.empty())
    throw InputError("--gpus names the GPUs already, so leave out --device.");
  std::vector<std::string> names = flags.usesSlurm ? slurmHosts() : std::vector<std::string>{};
  names.insert(names.end(), arguments.remotes.begin(), arguments.remotes.end());
  addHosts(environment, names, control);
  const auto works = [](const RemoteHost& host) { return host.problem.empty(); };
  if (!takesEveryGpu(arguments) || std::ranges::none_of(environment.hosts, works)) return requireHosts(environment);
  for (const RemoteHost& host : std::vector(environment.hosts)) {
    if (works(host)) continue;
    printRemark(fmt::format("warning: {} was left out. {}\n", host.name, host.problem));
    removeHost(environment, host.name);
  }
}

std::vector<Device> gpusFromFlags(const Arguments& arguments, const Environment& environment,
                                  const std::string& model) {
  if (takesEveryGpu(arguments)) return everyGpu(arguments, environment, model);
  if (namesGpus(arguments.sweep) && environment.driver.gpus.empty()) throw UnsupportedError(environment.driver.problem);
  return namedGpus(arguments.sweep.gpus, environment.driver.gpus);
}

std::string gpuFlagsAsText(const Arguments& arguments) {
  std::string text = arguments.sweep.usesSlurm ? " --slurm" : "";
  for (const std::string& host : arguments.remotes) text += " --remote " + host;
  if (contains(arguments.device, ":")) text += " --device " + arguments.device;
  return arguments.sweep.gpus.empty() ? text : text + " --gpus " + joined(arguments.sweep.gpus, ",");
}

}  // namespace launchlab
