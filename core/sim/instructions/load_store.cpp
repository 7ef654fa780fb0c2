#include "core/base/memory_units.h"
#include "core/sim/checks/postponed.h"
#include "core/sim/checks/traffic.h"
#include "core/sim/checks/undefined.h"
#include "core/sim/instructions/families.h"
#include "core/sim/instructions/lane_moves.h"
#include "core/sim/place.h"
#include "core/sim/ptx/module.h"
#include "core/sim/side_by_side/block_claims.h"

namespace launchlab::sim {
namespace {

using Pattern = Footprint::Pattern;

[[gnu::noinline]] void checkPaddings(Warp& warp, const Footprint& footprint, const Access& access, Mask active,
                                     bool writes) {
  forEachLane(active, [&](unsigned lane) {
    checkPadding(warp, lane, *footprint.region, access, footprint.offsets[lane], writes);
  });
}

/// For a global access that goes lane by lane.
[[gnu::noinline]] void countScatteredTraffic(Registers registers, const Instruction& instruction, Mask active,
                                             Warp& warp) {
  if (!warp.machine->checks) return;
  Offsets addresses{};
  forEachLane(active, [&](unsigned lane) { addresses[lane] = addressOf(registers, instruction, lane); });
  countSectors(warp.machine->costs[instruction.site], addresses, active, instruction.bytes);
}

template <Space Where>
void locate(Footprint& footprint, Registers registers, const Instruction& instruction, Mask active, Warp& warp,
            const Access& access) {
  using Word = AddressWord<Where>;
  const unsigned first = std::countr_zero(active);
  const uint64_t address = genericAddress<Where>(registers, instruction.in[0], instruction.offset, first);
  Region* region = regionNear(warp, address);
  if (region == nullptr && address::isHeap(address)) countScatteredTraffic(registers, instruction, active, warp);
  if (region == nullptr || region->bytes < access.bytes) return;
  BlockClaims* claims = warp.machine->claims;
  if (claims != nullptr && region->isShared) claims->watchExactly(warp, *region);
  const Word* addresses = registers.lanes<Word>(instruction.in[0]);
  const auto shift = static_cast<Word>(instruction.offset - region->address);
  std::array<Word, laneCount> filled;
  if (active != allLanes) {
    filled.fill(addresses[first]);
    forEachLane(active, [&](unsigned lane) { filled[lane] = addresses[lane]; });
    addresses = filled.data();
  }
  Word bits = region->skew;
  for (unsigned lane = 0; lane < laneCount; ++lane) {
    bits |= addresses[lane] + shift;
    footprint.offsets[lane] = static_cast<uint32_t>(addresses[lane] + shift);
  }
  summarise(footprint);
  if (bits > UINT32_MAX || (bits & (access.bytes - 1)) != 0 || footprint.highest > region->bytes - access.bytes) return;
  if (claims != nullptr && !region->isShared) {
    if (!region->readOnly) countScatteredTraffic(registers, instruction, active, warp);
    return;
  }
  footprint.region = region;
  footprint.bits = bits;
  footprint.constant = instruction.offset;
  footprint.deferredAs.reset();
  if (Where != Space::Shared && !region->isShared) {
    const bool writes = instruction.effect == Effect::Stores;
    region->use.note(access.strength, writes, {footprint.lowest, uint64_t{footprint.highest} + access.bytes});
    if (region->pitch != 0) [[unlikely]]
      checkPaddings(warp, footprint, access, active, writes);
  }
  if (warp.machine->checks && !region->readOnly && !footprint.isWithinOneRowOfBanks())
    countTraffic(warp.machine->costs[instruction.site], footprint, active, access.bytes);
}

template <class T>
Access accessOf(const Instruction& instruction, size_t elements) {
  return {instruction.site, instruction.pc, static_cast<uint32_t>(elements * sizeof(T)), sizeof(T),
          static_cast<Strength>(instruction.flags)};
}

template <class T, Space Where>
[[gnu::noinline]] void loadEachLane(Registers registers, const Instruction& instruction, Mask active, Warp& warp,
                                    bool racesChecked) {
  const Mask lost = requireDefined(warp, instruction, instruction.in[0], active, "forms an address");
  forEachLane(active & ~lost, [&](unsigned lane) {
    const Place place(warp, lane, genericAddress<Where>(registers, instruction.in[0], instruction.offset, lane),
                      accessOf<T>(instruction, instruction.out.size()), false);
    if (place && !racesChecked) place.noteRead();
    for (uint32_t i = 0; i < instruction.out.size(); ++i) {
      T value = 0;
      if (place) std::memcpy(&value, place.data() + (i * sizeof(T)), sizeof value);
      registers.lanes<LaneOf<T>>(instruction.out[i])[lane] = extended(value);
      setDefinedness(warp, instruction.out[i], 1U << lane, place ? place.definedness(i * sizeof(T)) : defined);
    }
  });
}

bool isDefined(const Footprint& footprint, uint32_t bytes) {
  constexpr uint32_t shortSpan = 1024;
  const Region& region = *footprint.region;
  const uint32_t span = footprint.highest - footprint.lowest;
  return (span < shortSpan && region.isDefined(footprint.lowest, span + bytes)) ||
         std::ranges::all_of(footprint.offsets, [&](uint32_t offset) { return region.isDefined(offset, bytes); });
}

template <class T, Space Where>
void loadUnclaimed(Registers registers, const Instruction& instruction, Mask active, Warp& warp) {
  const Access access = accessOf<T>(instruction, instruction.out.size());
  if (access.strength != Strength::Plain) warp.polled = true;
  Footprint& footprint = warp.machine->footprints[instruction.footprint];
  footprint.region = nullptr;
  if ((undefinedIn(warp, instruction.in[0]) & active) == 0)
    locate<Where>(footprint, registers, instruction, active, warp, access);
  if (footprint.region == nullptr) {
    forgetPostponed(warp, instruction, active);
    return loadEachLane<T, Where>(registers, instruction, active, warp, false);
  }
  const Region& region = *footprint.region;
  if (warp.machine->checks) {
    if (instruction.postponedAs != 0)
      postponeReads(warp, instruction, footprint, access, active);
    else
      checkReads(warp, footprint, access, active);
    if (region.undefinedBytes != 0 && !region.isIncomplete && !isDefined(footprint, access.bytes))
      return loadEachLane<T, Where>(registers, instruction, active, warp, true);
  }
  const char* data = &region.data[0];
  for (const Slot slot : instruction.out) {
    gather<T>(registers.lanes<LaneOf<T>>(slot), data, footprint, active);
    if (!warp.undefinedLanes.empty() || region.isIncomplete)
      setDefinedness(warp, slot, active, region.isIncomplete ? unknown : defined);
    data += sizeof(T);
  }
  // A load that reused its footprint would go untold.
  if (warp.machine->listeners.note(warp, footprint, access, active, false)) footprint.region = nullptr;
}

template <class T, Space Where>
void load(Registers registers, const Instruction& instruction, Mask active, Warp& warp) {
  BlockClaims* claims = warp.machine->claims;
  const Claimed claimed = claims != nullptr ? claims->claim<Where>(registers, instruction, active, warp) : Claimed{};
  if (!claimed) return loadUnclaimed<T, Where>(registers, instruction, active, warp);
  forgetLoads(warp, instruction, active);
  const char* data = claimed.data;
  for (const Slot slot : instruction.out) {
    gather<T>(registers.lanes<LaneOf<T>>(slot), data, *claimed.footprint, active);
    if (!warp.undefinedLanes.empty()) setDefinedness(warp, slot, active, defined);
    data += sizeof(T);
  }
}

template <Space Where>
const Handler anyWordLoad = vectorised<load<uint32_t, Where>>();

/// A plain load of one 32-bit word, which needs little work when it can reuse an earlier load's footprint.
template <Space Where>
void loadWord(Registers registers, const Instruction& instruction, Mask active, Warp& warp) {
  const Footprint& footprint = warp.machine->footprints[instruction.footprint];
  const Region* region = footprint.region;
  const auto shift = static_cast<int64_t>(instruction.offset - footprint.constant);
  const bool fits = instruction.reusesFootprint && region != nullptr && instruction.flags == 0 &&
                    shift >= -int64_t{footprint.lowest} &&
                    shift <= static_cast<int64_t>(region->bytes - footprint.highest) - 4 &&
                    ((footprint.bits | shift) & 3) == 0;
  if (fits && (!warp.machine->checks ||
               (warp.undefinedLanes.empty() && region->undefinedBytes == 0 && footprint.isWithinOneRowOfBanks() &&
                deferShiftedRead(warp, footprint, {instruction.site, instruction.pc, 4}, active, shift)))) {
    if (Where != Space::Shared)
      footprint.region->use.note(
          Strength::Plain, false,
          {static_cast<uint64_t>(footprint.lowest + shift), static_cast<uint64_t>(footprint.highest + shift + 4)});
    return gather<uint32_t>(registers.lanes<uint32_t>(instruction.out[0]), &region->data[0] + shift, footprint, active);
  }
  anyWordLoad<Where>(registers, instruction, active, warp);
}

template <class T>
std::array<T, widestAccess / sizeof(T)> valuesOf(Registers registers, const Instruction& instruction, unsigned lane) {
  std::array<T, widestAccess / sizeof(T)> values;
  for (size_t i = 1; i < instruction.in.size(); ++i)
    values[i - 1] = static_cast<T>(registers.lanes<LaneOf<T>>(instruction.in[i])[lane]);
  return values;
}

template <class T, Space Where>
[[gnu::noinline]] void storeEachLane(Registers registers, const Instruction& instruction, Mask active, Warp& warp) {
  const Mask lost = requireDefined(warp, instruction, instruction.in[0], active, "forms an address");
  forEachLane(active & ~lost, [&](unsigned lane) {
    const Place place(warp, lane, genericAddress<Where>(registers, instruction.in[0], instruction.offset, lane),
                      accessOf<T>(instruction, instruction.in.size() - 1), true);
    if (!place) return;
    place.write(reinterpret_cast<const char*>(valuesOf<T>(registers, instruction, lane).data()));
    for (uint32_t i = 1; i < instruction.in.size(); ++i)
      if (const Definedness blame = definednessOf(warp, instruction.in[i], lane); blame != defined)
        place.spoil((i - 1) * sizeof(T), sizeof(T), blame);
  });
}

void markWritten(Region& region, const Footprint& footprint, Mask active, uint32_t bytes) {
  if (bytes != 4 || active != allLanes || footprint.pattern != Pattern::Consecutive)
    return forEachLane(active, [&](unsigned lane) { region.mark(footprint.offsets[lane], bytes, defined); });
  for (unsigned first = 0; first < laneCount; first += 8) region.mark(footprint.offsets[first], sizeof(Octet), defined);
}

template <class T, Space Where>
void store(Registers registers, const Instruction& instruction, Mask active, Warp& warp) {
  const size_t elements = instruction.in.size() - 1;
  BlockClaims* claims = warp.machine->claims;
  if (const Claimed claimed =
          claims != nullptr ? claims->claim<Where>(registers, instruction, active, warp) : Claimed{}) {
    warp.machine->progressed = true;
    for (size_t i = 0; i < elements; ++i)
      scatter<T>(claimed.data + (i * sizeof(T)), registers.lanes<LaneOf<T>>(instruction.in[i + 1]), *claimed.footprint,
                 active);
    return;
  }
  const Access access = accessOf<T>(instruction, elements);
  Mask undefined = 0;
  for (const Slot slot : instruction.in) undefined |= undefinedIn(warp, slot);
  Footprint footprint;
  locate<Where>(footprint, registers, instruction, active, warp, access);
  if (footprint.region == nullptr || footprint.region->readOnly || (undefined & active) != 0)
    return storeEachLane<T, Where>(registers, instruction, active, warp);
  Region& region = *footprint.region;
  warp.machine->listeners.note(warp, footprint, access, active, true);
  const bool checks = warp.machine->checks;
  warp.machine->progressed = true;
  char* data = &region.data[0];
  // Only a lane that may be in a race needs its whole value at hand.
  const Mask suspects = checks ? noteLoneWrites(warp, region, access, footprint.offsets, active) : 0;
  for (size_t i = 0; i < elements; ++i) {
    const LaneOf<T>* lanes = registers.lanes<LaneOf<T>>(instruction.in[i + 1]);
    scatter<T>(data + (i * sizeof(T)), lanes, footprint, active & ~suspects);
  }
  forEachLane(suspects, [&](unsigned lane) {
    const auto values = valuesOf<T>(registers, instruction, lane);
    checkWrite(warp, region, access, footprint.offsets[lane], lane, reinterpret_cast<const char*>(values.data()));
    std::memcpy(data + footprint.offsets[lane], values.data(), access.bytes);
  });
  if (region.undefinedBytes != 0) markWritten(region, footprint, active, access.bytes);
}

template <class T>
Handler handlerFor(bool loads, Space space) {
  if (space == Space::Shared)
    return loads ? vectorised<load<T, Space::Shared>>() : vectorised<store<std::make_unsigned_t<T>, Space::Shared>>();
  return loads ? vectorised<load<T, Space::Generic>>() : vectorised<store<std::make_unsigned_t<T>, Space::Generic>>();
}

Handler handlerFor(std::string_view type, bool loads, Space space) {
  switch (ptx::typeBytes(type)) {
    case 1: return type == "s8" ? handlerFor<int8_t>(loads, space) : handlerFor<uint8_t>(loads, space);
    case 2: return type == "s16" ? handlerFor<int16_t>(loads, space) : handlerFor<uint16_t>(loads, space);
    case 4: return handlerFor<uint32_t>(loads, space);
    case 8: return handlerFor<uint64_t>(loads, space);
    default: return nullptr;
  }
}

}  // namespace

bool decodeLoadOrStore(Builder& builder) {
  const ptx::Statement& statement = builder.statement();
  const bool loads = statement.opcode == "ld" || statement.opcode == "ldu";
  if (!loads && statement.opcode != "st") return false;
  // A shared address in a 64-bit register is a generic one but for its tag.
  const bool addsTag = spaceOf(statement) == Space::Shared && builder.isWide(builder.operand(loads ? 1 : 0));
  const Space space = addsTag ? Space::Generic : spaceOf(statement);
  const std::string_view type = statement.types().empty() ? "" : statement.types().back();
  const std::vector<ptx::Operand> values = itemsOf(builder.operand(loads ? 0 : 1));
  Handler handler = handlerFor(type, loads, space);
  if (loads && values.size() == 1 && ptx::typeBytes(type) == 4)
    handler = space == Space::Shared ? vectorised<loadWord<Space::Shared>>() : vectorised<loadWord<Space::Generic>>();
  if (handler == nullptr || !std::has_single_bit(values.size()) ||
      values.size() * ptx::typeBytes(type) > widestAccess || !statement.oneOf({"async", "bulk"}).empty())
    builder.unsupported();

  Strength strength = statement.has("volatile") ? Strength::Volatile : Strength::Plain;
  if (!statement.oneOf({"relaxed", "acquire", "release"}).empty()) strength = Strength::Atomic;
  const uint64_t offset = inAddress(builder, builder.operand(loads ? 1 : 0), space);
  for (const ptx::Operand& value : values) {
    if (loads)
      builder.out(value, type);
    else
      builder.in(value, type);
  }
  Instruction& instruction = builder.emit(handler, static_cast<uint64_t>(strength));
  instruction.isLoadOrStore = true;
  describeAccess(instruction, loads ? Effect::Loads : Effect::Stores, space, values.size() * ptx::typeBytes(type),
                 offset + (addsTag ? address::sharedTag : 0));
  return true;
}

}  // namespace launchlab::sim
