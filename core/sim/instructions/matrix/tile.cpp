#include "core/sim/instructions/matrix/tile.h"

#include <cstring>

#include "core/sim/checks/traffic.h"
#include "core/sim/checks/undefined.h"
#include "core/sim/place.h"
#include "core/sim/side_by_side/block_claims.h"

namespace launchlab::sim::matrix {
namespace {

Mask lanesFor(std::span<const Piece> pieces) { return allLanes >> (laneCount - pieces.size()); }

/// Up to 32 pieces. They are counted in their line's cost when all are aligned and inside one array.
Footprint locatePieces(Warp& warp, const Access& access, std::span<const Piece> pieces) {
  Footprint footprint;
  Region* region = regionNear(warp, pieces[0].address);
  if (region == nullptr) return footprint;
  if (BlockClaims* claims = warp.machine->claims; claims != nullptr && region->isShared)
    claims->watchExactly(warp, *region);
  const uint64_t shift = offsetIn(*region, pieces[0].address) - pieces[0].address;
  uint64_t highest = 0;
  uint64_t lowest = UINT64_MAX;
  uint64_t addressBits = 0;
  for (unsigned lane = 0; lane < laneCount; ++lane) {
    const uint64_t address = pieces[lane < pieces.size() ? lane : 0].address;
    addressBits |= address;
    highest = std::max(highest, address + shift);
    lowest = std::min(lowest, address + shift);
    footprint.offsets[lane] = address + shift;
    footprint.bits |= footprint.offsets[lane];
  }
  if (highest > UINT32_MAX || highest + access.bytes > region->bytes || addressBits % access.bytes != 0)
    return footprint;
  footprint.region = region;
  footprint.lowest = lowest;
  footprint.highest = highest;
  if (warp.machine->checks) countTraffic(warp.machine->costs[access.site], footprint, lanesFor(pieces), access.bytes);
  return footprint;
}

bool isAllDefined(const Footprint& footprint, const Access& access) {
  const Region& region = *footprint.region;
  return region.undefinedBytes == 0 || std::ranges::all_of(footprint.offsets, [&](uint32_t offset) {
           return region.isDefined(offset, access.bytes);
         });
}

void readOnce(Warp& warp, const Access& access, std::span<const Piece> pieces, Tile& tile) {
  Footprint footprint = locatePieces(warp, access, pieces);
  if (footprint.region != nullptr && footprint.region->isShared && access.bytes == 16 &&
      isAllDefined(footprint, access)) {
    if (warp.machine->checks) checkReads(warp, footprint, access, lanesFor(pieces));
    warp.machine->listeners.note(warp, footprint, access, lanesFor(pieces), false);
    for (unsigned lane = 0; lane < pieces.size(); ++lane)
      std::memcpy(&tile.bytes[pieces[lane].inTile], &footprint.region->data[footprint.offsets[lane]], 16);
    return;
  }
  for (unsigned lane = 0; lane < pieces.size(); ++lane) {
    const auto [address, inTile] = pieces[lane];
    const Place place(warp, lane, address, access, false);
    if (!place) {
      std::memset(&tile.bytes[inTile], 0, access.bytes);
      continue;
    }
    place.noteRead();
    std::memcpy(&tile.bytes[inTile], place.data(), access.bytes);
    for (uint32_t within = 0; within < access.bytes; within += access.elementBytes)
      tile.spoil(inTile + within, access.elementBytes, place.definedness(within));
  }
}

void writeOnce(Warp& warp, const Access& access, std::span<const Piece> pieces, const Tile& tile) {
  locatePieces(warp, access, pieces);
  for (unsigned lane = 0; lane < pieces.size(); ++lane) {
    const auto [address, inTile] = pieces[lane];
    const Place place(warp, lane, address, access, true);
    if (!place) continue;
    place.write(&tile.bytes[inTile]);
    for (uint32_t within = 0; !tile.states.empty() && within < access.bytes; within += access.elementBytes)
      if (const Definedness state = tile.states[inTile + within]; state != defined)
        place.spoil(within, access.elementBytes, state);
  }
}

template <class Unit>
void transposeUnits(void* matrix, unsigned lines, unsigned length, unsigned unitsInEach) {
  std::array<Unit, Tile::mostBytes> before;
  std::memcpy(before.data(), matrix, sizeof(Unit) * lines * length * unitsInEach);
  auto* after = static_cast<Unit*>(matrix);
  for (unsigned unit = 0; unit < unitsInEach; ++unit)
    for (unsigned line = 0; line < lines; ++line)
      for (unsigned i = 0; i < length; ++i)
        after[(((i * lines) + line) * unitsInEach) + unit] = before[(((line * length) + i) * unitsInEach) + unit];
}

}  // namespace

void Tile::spoil(unsigned first, unsigned count, Definedness state) {
  if (state == defined) return;
  states.resize(mostBytes);
  std::fill_n(&states[first], count, state);
}

Definedness Tile::stateOf(unsigned first, unsigned count) const {
  for (unsigned i = 0; !states.empty() && i < count; ++i)
    if (states[first + i] != defined) return states[first + i];
  return defined;
}

void Tile::transpose(unsigned first, unsigned lines, unsigned length, unsigned elementBytes) {
  if (elementBytes == 1)
    transposeUnits<char>(&bytes[first], lines, length, 1);
  else
    transposeUnits<uint16_t>(&bytes[first], lines, length, elementBytes / 2);
  if (!states.empty()) transposeUnits<Definedness>(&states[first], lines, length, elementBytes);
}

void Tile::passStates(Warp& warp, Slot slot, unsigned width, const std::function<unsigned(unsigned)>& byteOf) const {
  setDefinedness(warp, slot, allLanes, defined);
  for (unsigned lane = 0; !states.empty() && lane < laneCount; ++lane)
    setDefinedness(warp, slot, 1U << lane, stateOf(byteOf(lane), width));
}

void Tile::takeStates(const Warp& warp, Slot slot, unsigned width, const std::function<unsigned(unsigned)>& byteOf) {
  forEachLane(undefinedIn(warp, slot),
              [&](unsigned lane) { spoil(byteOf(lane), width, definednessOf(warp, slot, lane)); });
}

void readPieces(Warp& warp, const Access& access, std::span<const Piece> pieces, Tile& tile) {
  for (size_t first = 0; first < pieces.size(); first += laneCount)
    readOnce(warp, access, pieces.subspan(first, std::min<size_t>(laneCount, pieces.size() - first)), tile);
  // The warp moves a matrix as one, so none of its lanes can come too early afterwards.
  noteWarpSync(warp, allLanes);
}

void writePieces(Warp& warp, const Access& access, std::span<const Piece> pieces, const Tile& tile) {
  for (size_t first = 0; first < pieces.size(); first += laneCount)
    writeOnce(warp, access, pieces.subspan(first, std::min<size_t>(laneCount, pieces.size() - first)), tile);
  noteWarpSync(warp, allLanes);
}

}  // namespace launchlab::sim::matrix
