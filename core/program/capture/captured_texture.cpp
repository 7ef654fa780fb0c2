#include "core/program/capture/captured_texture.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "core/base/error.h"
#include "core/experiment/check/texture_argument.h"
#include "core/program/capture/captured_memory.h"

namespace launchlab::program::capture {
namespace {

namespace texture = sim::texture;

bool holdsChannelsOf(const experiment::BufferType& type, const texture::Format& format) {
  const std::optional<texture::Format> own = experiment::textureFormatOf(type.number(), 1);
  return type.isUniform() && own && own->kind == format.kind && own->channelBytes == format.channelBytes;
}

/// Null when an experiment has all that it needs.
const char* lackOf(const texture::Object& object) {
  const texture::Sampler& sampler = object.sampler;
  if (object.levels > 1) return "mipmaps";
  if (sampler.isSrgb || sampler.isSeamless || sampler.isAnisotropic) return "sRGB, seamless or anisotropic sampling";
  if (sampler.border != texture::Texel{} && std::ranges::count(sampler.edges, texture::Edge::Border) != 0)
    return "a border's colour";
  return object.geometry == texture::Geometry::Plane && !object.isArray && object.pitch == 0 ? "no pitch" : nullptr;
}

[[noreturn]] void refuseTexture(const std::string& cause) {
  throw UnsupportedError(cause + ", so its launch cannot be made an experiment.");
}

}  // namespace

std::optional<texture::Object> textureIn(const cuda::Launch& launch, size_t position) {
  if (launch.code->kernels.at(launch.kernel).parameters.at(position).kind == cuda::KernelParameter::Kind::Record)
    return std::nullopt;
  const std::string& argument = launch.arguments->at(position);
  const auto found =
      std::ranges::find(*launch.memory, texture::addressOfObject(wordAt(argument)), &cuda::Launch::Allocation::address);
  texture::Object object;
  if (argument.size() != sizeof(uint64_t) || found == launch.memory->end() || found->contents.size() != sizeof object)
    return std::nullopt;
  std::memcpy(&object, found->contents.data(), sizeof object);
  return object;
}

void requireTexturesOfAnExperiment(const cuda::Launch& launch) {
  std::set<uint64_t> given;
  for (size_t position = 0; position < launch.arguments->size(); ++position) {
    const std::optional<texture::Object> object = textureIn(launch, position);
    if (!object) continue;
    if (const char* lack = lackOf(*object)) refuseTexture(fmt::format("The kernel uses a texture with {}", lack));
    given.insert(wordAt(launch.arguments->at(position)));
  }
  const size_t inReach = std::ranges::count_if(*launch.memory, [](const cuda::Launch::Allocation& allocation) {
    return allocation.address >= sim::address::arenaEnd && allocation.address < texture::addressOfObject(0);
  });
  if (given.empty() || given.size() != inReach)
    refuseTexture("The kernel uses a texture or surface object that is not one of its own arguments");
}

experiment::BufferType texelTypeOf(const texture::Object& object) {
  std::optional<experiment::BufferType> channel;
  for (const std::string& name : experiment::bufferTypeNames()) {
    const experiment::BufferType type = experiment::bufferTypeNamed(name).value();
    if (!holdsChannelsOf(type, object.format)) continue;
    if (type.bytes == object.format.bytes()) return type;
    if (!channel) channel = type;
  }
  return channel.value_or(ElementType::UInt8);
}

std::string textureAsToml(const texture::Object& object, const std::string& start, const experiment::BufferType& type) {
  if (!holdsChannelsOf(type, object.format)) refuseTexture("The kernel has a texture's memory as another type too");
  const texture::Geometry geometry = object.geometry;
  std::vector<uint32_t> size(object.size.begin(), object.size.begin() + axesOf(geometry));
  if (isLayered(geometry) && !isCube(geometry)) size.push_back(object.size[2]);
  std::string text =
      fmt::format(R"({{ {} = {}, kind = "{}", size = [{}])", object.isSurface ? "surface" : "texture", start,
                  experiment::textureKindNames().at(static_cast<size_t>(geometry)), fmt::join(size, ", "));
  if (type.bytes != object.format.bytes()) text += fmt::format(", channels = {}", object.format.channels);
  if (!object.isArray && geometry == texture::Geometry::Plane) text += fmt::format(", pitch = {}", object.pitch);
  const texture::Sampler& sampler = object.sampler;
  if (sampler.isLinear) text += R"(, filter = "linear")";
  if (sampler.isNormalised) text += ", normalized = true";
  if (sampler.scalesIntegers) text += ", as_float = true";
  std::vector<std::string> edges(axesOf(geometry));
  for (size_t axis = 0; axis < edges.size(); ++axis)
    edges[axis] = experiment::textureEdgeNames().at(static_cast<size_t>(sampler.edges.at(axis)));
  if (std::ranges::count(edges, "clamp") != std::ssize(edges))
    text += fmt::format(R"(, edges = ["{}"])", fmt::join(edges, R"(", ")"));
  return text + " }";
}

}  // namespace launchlab::program::capture
