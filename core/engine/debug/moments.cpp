#include "core/engine/debug/moments.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <functional>
#include <map>
#include <ranges>

#include "core/sim/instruction.h"

namespace launchlab::engine {
namespace {

std::optional<Moment> searchWarp(const Playback& playback, uint32_t from, Direction direction,
                                 const std::function<bool(const DebugStep&)>& suits) {
  const std::span<const uint32_t> own = playback.stepsOf(playback.steps()[from].warp);
  const ptrdiff_t stride = direction == Direction::Forwards ? 1 : -1;
  for (ptrdiff_t at = std::ranges::lower_bound(own, from) - own.begin() + stride; at >= 0 && at < std::ssize(own);
       at += stride)
    if (suits(playback.steps()[own[at]])) return Moment{own[at]};
  return std::nullopt;
}

/// The first of these lanes that covers the byte.
std::optional<uint32_t> laneAt(const Recording& recording, const DebugAccess& access, uint32_t lanes, uint64_t offset) {
  const LaneValues offsets = recording.pool.valuesAt(access.offsets);
  for (lanes &= access.lanes; lanes != 0; lanes &= lanes - 1)
    if (offset - offsets[std::countr_zero(lanes)] < access.bytes) return std::countr_zero(lanes);
  return std::nullopt;
}

bool isNan(const char* bytes, ElementType type) {
  // The bits without the sign are above infinity's.
  const size_t width = sizeOf(type);
  const unsigned fraction = type == ElementType::Float64   ? 52
                            : type == ElementType::Float32 ? 23
                            : type == ElementType::Float16 ? 10
                                                           : 7;
  const uint64_t magnitude = (uint64_t{1} << ((8 * width) - 1)) - 1;
  uint64_t bits = 0;
  std::memcpy(&bits, bytes, width);
  return isFloat(type) && (bits & magnitude) > (magnitude >> fraction << fraction);
}

std::optional<Moment> firstNanInAVariable(const Playback& playback) {
  const Recording& recording = playback.recording();
  for (const VariableChange& change : recording.changes) {
    const ElementType type = recording.variables[change.variable].number;
    if (!isFloat(type)) continue;
    const LaneValues values = recording.pool.valuesAt(change.values);
    for (uint32_t lane = 0; lane < warpSize; ++lane) {
      if (((change.lanes >> lane) & 1) == 0 || !isNan(reinterpret_cast<const char*>(&values[lane]), type)) continue;
      const auto maker = searchWarp(playback, change.step, Direction::Backwards,
                                    [&](const DebugStep& step) { return step.isActive(lane); });
      return Moment{maker ? maker->step : change.step, lane};
    }
  }
  return std::nullopt;
}

std::optional<Moment> firstNanWritten(const Recording& recording) {
  for (const DebugAccess& access : recording.accesses) {
    const DebugArray& array = recording.arrays[access.array];
    const ElementType type = array.type.number();
    if (!access.writes || access.step == DebugAccess::ofAnotherBlock || !isFloat(type) || !array.type.isUniform())
      continue;
    const LaneValues offsets = recording.pool.valuesAt(access.offsets);
    const char* written = recording.pool.bytesAt(access.written);
    for (uint32_t lane = 0; lane < warpSize; ++lane) {
      if (((access.lanes >> lane) & 1) == 0 || !array.holds(offsets[lane], access.bytes)) continue;
      for (uint32_t at = 0; at + sizeOf(type) <= access.bytes; at += sizeOf(type))
        if (isNan(written + at, type)) return Moment{access.step, lane};
      written += access.bytes;
    }
  }
  return std::nullopt;
}

bool isRaceKind(FindingKind kind) { return kind == FindingKind::SharedRace || kind == FindingKind::GlobalRace; }

/// A thread's accesses on a line to the finding's element.
std::vector<const DebugAccess*> accessesOfParty(const Playback& playback, const Finding& finding, uint64_t thread,
                                                std::optional<int> line) {
  const Recording& recording = playback.recording();
  std::vector<const DebugAccess*> found;
  for (const DebugAccess& access : recording.accesses) {
    if (access.step == DebugAccess::ofAnotherBlock || playback.steps()[access.step].warp != thread / warpSize) continue;
    const DebugArray& array = recording.arrays[access.array];
    if (playback.lineOf(access.step).line == line && array.name == finding.buffer && finding.index &&
        laneAt(recording, access, 1U << (thread % warpSize), *finding.index * access.elementBytes))
      found.push_back(&access);
  }
  return found;
}

}  // namespace

std::optional<Moment> nextStep(const Playback& playback, uint32_t from, Direction direction, bool stepsOver) {
  const uint16_t depth = playback.steps()[from].depth;
  return searchWarp(playback, from, direction, [&](const DebugStep& step) {
    return !stepsOver || step.depth < depth || (step.depth == depth && !step.has(DebugStep::Resumes));
  });
}

std::optional<Moment> nextVisit(const Playback& playback, uint32_t from, uint32_t line, Direction direction) {
  return searchWarp(playback, from, direction,
                    [&](const DebugStep& step) { return step.line == line && !step.has(DebugStep::Resumes); });
}

std::optional<Moment> nextBarrier(const Playback& playback, uint32_t from, Direction direction) {
  return searchWarp(playback, from, direction, [](const DebugStep& step) { return step.has(DebugStep::Barrier); });
}

std::optional<Moment> findVisit(const Playback& playback, const LineVisit& wanted) {
  const std::optional<uint32_t> line = findLine(playback.recording(), wanted.file, wanted.line);
  if (!line || wanted.warp >= playback.warpCount()) return std::nullopt;
  for (uint64_t visits = 0; const uint32_t index : playback.stepsOf(wanted.warp)) {
    const DebugStep& step = playback.steps()[index];
    visits += step.line == line && !step.has(DebugStep::Resumes) ? 1 : 0;
    if (visits == wanted.visit) return Moment{index};
  }
  return std::nullopt;
}

std::optional<Moment> sameTimeIn(const Playback& playback, uint32_t step, size_t warp) {
  const std::span<const uint32_t> own = playback.stepsOf(warp);
  if (own.empty()) return std::nullopt;
  const auto after = std::ranges::upper_bound(own, step);
  return Moment{after == own.begin() ? own.front() : after[-1]};
}

std::optional<Moment> nextWrite(const Playback& playback, uint32_t from, size_t array, uint64_t element,
                                Direction direction) {
  const Recording& recording = playback.recording();
  std::optional<Moment> found;
  for (const DebugAccess& access : recording.accesses) {
    if (!access.writes || access.array != array || access.step == DebugAccess::ofAnotherBlock) continue;
    if (direction == Direction::Forwards ? access.step <= from : access.step >= from) continue;
    if (const auto lane = laneAt(recording, access, sim::allLanes, element * recording.arrays[array].type.bytes))
      found = {access.step, lane};
    if (found && direction == Direction::Forwards) break;
  }
  return found;
}

std::optional<Moment> firstNan(const Playback& playback) {
  const std::optional<Moment> held = firstNanInAVariable(playback);
  const std::optional<Moment> written = firstNanWritten(playback.recording());
  return !held || (written && written->step < held->step) ? written : held;
}

std::optional<RacePair> raceOf(const Playback& playback, const Finding& finding) {
  if (!isRaceKind(finding.kind) || !finding.thread || !finding.otherThread || finding.otherBlock != finding.block)
    return std::nullopt;
  const Recording& recording = playback.recording();
  const uint64_t thread = numberAt(*finding.thread, recording.block);
  const uint64_t other = numberAt(*finding.otherThread, recording.block);
  // By phase, the other party's first read and first write.
  std::map<std::pair<uint32_t, bool>, const DebugAccess*> theirs;
  for (const DebugAccess* access :
       accessesOfParty(playback, finding, other, finding.otherLine ? finding.otherLine : finding.line))
    theirs.try_emplace({access->phase, access->writes}, access);
  for (const DebugAccess* own : accessesOfParty(playback, finding, thread, finding.line)) {
    auto rival = theirs.find({own->phase, true});
    if (rival == theirs.end() && own->writes) rival = theirs.find({own->phase, false});
    if (rival == theirs.end()) continue;
    RacePair race{
        {Moment{rival->second->step, static_cast<uint32_t>(other % warpSize)},
         Moment{own->step, static_cast<uint32_t>(thread % warpSize)}},
        {rival->second->writes, own->writes},
        own->array,
        static_cast<uint64_t>(finding.index.value_or(0)) * own->elementBytes / recording.arrays[own->array].type.bytes};
    if (own < rival->second) {
      std::ranges::reverse(race.moments);
      std::ranges::reverse(race.writes);
    }
    return race;
  }
  return std::nullopt;
}

std::optional<Moment> certainMomentOf(const Playback& playback, const Finding& finding) {
  if (!finding.thread) return std::nullopt;
  const Recording& recording = playback.recording();
  const uint64_t thread = numberAt(*finding.thread, recording.block);
  const uint32_t lane = thread % warpSize;
  if (const std::optional<RacePair> race = raceOf(playback, finding)) {
    const Moment& first = race->moments[0];
    return playback.steps()[first.step].warp == thread / warpSize && first.lane == lane ? first : race->moments[1];
  }
  if (const auto own = accessesOfParty(playback, finding, thread, finding.line); !own.empty())
    return Moment{own[0]->step, lane};
  for (const DebugAlarm& alarm : recording.alarms)
    if (alarm.kind == finding.kind && playback.lineOf(alarm.step).line == finding.line && alarm.thread == thread)
      return Moment{alarm.step, lane};
  return std::nullopt;
}

std::optional<Moment> momentOf(const Playback& playback, const Finding& finding) {
  if (const std::optional<Moment> certain = certainMomentOf(playback, finding); certain || !finding.thread)
    return certain;
  const Recording& recording = playback.recording();
  for (const DebugAlarm& alarm : recording.alarms)
    if (alarm.kind == finding.kind && playback.lineOf(alarm.step).line == finding.line)
      return Moment{alarm.step, static_cast<uint32_t>(alarm.thread % warpSize)};
  const uint64_t thread = numberAt(*finding.thread, recording.block);
  const uint32_t lane = thread % warpSize;
  // Any other mistake may be made in a later round than the first, whose values are innocent.
  const bool isOfTheLine = finding.kind == FindingKind::None || finding.kind == FindingKind::BarrierDivergence;
  if (!isOfTheLine || thread / warpSize >= playback.warpCount()) return std::nullopt;
  // A thread that misses a barrier is found at the one that it reaches instead.
  for (const std::optional<int>& line : {finding.line, finding.otherLine})
    for (const uint32_t step : playback.stepsOf(thread / warpSize))
      if (playback.lineOf(step).line == line && playback.steps()[step].isActive(lane)) return Moment{step, lane};
  return std::nullopt;
}

}  // namespace launchlab::engine
