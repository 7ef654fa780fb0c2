#include "core/sim/bulk/bulk_copy.h"

#include <algorithm>
#include <cstring>

#include "core/base/memory_units.h"
#include "core/sim/bulk/bulk_rules.h"
#include "core/sim/checks/in_flight.h"
#include "core/sim/place.h"

namespace launchlab::sim {
namespace {

constexpr uint32_t pieceBytes = TensorMap::pieceBytes;

class BulkCopy {
 public:
  /// The map is null for a plain copy.
  BulkCopy(const BulkRequest& request, const TensorMap* map)
      : m_request(request),
        m_map(map),
        m_element(map != nullptr ? map->element : request.form.element),
        m_layout(map != nullptr ? layoutOf(*map, request.corner, request.stores())
                                : layoutOf(request.far, request.size)) {}

  void make() {
    if (m_layout.bytes > address::largestSharedArray) return refuseOversized();
    if (m_map != nullptr)
      std::erase_if(m_layout.rows, [&](const BulkRow& row) { return !checkInAllocation(m_request, *m_map, row); });
    m_bytes.resize(m_layout.bytes);
    if (m_request.form.way != BulkForm::Way::Across) countRows();
    if (m_request.stores())
      store();
    else
      load();
  }

 private:
  void load() {
    // Every kind of float takes these bits for a NaN.
    for (size_t at = 0; m_map != nullptr && m_map->fill != 0 && at < m_bytes.size(); at += 2)
      std::memcpy(&m_bytes[at], "\xF7\x7F", 2);
    for (const BulkRow& row : m_layout.rows) {
      gather(row);
      if (m_element >= TensorElement::Tf32) roundToTf32(carried(row));
    }
    swizzleSolidTile();
    if (!m_request.form.multicasts) return deliver(m_request.tile, m_request.barrier);
    forEachLane(m_request.blocks, [&](unsigned rank) {
      deliver(address::withRank(m_request.tile, rank), address::withRank(m_request.barrier, rank));
    });
  }

  void deliver(uint64_t tile, uint64_t barrier) {
    AsyncOperation operation(m_request.warp, m_request.lane, m_request.instruction, barrier);
    operation.requireInBarriersBlock(tile);
    // A multicast reads once, and any one of its barriers may be the first to tell that the source is free.
    for (const auto& [region, range] : std::exchange(m_sources, {}))
      operation.reads(*region, range, !m_request.form.multicasts);
    for (const BulkRow& row : rowsOfTile(tile)) scatter(operation, row);
    operation.completeTransaction(m_layout.bytes);
  }

  void store() {
    for (const BulkRow& row : rowsOfTile(m_request.tile)) gather(row);
    swizzleSolidTile();
    AsyncOperation operation(m_request.warp, m_request.lane, m_request.instruction, Queue::Bulk);
    for (const auto& [region, range] : m_sources) operation.reads(*region, range);
    for (const BulkRow& row : m_layout.rows) scatter(operation, withSpill(row));
  }

  /// No tile is that large, which placing it reports.
  void refuseOversized() const {
    static_cast<void>(placeOf({m_request.tile, 0, address::largestSharedArray + pieceBytes}, !m_request.stores()));
    if (!m_request.stores())
      AsyncOperation(m_request.warp, m_request.lane, m_request.instruction, m_request.barrier)
          .completeTransaction(m_layout.bytes);
  }

  /// What spills past the allocation does no harm, and what spills into padding is nobody's result.
  BulkRow withSpill(const BulkRow& row) {
    const Region* region = row.spill != 0 ? regionNear(m_request.warp, row.address) : nullptr;
    if (region == nullptr || !region->holds(row.address, row.bytes)) return {row.address, row.at, row.bytes};
    const auto spill = static_cast<uint32_t>(std::min<uint64_t>(
        {row.spill, region->address + region->bytes - row.address - row.bytes, m_bytes.size() - row.at - row.bytes}));
    if (!m_states.empty()) std::fill_n(m_states.begin() + row.at + row.bytes, spill, defined);
    return {row.address, row.at, row.bytes + spill, spill};
  }

  /// A solid tile is one row, whose pieces are put in order while they are carried.
  [[nodiscard]] std::vector<BulkRow> rowsOfTile(uint64_t tile) const {
    if (m_layout.isSolid()) return layoutOf(tile, m_bytes.size()).rows;
    std::vector<BulkRow> pieces;
    pieces.reserve(m_bytes.size() / pieceBytes);
    for (uint32_t at = 0; at < m_bytes.size(); at += pieceBytes)
      pieces.push_back({m_layout.swizzle(tile + (at / m_layout.rowBytes * m_layout.pitch) + (at % m_layout.rowBytes)),
                        at, pieceBytes});
    return pieces;
  }

  /// A swizzle swaps pieces in pairs, so it also undoes itself.
  void swizzleSolidTile() {
    if (m_layout.swizzled == 0 || !m_layout.isSolid()) return;
    const uint64_t start = roundDown(m_request.tile, m_layout.swizzled + pieceBytes);
    for (uint64_t at = 0; at < m_bytes.size(); at += pieceBytes) {
      const uint64_t other = m_layout.swizzle(start + at) - start;
      if (other <= at) continue;
      const auto swap = [&](auto* data) { std::swap_ranges(data + at, data + at + pieceBytes, data + other); };
      swap(m_bytes.data());
      if (!m_states.empty()) swap(m_states.data());
    }
  }

  [[nodiscard]] Place placeOf(const BulkRow& row, bool writes) const {
    const bool reduces = writes && m_request.form.reduction != BulkReduction::None;
    return {m_request.warp,
            m_request.lane,
            row.address,
            {m_request.instruction.site, m_request.instruction.pc, row.bytes, bytesOf(m_element),
             reduces ? Strength::Atomic : Strength::Plain},
            writes,
            Place::anywhere};
  }

  std::span<char> carried(const BulkRow& row) { return std::span(m_bytes).subspan(row.at, row.bytes); }

  /// Calls `visit` with each undefined byte of a place, and whom a load of it would blame.
  template <class Visit>
  static void forEachUndefined(const Place& place, uint32_t bytes, const Visit& visit) {
    const Region& region = *place.region();
    if (place.isDefined()) return;
    Definedness latest = defined;
    Definedness blame = defined;
    for (uint32_t within = 0; within < bytes; ++within) {
      const Definedness state = region.isIncomplete ? unknown : region.stateAt(place.offset() + within);
      if (state == defined) continue;
      if (std::exchange(latest, state) != state) blame = place.definedness(within);
      if (blame != defined) visit(within, blame);
    }
  }

  void gather(const BulkRow& row) {
    const Place place = placeOf(row, false);
    if (!place || place.region() == nullptr) return;
    std::memcpy(&m_bytes[row.at], place.data(), row.bytes);
    const auto offset = static_cast<uint64_t>(place.offset());
    m_sources.emplace_back(place.region(), ByteRange{offset, offset + row.bytes});
    forEachUndefined(place, row.bytes, [&](uint32_t within, Definedness blame) { spoil(row.at + within, blame); });
  }

  void spoil(uint32_t at, Definedness blame) {
    m_states.resize(m_bytes.size(), defined);
    m_states[at] = blame;
  }

  void scatter(AsyncOperation& operation, const BulkRow& row) {
    const Place place = placeOf(row, true);
    if (!place || place.region() == nullptr) return;
    const auto offset = static_cast<uint64_t>(place.offset());
    if (m_request.form.reduction == BulkReduction::None) {
      operation.writes(*place.region(), offset, carried(row));
    } else {
      operation.reduces(*place.region(), {offset, offset + row.bytes});
      reduce(m_request.form.reduction, m_element, place.data(), carried(row));
      forEachUndefined(place, row.bytes - row.spill,
                       [&](uint32_t within, Definedness blame) { spoil(row.at + within, blame); });
    }
    place.store(&m_bytes[row.at]);
    if (m_states.empty()) return;
    const std::span<const Definedness> states(&m_states[row.at], row.bytes);
    for (auto first = states.begin(), end = first; first != states.end(); first = end) {
      end = std::find_if(first, states.end(), [&](Definedness state) { return state != *first; });
      if (*first != defined) place.spoil(first - states.begin(), end - first, *first);
    }
  }

  void countRows() const {
    Machine& machine = *m_request.warp.machine;
    if (!machine.checks) return;
    LineCost& cost = machine.costs[m_request.instruction.site];
    uint64_t bytes = 0;
    for (const BulkRow& row : m_layout.rows) {
      cost.sectors += ceilDiv(row.address + row.bytes, sectorBytes) - (row.address / sectorBytes);
      bytes += row.bytes;
    }
    cost.idealSectors += ceilDiv(bytes, sectorBytes);
  }

  const BulkRequest& m_request;
  const TensorMap* m_map;
  TensorElement m_element;
  BulkLayout m_layout;
  /// What it carries. There are no states while all of it is defined.
  std::vector<char> m_bytes;
  std::vector<Definedness> m_states;
  std::vector<std::pair<Region*, ByteRange>> m_sources;
};

}  // namespace

void makeBulkCopy(const BulkRequest& request) {
  checkAddresses(request);
  const bool isTensor = request.form.rank != 0;
  const TensorMap map = isTensor ? fetchTensorMap(request) : TensorMap{};
  if (request.form.way != BulkForm::Way::Prefetch) BulkCopy(request, isTensor ? &map : nullptr).make();
}

}  // namespace launchlab::sim
