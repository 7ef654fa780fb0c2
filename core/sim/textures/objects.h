#pragma once

#include <optional>
#include <span>

#include "core/sim/machine.h"
#include "core/sim/textures/instructions.h"
#include "core/sim/textures/texture.h"

/// What the instructions for textures and for surfaces share. Their first input is the object's handle.
namespace launchlab::sim::texture {

/// Nothing for a multisample texture, or where the statement names none. `.1d` is a Line.
std::optional<Geometry> geometryOf(const ptx::Statement& statement);

/// Names the handle, the layer and three coordinates as inputs. Those that the geometry lacks are zero.
void inCoordinates(Builder& builder, const ptx::Operand& address, Geometry geometry, std::string_view type);
inline constexpr size_t layerInput = 1;
inline constexpr size_t firstCoordinate = 2;
/// Names three inputs, the first `axes` of them from `items`.
void inVector(Builder& builder, std::span<const ptx::Operand> items, unsigned axes, std::string_view type);

template <class T>
std::array<T, 3> vectorAt(Registers registers, const Instruction& instruction, size_t first, unsigned lane) {
  const auto at = [&](size_t axis) { return registers.lanes<T>(instruction.in[first + axis])[lane]; };
  return {at(0), at(1), at(2)};
}

/// Finds the objects that a warp's lanes name, which are nearly always one.
class Objects {
 public:
  Objects(Warp& warp, const Instruction& instruction)
      : m_warp(warp), m_instruction(instruction), m_handles(warp.registers().lanes<uint64_t>(instruction.in[0])) {}

  /// Null when there is none.
  const Object* find(unsigned lane) {
    if (m_object == nullptr || m_handles[lane] != m_handle)
      m_object = findObject(m_warp.machine->memory, m_handle = m_handles[lane]);
    return m_object;
  }
  /// The same, but it reports a missing one, and one of the other kind.
  const Object* require(unsigned lane, bool isSurface) {
    const Object* object = find(lane);
    if (object == nullptr || object->isSurface != isSurface) reportWrongHandle(lane, isSurface);
    return object;
  }

 private:
  void reportWrongHandle(unsigned lane, bool wantsSurface) const;

  Warp& m_warp;
  const Instruction& m_instruction;
  const uint64_t* m_handles;
  uint64_t m_handle = 0;
  const Object* m_object = nullptr;
};

/// Of the memory behind it.
std::string nameOf(const Warp& warp, const Object& object);
/// For an instruction that is meant for another geometry.
void reportWrongGeometry(Warp& warp, const Instruction& instruction, unsigned lane, const Object& object,
                         Geometry asked, bool isSurface);

void countTraffic(Warp& warp, const Instruction& instruction, const Traffic& traffic);

/// txq and suq.
void decodeQuery(Builder& builder);

}  // namespace launchlab::sim::texture
