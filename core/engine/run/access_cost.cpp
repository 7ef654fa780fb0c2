#include "core/engine/run/access_cost.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "core/base/units.h"

namespace launchlab::engine {
namespace {

bool isOutside(const WarpAccess& access, size_t lane, const LoggedArray& array) {
  const int64_t offset = access.offsets[lane];
  return offset < 0 ||
         static_cast<uint64_t>(offset) + access.bytes > experiment::elementCount(array.shape) * array.elementBytes;
}

std::string describeGlobal(const WarpAccess& access, const std::string& lanes) {
  const std::map<int64_t, uint32_t> sectors = sectorsOf(access);
  uint64_t used = 0;
  for (const auto& [sector, bytes] : sectors) used += std::popcount(bytes);
  const uint64_t fewest = ceilDiv(used, sectorBytes);
  std::string verdict = fmt::format("not coalesced, since {} would do", fewest);
  if (sectors.size() == fewest + 1) verdict = "nearly coalesced, with one sector more than the fewest";
  if (sectors.size() == fewest) verdict = "coalesced";
  return fmt::format("{} {} {} of {}: {}.", lanes, std::popcount(access.activeLanes) == 1 ? "uses" : "use",
                     counted(used, "byte"), counted(sectors.size(), "sector"), verdict);
}

}  // namespace

std::map<int64_t, uint32_t> sectorsOf(const WarpAccess& access) {
  std::map<int64_t, uint32_t> sectors;
  for (size_t lane = 0; lane < warpSize; ++lane) {
    for (int64_t byte = access.offsets[lane]; access.isActive(lane) && byte < access.offsets[lane] + access.bytes;
         ++byte)
      sectors[unitOf(byte, sectorBytes)] |= 1U << (byte & (sectorBytes - 1));
  }
  return sectors;
}

std::array<std::set<int64_t>, bankCount> wordsByBank(const WarpAccess& access) {
  std::array<std::set<int64_t>, bankCount> words;
  for (size_t lane = 0; lane < warpSize; ++lane) {
    const int64_t last = unitOf(access.offsets[lane] + access.bytes - 1, bankBytes);
    for (int64_t word = unitOf(access.offsets[lane], bankBytes); access.isActive(lane) && word <= last; ++word)
      words[word & (bankCount - 1)].insert(word);
  }
  return words;
}

uint64_t conflictDegree(const WarpAccess& access) {
  unsigned degree = 1;
  if (access.isBulk) return degree;
  forEachBankPass(access.offsets, access.activeLanes, std::max(access.bytes, 1U),
                  [&](unsigned turns) { degree = std::max(degree, turns); });
  return degree;
}

bool isFaulty(const WarpAccess& access, size_t lane, const LoggedArray& array) {
  return access.isActive(lane) && (isOutside(access, lane, array) ||
                                   (!access.isBulk && access.offsets[lane] % std::bit_floor(access.bytes) != 0));
}

std::string describeAccess(const WarpAccess& access, const LoggedArray& array) {
  const std::string lanes = counted(std::popcount(access.activeLanes), "lane");
  uint64_t faulty = 0;
  uint64_t outside = 0;
  for (size_t lane = 0; lane < warpSize; ++lane) {
    faulty += isFaulty(access, lane, array) ? 1 : 0;
    outside += access.isActive(lane) && isOutside(access, lane, array) ? 1 : 0;
  }
  if (outside != 0) return fmt::format("{} of {} out of bounds.", outside, lanes);
  if (faulty != 0) return fmt::format("{} of {} at an address that is no multiple of {}.", faulty, lanes, access.bytes);
  if (access.isBulk) return fmt::format("A bulk copy moves {} in a row.", counted(access.bytes, "byte"));
  if (array.space == LoggedArray::Space::Global) return describeGlobal(access, lanes);
  if (array.space == LoggedArray::Space::Local) return lanes + ", each in its own copy of the array.";
  const uint64_t degree = conflictDegree(access);
  if (degree == 1) return lanes + ", and no bank conflict.";
  return fmt::format("{0}, with a {1}-way bank conflict: {1} turns instead of one.", lanes, degree);
}

}  // namespace launchlab::engine
