#include "core/experiment/check/texture_argument.h"

#include <fmt/core.h>

#include <span>

#include "core/base/error.h"
#include "core/base/units.h"

namespace launchlab::experiment {
namespace {

using sim::texture::Edge;
using sim::texture::Format;
using sim::texture::Geometry;
using TextureObject = sim::texture::Object;

constexpr uint64_t textureAlignment = 512;
constexpr uint64_t pitchAlignment = 32;

uint64_t settingOf(const Argument& argument, TextureField field, size_t further = 0) {
  const Number number = numberOf(argument.fields.at(static_cast<size_t>(field) + further).value);
  if (number < 0 || number > INT32_MAX) throw InputError("a texture's numbers must be from 0 to 2,147,483,647.");
  return static_cast<uint64_t>(number);
}

/// Width first.
std::vector<uint64_t> lengthsOf(const Argument& argument, const BufferPlan& buffer) {
  const size_t given = argument.fields.size() - static_cast<size_t>(TextureField::Size);
  if (given == 0) return {buffer.shape.rbegin(), buffer.shape.rend()};
  std::vector<uint64_t> lengths(given);
  for (size_t axis = 0; axis < given; ++axis) lengths[axis] = settingOf(argument, TextureField::Size, axis);
  return lengths;
}

void setShape(TextureObject& object, const Argument& argument, const BufferPlan& buffer) {
  const std::vector<uint64_t> lengths = lengthsOf(argument, buffer);
  if (lengths.empty() || lengths.size() > 3 || std::ranges::min(lengths) == 0 || std::ranges::max(lengths) > INT32_MAX)
    throw InputError("a texture's size has one to three lengths, from 1 to 2,147,483,647.");
  const uint64_t kind = settingOf(argument, TextureField::Kind);
  object.geometry = static_cast<Geometry>(kind != 0 ? kind - 1 : lengths.size());
  const size_t wanted = isCube(object.geometry) ? 3 : axesOf(object.geometry) + (isLayered(object.geometry) ? 1 : 0);
  if (lengths.size() != wanted)
    throw InputError(
        fmt::format("the size of a {} texture has {}.", textureKindNames()[kind - 1], counted(wanted, "length")));
  std::ranges::copy(lengths, object.size.begin());
  if (object.geometry == Geometry::Lines) std::swap(object.size[1], object.size[2]);
  if (isCube(object.geometry) && (object.size[0] != object.size[1] || object.size[2] % sim::texture::cubeFaces != 0 ||
                                  (object.geometry == Geometry::Cube && object.size[2] != sim::texture::cubeFaces)))
    throw InputError("a cubemap has six square faces in each layer.");
  object.pitch = settingOf(argument, TextureField::Pitch);
  if (object.pitch != 0 && (object.geometry != Geometry::Plane || object.pitch % pitchAlignment != 0))
    throw InputError(fmt::format("a pitch is for a 2D texture, and is a multiple of {} bytes.", pitchAlignment));
  object.isArray = object.geometry != Geometry::Buffer && object.pitch == 0;
}

void setSampler(TextureObject& object, const Argument& argument) {
  sim::texture::Sampler& sampler = object.sampler;
  sampler.isLinear = settingOf(argument, TextureField::IsLinear) != 0;
  sampler.isNormalised = settingOf(argument, TextureField::IsNormalised) != 0 || isCube(object.geometry);
  sampler.scalesIntegers = settingOf(argument, TextureField::ScalesIntegers) != 0;
  for (size_t axis = 0; axis < sampler.edges.size(); ++axis) {
    const auto edge = static_cast<Edge>(settingOf(argument, TextureField::Edges, axis));
    if (!sampler.isNormalised && (edge == Edge::Wrap || edge == Edge::Mirror))
      throw InputError("CUDA wraps and mirrors only with normalized = true.");
    sampler.edges.at(axis) = edge;
  }
  if (sampler.scalesIntegers && (object.format.kind == Format::Kind::Float || object.format.channelBytes == 4))
    throw InputError("as_float is for integers of 8 or 16 bits.");
  if (sampler.isLinear && !object.givesFloats())
    throw InputError("linear filtering needs floats, or small integers with as_float = true.");
}

void requireRoom(const TextureObject& object, const Argument& start, const BufferPlan& buffer) {
  const uint64_t room = saturatingMultiply(elementCount(buffer.shape), buffer.type.bytes);
  const uint64_t offset = saturatingMultiply(std::get<int64_t>(start.value), buffer.type.bytes);
  if (!object.isArray && offset % textureAlignment != 0)
    throw InputError(fmt::format("a texture starts at a multiple of {} bytes.", textureAlignment));
  // A texture that reaches past plain memory is a mistake that a program can make, and the checks name it.
  const uint64_t bytes = saturatingMultiply(saturatingMultiply(object.pitchOf(0), object.size[1]), object.size[2]);
  if (object.isArray && saturatingAdd(offset, bytes) > room)
    throw InputError(fmt::format("it takes {}, but '{}' has only {}.", counted(saturatingAdd(offset, bytes), "byte"),
                                 buffer.name, withCommas(room)));
}

}  // namespace

const std::vector<std::string>& textureKindNames() {
  static const std::vector<std::string> names{"1Dfetch",   "1D",        "2D",      "3D",
                                              "1DLayered", "2DLayered", "Cubemap", "CubemapLayered"};
  return names;
}

const std::vector<std::string>& textureEdgeNames() {
  static const std::vector<std::string> names{"wrap", "clamp", "mirror", "border"};
  return names;
}

std::optional<Format> textureFormatOf(ElementType number, uint64_t channels) {
  using enum ElementType;
  if (sizeOf(number) > 4 || number == BFloat16 || channels > 4 || !std::has_single_bit(channels)) return std::nullopt;
  Format::Kind kind =
      number == Int8 || number == Int16 || number == Int32 ? Format::Kind::Signed : Format::Kind::Unsigned;
  if (isFloat(number)) kind = Format::Kind::Float;
  return Format{kind, static_cast<uint8_t>(sizeOf(number)), static_cast<uint8_t>(channels)};
}

bool isSurface(const Argument& argument) { return settingOf(argument, TextureField::IsSurface) != 0; }

TextureObject textureOf(const Argument& argument, const Plan& plan) {
  const BufferPlan& buffer = *plan.findBuffer(argument.fields[0].buffer);
  const uint64_t channels = settingOf(argument, TextureField::Channels);
  const ElementType number = buffer.type.number();
  const std::optional<Format> format =
      textureFormatOf(number, channels != 0 ? channels : buffer.type.bytes / sizeOf(number));
  if (!format || !buffer.type.isUniform())
    throw InputError("a texel has one, two or four channels: halves, floats, or integers of up to 32 bits.");
  TextureObject object{.isSurface = isSurface(argument), .format = *format};
  setShape(object, argument, buffer);
  if (object.isSurface && !object.isArray) throw InputError("a surface is an array, so it is not of that kind.");
  setSampler(object, argument);
  requireRoom(object, argument.fields[0], buffer);
  return object;
}

}  // namespace launchlab::experiment
