#include "core/base/float_format.h"
#include "core/sim/checks/undefined.h"
#include "core/sim/instructions/families.h"
#include "core/sim/textures/fetch_checks.h"
#include "core/sim/textures/levels.h"
#include "core/sim/textures/objects.h"
#include "core/sim/textures/texels.h"

namespace launchlab::sim::texture {
namespace {

/// It is kept in Instruction::offset. After the coordinates come three offsets, and then a level or two gradients.
struct FetchForm {
  enum class Mode : uint8_t { Base, Level, Gradients, Gather, Integers };
  enum class Result : uint8_t { Integers, Floats, Halves, HalfPairs };
  Geometry geometry;
  Mode mode;
  Result result;
  /// That is gathered.
  uint8_t channel;

  static FetchForm of(const Instruction& instruction) {
    return std::bit_cast<FetchForm>(static_cast<uint32_t>(instruction.offset));
  }
};
using Mode = FetchForm::Mode;
using Result = FetchForm::Result;

constexpr size_t firstOffset = firstCoordinate + 3;
constexpr size_t firstOfLevel = firstOffset + 3;

/// To the hardware a 1D array is a 2D one of one row, and that is a layered one of one layer.
bool reaches(Geometry asked, Geometry made) {
  const auto familyOf = [](Geometry geometry) {
    if (geometry == Geometry::Line || geometry == Geometry::Planes) return Geometry::Plane;
    return geometry == Geometry::Cubes ? Geometry::Cube : geometry;
  };
  return familyOf(asked) == familyOf(made) || (asked == Geometry::Buffer && made == Geometry::Lines);
}

Taps tapsOf(const Object& object, Registers registers, const Instruction& instruction, unsigned lane) {
  const FetchForm form = FetchForm::of(instruction);
  Lookup lookup{.layer = registers.lanes<uint32_t>(instruction.in[layerInput])[lane],
                .offset = vectorAt<int32_t>(registers, instruction, firstOffset, lane)};
  for (int32_t& offset : lookup.offset) offset = ((offset & 15) ^ 8) - 8;
  if (form.mode == Mode::Integers) {
    Index texel = vectorAt<int32_t>(registers, instruction, firstCoordinate, lane);
    for (size_t axis = 0; axis < texel.size(); ++axis)
      texel[axis] = static_cast<int32_t>(int64_t{texel[axis]} + lookup.offset[axis]);
    return tapsToLoad(object, texel, lookup.layer);
  }
  lookup.position = vectorAt<float>(registers, instruction, firstCoordinate, lane);
  if (form.mode == Mode::Gather) return tapsToGather(object, lookup);
  if (form.mode == Mode::Level)
    lookup.level = givenLevel(object, registers.lanes<float>(instruction.in[firstOfLevel])[lane]);
  if (form.mode == Mode::Gradients)
    lookup.level = levelFromGradients(object, lookup.position,
                                      {vectorAt<float>(registers, instruction, firstOfLevel, lane),
                                       vectorAt<float>(registers, instruction, firstOfLevel + 3, lane)});
  return tapsToSample(object, lookup);
}

void addTraffic(Traffic& traffic, unsigned lane, const Object& object, const Taps& taps) {
  if (taps.count == 0 || taps.all[0].address == Tap::border) return;
  traffic.addresses[lane] = tiledAddress(object, taps.level, taps.all[0].address);
  traffic.lanes |= 1U << lane;
  traffic.bytes = object.format.bytes();
  traffic.isFiltered = taps.count >= 4;
  traffic.isOfBuffer = object.geometry == Geometry::Buffer;
  traffic.passes = std::max(traffic.passes, taps.count < 4 ? taps.count : taps.count / 4);
}

/// One warp's fetch.
class Fetch {
 public:
  Fetch(Warp& warp, const Instruction& instruction)
      : m_warp(warp),
        m_instruction(instruction),
        m_registers(warp.registers()),
        m_form(FetchForm::of(instruction)),
        m_checks(warp.machine->checks) {}

  void run(Mask active) {
    active &= ~requireDefined(m_warp, m_instruction, m_instruction.in[0], active, "names a texture");
    Objects objects(m_warp, m_instruction);
    forEachLane(active, [&](unsigned lane) {
      // Any coordinate is legal, so an undefined one only spoils the result.
      Definedness blame = defined;
      for (size_t i = 1; i < m_instruction.in.size() && blame == defined && !m_warp.undefinedLanes.empty(); ++i)
        blame = definednessOf(m_warp, m_instruction.in[i], lane);
      m_blames.fill(blame);
      const Object* object = objects.require(lane, false);
      deliver(lane, object != nullptr && blame == defined && suits(lane, *object) ? fetch(lane, *object) : Channels{});
    });
    if (m_checks) countTraffic(m_warp, m_instruction, m_traffic);
  }

 private:
  /// Gathering gives the lower row first, and goes round anticlockwise.
  static constexpr std::array<unsigned, 4> gatherOrder{3, 2, 0, 1};

  [[nodiscard]] bool suits(unsigned lane, const Object& object) const {
    if (!reaches(m_form.geometry, object.geometry)) {
      reportWrongGeometry(m_warp, m_instruction, lane, object, m_form.geometry, false);
      return false;
    }
    // Programs do take a 32-bit channel's bits for another type's.
    if (m_checks && object.format.channelBytes < 4 && object.givesFloats() == (m_form.result == Result::Integers))
      reportWrongType(m_warp, m_instruction, lane, object);
    return true;
  }

  Channels fetch(unsigned lane, const Object& object) {
    const Taps taps = tapsOf(object, m_registers, m_instruction, lane);
    if (m_checks) addTraffic(m_traffic, lane, object, taps);
    std::array<const char*, Taps::most> texels;
    for (uint32_t i = 0; i < taps.count; ++i)
      texels[i] = taps.all[i].isRead ? read(lane, object, taps.all[i].address, i) : nullptr;
    if (m_form.mode == Mode::Gather) {
      Channels corners;
      for (size_t i = 0; i < corners.size(); ++i) corners[gatherOrder[i]] = gathered(object, texels[i], m_form.channel);
      return corners;
    }
    if (taps.count == 0) return {};
    // A filter between levels rounds even a texel that it takes whole.
    const bool blendsLevels = object.sampler.blendsLevels && m_form.mode != Mode::Integers && object.givesFloats();
    return taps.count == 1 && !blendsLevels ? channelsOf(object, texels[0]) : blend(object, taps, texels);
  }

  const char* read(unsigned lane, const Object& object, uint64_t address, uint32_t tap) {
    alignas(16) static constexpr Texel zeros{};
    if (address == Tap::border) return object.sampler.border.data();
    const Format& format = object.format;
    const Access access{m_instruction.site, m_instruction.pc, format.bytes(), format.bytes()};
    const Place place(m_warp, lane, address, access, false);
    if (!place || place.region() == nullptr) return zeros.data();
    if (m_checks) checkFetch(m_warp, lane, access, place);
    if (place.region()->undefinedBytes == 0 && !place.region()->isIncomplete) return place.data();
    for (unsigned channel = 0; channel < format.channels; ++channel) {
      if (m_form.mode == Mode::Gather && channel != m_form.channel) continue;
      Definedness& blame = m_blames[m_form.mode == Mode::Gather ? gatherOrder[tap] : channel];
      if (blame == defined) blame = place.definedness(channel * format.channelBytes);
    }
    return place.data();
  }

  void deliver(unsigned lane, Channels values) {
    if (m_form.result >= Result::Halves)
      for (uint32_t& value : values) value = encode(std::bit_cast<float>(value), f16Format);
    if (m_form.result == Result::HalfPairs) {
      values = {values[0] | (values[1] << 16), values[2] | (values[3] << 16)};
      m_blames = {std::max(m_blames[0], m_blames[1]), std::max(m_blames[2], m_blames[3])};
    }
    for (size_t i = 0; i < m_instruction.out.size(); ++i) {
      m_registers.lanes<uint32_t>(m_instruction.out[i])[lane] = values[i];
      if (m_blames[i] != defined || !m_warp.undefinedLanes.empty())
        setDefinedness(m_warp, m_instruction.out[i], 1U << lane, m_blames[i]);
    }
  }

  Warp& m_warp;
  const Instruction& m_instruction;
  Registers m_registers;
  FetchForm m_form;
  bool m_checks;
  /// Of the lane in hand, by output.
  std::array<Definedness, 4> m_blames{};
  Traffic m_traffic;
};

void runFetch(Registers /*registers*/, const Instruction& instruction, Mask active, Warp& warp) {
  Fetch(warp, instruction).run(active);
}

void markResident(Registers registers, const Instruction& instruction, Mask active, Warp& /*warp*/) {
  setPredicate(registers, instruction.out[0], active, allLanes);
}

FetchForm fetchFormOf(Builder& builder) {
  const ptx::Statement& statement = builder.statement();
  const std::vector<std::string_view> types = statement.types();
  const std::optional<Geometry> geometry = geometryOf(statement);
  if (!geometry || types.size() != 2) builder.unsupported();
  FetchForm form{*geometry, Mode::Base, types[0] == "f32" ? Result::Floats : Result::Integers, 0};
  if (types[0].starts_with("f16")) form.result = types[0] == "f16" ? Result::Halves : Result::HalfPairs;
  if (statement.has("level")) form.mode = Mode::Level;
  if (statement.has("grad")) form.mode = Mode::Gradients;
  if (statement.opcode == "tld4") {
    const std::string_view channel = statement.oneOf({"r", "g", "b", "a"});
    if (channel.empty() || axesOf(*geometry) == 1 || *geometry == Geometry::Volume) builder.unsupported();
    form.mode = Mode::Gather;
    form.channel = std::string_view("rgba").find(channel);
  }
  if (types[1] == "f32") return form;
  if (form.mode != Mode::Base || isCube(*geometry)) builder.unsupported();
  form.mode = Mode::Integers;
  if (*geometry == Geometry::Line) form.geometry = Geometry::Buffer;
  return form;
}

}  // namespace

bool decodeFetch(Builder& builder) {
  const ptx::Statement& statement = builder.statement();
  if (statement.opcode == "txq") return decodeQuery(builder), true;
  if (statement.opcode != "tex" && statement.opcode != "tld4") return false;
  const FetchForm form = fetchFormOf(builder);
  const unsigned axes = axesOf(form.geometry);
  inCoordinates(builder, builder.operand(1), form.geometry, statement.types()[1]);

  // What may follow the offsets is a depth to compare with, which no CUDA array has.
  const size_t offsets = 2 + (form.mode == Mode::Level ? 1 : 0) + (form.mode == Mode::Gradients ? 2 : 0);
  const bool hasOffsets = statement.operands.size() > offsets;
  if (hasOffsets && (statement.operands.size() > offsets + 1 || form.geometry <= Geometry::Line ||
                     isCube(form.geometry) || builder.operand(offsets).items.empty()))
    builder.unsupported();
  inVector(builder, hasOffsets ? builder.operand(offsets).items : std::span<const ptx::Operand>(),
           hasOffsets ? axes : 0, "s32");
  if (form.mode == Mode::Level) builder.in(builder.operand(2), "f32");
  for (size_t i = 2; i < offsets && form.mode == Mode::Gradients; ++i)
    inVector(builder, itemsOf(builder.operand(i)), axes, "f32");

  // "{a, b, c, d}|p" also asks whether the texels are resident.
  const std::vector<ptx::Operand>& targets = builder.operand(0).items;
  const bool asksResidency = targets.size() == 2 && !targets[0].items.empty();
  const std::vector<ptx::Operand>& results = asksResidency ? targets[0].items : targets;
  if (results.size() != (form.result == Result::HalfPairs ? 2 : 4)) builder.unsupported();
  for (const ptx::Operand& result : results) builder.out(result, statement.types()[0]);
  describeAccess(builder.emit(runFetch), Effect::Loads, Space::Generic, 0, std::bit_cast<uint32_t>(form));
  if (asksResidency) {
    builder.out(targets[1], "pred");
    builder.emit(markResident);
  }
  return true;
}

Traffic trafficOfFetch(Warp& warp, const Instruction& instruction, Mask active) {
  Traffic traffic;
  Objects objects(warp, instruction);
  forEachLane(active, [&](unsigned lane) {
    const Object* object = objects.find(lane);
    if (object != nullptr && reaches(FetchForm::of(instruction).geometry, object->geometry))
      addTraffic(traffic, lane, *object, tapsOf(*object, warp.registers(), instruction, lane));
  });
  return traffic;
}

}  // namespace launchlab::sim::texture
