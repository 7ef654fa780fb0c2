#include "core/engine/worker/hosts.h"

#include <fmt/core.h>

#include <algorithm>
#include <future>

#include "core/base/error.h"
#include "core/base/files.h"
#include "core/base/text.h"
#include "core/engine/worker/route.h"
#include "core/engine/worker/worker.h"

namespace launchlab::engine {
namespace {

/// An environment that holds this host alone.
cuda::Environment askHost(const std::string& name, const std::stop_token& stop) {
  cuda::Environment found{.hosts = {{.name = name}}};
  cuda::RemoteHost& host = found.hosts[0];
  try {
    const cuda::Environment there = Worker().describeHost(name, {.stop = stop});
    found.driver.gpus = there.driver.gpus;
    for (cuda::Device& gpu : found.driver.gpus) gpu.host = name;
    host.driverVersion = there.driver.driverVersion;
    host.nvrtcMajor = there.nvrtcMajor;
    if (there.driver.gpus.empty())
      host.problem = fmt::format("{} has no GPU to use. It says: {}", name, there.driver.problem);
    else if (!there.compilerProblem.empty())
      host.problem = fmt::format("{} cannot compile kernels. It says: {}", name, there.compilerProblem);
  } catch (const std::runtime_error& error) {
    host.problem = error.what();
  }
  return found;
}

}  // namespace

void addHosts(cuda::Environment& environment, const std::vector<std::string>& names, const Control& control) {
  if (names.empty()) return;
  for (const std::string& name : names) requireHostName(name);
  if (control.report) control.report({"Connecting to " + joined(names, ", ")});
  std::vector<std::future<cuda::Environment>> answers;
  for (auto name = names.begin(); name != names.end(); ++name)
    if (std::find(names.begin(), name, *name) == name)
      answers.push_back(std::async(std::launch::async, askHost, *name, control.stop));
  for (std::future<cuda::Environment>& answer : answers) mergeHosts(environment, answer.get());
}

void mergeHosts(cuda::Environment& environment, const cuda::Environment& others) {
  for (const cuda::RemoteHost& host : others.hosts) {
    removeHost(environment, host.name);
    environment.hosts.push_back(host);
    for (const cuda::Device& gpu : others.driver.gpus)
      if (gpu.host == host.name) environment.driver.gpus.push_back(gpu);
  }
}

void removeHost(cuda::Environment& environment, const std::string& name) {
  std::erase_if(environment.hosts, [&](const cuda::RemoteHost& host) { return host.name == name; });
  std::erase_if(environment.driver.gpus, [&](const cuda::Device& gpu) { return gpu.host == name; });
}

void requireHosts(const cuda::Environment& environment) {
  std::vector<std::string> problems;
  for (const cuda::RemoteHost& host : environment.hosts)
    if (!host.problem.empty()) problems.push_back(host.problem);
  if (!problems.empty()) throw UnsupportedError(joined(problems, "\n"));
}

std::vector<std::string> slurmHosts() {
  const std::string list = environmentVariable("SLURM_JOB_NODELIST");
  if (list.empty())
    throw InputError(
        "This is not inside a Slurm allocation: SLURM_JOB_NODELIST is not set. Start launchlab from salloc or from an "
        "sbatch script.");
  std::vector<std::string> hosts = expandNodeList(list);
  for (std::string& host : hosts) host.insert(0, slurmPrefix);
  return hosts;
}

}  // namespace launchlab::engine
