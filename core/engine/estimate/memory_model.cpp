#include "core/engine/estimate/memory_model.h"

#include <algorithm>
#include <cmath>

#include "core/base/memory_units.h"
#include "core/engine/estimate/constants.h"
#include "core/sim/device/device_state.h"
#include "core/sim/place.h"

namespace launchlab::engine::estimate {
namespace {

namespace address = sim::address;

constexpr uint32_t lineBytes = 128;
constexpr uint32_t atomicUnitBytes = 512;
constexpr size_t rowsOfAMatrix = 8;

double sectorsIn(unsigned mask) { return std::popcount(mask); }

/// Memory is read two sectors at a time.
unsigned withPartners(unsigned sectors) { return sectors | ((sectors & 5) << 1) | ((sectors & 10) >> 1); }

/// The most lanes that share one address.
unsigned mostRepeats(std::span<const uint64_t> sorted) {
  unsigned most = 1;
  for (size_t i = 1, run = 1; i < sorted.size(); ++i) {
    run = sorted[i] == sorted[i - 1] ? run + 1 : 1;
    most = std::max<unsigned>(most, run);
  }
  return most;
}

/// More than `span` bytes apart and at no fixed stride, so that no other block is likely to want the same lines soon.
bool isScattered(std::span<const uint64_t> addresses, double span) {
  size_t jumps = 0;
  for (size_t i = 2; i < addresses.size(); ++i) {
    const uint64_t stride = addresses[i] - addresses[i - 1];
    const auto length = static_cast<double>(std::min(stride, -stride));
    jumps += stride != addresses[i - 1] - addresses[i - 2] && length > span ? 1 : 0;
  }
  return jumps * 2 > addresses.size();
}

unsigned passesOver(std::span<uint64_t> addresses, size_t together, uint32_t bytes) {
  unsigned passes = 0;
  for (size_t first = 0; first < addresses.size(); first += together)
    passes += deepestBank(addresses.subspan(first, std::min(together, addresses.size() - first)), bytes);
  return passes;
}

bool movesMatrices(const Operation& operation) {
  return operation.rows != 0 || operation.role == Role::MatrixLoad || operation.role == Role::MatrixStore;
}

/// Lanes that each move 8 or 16 bytes of shared memory are served a half or a quarter of a warp at a time. Twice as
/// many are when each shares its address with its neighbour, or each with the next but one.
size_t lanesInAPass(std::span<const uint64_t> addresses, uint32_t bytes) {
  const auto pairsUp = [&](size_t gap) {
    for (size_t lane = 0; lane < addresses.size(); ++lane)
      if ((lane ^ gap) < addresses.size() && addresses[lane] != addresses[lane ^ gap]) return false;
    return true;
  };
  const size_t together = lanesServedTogether(std::max<uint32_t>(bytes, bankBytes));
  return together < sim::laneCount && (pairsUp(1) || pairsUp(2)) ? 2 * together : together;
}

/// A fragment is taken to be 16 rows of 32 bytes, a stride apart, which move as four matrices of eight rows.
size_t matrixRows(sim::Warp& warp, const sim::Instruction& instruction, std::span<uint64_t> rows) {
  const uint64_t first = warp.registers().lanes<uint64_t>(instruction.in[0])[0];
  const uint64_t stride = warp.registers().lanes<uint32_t>(instruction.in[1])[0];
  for (size_t i = 0; i < rows.size(); ++i) rows[i] = first + (i % 16 * stride * 2) + (i / 16 * 16);
  return rows.size();
}

double bytesLeftToL1(const cuda::LaunchOnCard& launch, const cuda::Rates& rates, double resident) {
  const double shared = resident * static_cast<double>(launch.sharedBytes() + launch.limits().sharedReserved);
  return std::max(rates.l1Bytes - (rates.l1HoldsShared ? shared : 0), 0.0);
}

}  // namespace

MemoryModel::MemoryModel(const LoweredKernel& kernel, const cuda::LaunchOnCard& launch, const cuda::Rates& rates,
                         Touched& touched)
    : m_rates(rates),
      m_touched(touched),
      m_missLatency{rates.l2Latency, std::max(rates.l2Latency, rates.memoryNanoseconds * rates.clockMhz / 1000)},
      m_clocksPerPass(lineBytes / rates.sharedBytesPerClock),
      m_blocksPerSm(std::max(std::ceil(static_cast<double>(volume(launch.config.grid)) / rates.sms), 1.0)),
      m_resident(std::clamp(static_cast<double>(cuda::occupancyOf(launch).blocksPerSm), 1.0, m_blocksPerSm)),
      m_l1Bytes(bytesLeftToL1(launch, rates, m_resident)),
      m_warpsPerSm(m_resident * static_cast<double>(ceilDiv(launch.threads(), sim::laneCount))),
      m_local(kernel, rates, m_l1Bytes, m_warpsPerSm),
      m_hasSeveralWaves(m_blocksPerSm > 1.5 * m_resident) {}

Time MemoryModel::access(sim::Warp& warp, const sim::Instruction& instruction, const Operation& operation,
                         sim::Mask active, Time start, Tally& tally) {
  if (operation.isBulk()) {
    Time done = start;
    sim::forEachLane(sim::lanesWithDistinctCopies(warp, instruction, active), [&](unsigned lane) {
      done = later(done, bulkCopy({warp, instruction, lane}, {operation, {}, lineBytes, warp.index, start, tally}));
    });
    return done;
  }
  if (operation.isTexture || operation.isSurface) {
    const auto trafficOf = operation.isTexture ? sim::texture::trafficOfFetch : sim::texture::trafficOfSurface;
    return textureAccess(warp, trafficOf(warp, instruction, active), operation, start, tally);
  }
  std::array<uint64_t, sim::laneCount> room;
  size_t count = 0;
  const sim::Registers registers = warp.registers();
  const bool isMatrix = operation.role == Role::MatrixLoad || operation.role == Role::MatrixStore;
  if (isMatrix) {
    count = matrixRows(warp, instruction, room);
  } else if (operation.role == Role::AsyncCopy) {
    sim::forEachLane(active,
                     [&](unsigned lane) { room[count++] = registers.lanes<uint64_t>(instruction.in[1])[lane]; });
  } else if (operation.hasNarrowAddress) {
    const uint32_t* lanes = registers.lanes<uint32_t>(instruction.in[0]);
    const auto offset = static_cast<uint32_t>(instruction.offset);
    sim::forEachLane(active, [&](unsigned lane) { room[count++] = lanes[lane] + offset; });
  } else {
    const uint64_t* lanes = registers.lanes<uint64_t>(instruction.in[0]);
    sim::forEachLane(active, [&](unsigned lane) { room[count++] = lanes[lane] + instruction.offset; });
  }
  if (operation.rows != 0) count = std::min<size_t>(count, operation.rows);
  Access access{operation, {room.data(), count}, isMatrix ? 16U : operation.bytes, warp.index, start, tally};
  if (operation.isShared || address::isShared(room[0])) return sharedAccess(access, warp);
  if (address::isLocal(room[0])) return start + m_local.access(operation, access.addresses, tally);
  const sim::DeviceHeap::Block* onHeap = warp.machine->device->heap.near(room[0]);
  const sim::Region* region = onHeap != nullptr ? onHeap->slab->region : warp.machine->memory.near(room[0]);
  return region != nullptr ? globalAccess(access, *region) : start;
}

/// The copy engine moves a line at a time between L2 and shared memory, past L1.
Time MemoryModel::bulkCopy(const sim::BulkRequest& request, Access access) {
  const sim::BulkLayout layout = peekAtLayout(request);
  const double busy = std::ceil(static_cast<double>(layout.bytes) / lineBytes) * m_clocksPerPass;
  access.tally[LoadStore] += busy;
  access.tally[SharedPasses] += busy;
  Time arrival = access.start + m_rates.l2Latency;
  for (const sim::BulkRow& row : layout.rows) {
    const sim::Region* region = request.warp.machine->memory.near(row.address);
    if (region == nullptr) continue;
    access.buffer = placeOf(region->number, region->bytes, access.operation);
    if (request.stores()) access.tally.of(access.buffer, Stored) += row.bytes;
    for (uint64_t first = row.address, end = 0; first < row.address + row.bytes; first = end) {
      end = std::min(roundDown(first, lineBytes) + lineBytes, row.address + row.bytes);
      const unsigned sectors =
          (2U << ((end - 1) % lineBytes / sectorBytes)) - (1U << (first % lineBytes / sectorBytes));
      Line& line = lineAt(first / lineBytes, access);
      if (request.stores())
        writeLine(line, sectors, end - first, access);
      else
        arrival = later(arrival, readLine(line, sectors, access));
    }
  }
  return arrival + busy;
}

/// Texels come through the same caches as other data, and then wait their turn in the texture unit.
Time MemoryModel::textureAccess(sim::Warp& warp, sim::texture::Traffic traffic, const Operation& operation, Time start,
                                Tally& tally) {
  size_t count = 0;
  sim::forEachLane(traffic.lanes, [&](unsigned lane) { traffic.addresses[count++] = traffic.addresses[lane]; });
  const sim::Region* region = count != 0 ? warp.machine->memory.near(traffic.addresses[0]) : nullptr;
  Access access{operation, {traffic.addresses.data(), count}, traffic.bytes, warp.index, start, tally};
  const double before = tally[LoadStore];
  const Time done = region != nullptr ? globalAccess(access, *region) : start + m_rates.l1Latency;
  const double turns = traffic.passes * (traffic.isOfBuffer ? 0.5 : 1) *
                       std::max(traffic.bytes / (constants::textureBytesPerTurn * (traffic.isFiltered ? 1 : 2)), 1.0);
  tally[LoadStore] = std::max(tally[LoadStore], before + (turns * constants::textureTurn));
  return done + constants::textureLatency;
}

Time MemoryModel::sharedAccess(const Access& access, sim::Warp& warp) const {
  const Operation& operation = access.operation;
  const bool collides = operation.role == Role::Atomic && !operation.addsOne && !operation.isCombinable;
  const size_t together = movesMatrices(operation) ? rowsOfAMatrix : lanesInAPass(access.addresses, access.bytes);
  const auto fewest = static_cast<double>(ceilDiv(access.addresses.size(), together));
  uint64_t differing = 0;
  for (const uint64_t at : access.addresses) differing |= at ^ access.addresses[0];
  double passes = fewest;
  if (collides)
    passes = deepestBank(access.addresses, access.bytes, true);
  else if (differing >= lineBytes)
    passes = passesOver(access.addresses, together, access.bytes);
  Tally& tally = access.tally;
  double latency = address::hasRank(access.addresses[0]) ? m_rates.l2Latency : m_rates.sharedLatency;
  if (operation.role == Role::Atomic) {
    // There is no adder for floats or 64 bits, so those go round a compare-and-swap loop.
    if (operation.isFloat || access.bytes == 8) {
      const sim::Region* array = sim::regionNear(warp, address::sharedTag | access.addresses[0]);
      const double lines = array != nullptr ? std::max(static_cast<double>(array->bytes) / lineBytes, 1.0) : 1;
      const double rivals = static_cast<double>(warp.block->warps.size()) / lines;
      latency *= 3.0 * mostRepeats(access.addresses);
      passes *= constants::sharedRetryPasses + (constants::sharedRetryPassesPerWarp * rivals);
    }
    tally[SharedAtomics] += passes * m_clocksPerPass;
  } else {
    // A fragment need not have 512 bytes.
    const double times = access.bytes != operation.bytes ? operation.bytes / 512.0 : 1;
    tally[BankConflicts] += (passes - fewest) * times * m_clocksPerPass;
    if (operation.reads()) tally[SharedLoadPasses] += fewest * times * m_clocksPerPass;
    passes *= times;
  }
  tally[SharedPasses] += passes * m_clocksPerPass;
  tally[LoadStore] += passes * m_clocksPerPass;
  return access.start + latency + (2 * (passes - 1));
}

size_t MemoryModel::placeOf(uint64_t region, uint64_t bytes, const Operation& operation) {
  if (region >= m_places.size()) m_places.resize(region + 1);
  auto& [place, noted] = m_places[region];
  if (place == 0) {
    place = m_placesUsed = std::min(m_placesUsed + 1, buffersCounted);
    m_bufferBytes[place - 1] += static_cast<double>(bytes);
  }
  const unsigned uses = (operation.reads() ? 1 : 0) | (operation.steers ? 2 : 0) | (operation.writes() ? 4 : 0);
  if ((uses & ~noted) != 0) {
    if (operation.reads()) m_touched.read.insert(region);
    if (operation.steers) m_touched.steering.insert(region);
    if (operation.writes()) m_touched.written.insert(region);
    noted |= uses;
  }
  return place - 1;
}

Time MemoryModel::globalAccess(Access& access, const sim::Region& region) {
  const Operation& operation = access.operation;
  const std::span<uint64_t> addresses = access.addresses;
  Tally& tally = access.tally;
  const auto regionBytes = static_cast<double>(region.bytes);
  const double passesByMatrix = movesMatrices(operation) ? passesOver(addresses, rowsOfAMatrix, access.bytes) : 0;
  if (!std::is_sorted(addresses.begin(), addresses.end())) {
    access.isScattered = isScattered(addresses, m_rates.l2Bytes / 64);
    std::sort(addresses.begin(), addresses.end());
  }
  if (region.readOnly) {
    // Constant memory serves one address at a time.
    const auto turns = static_cast<double>(std::unique(addresses.begin(), addresses.end()) - addresses.begin());
    tally[LoadStore] += turns > 1 ? 2 * turns : 0.5;
    tally[ScatteredPasses] += 2 * (turns - 1);
    return access.start + m_rates.l1Latency + (4 * (turns - 1));
  }
  access.buffer = placeOf(region.number, region.bytes, operation);
  access.isAlwaysInL1 = regionBytes * 2 < m_l1Bytes && m_hasSeveralWaves && m_epoch == 0;
  access.isSparse = addresses.back() - addresses.front() > lineBytes * addresses.size();
  if (operation.writes()) tally.of(access.buffer, Stored) += static_cast<double>(addresses.size() * access.bytes);

  Time arrival = access.start + m_rates.l1Latency;
  double lines = 0;
  for (size_t first = 0, end = 0; first < addresses.size(); first = end, ++lines) {
    unsigned sectors = 0;
    for (; end < addresses.size() && addresses[end] / lineBytes == addresses[first] / lineBytes; ++end)
      sectors |= 1U << (addresses[end] % lineBytes / sectorBytes);
    Line& line = lineAt(addresses[first] / lineBytes, access);
    if (operation.role != Role::Atomic) tally[Sectors] += sectorsIn(sectors);
    if (operation.reads()) arrival = later(arrival, readLine(line, sectors, access));
    if (operation.writes()) writeLine(line, sectors, (end - first) * access.bytes, access);
    if (operation.role == Role::Atomic) countAtomics(addresses.subspan(first, end - first), access);
  }
  const double fewest = std::ceil(static_cast<double>(addresses.size() * access.bytes) / lineBytes);
  const double banks = lines > 1 ? deepestBank(addresses, access.bytes) : 1;
  const double passes = std::max({banks, passesByMatrix, lines / constants::linesPerPass, access.bytes / 4.0});
  const auto distinct = static_cast<uint64_t>(std::unique(addresses.begin(), addresses.end()) - addresses.begin());
  if (operation.role != Role::Atomic)
    tally[IdealSectors] += static_cast<double>(ceilDiv(distinct * access.bytes, sectorBytes));
  if (operation.role == Role::Load) tally[GlobalLoadPasses] += std::min(passes, fewest) * m_clocksPerPass;
  tally[LoadStore] += (passes + (operation.role == Role::AsyncCopy ? fewest : 0)) * m_clocksPerPass;
  tally[ScatteredPasses] += std::max(passes - fewest, 0.0) * m_clocksPerPass;
  tally[ExtraLines] += std::max(lines - fewest - 1, 0.0);
  return arrival + (2 * (passes - 1));
}

/// Warps are simulated one after another, so a line's age is told by how far each had come when it touched it.
MemoryModel::Line& MemoryModel::lineAt(uint64_t number, const Access& access) {
  ++m_linesLookedUp;
  Line& line = m_lines[number];
  Tally& tally = access.tally;
  if (const uint32_t before = std::exchange(line.block, m_block); before != m_block) {
    line.isSharedByBlocks = before != 0;
    line.warps = line.uses = line.read = line.written = 0;
    line.wasDropped = false;
    line.arrival = Time{};
    // Only a line that most blocks use is likely to have been fetched by another on the same SM.
    ++line.blocks;
    if (m_blocksPerSm <= 2 || line.blocks < 3 || line.blocks * 4 < m_block * 3) line.inL1 = 0;
  }
  if (std::exchange(line.epoch, m_epoch) != m_epoch) line.inL1 = line.warps = 0;
  const double age = tally[LinesMet];
  const bool isAmongUses = age > line.firstAge && age < line.lastAge;
  const double toAnEnd = std::min(std::abs(age - line.firstAge), std::abs(age - line.lastAge));
  const double toNearestUse =
      isAmongUses && line.uses != 0 ? std::min(toAnEnd, (line.lastAge - line.firstAge) / line.uses) : toAnEnd;
  const double bytesSince = toNearestUse * m_warpsPerSm * lineBytes * m_linesFetched / m_linesMet;
  const bool isOnItsWay = line.arrival[0] > access.start[0] && ((line.warps >> access.warp) & 1) != 0;
  if (bytesSince >= m_l1Bytes && !isOnItsWay) line.inL1 = line.warps = 0;
  if (bytesSince * m_rates.sms > m_rates.l2Bytes * constants::l2KeepsAll && line.read != 0 && !line.isSharedByBlocks) {
    line.wasDropped = true;
    line.read = 0;
  }
  if (((line.warps >> access.warp) & 1) == 0 && !access.isAlwaysInL1) {
    ++m_linesMet;
    m_linesFetched += line.warps == 0 ? 1 : 0;
    ++tally[LinesMet];
  }
  line.warps |= 1U << access.warp;
  const bool isFirstUse = line.uses++ == 0;
  line.firstAge = isFirstUse ? tally[LinesMet] : std::min(line.firstAge, tally[LinesMet]);
  line.lastAge = isFirstUse ? tally[LinesMet] : std::max(line.lastAge, tally[LinesMet]);
  return line;
}

Time MemoryModel::readLine(Line& line, unsigned sectors, const Access& access) {
  Tally& tally = access.tally;
  const bool skipsL1 = access.operation.isStrong || access.operation.isBulk();
  const double fresh = sectorsIn(withPartners(sectors) & ~line.read);
  tally.of(access.buffer, line.wasDropped ? ReadAgainLate : FirstRead) += fresh * sectorBytes;
  tally[NewBytes] += fresh * sectorBytes;
  if (access.isSparse && fresh == 2) tally.of(access.buffer, ReadWaste) += constants::loneReadWaste;
  const unsigned missing = skipsL1 ? sectors : sectors & ~(access.isAlwaysInL1 ? ~0U : line.inL1);
  const bool isInL2 = (missing & ~line.read) == 0 || line.isSharedByBlocks;
  line.read |= withPartners(sectors);
  // The warp that was simulated first may have come to the line last.
  if (missing == 0) return line.arrival = earlier(line.arrival, access.start + m_missLatency);
  const Time arrival = access.start + (isInL2 ? Time{} + m_rates.l2Latency : m_missLatency);
  if (access.operation.role == Role::Atomic) return arrival;
  tally[Port] += std::max(1.0, sectorsIn(missing) * constants::portPerSectorRead);
  tally[L2Load] += std::max(constants::l2SmallestRead, sectorsIn(missing) * sectorBytes);
  for (const Counter counter : {L2ReadBytes, L2Bytes}) tally[counter] += sectorsIn(missing) * sectorBytes;
  if (access.isScattered && !isInL2)
    tally.of(access.buffer, Gathered) += (sectorsIn(withPartners(missing)) * sectorBytes) + constants::loneReadWaste;
  if (skipsL1) return arrival;
  line.inL1 |= missing;
  return line.arrival = arrival;
}

void MemoryModel::writeLine(Line& line, unsigned sectors, size_t bytes, const Access& access) {
  Tally& tally = access.tally;
  const double turns = sectorsIn(sectors) + (static_cast<double>(bytes) < sectorsIn(sectors) * sectorBytes ? 1 : 0);
  tally[Port] += turns * constants::portPerSectorWritten;
  if (access.operation.role != Role::Atomic) tally[L2Load] += turns * sectorBytes * constants::l2WriteCost;
  tally.of(access.buffer, FirstWritten) += sectorsIn(sectors & ~line.written) * sectorBytes;
  tally[NewBytes] += sectorsIn(sectors & ~line.written) * sectorBytes;
  tally[L2Bytes] += sectorsIn(sectors) * sectorBytes;
  // L2 has read an atomic's sector already, and writes it back whole.
  const bool isAtomic = access.operation.role == Role::Atomic;
  if (access.isScattered)
    tally.of(access.buffer, Gathered) +=
        (3 * sectorsIn(sectors) * sectorBytes) + (isAtomic ? constants::loneAtomicWaste : constants::loneWriteWaste);
  if (line.written == 0 && !isAtomic && sectorsIn(sectors) == 1)
    tally.of(access.buffer, WriteWaste) += access.isSparse ? constants::loneWriteWaste : constants::sectorWriteWaste;
  line.written |= sectors;
}

/// A turn serves one lane for each word of a sector.
void MemoryModel::countAtomics(std::span<const uint64_t> inOneLine, const Access& access) {
  double turns = 0;
  for (auto first = inOneLine.begin(), end = first; first != inOneLine.end(); first = end) {
    end = std::find_if(first, inOneLine.end(), [&](uint64_t at) { return at / sectorBytes != *first / sectorBytes; });
    turns += access.operation.isCombinable ? 1 : mostRepeats({first, end});
  }
  // A float keeps its word longer, but not the unit.
  access.tally[L2Load] += turns * constants::l2AtomicCost;
  access.tally[AtomicL2Load] += turns * constants::l2AtomicCost;
  if (access.operation.isFloat) turns = std::max(turns, mostRepeats(inOneLine) * constants::floatAtomicTurns);
  access.tally[AtomicTurns] += turns;
  AtomicUnit& unit = m_atomicUnits[inOneLine[0] / atomicUnitBytes];
  unit.turns += turns;
  unit.blocks += std::exchange(unit.lastBlock, m_block) != m_block ? 1 : 0;
}

double MemoryModel::hottestAtomicShare() const {
  double all = 0;
  double hottest = 0;
  for (const auto& [number, unit] : m_atomicUnits) {
    all += unit.turns;
    // Among many places, a few blocks meet by chance.
    if (unit.blocks * 2 > m_block) hottest = std::max(hottest, unit.turns);
  }
  return all > 0 ? hottest / all : 0;
}

}  // namespace launchlab::engine::estimate
