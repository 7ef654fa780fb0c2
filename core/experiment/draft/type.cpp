#include "core/experiment/draft/type.h"

#include <algorithm>
#include <map>

#include "core/base/arithmetic.h"

namespace launchlab::experiment::draft {
namespace {

using Table = std::map<std::string, TypePointer>;

TypePointer vectorOf(const std::string& name, const TypePointer& lane, int lanes, const std::string& element) {
  std::vector<Field> fields(lanes);
  for (int i = 0; i < lanes; ++i) fields[i] = {std::string(1, "xyzw"[i]), lane};
  Type type = *recordOf(name, std::move(fields), lanes == 3 ? 1 : std::min<int64_t>(16, lanes * lane->alignment));
  type.element = element;
  return std::make_shared<Type>(std::move(type));
}

Table makeTable() {
  Table table;
  const auto add = [&](const std::string& name, const std::string& element, int64_t bytes, const std::string& vector,
                       std::initializer_list<const char*> aliases) {
    const Type::Kind kind = element.find("float") != std::string::npos ? Type::Kind::Real : Type::Kind::Integer;
    table[name] = std::make_shared<Type>(Type{kind, name, element, bytes, bytes, nullptr, element[0] == 'u'});
    for (const char* alias : aliases) table[alias] = table[name];
    for (int lanes = 1; lanes <= 4 && !vector.empty(); ++lanes) {
      const std::string vectorName = vector + std::to_string(lanes);
      table[vectorName] = vectorOf(vectorName, table[name], lanes, lanes == 1 ? element : vectorName);
    }
  };
  add("bool", "uint8", 1, "", {});
  add("char", "int8", 1, "char", {});
  add("signed char", "int8", 1, "", {"int8_t"});
  add("unsigned char", "uint8", 1, "uchar", {"uint8_t", "uchar", "u_char", "byte", "BYTE"});
  add("short", "int16", 2, "short", {"int16_t"});
  add("unsigned short", "uint16", 2, "ushort", {"uint16_t", "ushort"});
  add("int", "int32", 4, "int", {"int32_t"});
  add("unsigned int", "uint32", 4, "uint", {"uint32_t", "uint"});
  add("long", "int64", 8, "long", {"int64_t", "ssize_t", "ptrdiff_t", "intptr_t", "clock_t", "time_t"});
  add("unsigned long", "uint64", 8, "ulong", {"uint64_t", "size_t", "ulong", "uintptr_t"});
  add("long long", "int64", 8, "longlong", {"__int64"});
  add("unsigned long long", "uint64", 8, "ulonglong", {});
  add("float", "float32", 4, "float", {});
  add("double", "float64", 8, "double", {});
  add("__half", "float16", 2, "", {"half"});
  add("__nv_bfloat16", "bfloat16", 2, "", {"nv_bfloat16"});
  table["half2"] = table["__half2"] = vectorOf("__half2", table["half"], 2, "half2");
  table["nv_bfloat162"] = table["__nv_bfloat162"] = vectorOf("__nv_bfloat162", table["nv_bfloat16"], 2, "bfloat162");
  table["cuComplex"] = table["cuFloatComplex"] = table["cufftComplex"] = table["float2"];
  table["cuDoubleComplex"] = table["cufftDoubleComplex"] = table["double2"];
  table["dim3"] = vectorOf("dim3", table["uint"], 3, "uint3");
  table["void"] = std::make_shared<Type>(Type{Type::Kind::Unknown, "void", "uint8", 1, 1});
  // A generator's state and a tensor map are only ever room for something else to fill.
  const auto room = [&](const char* name, int64_t words, int64_t alignment) {
    return table[name] = recordOf(name, {{"state", arrayOf(table["uint64_t"], words)}}, alignment);
  };
  table["curandState_t"] = table["curandStateXORWOW_t"] = room("curandState", 6, 8);
  room("curandStatePhilox4_32_10_t", 8, 8);
  room("CUtensorMap", 16, 64);
  const TypePointer value = recordOf("val", {{"clusterDim", table["uint3"]}, {"cooperative", table["int"]}});
  const TypePointer attribute = recordOf("cudaLaunchAttribute", {{"id", table["int"]}, {"val", value}});
  const std::vector<Field> config{
      {"gridDim", table["dim3"]},           {"blockDim", table["dim3"]},     {"dynamicSmemBytes", table["size_t"]},
      {"stream", pointerTo(table["void"])}, {"attrs", pointerTo(attribute)}, {"numAttrs", table["uint"]}};
  for (const TypePointer& type : {attribute, recordOf("cudaLaunchConfig_t", config)}) table[type->name] = type;
  return table;
}

}  // namespace

const Field* Type::findField(const std::string& wanted) const {
  const auto found = std::ranges::find_if(fields, [&](const Field& f) { return f.name == wanted; });
  return found == fields.end() ? nullptr : &*found;
}

TypePointer builtInType(const std::string& name) {
  static const Table table = makeTable();
  return table.contains(name) ? table.at(name) : nullptr;
}

TypePointer unknownType(std::string name) {
  // Every Value starts with it, so it is not counted.
  static const Type plain;
  static const TypePointer nameless(TypePointer(), &plain);
  return name.empty() ? nameless : std::make_shared<Type>(Type{Type::Kind::Unknown, std::move(name), "float32", 4, 4});
}

TypePointer pointerTo(const TypePointer& inner) {
  return std::make_shared<Type>(Type{.kind = Type::Kind::Pointer, .name = inner->name + "*", .inner = inner});
}

TypePointer arrayOf(const TypePointer& inner, const Term& count) {
  // No real array comes near this, and sums of offsets then cannot overflow.
  constexpr int64_t largest = int64_t{1} << 48;
  const bool isSane = count.value() >= 0 && count.value() <= largest / std::max<int64_t>(inner->bytes.value(), 1);
  const Term bytes = isSane ? count * inner->bytes : largest;
  return std::make_shared<Type>(Type{Type::Kind::Array, inner->name + "[]", "", bytes, inner->alignment, inner});
}

TypePointer recordOf(std::string name, std::vector<Field> fields, int64_t leastAlignment) {
  constexpr uint64_t largest = uint64_t{1} << 48;
  Type type{Type::Kind::Record, std::move(name), ""};
  type.alignment = std::clamp<int64_t>(leastAlignment, 1, 4096);
  uint64_t end = 0;
  for (Field& field : fields) {
    field.offset = static_cast<int64_t>(roundUp(end, field.type->alignment));
    end = std::min<uint64_t>(field.offset + field.type->bytes.value(), largest);
    type.alignment = std::max(type.alignment, field.type->alignment);
  }
  type.bytes = static_cast<int64_t>(roundUp(std::max<uint64_t>(end, 1), type.alignment));
  // An empty struct takes a byte, and has no leaves to multiply.
  std::erase_if(fields, [](const Field& field) { return leavesOf(field.type).empty(); });
  type.fields = std::move(fields);
  return std::make_shared<Type>(std::move(type));
}

std::vector<Field> leavesOf(const TypePointer& type) {
  constexpr size_t mostLeaves = 4096;
  if (!type->isRecord() && !type->isArray()) return {{"", type}};
  std::vector<Field> leaves;
  for (const Field& field : type->fields)
    for (const Field& leaf : leaves.size() < mostLeaves ? leavesOf(field.type) : std::vector<Field>())
      leaves.push_back(
          {field.name + (leaf.name.empty() ? "" : "_") + leaf.name, leaf.type, field.offset + leaf.offset});
  const std::vector<Field> inner = type->isArray() ? leavesOf(type->inner) : std::vector<Field>();
  for (Term at = 0; !inner.empty() && at < type->bytes && leaves.size() < mostLeaves;
       at = at + type->inner->bytes.value())
    for (const Field& leaf : inner) leaves.push_back({leaf.name, leaf.type, at.value() + leaf.offset});
  return leaves;
}

}  // namespace launchlab::experiment::draft
