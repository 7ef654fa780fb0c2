#include "core/experiment/data/buffer_type.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/base/arithmetic.h"
#include "core/base/error.h"
#include "core/experiment/data/array.h"

namespace launchlab::experiment {
namespace {

constexpr uint64_t mostFields = 1 << 16;

BufferType vectorOf(std::string name, ElementType number, uint32_t length) {
  BufferType type(number);
  const uint32_t width = type.bytes;
  type.name = std::move(name);
  type.bytes = width * length;
  type.alignment = length == 3 ? width : std::min(type.bytes, 16U);
  type.fields.clear();
  for (uint32_t i = 0; i < length; ++i) type.fields.push_back({{'.', "xyzw"[i]}, number, i * width});
  return type;
}

std::vector<BufferType> makeNamedTypes() {
  using enum ElementType;
  constexpr std::array<std::pair<std::string_view, ElementType>, 12> stems{{{"char", Int8},
                                                                            {"uchar", UInt8},
                                                                            {"short", Int16},
                                                                            {"ushort", UInt16},
                                                                            {"int", Int32},
                                                                            {"uint", UInt32},
                                                                            {"long", Int64},
                                                                            {"ulong", UInt64},
                                                                            {"longlong", Int64},
                                                                            {"ulonglong", UInt64},
                                                                            {"float", Float32},
                                                                            {"double", Float64}}};
  std::vector<BufferType> types;
  for (const std::string& name : elementTypeNames()) types.emplace_back(*elementTypeNamed(name));
  BufferType& flag = types.emplace_back(UInt8);
  flag.name = "bool";
  flag.fields[0].isBool = true;
  for (const auto& [stem, number] : stems)
    for (uint32_t length = 1; length <= 4; ++length)
      types.push_back(vectorOf(fmt::format("{}{}", stem, length), number, length));
  for (const auto& [stem, number] : stems) {
    if (sizeOf(number) != 8) continue;
    types.push_back(vectorOf(fmt::format("{}4_16a", stem), number, 4));
    types.emplace_back(vectorOf(fmt::format("{}4_32a", stem), number, 4)).alignment = 32;
  }
  types.push_back(vectorOf("half2", Float16, 2));
  types.push_back(vectorOf("bfloat162", BFloat16, 2));
  types.push_back(vectorOf("dim3", UInt32, 3));
  return types;
}

const std::vector<BufferType>& namedTypes() {
  static const std::vector<BufferType> types = makeNamedTypes();
  return types;
}

std::string writtenForm(const Member& member) {
  std::string extents;
  for (const uint64_t extent : member.extents) extents += fmt::format("[{}]", extent);
  if (member.type.isStruct() && !extents.empty())
    return fmt::format("{} = [{}, {}]", member.name, member.type.name, fmt::join(member.extents, ", "));
  if (member.type.isStruct()) return fmt::format("{} = {}", member.name, member.type.name);
  return fmt::format("{} = \"{}{}\"", member.name, member.type.name, extents);
}

}  // namespace

BufferType::BufferType(ElementType number)
    : name(nameOf(number)), bytes(sizeOf(number)), alignment(bytes), fields{{.type = number}} {}

bool BufferType::isUniform() const {
  return fields.size() * sizeOf(number()) == bytes &&
         std::ranges::all_of(fields, [&](const Field& field) { return field.type == number(); });
}

const std::vector<std::string>& bufferTypeNames() {
  static const std::vector<std::string> names = [] {
    std::vector<std::string> all;
    for (const BufferType& type : namedTypes()) all.push_back(type.name);
    return all;
  }();
  return names;
}

std::optional<BufferType> bufferTypeNamed(std::string_view name) {
  for (const std::string_view prefix : {"__", "nv_"})  // __half2, __nv_bfloat162
    if (name.starts_with(prefix)) name.remove_prefix(prefix.size());
  for (const BufferType& type : namedTypes())
    if (type.name == name) return type;
  return std::nullopt;
}

BufferType structOf(const std::vector<Member>& members, uint32_t alignment) {
  BufferType type;
  type.fields.clear();
  type.alignment = std::max(alignment, 1U);
  uint64_t end = 0;
  std::vector<std::string> written;
  for (const Member& member : members) {
    const uint64_t count = elementCount(member.extents);
    if (saturatingAdd(type.fields.size(), saturatingMultiply(count, member.type.fields.size())) > mostFields)
      throw InputError(fmt::format("a struct can hold at most {} numbers.", mostFields));
    end = roundUp(end, member.type.alignment);
    for (uint64_t i = 0; i < count; ++i, end += member.type.bytes) {
      const std::string path = "." + member.name + (member.extents.empty() ? "" : formatIndex(member.extents, i));
      for (const Field& field : member.type.fields)
        type.fields.push_back({path + field.name, field.type, static_cast<uint32_t>(end + field.offset), field.isBool});
    }
    type.alignment = std::max(type.alignment, member.type.alignment);
    written.push_back(writtenForm(member));
  }
  if (type.fields.empty()) throw InputError("a struct needs at least one field.");
  if (alignment != 0) written.push_back(fmt::format("alignas = {}", alignment));
  type.bytes = roundUp(end, type.alignment);
  type.name = fmt::format("{{ {} }}", fmt::join(written, ", "));
  return type;
}

}  // namespace launchlab::experiment
