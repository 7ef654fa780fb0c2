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
         (!arguments.remotes.empty() && arguments.device.empty() && arguments.on != engine::RunOn::Simulator);
}

std::vector<cuda::Device> namedGpus(const std::vector<std::string>& ids, const std::vector<cuda::Device>& detected) {
  std::vector<std::string> known(detected.size());
  std::ranges::transform(detected, known.begin(), &cuda::Device::id);
  std::vector<cuda::Device> gpus;
  for (const std::string& id : ids) {
    const auto found = std::ranges::find(detected, id, &cuda::Device::id);
    if (found == detected.end())
      throw InputError(
          fmt::format("--gpus: '{}' is not a GPU. Give 'all' alone, or some of {}.", id, joined(known, ",")));
    if (std::ranges::count(ids, id) > 1) throw InputError(fmt::format("--gpus: {} is named twice.", id));
    if (!gpus.empty() && !engine::canShareASweep(gpus[0], *found))
      throw InputError(fmt::format("--gpus: {} is the {} and {} is the {}. A sweep's GPUs must be of one model.",
                                   gpus[0].id(), gpus[0].name, id, found->name));
    gpus.push_back(*found);
  }
  return gpus;
}

std::vector<cuda::Device> everyGpu(const Arguments& arguments, const cuda::Environment& environment,
                                   const std::string& model) {
  cuda::GpuReport found = environment.driver;
  // In an allocation, this machine's GPUs are those of one of the nodes.
  if (arguments.sweep.gpus.empty() || arguments.sweep.usesSlurm)
    std::erase_if(found.gpus, [](const cuda::Device& gpu) { return gpu.host.empty(); });
  std::ranges::stable_partition(found.gpus, [](const cuda::Device& gpu) { return !gpu.host.empty(); });
  const auto resumed = std::ranges::find(found.gpus, model, &cuda::Device::name);
  const bool followsModel = arguments.device.empty() && resumed != found.gpus.end();
  const cuda::Device first =
      followsModel ? *resumed : engine::chooseDevice(found, engine::RunOn::Gpu, arguments.device, {});
  std::ranges::stable_partition(found.gpus, [&](const cuda::Device& gpu) { return gpu == first; });
  return found.gpus;
}

}  // namespace

void addSweepHosts(const Arguments& arguments, cuda::Environment& environment, const engine::Control& control) {
  const SweepFlags& flags = arguments.sweep;
  if (arguments.on == engine::RunOn::Simulator && (flags.usesSlurm || !flags.gpus.empty()))
    throw InputError("--gpus and --slurm measure on GPUs, so they cannot go with --estimate or --on sim.");
  if (namesGpus(flags) && !arguments.device.empty())
    throw InputError("--gpus names the GPUs already, so leave out --device.");
  std::vector<std::string> names = flags.usesSlurm ? engine::slurmHosts() : std::vector<std::string>{};
  names.insert(names.end(), arguments.remotes.begin(), arguments.remotes.end());
  engine::addHosts(environment, names, control);
  const auto works = [](const cuda::RemoteHost& host) { return host.problem.empty(); };
  if (!takesEveryGpu(arguments) || std::ranges::none_of(environment.hosts, works))
    return engine::requireHosts(environment);
  for (const cuda::RemoteHost& host : std::vector(environment.hosts)) {
    if (works(host)) continue;
    printRemark(fmt::format("warning: {} was left out. {}\n", host.name, host.problem));
    engine::removeHost(environment, host.name);
  }
}

std::vector<cuda::Device> gpusFromFlags(const Arguments& arguments, const cuda::Environment& environment,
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
