#include "core/program/capture/captured_memory.h"

#include <algorithm>
#include <cstring>
#include <set>
#include <utility>

#include "core/base/text.h"
#include "core/engine/run/relocation.h"
#include "core/program/capture/captured_texture.h"
#include "core/program/capture/written_launch.h"
#include "core/sim/decode/loaded_module.h"

namespace launchlab::program::capture {

uint64_t wordAt(std::string_view bytes, uint64_t offset) {
  uint64_t word = 0;
  if (offset < bytes.size() && bytes.size() - offset >= sizeof word) std::memcpy(&word, &bytes[offset], sizeof word);
  return word;
}

std::string nameOfVariable(const std::string& symbol) {
  return withoutUnnamedScopes(demangle(sim::withoutFilePrefix(symbol)));
}

CapturedMemory::CapturedMemory(const cuda::Launch& launch, const KernelTypes& types) : m_types(types) {
  for (const cuda::Launch::Allocation& allocation : *launch.memory)
    if (!allocation.contents.empty()) m_regions[allocation.address] = {&allocation};
  for (const auto& [address, region] : m_regions) {
    const auto type = types.variables.find(plainNameOf(nameOfVariable(region.allocation->name)));
    if (region.allocation->isVariable && type != types.variables.end()) m_waiting.push_back({address, type->second});
  }
  const std::vector<cuda::KernelParameter>& parameters = launch.code->kernels.at(launch.kernel).parameters;
  for (size_t i = 0; i < parameters.size(); ++i) {
    const std::string& bytes = launch.arguments->at(i);
    addTypedPointers(bytes, types.ofParameter(i));
    if (const auto texture = textureIn(launch, i))
      if (Region* texels = regionAt(texture->addresses[0]))
        noteType(*texels, texture->addresses[0] - texels->allocation->address, texelTypeOf(*texture));
    // The kernel's symbol names plain numbers even where there is no debug information.
    Region* region = parameters[i].kind == cuda::KernelParameter::Kind::Pointer ? regionAt(wordAt(bytes)) : nullptr;
    if (region != nullptr && parameters[i].element && !types.ofParameter(i).isPointer)
      noteType(*region, wordAt(bytes) - region->allocation->address, *parameters[i].element);
  }
  spreadTypes();
}

Region* CapturedMemory::regionAt(uint64_t address) {
  const auto below = m_regions.lower_bound(address);
  const bool isInside = below != m_regions.end() && address - below->first <= below->second.allocation->contents.size();
  return isInside ? &below->second : nullptr;
}

void CapturedMemory::addTypedPointers(std::string_view bytes, const DebugType& type) {
  for (const DebugType::Pointer& pointer : type.pointers) {
    const uint64_t address = wordAt(bytes, pointer.offset);
    Region* region = regionAt(address);
    if (region == nullptr) continue;
    m_waiting.push_back({address, pointer.pointee});
    region->hasTypedPointer = true;
    region->hasPointerToWrite = region->hasPointerToWrite || !pointer.isToConst;
  }
}

void CapturedMemory::spreadTypes() {
  std::set<std::pair<const Region*, size_t>> read;
  while (!m_waiting.empty()) {
    const auto [address, pointee] = m_waiting.back();
    m_waiting.pop_back();
    Region& region = *regionAt(address);
    const DebugType& type = m_types.all[pointee];
    const uint64_t offset = address - region.allocation->address;
    if (type.layout) noteType(region, offset, *type.layout);
    if (type.pointers.empty() || type.bytes == 0 || !read.emplace(&region, pointee).second) continue;
    region.mayGetPointers = true;
    const std::string_view contents = region.allocation->contents;
    for (uint64_t at = offset % type.bytes; at + type.bytes <= contents.size(); at += type.bytes)
      addTypedPointers(contents.substr(at, type.bytes), type);
  }
}

void CapturedMemory::noteType(Region& region, uint64_t offset, const experiment::BufferType& type) {
  std::optional<experiment::BufferType>& known = region.knownType;
  const auto isBytes = [](const experiment::BufferType& other) { return other.bytes == 1; };
  if (region.hasSeveralTypes || (known && isBytes(type))) return;
  const bool fills = region.allocation->contents.size() % type.bytes == 0 && offset % type.bytes == 0;
  if (fills && (!known || isBytes(*known) || *known == type)) {
    known = type;
  } else if (type.isUniform() && (!known || (known->isUniform() && known->number() == type.number())) &&
             region.allocation->contents.size() % sizeOf(type.number()) == 0) {
    known = type.number();  // numbers that are also read as vectors
  } else {
    known.reset();
    region.hasSeveralTypes = true;
  }
}

void CapturedMemory::add(Region& region, bool mayBeWritten) {
  region.mayBeWritten = region.mayBeWritten || mayBeWritten;
  if (!std::exchange(region.isUsed, true)) m_used.push_back(&region);
}

bool CapturedMemory::follow(uint64_t pointer) {
  Region* region = regionAt(pointer);
  if (region == nullptr) return false;
  region->links.address = region->allocation->address;
  region->isEnteredMidway = region->isEnteredMidway || pointer != region->links.address;
  add(*region, region->hasPointerToWrite || !region->hasTypedPointer);
  return true;
}

void CapturedMemory::use(Region& region, bool mayBeWritten) {
  add(region, mayBeWritten);
  scanNewlyUsed();
}

std::vector<size_t> CapturedMemory::followPointersIn(std::string_view bytes, const experiment::BufferType& type) {
  std::vector<size_t> offsets;
  engine::forEachPossiblePointer(bytes, type, [&](size_t offset, uint64_t word) {
    if (follow(word)) offsets.push_back(offset);
  });
  scanNewlyUsed();
  return offsets;
}

void CapturedMemory::scanNewlyUsed() {
  while (m_scanned < m_used.size()) {
    Region& holder = *m_used[m_scanned++];
    holder.links.holdsPointers = holder.mayGetPointers;
    engine::forEachPossiblePointer(holder.allocation->contents, holder.type(), [&](size_t /*offset*/, uint64_t word) {
      if (follow(word)) holder.links.holdsPointers = true;
    });
  }
}

void CapturedMemory::keepAddressesThatMayBeStored() {
  if (std::ranges::none_of(m_used, [](const Region* region) { return region->mayGetPointers && region->mayBeWritten; }))
    return;
  for (Region* region : m_used) region->links.address = region->allocation->address;
}

}  // namespace launchlab::program::capture
