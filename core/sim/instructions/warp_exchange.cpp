#include <fmt/core.h>

#include "core/sim/checks/undefined.h"
#include "core/sim/instructions/families.h"

namespace launchlab::sim {
namespace {

using Values = std::array<uint32_t, laneCount>;

Mask peersOf(Registers registers, const Instruction& instruction, Mask active, unsigned lane) {
  return registers.lanes<Mask>(instruction.members)[lane] & active;
}

void writeAll(Registers registers, Slot slot, Mask active, const Values& values) {
  forEachLane(active, [&](unsigned lane) { registers.lanes<uint32_t>(slot)[lane] = values[lane]; });
}

/// `mode` is up, down, butterfly or index. Nothing when the source is outside the lane's segment.
std::optional<unsigned> shuffleSource(uint64_t mode, int lane, uint32_t operand, uint32_t control) {
  const int step = static_cast<int>(operand & 31);
  const int segment = static_cast<int>((control >> 8) & 31);
  const int bound = (lane & segment) | (static_cast<int>(control & 31) & ~segment);
  const int source = std::array{lane - step, lane + step, lane ^ step, (lane & segment) | (step & ~segment)}[mode];
  return (mode == 0 ? source >= bound : source <= bound) ? std::optional<unsigned>(source) : std::nullopt;
}

void shuffle(Registers registers, const Instruction& instruction, Mask active, Warp& warp) {
  Values results{};
  std::array<Definedness, laneCount> blame{};
  Mask inRange = 0;
  forEachLane(active, [&](unsigned lane) {
    const auto wanted =
        shuffleSource(instruction.flags, static_cast<int>(lane), registers.lanes<uint32_t>(instruction.in[1])[lane],
                      registers.lanes<uint32_t>(instruction.in[2])[lane]);
    const unsigned source = wanted.value_or(lane);
    inRange |= Mask{wanted.has_value()} << lane;
    if (source == lane || ((peersOf(registers, instruction, active, lane) >> source) & 1) != 0) {
      results[lane] = registers.lanes<uint32_t>(instruction.in[0])[source];
      blame[lane] = definednessOf(warp, instruction.in[0], source);
    } else if (warp.machine->checks) {
      blame[lane] =
          warp.machine->reporter.suspect(Problem::WarpMask, warp, lane, instruction.site, [&](Finding& finding) {
            finding.message = fmt::format(
                "A shuffle in {} reads lane {}, which does not take part in it, and so gets an undefined value.",
                threadName(warp, warp.block->number, warp.threadOf(lane)), source);
          });
    }
  });
  writeAll(registers, instruction.out[0], active, results);
  forEachLane(active, [&](unsigned lane) { setDefinedness(warp, instruction.out[0], 1U << lane, blame[lane]); });
  if (instruction.out.size() == 1) return;
  setPredicate(registers, instruction.out[1], active, inRange);
  setDefinedness(warp, instruction.out[1], active, defined);
}

/// `flags` is ballot, all, any or uniform.
void vote(Registers registers, const Instruction& instruction, Mask active, Warp& /*warp*/) {
  Values ballots{};
  Mask agreed = 0;
  forEachLane(active, [&](unsigned lane) {
    const Mask peers = peersOf(registers, instruction, active, lane);
    const Mask ayes = ballots[lane] = registers.predicate(instruction.in[0]) & peers;
    agreed |= Mask{std::array{false, ayes == peers, ayes != 0, ayes == peers || ayes == 0}[instruction.flags]} << lane;
  });
  if (instruction.flags == 0)
    writeAll(registers, instruction.out[0], active, ballots);
  else
    setPredicate(registers, instruction.out[0], active, agreed);
}

/// `flags` is 1 for match.all.
template <class T>
void match(Registers registers, const Instruction& instruction, Mask active, Warp& /*warp*/) {
  const T* values = registers.lanes<T>(instruction.in[0]);
  Values results{};
  Mask unanimous = 0;
  forEachLane(active, [&](unsigned lane) {
    const Mask peers = peersOf(registers, instruction, active, lane);
    forEachLane(peers, [&](unsigned other) { results[lane] |= Mask{values[other] == values[lane]} << other; });
    unanimous |= Mask{results[lane] == peers} << lane;
    if (instruction.flags != 0 && results[lane] != peers) results[lane] = 0;
  });
  writeAll(registers, instruction.out[0], active, results);
  if (instruction.out.size() > 1) setPredicate(registers, instruction.out[1], active, unanimous);
}

/// `flags` is add, min, max, and, or or xor, and `offset` the sign bit for signed values.
void reduce(Registers registers, const Instruction& instruction, Mask active, Warp& /*warp*/) {
  const uint32_t* values = registers.lanes<uint32_t>(instruction.in[0]);
  const auto sign = static_cast<uint32_t>(instruction.offset);
  Values results{};
  forEachLane(active, [&](unsigned lane) {
    uint32_t& a = results[lane] = values[lane];
    forEachLane(peersOf(registers, instruction, active, lane) & ~(1U << lane), [&](unsigned other) {
      const uint32_t b = values[other];
      a = std::array{a + b, std::min(a ^ sign, b ^ sign) ^ sign, std::max(a ^ sign, b ^ sign) ^ sign, a & b, a | b,
                     a ^ b}[instruction.flags];
    });
  });
  writeAll(registers, instruction.out[0], active, results);
}

void activeMask(Registers registers, const Instruction& instruction, Mask active, Warp& /*warp*/) {
  forEachLane(active, [&](unsigned lane) { registers.lanes<uint32_t>(instruction.out[0])[lane] = active; });
}

/// The lowest of its members is the leader. The outputs are that lane's number, and whether it is this one.
void elect(Registers registers, const Instruction& instruction, Mask active, Warp& /*warp*/) {
  Values leaders{};
  Mask elected = 0;
  forEachLane(active, [&](unsigned lane) {
    leaders[lane] = std::countr_zero(peersOf(registers, instruction, active, lane));
    elected |= Mask{leaders[lane] == lane} << lane;
  });
  writeAll(registers, instruction.out[0], active, leaders);
  setPredicate(registers, instruction.out[1], active, elected);
}

void decodeElection(Builder& builder) {
  const std::vector<ptx::Operand> results = itemsOf(builder.operand(0));
  if (results.size() != 2) builder.unsupported();
  builder.in(builder.operand(1), "b32");
  builder.out(results[0], "b32");
  builder.out(results[1], "pred");
  Instruction& instruction = builder.emit(elect);
  instruction.flow = Flow::WarpSync;
  instruction.effect = Effect::AsksTheWarp;
  instruction.members = instruction.in.back();
}

/// The position of the statement's modifier among `modes`.
uint64_t modeOf(const Builder& builder, std::initializer_list<std::string_view> modes) {
  const auto* found = std::find(modes.begin(), modes.end(), builder.statement().oneOf(modes));
  if (found == modes.end()) builder.unsupported();
  return found - modes.begin();
}

}  // namespace

bool decodeWarpExchange(Builder& builder) {
  const ptx::Statement& statement = builder.statement();
  const std::string_view opcode = statement.opcode;
  if (opcode == "activemask") {
    builder.out(builder.operand(0), "b32");
    builder.emit(activeMask).effect = Effect::AsksTheWarp;
    return true;
  }
  if (opcode == "elect") {
    decodeElection(builder);
    return true;
  }
  if (opcode != "shfl" && opcode != "vote" && opcode != "match" && opcode != "redux") return false;
  if (!statement.has("sync") || statement.has("f32")) builder.unsupported();
  const std::string_view type = statement.has("b64") ? "b64" : "b32";
  builder.in(builder.operand(1), opcode == "vote" ? "pred" : type);
  for (size_t i = 2; i < (opcode == "shfl" ? 5 : 3); ++i) builder.in(builder.operand(i), "b32");
  const std::vector<ptx::Operand> results = itemsOf(builder.operand(0));
  if (results.empty()) builder.unsupported();
  builder.out(results[0], statement.has("pred") ? "pred" : "b32");
  if (results.size() > 1) builder.out(results[1], "pred");

  std::pair<Handler, uint64_t> chosen;
  if (opcode == "shfl") chosen = {shuffle, modeOf(builder, {"up", "down", "bfly", "idx"})};
  if (opcode == "vote") chosen = {vote, modeOf(builder, {"ballot", "all", "any", "uni"})};
  if (opcode == "match") chosen = {type == "b64" ? match<uint64_t> : match<uint32_t>, modeOf(builder, {"any", "all"})};
  if (opcode == "redux") chosen = {reduce, modeOf(builder, {"add", "min", "max", "and", "or", "xor"})};
  Instruction& instruction = builder.emit(chosen.first, chosen.second);
  instruction.offset = statement.has("s32") ? 1U << 31 : 0;
  instruction.flow = Flow::WarpSync;
  instruction.effect = Effect::AsksTheWarp;
  instruction.members = instruction.in.back();
  if (opcode == "shfl") instruction.taint = Taint::ByHandler;
  return true;
}

}  // namespace launchlab::sim
