#include "core/engine/run/replay_launch.h"

#include <cstring>
#include <functional>
#include <map>

#include "core/experiment/recorded.h"

namespace launchlab::engine {
namespace {

/// Where the back end has each allocation, until this is destroyed.
class PlacedMemory {
 public:
  explicit PlacedMemory(Backend& backend) : m_backend(backend) {}
  PlacedMemory(const PlacedMemory&) = delete;
  PlacedMemory& operator=(const PlacedMemory&) = delete;
  ~PlacedMemory() {
    for (const auto& [from, place] : m_places)
      if (!place.allocation->isVariable) m_backend.release(place.address);
  }

  void upload(cuda::Launch::Allocation& allocation) {
    if (allocation.contents.empty()) return;
    const std::optional<Address> address = allocation.isVariable
                                               ? m_backend.findVariable(allocation.name)
                                               : m_backend.allocate(allocation.name, allocation.contents.size());
    if (!address) return;
    m_places.emplace(allocation.address, Place{&allocation, *address});
    m_backend.upload(*address, allocation.contents, false);
  }

  void download() const {
    for (const auto& [from, place] : m_places) m_backend.download(place.allocation->contents, place.address);
  }

  /// A struct does not say which of its words are pointers, so any that leads into an allocation, or to its end, is
  /// one.
  void movePointersIn(std::string& argument) const {
    for (size_t at = 0; at + sizeof(Address) <= argument.size(); at += sizeof(Address)) {
      Address word = 0;
      std::memcpy(&word, &argument[at], sizeof word);
      const auto below = m_places.lower_bound(word);
      if (below == m_places.end() || word - below->first > below->second.allocation->contents.size()) continue;
      word += below->second.address - below->first;
      std::memcpy(&argument[at], &word, sizeof word);
    }
  }

 private:
  struct Place {
    cuda::Launch::Allocation* allocation;
    Address address;
  };

  Backend& m_backend;
  /// By the program's addresses, highest first.
  std::multimap<Address, Place, std::greater<>> m_places;
};

}  // namespace

cuda::Launch::Memory replayLaunch(const cuda::Launch& launch, Backend& backend) {
  if (!launch.code || !launch.arguments || !launch.memory) throw UnsupportedError(experiment::nothingToRun);
  backend.load(*launch.code);
  cuda::Launch::Memory memory = *launch.memory;
  PlacedMemory placed(backend);
  for (cuda::Launch::Allocation& allocation : memory) placed.upload(allocation);

  KernelCall call{launch.code->kernels.at(launch.kernel).symbol, cuda::inBlocks(launch.config, launch.facts),
                  *launch.arguments, 0};
  if (call.config != launch.config) call.asWritten = launch.config;
  for (std::string& argument : call.parameters) placed.movePointersIn(argument);
  backend.launch(call);
  backend.synchronize();
  placed.download();
  return memory;
}

}  // namespace launchlab::engine
