#include "core/program/runtime/kernels/suspended_launch.h"

#include <algorithm>
#include <utility>

#include "core/base/files.h"
#include "core/sim/checks/hangs.h"

namespace launchlab::runtime {
namespace {

sim::Region* parametersOf(const sim::Machine& machine) {
  return machine.code.kernelParameters.empty() ? nullptr : machine.memory.near(machine.code.parameterAddress);
}

}  // namespace

SuspendedLaunch::SuspendedLaunch(const sim::Machine& machine) : m_machine(machine) {
  for (sim::Region& region : machine.memory.regions())
    if (!region.use.all().isEmpty() && !region.holdsParameters)
      m_kept[region.address] = {region.number, region.use, region.gotSuspects, std::exchange(region.shadow, {})};
  if (const sim::Region* parameters = parametersOf(machine))
    m_parameters.assign(&parameters->data[0], parameters->bytes);
  m_input = hashOfInput();
}

sim::Region* SuspendedLaunch::regionOf(uint64_t address, const Kept& kept) const {
  sim::Region* region = m_machine.memory.near(address);
  return region != nullptr && region->number == kept.number ? region : nullptr;
}

std::string SuspendedLaunch::hashOfInput() const {
  std::string hashes;
  for (const auto& [address, kept] : m_kept) {
    const sim::ByteRange input = kept.use.input();
    if (const sim::Region* region = regionOf(address, kept); region != nullptr && !input.isEmpty())
      hashes += contentHash({&region->data[input.begin], input.bytes()});
  }
  return hashes;
}

bool SuspendedLaunch::restore() {
  if (!std::ranges::all_of(m_kept, [&](const auto& entry) { return regionOf(entry.first, entry.second) != nullptr; }))
    return false;
  m_machine.memory.beginLaunch({});
  // What other launches did meanwhile is not this one's to race with.
  for (sim::Region& region : m_machine.memory.regions()) region.shadow = {};
  for (auto& [address, kept] : m_kept) {
    sim::Region& region = *regionOf(address, kept);
    region.use = kept.use;
    region.gotSuspects = kept.gotSuspects;
    region.shadow = std::move(kept.shadow);
  }
  if (!m_parameters.empty()) m_machine.memory.write(parametersOf(m_machine)->address, m_parameters);
  return true;
}

bool mayBeFreed(const sim::KernelRun& run) {
  const sim::Machine& machine = run.machine();
  if (machine.fault != "CUDA_ERROR_LAUNCH_TIMEOUT" || machine.trespass.isIllegal || run.blocks().empty()) return false;
  bool hasRead = false;
  for (sim::Region& region : machine.memory.regions()) {
    // Others may write through pointers that are const to this kernel.
    region.onlyRead = false;
    hasRead = hasRead || (!region.holdsParameters && !region.use.input().isEmpty());
  }
  return hasRead && !sim::loopsForever(std::span(run.blocks()).first(volume(machine.cluster)));
}

}  // namespace launchlab::runtime
