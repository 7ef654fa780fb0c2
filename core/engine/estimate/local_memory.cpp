#include "core/engine/estimate/local_memory.h"

#include <algorithm>
#include <cmath>

#include "core/base/memory_units.h"
#include "core/engine/estimate/constants.h"

namespace launchlab::engine::estimate {
namespace {

constexpr double wordOfAWarp = bankBytes * sim::laneCount;
constexpr size_t lanesInASector = sectorBytes / bankBytes;

/// Of accesses that go round `fill` times what a cache holds, when it keeps all up to `keepsAll`.
double lostFrom(double fill, double keepsAll, double steepness) {
  return fill > keepsAll ? 1 - std::pow(keepsAll / fill, steepness) : 0;
}

}  // namespace

LocalMemory::LocalMemory(const LoweredKernel& kernel, const cuda::Rates& rates, double l1Bytes, double warpsPerSm)
    : m_rates(rates),
      m_wordsInL1(std::max(l1Bytes, wordOfAWarp) / wordOfAWarp / warpsPerSm),
      m_frameWords(kernel.spilledWords + (kernel.code.kernel->localBytes / 4.0)),
      m_lostFromL2(lostFrom(m_frameWords * wordOfAWarp * warpsPerSm * rates.sms / std::max(rates.l2Bytes, 1.0),
                            std::lerp(constants::l2KeepsLocalRead, constants::l2KeepsLocal, kernel.rewrittenShare),
                            constants::l2LossOfLocal)) {}

double LocalMemory::missRate(double words) const {
  return lostFrom(words / m_wordsInL1, constants::l1KeepsLocal, constants::l1LossOfLocal);
}

double LocalMemory::price(const Request& request, double times, Tally& tally) const {
  const double passes = request.lines * wordOfAWarp / m_rates.sharedBytesPerClock;
  tally[LoadStore] += passes * times;
  tally[LocalPasses] += passes * times;
  const double bytes = request.sectors * sectorBytes * (request.stores ? 1 : request.missRate) * times;
  const double turns = request.sectors + (request.isPartial ? request.lines * constants::partialLocalWrite : 0);
  const double port = request.stores
                          ? turns * constants::portPerSectorWritten
                          : request.missRate * std::max(request.lines, request.sectors * constants::portPerSectorRead);
  const double load = request.stores ? turns * sectorBytes * constants::l2WriteCost * times : bytes;
  for (const Counter counter : {Port, LocalPort}) tally[counter] += port * times;
  for (const Counter counter : {L2Load, LocalL2Load}) tally[counter] += load;
  tally[L2Bytes] += bytes;
  // A lone sector costs memory as much as two, and one that is written in part must be read first.
  const double scattering = request.isPartial ? constants::scatteredLocalCost : 1;
  tally[request.stores ? LocalWritten : LocalRead] += bytes * m_lostFromL2 * scattering;
  const double further =
      std::lerp(m_rates.l2Latency, m_rates.memoryNanoseconds * m_rates.clockMhz / 1000, m_lostFromL2);
  return std::lerp(m_rates.l1Latency, further, request.missRate) + (2 * (request.lines - 1));
}

double LocalMemory::access(const Operation& operation, std::span<const uint64_t> addresses, Tally& tally) const {
  std::array<uint64_t, sim::laneCount> room;
  const auto distinctIn = [&](std::span<const uint64_t> some) {
    auto* end = std::ranges::transform(some, room.begin(), [](uint64_t at) { return at / bankBytes; }).out;
    std::sort(room.begin(), end);
    return static_cast<double>(std::unique(room.begin(), end) - room.begin());
  };
  double sectors = 0;
  for (size_t first = 0; first < addresses.size(); first += lanesInASector)
    sectors += distinctIn(addresses.subspan(first, std::min(lanesInASector, addresses.size() - first)));
  const double words = std::ceil(static_cast<double>(operation.bytes) / bankBytes);
  const bool isPartial =
      sectors * lanesInASector > static_cast<double>(addresses.size()) || operation.bytes < bankBytes;
  // An index can be anywhere in the array, so what fits is found.
  const double missed = lostFrom(m_frameWords / m_wordsInL1, 1, 1);
  return price({distinctIn(addresses) * words, sectors * words, operation.writes(), isPartial, missed}, 1, tally);
}

double LocalMemory::spill(const Spill& spill, Tally& tally) const {
  const double words = spill.words;
  tally[SpillBytes] += words * wordOfAWarp * spill.times;
  const double missed = missRate(spill.wordsSinceUse ? *spill.wordsSinceUse : m_frameWords);
  return price({words, words * wordOfAWarp / sectorBytes, spill.stores, false, missed}, spill.times, tally);
}

}  // namespace launchlab::engine::estimate
