#include "core/sim/textures/objects.h"

#include <fmt/core.h>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/sim/checks/traffic.h"
#include "core/sim/checks/undefined.h"
#include "core/sim/instructions/families.h"

namespace launchlab::sim::texture {
namespace {

struct GeometryWords {
  const char* memory;
  /// What follows "tex" or "surf" in the name of its functions.
  const char* suffix;
};

const GeometryWords& wordsFor(Geometry geometry) {
  static constexpr std::array<GeometryWords, 8> words{{{"linear memory", "1Dfetch"},
                                                       {"a 1D array", "1D"},
                                                       {"a 2D array or pitched memory", "2D"},
                                                       {"a 3D array", "3D"},
                                                       {"a layered 1D array", "1DLayered"},
                                                       {"a layered 2D array", "2DLayered"},
                                                       {"a cubemap", "Cubemap"},
                                                       {"a layered cubemap", "CubemapLayered"}}};
  return words.at(static_cast<size_t>(geometry));
}

/// Along the instruction's own axes, so a layer counts as the one after the last.
uint32_t lengthOf(const Object& object, bool asksSurface, uint32_t level, size_t axis) {
  if (level >= object.levels) return 0;
  const Size size = object.sizeOf(level);
  if (axis == 0) return size[0];
  switch (object.geometry) {
    case Geometry::Buffer: return 0;
    case Geometry::Line: return axis == 1 && !asksSurface ? 1 : 0;
    case Geometry::Lines: return axis == 1 ? size[2] : 0;
    case Geometry::Plane: return axis == 1 ? size[1] : 0;
    case Geometry::Cube: return axis == 1 || asksSurface ? size[axis] : 0;
    case Geometry::Cubes: return axis == 1 || asksSurface ? size[axis] : size[axis] / cubeFaces;
    default: return size[axis];
  }
}

struct Query {
  uint8_t axis;
  bool asksSurface;
};

void query(Registers registers, const Instruction& instruction, Mask active, Warp& warp) {
  const auto form = std::bit_cast<Query>(static_cast<uint16_t>(instruction.offset));
  const Mask lost = requireDefined(warp, instruction, instruction.in[0], active, "names a texture or surface");
  Objects objects(warp, instruction);
  forEachLane(active & ~lost, [&](unsigned lane) {
    const Object* object = objects.require(lane, form.asksSurface);
    const uint32_t level = registers.lanes<uint32_t>(instruction.in[1])[lane];
    registers.lanes<uint32_t>(instruction.out[0])[lane] =
        object != nullptr ? lengthOf(*object, form.asksSurface, level, form.axis) : 0;
  });
}

}  // namespace

bool usesObject(std::string_view instruction) {
  const size_t dot = instruction.find('.');
  return dot != std::string_view::npos &&
         isOneOf(instruction.substr(0, dot), {"tex", "tld4", "txq", "suld", "sust", "sured", "suq"});
}

std::optional<Geometry> geometryOf(const ptx::Statement& statement) {
  const std::initializer_list<std::string_view> names{"1d", "2d", "3d", "a1d", "a2d", "cube", "acube"};
  const auto* name = std::ranges::find(names, statement.oneOf(names));
  if (name == names.end()) return std::nullopt;
  return static_cast<Geometry>(name - names.begin() + static_cast<int>(Geometry::Line));
}

void inVector(Builder& builder, std::span<const ptx::Operand> items, unsigned axes, std::string_view type) {
  if (items.size() < axes) builder.unsupported();
  for (unsigned axis = 0; axis < 3; ++axis) builder.in(axis < axes ? items[axis] : literal(0), type);
}

void inCoordinates(Builder& builder, const ptx::Operand& address, Geometry geometry, std::string_view type) {
  // A third item would be a sampler of its own, which CUDA never has.
  if (address.items.size() != 2) builder.unsupported();
  const std::vector<ptx::Operand> items = itemsOf(address.items[1]);
  if (items.empty()) builder.unsupported();
  builder.in(address.items[0], "u64");
  builder.in(isLayered(geometry) ? items[0] : literal(0), "u32");
  inVector(builder, std::span(items).subspan(isLayered(geometry) ? 1 : 0), axesOf(geometry), type);
}

void Objects::reportWrongHandle(unsigned lane, bool wantsSurface) const {
  Machine& machine = *m_warp.machine;
  const uint32_t site = m_instruction.site;
  const char* wanted = wantsSurface ? "surface" : "texture";
  // Only a program's host side explains addresses.
  if (!machine.explain && m_object == nullptr)
    throw UnsupportedError(
        fmt::format("The kernel uses a {0} object on {1} that it was not given. Pass {{ {0} = \"BUFFER\" }} among its "
                    "args, or run the whole program that makes it.",
                    wanted, lineOf(m_warp, site)));
  machine.reporter.report(
      Problem::OutOfBounds, m_warp, lane, site, site,
      [&](Finding& finding) {
        const std::string thread = threadName(m_warp, m_warp.block->number, m_warp.threadOf(lane));
        if (m_object != nullptr) {
          finding.severity = Severity::Warning;
          finding.buffer = nameOf(m_warp, *m_object);
          finding.message = fmt::format(
              "The {} object over '{}' is used as a {} object, by {}. CUDA does not promise that "
              "this works.",
              wantsSurface ? "texture" : "surface", finding.buffer, wanted, thread);
          finding.fixes = {
              {fmt::format("Pass a {} object. Both kinds are plain integers, so the compiler cannot tell", wanted)}};
          return;
        }
        finding.message =
            fmt::format("{:#x} is used as a {} object by {}, but no such object exists.", m_handle, wanted, thread);
        finding.fixes = {{fmt::format("Pass what {} gave, and check that it succeeded",
                                      wantsSurface ? "cudaCreateSurfaceObject" : "cudaCreateTextureObject")}};
        machine.explain({.address = addressOfObject(m_handle), .thread = thread}, finding);
      },
      m_object == nullptr ? 1 : 0);
}

std::string nameOf(const Warp& warp, const Object& object) {
  GlobalMemory& memory = warp.machine->memory;
  if (const Region* region = memory.near(object.addresses[0])) return region->name;
  const std::string* released = memory.releasedNear(object.addresses[0]);
  return released != nullptr ? *released : "unknown memory";
}

void reportWrongGeometry(Warp& warp, const Instruction& instruction, unsigned lane, const Object& object,
                         Geometry asked, bool isSurface) {
  const uint32_t site = instruction.site;
  warp.machine->reporter.report(
      Problem::OutOfBounds, warp, lane, site, site,
      [&](Finding& finding) {
        const char* prefix = isSurface ? "surf" : "tex";
        finding.buffer = nameOf(warp, object);
        finding.message =
            fmt::format("The {} over '{}' is made from {}, but {} uses {}{}, which is for {} and reaches none of it.",
                        isSurface ? "surface" : "texture", finding.buffer, wordsFor(object.geometry).memory,
                        threadName(warp, warp.block->number, warp.threadOf(lane)), prefix, wordsFor(asked).suffix,
                        wordsFor(asked).memory);
        finding.fixes = {{fmt::format("Use {}{}, or make the object from {}", prefix, wordsFor(object.geometry).suffix,
                                      wordsFor(asked).memory)}};
      },
      1);
}

void countTraffic(Warp& warp, const Instruction& instruction, const Traffic& traffic) {
  Offsets addresses;
  std::ranges::copy(traffic.addresses, addresses.begin());
  countSectors(warp.machine->costs[instruction.site], addresses, traffic.lanes, traffic.bytes);
}

void decodeQuery(Builder& builder) {
  const ptx::Statement& statement = builder.statement();
  // An H100's driver loads no code that asks anything else.
  const std::initializer_list<std::string_view> names{"width", "height", "depth"};
  const auto* name = std::ranges::find(names, statement.oneOf(names));
  if (name == names.end()) builder.unsupported();
  builder.in(builder.operand(1), "u64");
  builder.in(statement.has("level") ? builder.operand(2) : literal(0), "u32");
  builder.out(builder.operand(0), "b32");
  Instruction& instruction = builder.emit(query);
  instruction.offset =
      std::bit_cast<uint16_t>(Query{static_cast<uint8_t>(name - names.begin()), statement.opcode == "suq"});
  instruction.effect = Effect::Loads;
}

}  // namespace launchlab::sim::texture
