#include "core/cuda/compile/signature.h"

#include <fmt/ranges.h>

#include <cstdlib>
#include <ranges>

#include "core/base/text.h"

namespace launchlab::cuda {
namespace {

/// The items of the last parenthesised list.
std::vector<std::string_view> parameterTypes(std::string_view declaration) {
  std::vector<std::string_view> types;
  size_t end = declaration.rfind(')');
  if (end == std::string_view::npos) return types;
  int depth = 0;
  for (size_t at = end; at-- > 0 && depth >= 0;) {
    const char letter = declaration[at];
    if (letter == ')' || letter == '>') ++depth;
    if (letter == '(' || letter == '<') --depth;
    if (depth >= 0 && (depth != 0 || letter != ',')) continue;
    if (at + 1 != end) types.insert(types.begin(), trimmed(declaration.substr(at + 1, end - at - 1)));
    end = at;
  }
  return types;
}

std::string_view withoutQualifiers(std::string_view type) {
  for (const std::string_view qualifier : {" restrict", " volatile", " const"})
    if (type.ends_with(qualifier)) type.remove_suffix(qualifier.size());
  return type;
}

ElementType elementTypeInPtx(const sim::ptx::Variable& parameter) {
  // PTX does not say whether an integer is signed.
  const std::string name = fmt::format("{}{}", parameter.type.starts_with('f') ? "float" : "int", parameter.bytes * 8);
  return elementTypeNamed(name).value_or(ElementType::Int64);
}

KernelParameter describe(const sim::ptx::Variable& parameter, std::string_view written) {
  using Kind = KernelParameter::Kind;
  KernelParameter result{.typeName = std::string(written.empty() ? parameter.type : written), .bytes = parameter.bytes};
  const std::string_view type = withoutQualifiers(written);
  if (type.ends_with('*') || type.ends_with('&')) {
    const std::string_view pointee = type.substr(0, type.size() - 1);
    result.kind = Kind::Pointer;
    result.element = elementTypeOfCType(pointee);
    result.mayWrite = !pointee.ends_with(" const");
  } else if (!parameter.isArray && contains(type, "(*")) {
    result.kind = Kind::Pointer;
  } else if (type == "__nv_bfloat16") {
    result.kind = Kind::Bfloat16;
  } else if (const auto element = elementTypeOfCType(type)) {
    result.element = element;
  } else if (parameter.isArray) {
    result.kind = Kind::Record;
  } else {
    result.element = elementTypeInPtx(parameter);
  }
  return result;
}

}  // namespace

std::optional<ElementType> elementTypeOfCType(std::string_view type) {
  using enum ElementType;
  static const std::map<std::string_view, ElementType> known{{"bool", UInt8},       {"char", Int8},
                                                             {"signed char", Int8}, {"unsigned char", UInt8},
                                                             {"short", Int16},      {"unsigned short", UInt16},
                                                             {"int", Int32},        {"unsigned int", UInt32},
                                                             {"long", Int64},       {"unsigned long", UInt64},
                                                             {"long long", Int64},  {"unsigned long long", UInt64},
                                                             {"__half", Float16},   {"float", Float32},
                                                             {"double", Float64},   {"__nv_bfloat16", BFloat16}};
  const auto found = known.find(withoutQualifiers(trimmed(type.substr(0, type.find('[')))));
  return found != known.end() ? std::optional(found->second) : std::nullopt;
}

std::vector<KernelParameter> describeParameters(const sim::ptx::Function& kernel, std::string_view declaration) {
  std::vector<std::string_view> types = parameterTypes(declaration);
  if (types.size() != kernel.parameters.size()) types.assign(kernel.parameters.size(), {});
  std::vector<KernelParameter> parameters;
  parameters.reserve(types.size());
  for (size_t i = 0; i < types.size(); ++i) parameters.push_back(describe(kernel.parameters[i], types[i]));
  return parameters;
}

size_t parameterListOf(std::string_view declaration) {
  // Read backwards, since the name may hold brackets of its own, as in "(anonymous namespace)::f<(bool)1>".
  int depth = 0;
  for (size_t at = declaration.size(); trimmed(declaration).ends_with(')') && at-- > 0;) {
    if (declaration[at] == ')') ++depth;
    if (declaration[at] == '(' && --depth == 0) return at;
  }
  return notFound;
}

std::string kernelNameOf(std::string_view declaration) {
  const std::string plain = demangle(declaration);
  return plain.substr(0, parameterListOf(plain)).substr(plain.starts_with("void ") ? 5 : 0);
}

std::string kernelStemOf(std::string_view declaration) {
  const std::string name = kernelNameOf(declaration);
  return name.substr(0, name.find('<'));
}

std::string formatSignature(const std::string& name, const Kernel& kernel) {
  const auto types = std::views::transform(kernel.parameters, &KernelParameter::typeName);
  return fmt::format("{}({})", name.ends_with(')') ? name.substr(0, name.find('(')) : name, fmt::join(types, ", "));
}

}  // namespace launchlab::cuda
