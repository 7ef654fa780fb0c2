#include <fmt/format.h>

#include "core/base/error.h"
#include "core/base/units.h"
#include "core/sim/checks/undefined.h"
#include "core/sim/instructions/families.h"
#include "core/sim/place.h"
#include "core/sim/ptx/module.h"
#include "core/sim/textures/objects.h"
#include "core/sim/textures/texels.h"

namespace launchlab::sim::texture {
namespace {

/// It is kept in Instruction::offset. The values to store come after the coordinates.
struct SurfaceForm {
  enum class Action : uint8_t { Load, Store, Add, Min, Max, And, Or };
  enum class Beyond : uint8_t { Trap, Clamp, Zero };
  Geometry geometry;
  Action action : 4;
  Beyond beyond : 2;
  /// Then x counts texels and not bytes, and the surface's format decides what is stored.
  bool isFormatted : 1;
  bool isSigned : 1;
  uint8_t valueBytes;
  uint8_t values;

  static SurfaceForm of(const Instruction& instruction) {
    return std::bit_cast<SurfaceForm>(static_cast<uint32_t>(instruction.offset));
  }
};
using Action = SurfaceForm::Action;
using Beyond = SurfaceForm::Beyond;

constexpr size_t firstValue = firstCoordinate + 3;

/// Where one lane's coordinates lead.
struct Spot {
  enum class Fault : uint8_t { None, WrongGeometry, Misaligned, Outside };

  Spot(const Object& object, Registers registers, const Instruction& instruction, unsigned lane) {
    const SurfaceForm form = SurfaceForm::of(instruction);
    const Index given = vectorAt<int32_t>(registers, instruction, firstCoordinate, lane);
    bytes = form.isFormatted && form.action == Action::Store ? object.format.bytes() : form.valueBytes * form.values;
    place = {int64_t{given[0]} * (form.isFormatted ? object.format.bytes() : 1), given[1], given[2]};
    // A 2D access finds a 3D array's first slice, whatever its layer.
    const bool isFirstSlice = axesOf(form.geometry) == 2 && object.geometry == Geometry::Volume;
    if (isLayered(form.geometry) && !isFirstSlice)
      place[2] = registers.lanes<uint32_t>(instruction.in[layerInput])[lane];
    const unsigned axes = isCube(object.geometry) || isFirstSlice ? 2 : axesOf(object.geometry);
    const int64_t rowBytes = int64_t{object.size[0]} * object.format.bytes();
    const std::array<int64_t, 3> last{rowBytes < bytes ? -1 : (rowBytes / bytes - 1) * bytes, object.size[1] - 1,
                                      object.size[2] - 1};
    std::array<int64_t, 3> inside{};
    for (size_t axis = 0; axis < place.size(); ++axis)
      inside[axis] = std::min(std::max<int64_t>(place[axis], 0), last[axis]);
    if (axes != axesOf(form.geometry) || object.geometry == Geometry::Buffer)
      fault = Fault::WrongGeometry;
    else if (place[0] % bytes != 0)
      fault = Fault::Misaligned;
    else if (inside[0] < 0 || (inside != place && form.beyond != Beyond::Clamp))
      fault = Fault::Outside;
    else
      address = object.addresses[0] + (((inside[2] * object.size[1]) + inside[1]) * object.pitchOf(0)) + inside[0];
  }

  Fault fault = Fault::None;
  uint32_t bytes = 0;
  /// The byte in its row, the row, and the slice or layer.
  std::array<int64_t, 3> place{};
  uint64_t address = 0;
};

void addTraffic(Traffic& traffic, unsigned lane, const Object& object, const Spot& spot) {
  if (spot.fault != Spot::Fault::None) return;
  traffic.addresses[lane] = tiledAddress(object, 0, spot.address);
  traffic.lanes |= 1U << lane;
  traffic.bytes = spot.bytes;
}

/// One warp's load, store or reduction.
class SurfaceAccess {
 public:
  SurfaceAccess(Warp& warp, const Instruction& instruction)
      : m_warp(warp), m_instruction(instruction), m_registers(warp.registers()), m_form(SurfaceForm::of(instruction)) {}

  void run(Mask active) {
    active &= ~requireDefined(m_warp, m_instruction, m_instruction.in[0], active, "names a surface");
    for (size_t i = 1; i < firstValue; ++i)
      active &= ~requireDefined(m_warp, m_instruction, m_instruction.in[i], active, "forms a surface's coordinate");
    Objects objects(m_warp, m_instruction);
    Traffic traffic;
    forEachLane(active, [&](unsigned lane) {
      const Object* object = objects.require(lane, true);
      if (object == nullptr) return giveZeros(lane);
      const Spot spot(*object, m_registers, m_instruction, lane);
      addTraffic(traffic, lane, *object, spot);
      if (spot.fault == Spot::Fault::None) return move(lane, *object, spot);
      report(lane, *object, spot);
      giveZeros(lane);
    });
    if (m_warp.machine->checks) countTraffic(m_warp, m_instruction, traffic);
  }

 private:
  [[nodiscard]] char* laneOf(Slot slot, unsigned lane) const { return m_registers.base + slot + (lane * laneBytes()); }
  [[nodiscard]] size_t laneBytes() const { return std::max<size_t>(m_form.valueBytes, 4); }

  void giveZeros(unsigned lane) const {
    for (const Slot slot : m_instruction.out) {
      std::memset(laneOf(slot, lane), 0, laneBytes());
      setDefinedness(m_warp, slot, 1U << lane, defined);
    }
  }

  /// An array's rows have no padding here, so a wide access in a row of odd length is made in narrower pieces.
  void move(unsigned lane, const Object& object, const Spot& spot) const {
    if (m_form.action > Action::Store) return reduce(lane, object, spot);
    const uint32_t piece = 1U << std::countr_zero(spot.address | spot.bytes);
    const Access access{m_instruction.site, m_instruction.pc, piece, std::min(piece, object.format.bytes())};
    if (m_form.action == Action::Load)
      load(lane, spot, access);
    else
      store(lane, object, spot, access);
  }

  void load(unsigned lane, const Spot& spot, const Access& access) const {
    giveZeros(lane);
    const uint32_t step = std::min<uint32_t>(access.bytes, m_form.valueBytes);
    for (uint32_t first = 0; first < spot.bytes; first += access.bytes) {
      const Place place(m_warp, lane, spot.address + first, access, false);
      if (!place) return;
      place.noteRead();
      for (uint32_t within = 0; within < access.bytes; within += step) {
        const Slot slot = m_instruction.out[(first + within) / m_form.valueBytes];
        std::memcpy(laneOf(slot, lane) + ((first + within) % m_form.valueBytes), place.data() + within, step);
        if (const Definedness blame = place.definedness(within); blame != defined)
          setDefinedness(m_warp, slot, 1U << lane, blame);
      }
    }
  }

  void store(unsigned lane, const Object& object, const Spot& spot, const Access& access) const {
    Texel texel{};
    for (size_t i = 0; i < m_form.values; ++i)
      std::memcpy(&texel[i * m_form.valueBytes], laneOf(m_instruction.in[firstValue + i], lane), m_form.valueBytes);
    if (m_form.isFormatted) texel = texelOf(object.format, std::bit_cast<Channels>(texel));
    const uint32_t valueBytes = m_form.isFormatted ? object.format.channelBytes : m_form.valueBytes;
    const uint32_t step = std::min(access.bytes, valueBytes);
    for (uint32_t first = 0; first < spot.bytes; first += access.bytes) {
      const Place place(m_warp, lane, spot.address + first, access, true);
      if (!place) return;
      place.write(&texel[first]);
      for (uint32_t within = 0; within < access.bytes && (first + within) / valueBytes < m_form.values;
           within += step) {
        const Slot slot = m_instruction.in[firstValue + ((first + within) / valueBytes)];
        if (const Definedness blame = definednessOf(m_warp, slot, lane); blame != defined)
          place.spoil(within, step, blame);
      }
    }
  }

  void reduce(unsigned lane, const Object& object, const Spot& spot) const {
    if (spot.address % spot.bytes != 0)
      throw UnsupportedError("The simulator has no surface reduction that is wider than the surface's texels.");
    const Slot slot = m_instruction.in[firstValue];
    const bool isFedUnknown = definednessOf(m_warp, slot, lane) == unknown;
    if (!isFedUnknown) requireDefined(m_warp, m_instruction, slot, 1U << lane, "feeds an atomic");
    const Place place(m_warp, lane, spot.address,
                      {m_instruction.site, m_instruction.pc, spot.bytes, spot.bytes, Strength::Atomic}, true);
    if (!place) return;
    const Definedness blame = place.definedness(0);
    if (blame >= firstSuspect)
      m_warp.machine->reporter.convict(blame, 1, [] { return "is what an atomic starts from, so clear it first"; });
    uint64_t old = 0;
    uint64_t value = 0;
    std::memcpy(&old, place.data(), spot.bytes);
    std::memcpy(&value, laneOf(slot, lane), spot.bytes);
    const bool isSigned = m_form.isFormatted ? object.format.kind == Format::Kind::Signed : m_form.isSigned;
    const uint64_t result = combined(old, value, isSigned ? uint64_t{1} << ((spot.bytes * 8) - 1) : 0);
    place.write(reinterpret_cast<const char*>(&result));
    if (isFedUnknown || blame == unknown) place.spoil(0, spot.bytes, unknown);
  }

  [[nodiscard]] uint64_t combined(uint64_t old, uint64_t value, uint64_t sign) const {
    switch (m_form.action) {
      case Action::Min: return std::min(old ^ sign, value ^ sign) ^ sign;
      case Action::Max: return std::max(old ^ sign, value ^ sign) ^ sign;
      case Action::And: return old & value;
      case Action::Or: return old | value;
      default: return old + value;
    }
  }

  /// "The surface over 'screen' is written at x = 5, y = 2 by thread 5 of block 2"
  [[nodiscard]] std::string subjectOf(unsigned lane, const Object& object, const Spot& spot) const {
    std::string where = fmt::format("x = {}", spot.place[0] / (m_form.isFormatted ? object.format.bytes() : 1));
    if (axesOf(m_form.geometry) > 1) where += fmt::format(", y = {}", spot.place[1]);
    if (m_form.geometry >= Geometry::Volume)
      where +=
          fmt::format(", {} {}", isLayered(m_form.geometry) ? "layer" : "z =", static_cast<int32_t>(spot.place[2]));
    return fmt::format("The surface over '{}' is {} at {} by {}", nameOf(m_warp, object),
                       m_form.action == Action::Load ? "read" : "written", where,
                       threadName(m_warp, m_warp.block->number, m_warp.threadOf(lane)));
  }

  void report(unsigned lane, const Object& object, const Spot& spot) const {
    Machine& machine = *m_warp.machine;
    const uint32_t site = m_instruction.site;
    if (spot.fault == Spot::Fault::Misaligned) {
      machine.fault = "CUDA_ERROR_MISALIGNED_ADDRESS";
      return machine.reporter.report(Problem::Misaligned, m_warp, lane, site, site, [&](Finding& finding) {
        finding.buffer = nameOf(m_warp, object);
        finding.message = fmt::format("{}. A surface's x counts bytes, and must here be a multiple of {}.",
                                      subjectOf(lane, object, spot), spot.bytes);
        finding.fixes = {{fmt::format("Multiply x by the element's size, which is {}", spot.bytes)}};
      });
    }
    if (spot.fault == Spot::Fault::WrongGeometry)
      return reportWrongGeometry(m_warp, m_instruction, lane, object, m_form.geometry, true);
    if (m_form.beyond != Beyond::Trap) return;
    machine.trespass.isIllegal = true;
    machine.reporter.report(
        Problem::OutOfBounds, m_warp, lane, site, site,
        [&](Finding& finding) {
          const auto [width, rows, slices] = object.size;
          std::string size = counted(rows, "row");
          if (slices > 1)
            size =
                fmt::format("{} of {}", counted(slices, object.geometry == Geometry::Volume ? "slice" : "layer"), size);
          finding.buffer = nameOf(m_warp, object);
          finding.message = fmt::format("{}, but it has only {} of {}.", subjectOf(lane, object, spot), size,
                                        counted(uint64_t{width} * object.format.bytes(), "byte"));
          finding.fixes = {{"Check the coordinates first, or pass cudaBoundaryModeZero or cudaBoundaryModeClamp"}};
        },
        1);
  }

  Warp& m_warp;
  const Instruction& m_instruction;
  Registers m_registers;
  SurfaceForm m_form;
};

void runSurfaceAccess(Registers /*registers*/, const Instruction& instruction, Mask active, Warp& warp) {
  SurfaceAccess(warp, instruction).run(active);
}

Action actionOf(Builder& builder) {
  const ptx::Statement& statement = builder.statement();
  if (statement.opcode != "sured") return statement.opcode == "suld" ? Action::Load : Action::Store;
  const std::initializer_list<std::string_view> names{"add", "min", "max", "and", "or"};
  const auto* name = std::ranges::find(names, statement.oneOf(names));
  if (name == names.end()) builder.unsupported();
  return static_cast<Action>(name - names.begin() + static_cast<int>(Action::Add));
}

}  // namespace

bool decodeSurface(Builder& builder) {
  const ptx::Statement& statement = builder.statement();
  if (statement.opcode == "suq") return decodeQuery(builder), true;
  if (statement.opcode != "suld" && statement.opcode != "sust" && statement.opcode != "sured") return false;
  const Action action = actionOf(builder);
  const bool loads = action == Action::Load;
  const std::optional<Geometry> geometry = geometryOf(statement);
  const std::string_view type = statement.types().empty() ? "" : statement.types().back();
  const std::vector<ptx::Operand> values = itemsOf(builder.operand(loads ? 0 : 1));
  const uint64_t valueBytes = ptx::typeBytes(type);
  const bool isFormatted = statement.has("p");
  if (!geometry || isCube(*geometry) || valueBytes == 0 || valueBytes > 8 || !std::has_single_bit(values.size()) ||
      values.size() * valueBytes > sizeof(Texel) || (action > Action::Store && (values.size() > 1 || valueBytes < 4)) ||
      (isFormatted && (loads || (action == Action::Store && valueBytes != 4))))
    builder.unsupported();
  Beyond beyond = statement.has("clamp") ? Beyond::Clamp : Beyond::Trap;
  if (statement.has("zero")) beyond = Beyond::Zero;
  const SurfaceForm form{*geometry,
                         action,
                         beyond,
                         isFormatted,
                         type.starts_with('s'),
                         static_cast<uint8_t>(valueBytes),
                         static_cast<uint8_t>(values.size())};

  inCoordinates(builder, builder.operand(loads ? 1 : 0), *geometry, "s32");
  for (const ptx::Operand& value : values) {
    if (loads)
      builder.out(value, type);
    else
      builder.in(value, type);
  }
  Effect effect = loads ? Effect::Loads : Effect::Stores;
  if (action > Action::Store) effect = Effect::Atomic;
  describeAccess(builder.emit(runSurfaceAccess), effect, Space::Generic, 0, std::bit_cast<uint32_t>(form));
  return true;
}

Traffic trafficOfSurface(Warp& warp, const Instruction& instruction, Mask active) {
  Traffic traffic;
  Objects objects(warp, instruction);
  forEachLane(active, [&](unsigned lane) {
    if (const Object* object = objects.find(lane))
      addTraffic(traffic, lane, *object, Spot(*object, warp.registers(), instruction, lane));
  });
  return traffic;
}

}  // namespace launchlab::sim::texture
