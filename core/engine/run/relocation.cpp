#include "core/engine/run/relocation.h"

#include <cstring>
#include <vector>

namespace launchlab::engine {

void forEachPossiblePointer(std::span<const char> contents, const experiment::BufferType& type,
                            const std::function<void(size_t, Address)>& visit) {
  const bool isBytes = type.isNumber() && type.bytes == 1;
  std::vector<size_t> offsets(isBytes ? 1 : 0);
  for (const experiment::Field& field : type.fields)
    if (sizeOf(field.type) == sizeof(Address) && !isFloat(field.type)) offsets.push_back(field.offset);
  const size_t stride = isBytes ? sizeof(Address) : type.bytes;
  for (size_t element = 0; !offsets.empty() && element + stride <= contents.size(); element += stride) {
    for (const size_t offset : offsets) {
      Address word = 0;
      std::memcpy(&word, &contents[element + offset], sizeof word);
      if (word != 0) visit(element + offset, word);
    }
  }
}

void Relocation::add(Address inProgram, Address onDevice, uint64_t bytes) {
  m_toDevice[inProgram] = {onDevice, bytes};
  m_toProgram[onDevice] = {inProgram, bytes};
}

void Relocation::move(std::span<char> contents, const experiment::BufferType& type, const Moves& moves) {
  forEachPossiblePointer(contents, type, [&](size_t offset, Address word) {
    const auto below = moves.lower_bound(word);
    if (below == moves.end() || word - below->first > below->second.bytes) return;
    word += below->second.address - below->first;
    std::memcpy(&contents[offset], &word, sizeof word);
  });
}

}  // namespace launchlab::engine
