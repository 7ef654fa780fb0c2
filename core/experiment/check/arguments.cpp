#include "core/experiment/check/arguments.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/error.h"
#include "core/base/units.h"
#include "core/cuda/compile/signature.h"
#include "core/experiment/check/tensor_map_argument.h"
#include "core/experiment/check/texture_argument.h"
#include "core/experiment/experiment.h"

namespace launchlab::experiment {
namespace {

/// Empty when the argument suits the parameter.
std::string mismatch(const Argument& argument, const cuda::KernelParameter& parameter) {
  using Kind = cuda::KernelParameter::Kind;
  if (argument.kind == Argument::Kind::Bytes)
    return argument.bytes.size() == parameter.bytes
               ? ""
               : fmt::format("it takes {}, not {}", counted(parameter.bytes, "byte"), argument.bytes.size());
  const bool fitsAMap = parameter.kind == Kind::Record && parameter.bytes == sizeof(sim::PackedTensorMap);
  if (argument.kind == Argument::Kind::TensorMap)
    return fitsAMap ? "" : "a tensor map is passed by value, in 128 bytes";
  if (argument.kind == Argument::Kind::Texture)
    return parameter.kind != Kind::Record && parameter.bytes == sizeof(uint64_t)
               ? ""
               : "a texture or surface object has 64 bits";
  if (parameter.kind == Kind::Record && argument.kind == Argument::Kind::Fields) return "";
  if (fitsAMap) return "give its fields as a list, or a tensor map as { tensor_map = \"a\", box = [64, 64] }";
  if (parameter.kind == Kind::Record) return "give its fields as a list";
  if (argument.kind == Argument::Kind::Fields) return "a list is only for a struct";
  if (argument.kind != Argument::Kind::Value) {
    const bool untypedInPtx = parameter.typeName == "u64" || parameter.typeName == "b64";
    return parameter.kind == Kind::Pointer || untypedInPtx ? "" : "it takes a number, not a pointer";
  }
  if (parameter.kind == Kind::Pointer) return "it takes a buffer's name or \"null\", not a number";
  if (parameter.element && !fits(numberOf(argument.value), *parameter.element))
    return fmt::format("it cannot hold {}", formatScalar(argument.value));
  return "";
}

bool isScratch(const cuda::KernelParameter& parameter) { return parameter.scratchBytes.has_value(); }

/// For a complaint: each type is followed by its parameter's name.
cuda::Kernel withNames(cuda::Kernel kernel, const std::vector<std::string>& names) {
  for (size_t i = 0; i < std::min(names.size(), kernel.parameters.size()); ++i)
    if (!names[i].empty()) kernel.parameters[i].typeName += " " + names[i];
  return kernel;
}

/// Bytes may stand for anything, and a difference of sign alone is seldom a mistake.
bool readsAsAnotherType(ElementType buffer, ElementType pointee) {
  if (pointee == ElementType::BFloat16 && buffer == ElementType::UInt16) return false;  // NumPy has only its bits
  return sizeOf(buffer) > 1 && sizeOf(pointee) > 1 &&
         (sizeOf(buffer) != sizeOf(pointee) || isFloat(buffer) != isFloat(pointee));
}

/// Empty when the kernel may well mean to see the buffer so.
std::string typeWarning(const BufferPlan& buffer, const cuda::KernelParameter& parameter) {
  const BufferType& type = buffer.type;
  std::optional<BufferType> pointee = parameter.element;
  if (!pointee) pointee = bufferTypeNamed(parameter.typeName.substr(0, parameter.typeName.find_first_of(" *")));
  if (std::ranges::count(parameter.typeName, '*') != 1) return {};
  const std::string clash =
      fmt::format("'{}' holds {}, but the kernel takes it as '{}'", buffer.name, type.name, parameter.typeName);
  const uint64_t bytes = pointee ? pointee->bytes : parameter.pointeeBytes;
  // Numbers are often loaded as vectors or structs, and those as numbers.
  if (!type.isNumber() && !(pointee && pointee->isNumber()) && bytes != 0 && bytes != type.bytes)
    return fmt::format("{}: an element has {} here and {} there.{}", clash, counted(type.bytes, "byte"), bytes,
                       type.isStruct() ? " List every field, in order, and give alignas if the struct has it." : "");
  return pointee && type.isUniform() && readsAsAnotherType(type.number(), pointee->number()) ? clash + "." : "";
}

}  // namespace

Findings checkArguments(const Plan& plan, const LaunchPlan& launch, const cuda::Kernel& kernel,
                        const std::vector<std::string>& names) {
  const cuda::Kernel shown = withNames(kernel, names);
  const std::vector<Argument>& first = launch.steps.front().arguments;
  const size_t own = std::ranges::count(kernel.parameters, false, isScratch);
  if (first.size() < own || first.size() > kernel.parameters.size())
    throw InputError(fmt::format(
        "{}.args: it has {}, but {} takes {}{}.", launch.place, counted(first.size(), "argument"),
        cuda::formatSignature(launch.kernel, shown), own,
        own == kernel.parameters.size()
            ? ""
            : " besides Triton's scratch memory. Triton drops each constexpr, and each integer that was 1"));
  Findings warnings;
  for (size_t i = 0; i < first.size(); ++i) {
    const cuda::KernelParameter& parameter = kernel.parameters[i];
    for (const Step& step : launch.steps)
      if (const std::string cause = mismatch(step.arguments[i], parameter); !cause.empty())
        throw InputError(fmt::format("{}.args[{}]: this parameter of {} is '{}': {}.", launch.place, i,
                                     cuda::formatSignature(launch.kernel, shown), shown.parameters[i].typeName, cause));
    withPlace(fmt::format("{}.args[{}]", launch.place, i), [&] {
      for (const Step& step : launch.steps) {
        if (step.arguments[i].kind == Argument::Kind::TensorMap) tensorMapOf(step.arguments[i], plan);
        if (step.arguments[i].kind == Argument::Kind::Texture) textureOf(step.arguments[i], plan);
      }
    });
    const BufferPlan* buffer = plan.findBuffer(first[i].buffer);
    if (buffer == nullptr || parameter.kind != cuda::KernelParameter::Kind::Pointer) continue;
    if (const std::string message = typeWarning(*buffer, parameter); !message.empty())
      warnings.push_back({.kind = FindingKind::ArgumentType,
                          .severity = Severity::Warning,
                          .message = message,
                          .launch = launch.index,
                          .buffer = buffer->name});
  }
  return warnings;
}

std::string encodeScalar(const Scalar& value, const cuda::KernelParameter& parameter) {
  Number number = numberOf(value);
  if (parameter.typeName == "bool") number = number != 0 ? 1 : 0;
  if (parameter.kind == cuda::KernelParameter::Kind::Bfloat16) number = toBfloat16(static_cast<double>(number));
  Array cell(parameter.element.value_or(ElementType::UInt16), {1});
  cell.set(0, number);
  return {cell.bytes().begin(), cell.bytes().end()};
}

}  // namespace launchlab::experiment
