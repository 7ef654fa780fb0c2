#include "core/sim/device/transfer.h"

#include <fmt/core.h>

#include "core/base/arithmetic.h"
#include "core/base/units.h"
#include "core/sim/device/device_state.h"
#include "core/sim/device/family_races.h"
#include "core/sim/machine.h"

namespace launchlab::sim {
namespace {

struct Stored {
  Region* region = nullptr;
  uint64_t offset = 0;
};

/// No region when it does not fit, which it reports.
Stored storageOf(const Transfer& transfer, const Transfer::Side& side, Machine& machine) {
  const auto [width, rows, slices] = transfer.extent;
  const uint64_t span = saturatingAdd(
      width, saturatingAdd(saturatingMultiply(rows - 1, side.pitch), saturatingMultiply(slices - 1, side.slicePitch)));
  const bool writes = &side == &transfer.to;
  const DeviceHeap::Block* block = machine.device->heap.near(side.address);
  Region* region = block != nullptr ? block->slab->region : machine.memory.near(side.address);
  if (block != nullptr && block->freedAt == nullptr && block->holds(side.address, span))
    return {region, block->offset + (side.address - block->address)};
  if (block == nullptr && region != nullptr && region->holds(side.address, span) && !(writes && region->readOnly))
    return {region, side.address - region->address};

  Finding finding = transfer.origin;
  finding.kind = FindingKind::OutOfBounds;
  finding.message = fmt::format("This {} {} {} ", transfer.from ? "copy" : "fill", writes ? "writes" : "reads",
                                counted(span, "byte"));
  if (region != nullptr) finding.buffer = region->name;
  if (region == nullptr || (writes && region->readOnly)) {
    machine.trespass.isIllegal = true;
    finding.message += fmt::format("at an address that is in no array of global memory ({:#x}).", side.address);
  } else if (block != nullptr && block->freedAt != nullptr) {
    finding.kind = FindingKind::UseAfterFree;
    finding.message +=
        fmt::format("of {}, which is freed{} without waiting for it.", nameOf(*block), onLine(*block->freedAt));
  } else {
    finding.message +=
        fmt::format("from byte {} of {}, which has only {}.",
                    static_cast<int64_t>(side.address - (block != nullptr ? block->address : region->address)),
                    block != nullptr ? nameOf(*block) : fmt::format("'{}'", region->name),
                    withCommas(block != nullptr ? block->bytes : region->bytes));
  }
  machine.reporter.add(Problem::OutOfBounds, transfer.site, transfer.site, std::move(finding));
  return {};
}

void copyStates(Stored to, Stored from, uint64_t bytes) {
  if (from.region->isIncomplete) to.region->isIncomplete = true;
  if (from.region->undefinedBytes == 0) return to.region->mark(to.offset, bytes, defined);
  for (uint64_t first = 0, end = 0; first < bytes; first = end) {
    const Definedness state = from.region->stateAt(from.offset + first);
    while (end < bytes && from.region->stateAt(from.offset + end) == state) ++end;
    to.region->mark(to.offset + first, end - first, state);
  }
}

}  // namespace

void runTransfer(const Transfer& transfer, Machine& machine, FamilyRaces& races) {
  const uint64_t width = transfer.extent[0];
  const uint64_t rows = transfer.extent[1];
  const Stored target = storageOf(transfer, transfer.to, machine);
  const Stored source = transfer.from ? storageOf(transfer, *transfer.from, machine) : Stored{};
  if (target.region == nullptr || (transfer.from && source.region == nullptr)) return;
  const auto note = [&](Stored row, bool writes) {
    row.region->use.note(Strength::Plain, writes, {row.offset, row.offset + width});
    if (machine.checks) races.noteTransfer(transfer, machine, *row.region, {row.offset, row.offset + width}, writes);
    for (Listener* listener : machine.listeners.of(Topic::Accesses))
      listener->transferred(*row.region, {row.offset, row.offset + width}, writes);
  };
  for (uint64_t row = 0; row < rows * transfer.extent[2]; ++row) {
    const auto rowOf = [&](Stored first, const Transfer::Side& side) {
      return Stored{first.region, first.offset + (row % rows * side.pitch) + (row / rows * side.slicePitch)};
    };
    const Stored to = rowOf(target, transfer.to);
    if (transfer.from) {
      const Stored from = rowOf(source, *transfer.from);
      note(from, false);
      std::memmove(&to.region->data[to.offset], &from.region->data[from.offset], width);
      copyStates(to, from, width);
    } else {
      std::memset(&to.region->data[to.offset], transfer.value, width);
      to.region->mark(to.offset, width, defined);
    }
    note(to, true);
    machine.memory.requireHeadroom();
  }
}

}  // namespace launchlab::sim
