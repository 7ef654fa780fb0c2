#include "core/program/runtime/memory/transfers.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "core/program/runtime/context.h"
#include "core/program/runtime/mistakes/pointer_findings.h"
#include "core/program/runtime/mistakes/suspicions.h"
#include "core/program/runtime/mistakes/transfer_checks.h"
#include "core/program/runtime/streams/scheduler.h"
#include "core/program/runtime/textures/array_rules.h"
#include "core/program/runtime/thread_state.h"

namespace launchlab::runtime {
namespace {

/// Beyond this, an upload from pageable memory waits for its stream, as CUDA's may.
constexpr uint64_t mostBytesStaged = 64 << 20;
constexpr uint64_t mostBytesDoneAtOnce = 64 << 20;
constexpr double microsecondsPerTransfer = 2;
/// In bytes a microsecond, as measured on an H100. Older cards have an older bus.
constexpr double pageableRate = 7'900;
constexpr double pinnedRate = 46'900;

/// Calls `visit` with the offsets of each row on both sides.
template <class Visit>
void forEachRow(const Copy& copy, const Visit& visit) {
  for (uint64_t slice = 0; slice < copy.extent.slices; ++slice)
    for (uint64_t row = 0; row < copy.extent.rows; ++row)
      visit((slice * copy.to.slicePitch) + (row * copy.to.pitch),
            (slice * copy.from.slicePitch) + (row * copy.from.pitch));
}

bool hasNoGaps(const Pitched& side, const Extent& extent) { return side.span(extent) == extent.bytes(); }

Copy asOneRowIfPossible(const Copy& copy) {
  if (!hasNoGaps(copy.to, copy.extent) || !hasNoGaps(copy.from, copy.extent)) return copy;
  return {copy.to, copy.from, {copy.extent.bytes()}, copy.kind};
}

void addUsesOf(std::vector<Use>& uses, const Pitched& side, const Extent& extent, bool writes) {
  if (hasNoGaps(side, extent)) return uses.push_back({side.address, extent.bytes(), !writes, writes});
  const bool isEven = side.slicePitch == side.pitch * extent.rows;
  for (uint64_t slice = 0; slice < (isEven ? 1 : extent.slices); ++slice)
    uses.push_back({side.address + (slice * side.slicePitch), extent.width, !writes, writes,
                    extent.rows * (isEven ? extent.slices : 1), side.pitch});
}

double deviceRate(const cuda::Device& device) { return std::max(device.bandwidthGbPerSecond, 100.0) * 1000; }

double microsecondsFor(const cuda::Device& device, const CheckedCopy& checked, uint64_t bytes) {
  const int generationsBehind = (device.architecture < 90 ? 1 : 0) + (device.architecture < 80 ? 1 : 0);
  double rate = pinnedRate / (1 << generationsBehind);
  if (checked.to == nullptr || checked.from == nullptr) rate = pageableRate;
  if (isOnDevice(checked.to) && isOnDevice(checked.from)) rate = deviceRate(device) / 2;
  return microsecondsPerTransfer + (static_cast<double>(bytes) / rate);
}

/// Pageable memory is the program's own, and may turn out not to be there. The handler of faults then tells so.
class CopyInProgress {
 public:
  CopyInProgress(const Copy& copy, const Site& site) {
    thisThread.copy = &copy;
    thisThread.copySite = &site;
  }
  CopyInProgress(const CopyInProgress&) = delete;
  CopyInProgress& operator=(const CopyInProgress&) = delete;
  ~CopyInProgress() { thisThread.copy = nullptr; }
};

using Stretches = std::vector<std::pair<sim::ByteRange, sim::Definedness>>;

/// They count from `offset`.
Stretches undefinedStretchesOf(const sim::Region& region, uint64_t offset, uint64_t bytes) {
  if (region.undefinedBytes == region.bytes && region.suspectPieces.empty()) return {{{0, bytes}, sim::neverWritten}};
  constexpr uint64_t pieceBytes = 4096;
  Stretches undefined;
  for (uint64_t first = 0; first < bytes; first += pieceBytes) {
    const uint64_t end = std::min(first + pieceBytes, bytes);
    if (region.isDefined(offset + first, end - first)) continue;
    for (uint64_t at = first; at < end; ++at) {
      const sim::Definedness state = region.stateAt(offset + at);
      if (state == sim::defined) continue;
      if (!undefined.empty() && undefined.back().first.end == at && undefined.back().second == state)
        ++undefined.back().first.end;
      else
        undefined.push_back({{at, at + 1}, state});
    }
  }
  return undefined;
}

/// What is undefined stays so, except in memory that the host can write unseen.
void copyWithStates(sim::GlobalMemory& memory, uint64_t to, uint64_t from, uint64_t bytes) {
  const sim::Region* source = memory.near(from);
  sim::Region* target = memory.near(to);
  if (source == nullptr || target == nullptr || source->undefinedBytes == 0 || !source->holds(from, bytes) ||
      target->data.isBorrowed())
    return memory.copy(to, from, bytes);
  // They are gathered first, since the two may overlap.
  const Stretches undefined = undefinedStretchesOf(*source, from - source->address, bytes);
  memory.copy(to, from, bytes);
  for (const auto& [range, state] : undefined) {
    if (range.bytes() == target->bytes && state == sim::neverWritten && !target->isIncomplete)
      target->markAll(state);
    else
      target->mark(to - target->address + range.begin, range.bytes(), state);
  }
}

struct CopyJob {
  Context* context;
  Copy copy;
  const Site* site;
  bool toIsPageable;
  bool fromIsPageable;
  bool downloads;
  /// A host array that is too short is not written past, which would take launchlab's own memory with it.
  uint64_t hostRoom;
  double microseconds;
  /// Where the source has been put, when it could not be left until the copy's turn.
  std::shared_ptr<const std::string> staged;

  void operator()(Running& running) const {
    sim::GlobalMemory& memory = context->gpu.memory();
    const CopyInProgress progress(copy, *site);
    const Copy rows = asOneRowIfPossible(copy);
    if (downloads) checkDownload(*context, *site, rows);
    forEachRow(rows, [&](uint64_t toOffset, uint64_t fromOffset) {
      const uint64_t to = rows.to.address + toOffset;
      const uint64_t from = rows.from.address + fromOffset;
      const uint64_t bytes = std::min(rows.extent.width, hostRoom - std::min(hostRoom, toOffset));
      if (toIsPageable && fromIsPageable)
        std::memmove(pointerTo(to), pointerTo(from), bytes);
      else if (toIsPageable)
        memory.read({pointerTo(to), bytes}, from);
      else if (fromIsPageable)
        memory.write(to, {pointerTo(from), bytes});
      else
        copyWithStates(memory, to, from, bytes);
    });
    running.microseconds = microseconds;
  }

  void stage() {
    static uint64_t bytesStaged = 0;
    const uint64_t bytes = copy.extent.bytes();
    if (bytesStaged + bytes > mostBytesStaged) return;
    bytesStaged += bytes;
    const std::shared_ptr<std::string> rows(new std::string, [bytes](const std::string* gone) {
      bytesStaged -= bytes;
      delete gone;
    });
    rows->reserve(bytes);
    {
      const CopyInProgress progress(copy, *site);
      forEachRow(
          copy, [&](uint64_t, uint64_t from) { rows->append(pointerTo(copy.from.address + from), copy.extent.width); });
    }
    copy.from = {rows->data(), copy.extent.width, copy.extent.width * copy.extent.rows};
    staged = rows;
  }
};

CopyJob jobFor(Call& call, const Copy& copy, const CheckedCopy& checked) {
  return {&call.context,
          copy,
          &call.site(),
          checked.to == nullptr,
          checked.from == nullptr,
          checked.from != nullptr && !checked.from->isHostVisible() && !isOnDevice(checked.to),
          checked.hostRoom,
          microsecondsFor(call.context.device, checked, copy.extent.bytes())};
}

Work workOfJob(const CopyJob& job, const Copy& asGiven) {
  Work work{.kind = Work::Kind::Copy, .site = job.site, .description = std::make_shared<Copy>(asGiven)};
  if (asGiven.extent.bytes() == 0) return work;
  work.run = job;
  if (!job.fromIsPageable) addUsesOf(work.uses, asGiven.from, asGiven.extent, false);
  if (!job.toIsPageable) addUsesOf(work.uses, asGiven.to, asGiven.extent, true);
  return work;
}

/// cudaMemset, and cudaMemcpy within the device, return before they are done. But an idle GPU does a small one sooner
/// than the host can queue anything else, and many programs that work count on that.
bool endsAtOnce(Call& call, const Extent& extent) {
  return extent.bytes() <= mostBytesDoneAtOnce && call.context.streams.scheduler().isIdle();
}

Pitched sideOf(Call& call, cudaArray_const_t handle, const cudaPitchedPtr& rows, const cudaPos& start,
               const Extent& extent) {
  require((handle == nullptr) != (rows.ptr == nullptr));
  if (handle != nullptr) {
    const Array& array = arrayOf(call, handle);
    return partOf(call, array, {start.x * array.elementBytes(), start.y, start.z}, extent);
  }
  require(extent.slices == 1 || saturatingAdd(start.y, extent.rows) <= rows.ysize);
  const uint64_t slicePitch = saturatingMultiply(rows.pitch, rows.ysize);
  return {static_cast<char*>(rows.ptr) + start.x + (start.y * rows.pitch) + (start.z * slicePitch), rows.pitch,
          slicePitch};
}

}  // namespace

Copy copyOf(Call& call, const cudaMemcpy3DParms& parameters) {
  Extent extent{parameters.extent.width, parameters.extent.height, parameters.extent.depth};
  if (extent.bytes() == 0) return {.extent = extent};
  // The width counts an array's elements where there is one.
  if (cudaArray_t array = parameters.srcArray != nullptr ? parameters.srcArray : parameters.dstArray)
    extent.width = saturatingMultiply(extent.width, arrayOf(call, array).elementBytes());
  if (parameters.srcArray != nullptr && parameters.dstArray != nullptr &&
      arrayOf(call, parameters.srcArray).elementBytes() != arrayOf(call, parameters.dstArray).elementBytes())
    refuseBecause(call, fmt::format("{} copies between arrays whose elements differ in size.", call.name()),
                  {"Give both the same format"});
  const Copy copy{sideOf(call, parameters.dstArray, parameters.dstPtr, parameters.dstPos, extent),
                  sideOf(call, parameters.srcArray, parameters.srcPtr, parameters.srcPos, extent), extent,
                  parameters.kind};
  const uint64_t pitch = std::min(copy.to.pitch, copy.from.pitch);
  if ((parameters.srcArray != nullptr || parameters.dstArray != nullptr) && extent.rows > 1 && pitch < extent.width)
    refuseBecause(call,
                  fmt::format("{} copies rows of {} bytes, but its pointer's pitch is only {}.", call.name(),
                              extent.width, pitch),
                  {"Give make_cudaPitchedPtr the pitch in bytes"});
  return copy;
}

Work copyWork(Call& call, const Copy& copy) { return workOfJob(jobFor(call, copy, checkCopy(call, copy)), copy); }

void submitCopy(Call& call, const Copy& copy, cudaStream_t stream, bool isAsync) {
  Streams& streams = call.context.streams;
  Stream& own = streams.resolve(call, stream);
  const CheckedCopy checked = checkCopy(call, copy);
  if (copy.extent.bytes() == 0) return;
  CopyJob job = jobFor(call, copy, checked);
  const bool isOnCard = checked.to != nullptr && checked.from != nullptr && !checked.to->isHostVisible() &&
                        !checked.from->isHostVisible();
  const bool isOnHost = !isOnDevice(checked.to) && !isOnDevice(checked.from);
  // CUDA returns from a copy to pageable memory, or within the host, only when it is done.
  bool waits = isOnCard ? !isAsync && endsAtOnce(call, copy.extent) : !isAsync || job.toIsPageable || isOnHost;
  if (own.capture) {
    if (!isAsync) std::ignore = streams.ends(call, own);
    waits = false;
  } else if (!waits && job.fromIsPageable) {
    job.stage();
    waits = !job.staged;
  }
  streams.submit(call, own, workOfJob(job, copy));
  if (waits) streams.wait(call, own.last);
}

Work fillWork(Call& call, const Fill& fill) {
  Work work{.kind = Work::Kind::Fill, .site = &call.site(), .description = std::make_shared<Fill>(fill)};
  if (checkFill(call, fill) == nullptr) return work;
  addUsesOf(work.uses, fill.to, fill.extent, true);
  uint32_t word = fill.value;
  if (fill.valueBytes < sizeof word)
    word = fill.valueBytes == 1 ? (word & 0xFFU) * 0x01010101U : (word & 0xFFFFU) * 0x10001U;
  work.run = [&context = call.context, rows = asOneRowIfPossible({fill.to, fill.to, fill.extent}),
              word](Running& running) {
    forEachRow(rows, [&](uint64_t offset, uint64_t) {
      context.gpu.memory().fill(rows.to.address + offset, rows.extent.width, word);
    });
    running.microseconds =
        microsecondsPerTransfer + (static_cast<double>(rows.extent.bytes()) / deviceRate(context.device));
  };
  return work;
}

void submitFill(Call& call, const Fill& fill, cudaStream_t stream, bool isAsync) {
  Streams& streams = call.context.streams;
  Stream& own = streams.resolve(call, stream);
  Work work = fillWork(call, fill);
  if (!work.run) return;
  const bool waits = !isAsync && !own.capture &&
                     (call.context.memory.find(fill.to.address)->isHostVisible() || endsAtOnce(call, fill.extent));
  streams.submit(call, own, std::move(work));
  if (waits) streams.wait(call, own.last);
}

}  // namespace launchlab::runtime
