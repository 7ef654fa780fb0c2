#include "core/engine/run/argument_binder.h"

#include <fmt/core.h>

#include "core/base/error.h"
#include "core/cuda/compile/probes.h"
#include "core/cuda/launch/occupancy.h"
#include "core/experiment/check/arguments.h"
#include "core/experiment/check/tensor_map_argument.h"
#include "core/experiment/check/texture_argument.h"

namespace launchlab::engine {
namespace {

std::string bytesOf(Address address) { return {reinterpret_cast<const char*>(&address), sizeof address}; }

std::string withPointersMoved(const experiment::Argument& argument, const Relocation& relocation) {
  std::string bytes = argument.bytes;
  for (const experiment::Argument& pointer : argument.fields)
    relocation.toDevice(std::span(bytes).subspan(std::get<int64_t>(pointer.value), sizeof(Address)),
                        ElementType::UInt64);
  return bytes;
}

}  // namespace

Address ArgumentBinder::addressOf(const experiment::Argument& argument) const {
  if (argument.kind == experiment::Argument::Kind::Null) return 0;
  const auto elements = static_cast<uint64_t>(std::get<int64_t>(argument.value));
  return m_addresses.at(argument.buffer) + (elements * experiment::sizeOf(m_plan.findBuffer(argument.buffer)->type));
}

std::string ArgumentBinder::packRecord(const experiment::LaunchPlan& launch, size_t position,
                                       const experiment::Argument& argument) const {
  using Kind = cuda::PackedField::Kind;
  std::vector<cuda::PackedField> fields;
  for (const experiment::Argument& field : argument.fields) {
    const auto number = static_cast<double>(experiment::numberOf(field.value));
    if (field.kind != experiment::Argument::Kind::Value)
      fields.push_back({.bits = static_cast<int64_t>(addressOf(field)), .kind = Kind::Pointer});
    else if (const auto* integer = std::get_if<int64_t>(&field.value))
      fields.push_back({*integer, number, Kind::Integer});
    else
      fields.push_back({0, number, Kind::Real});
  }
  const std::span<char> fieldBytes(reinterpret_cast<char*>(fields.data()), fields.size() * sizeof(cuda::PackedField));
  std::string record(m_program.kernels.at(launch.kernel).parameters[position].bytes, '\0');
  const Address scratch = m_allocate("a struct argument", fieldBytes.size() + record.size());
  const Address packed = scratch + fieldBytes.size();
  m_backend.upload(scratch, fieldBytes, false);
  m_backend.launch(
      {cuda::packerName({launch.kernel, position, fields.size()}), {}, {bytesOf(scratch), bytesOf(packed)}});
  m_backend.synchronize();
  m_backend.download(fieldBytes, scratch);
  m_backend.download(record, packed);
  for (size_t i = 0; i < fields.size(); ++i)
    if (fields[i].refused != 0)
      throw InputError(fmt::format(
          "{}.args[{}]: field {} of the struct cannot hold {}.", launch.place, position, i,
          fields[i].kind == Kind::Pointer ? "a pointer" : experiment::formatScalar(argument.fields[i].value)));
  return record;
}

std::string ArgumentBinder::packTensorMap(const experiment::Argument& argument) const {
  sim::TensorMap map = experiment::tensorMapOf(argument, m_plan);
  map.address = addressOf(argument.fields[0]);
  const sim::PackedTensorMap packed = map.packed();
  return {reinterpret_cast<const char*>(&packed), sizeof packed};
}

std::shared_ptr<const Texture> ArgumentBinder::makeTexture(const experiment::Argument& argument) const {
  sim::texture::Object object = experiment::textureOf(argument, m_plan);
  object.addresses[0] = addressOf(argument.fields[0]);
  return m_backend.makeTexture(object);
}

KernelCall ArgumentBinder::bind(const experiment::LaunchPlan& launch, const experiment::Step& step) const {
  const cuda::Kernel& kernel = m_program.kernels.at(launch.kernel);
  KernelCall bound{kernel.symbol, cuda::inBlocks(step.config, kernel.facts), {}, launch.index};
  if (bound.config != step.config) bound.asWritten = step.config;
  for (size_t i = 0; i < step.arguments.size(); ++i) {
    const experiment::Argument& argument = step.arguments[i];
    if (argument.kind == experiment::Argument::Kind::Value)
      bound.parameters.push_back(experiment::encodeScalar(argument.value, kernel.parameters[i]));
    else if (argument.kind == experiment::Argument::Kind::Fields)
      bound.parameters.push_back(packRecord(launch, i, argument));
    else if (argument.kind == experiment::Argument::Kind::Bytes)
      bound.parameters.push_back(withPointersMoved(argument, m_relocation));
    else if (argument.kind == experiment::Argument::Kind::TensorMap)
      bound.parameters.push_back(packTensorMap(argument));
    else if (argument.kind == experiment::Argument::Kind::Texture)
      bound.parameters.push_back(bytesOf(bound.textures.emplace_back(makeTexture(argument))->handle()));
    else
      bound.parameters.push_back(bytesOf(addressOf(argument)));
  }
  for (size_t i = step.arguments.size(); i < kernel.parameters.size(); ++i) {
    const uint64_t bytes = saturatingMultiply(kernel.parameters[i].scratchBytes.value(), volume(bound.config.grid));
    bound.parameters.push_back(bytesOf(m_allocate("Triton's scratch memory", bytes)));
  }
  return bound;
}

}  // namespace launchlab::engine
