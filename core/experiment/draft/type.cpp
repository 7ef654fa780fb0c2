#include "core/experiment/draft/type.h"

#include <algorithm>
#include <map>

#include "core/base/arithmetic.h"

namespace launchlab::experiment::draft {
namespace {

using Table = std::map<std::string, TypePointer>;

TypePointer vectorOf(const std::string& name, const TypePointer& lane, int lanes, const std::string& element) {
  std::vector<Field> fields;
  fields.reserve(lanes);
  for (int i = 0; i < lanes; ++i) fields.push_back({std::string(1, "xyzw"[i]), lane});
  Type type = *recordOf(name, std::move(fields), lanes == 3 ? 1 : std::min<int64_t>(16, lanes * lane->alignment));
  type.element = element;
  return std::make_shared<Type>(std::move(type));
}

void addLaunchTypes(Table& table) {
  table["CUtensorMap"] = recordOf("CUtensorMap", {{"opaque", arrayOf(table["uint64_t"], 16)}}, 64);
  const TypePointer value =
      recordOf("cudaLaunchAttributeValue", {{"clusterDim", table["uint3"]}, {"cooperative", table["int"]}}, 8);
  table["cudaLaunchAttribute"] = recordOf("cudaLaunchAttribute", {{"id", table["int"]}, {"val", value}}, 8);
  table["cudaLaunchConfig_t"] = recordOf("cudaLaunchConfig_t",
                                         {{"gridDim", table["dim3"]},
                                          {"blockDim", table["dim3"]},
                                          {"dynamicSmemBytes", table["size_t"]},
                                          {"stream", pointerTo(table["void"])},
                                          {"attrs", pointerTo(table["cudaLaunchAttribute"])},
                                          {"numAttrs", table["uint"]}},
                                         8);
}

Table makeTable() {
  Table table;
  const auto add = [&](const std::string& name, const std::string& element, int64_t bytes, const std::string& vector,
                       std::initializer_list<const char*> aliases) {
    const bool isReal = element.find("float") != std::string::npos;
    table[name] = std::make_shared<Type>(
        Type{isReal ? Type::Kind::Real : Type::Kind::Integer, name, element, bytes, bytes, element[0] == 'u'});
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
  table["nv_bfloat162"] = table["__nv_bfloat162"] = vectorOf("__nv_bfloat162", table["nv_bfloat16"], 2, "");
  table["cuComplex"] = table["cuFloatComplex"] = table["cufftComplex"] = table["float2"];
  table["cuDoubleComplex"] = table["cufftDoubleComplex"] = table["double2"];
  table["dim3"] = vectorOf("dim3", table["uint"], 3, "uint3");
  table["void"] = std::make_shared<Type>(Type{.name = "void", .bytes = 1, .alignment = 1});
  // A generator's state is only ever room for a kernel to fill.
  const auto state = [&](const char* name, int64_t words) {
    return recordOf(name, {{"state", arrayOf(table["uint"], words)}}, 8);
  };
  table["curandState"] = table["curandState_t"] = table["curandStateXORWOW_t"] = state("curandState", 12);
  table["curandStatePhilox4_32_10_t"] = state("curandStatePhilox4_32_10_t", 16);
  addLaunchTypes(table);
  return table;
}

void addLeaves(const Field& field, std::vector<Field>& leaves) {
  constexpr size_t mostLeaves = 4096;
  const Type& type = *field.type;
  if (leaves.size() >= mostLeaves) return;
  if (type.kind == Type::Kind::Record) {
    for (const Field& member : type.fields)
      addLeaves({(field.name.empty() ? "" : field.name + "_") + member.name, member.type, field.offset + member.offset},
                leaves);
  } else if (type.kind == Type::Kind::Array) {
    const int64_t step = std::max<int64_t>(type.inner->bytes.value(), 1);
    for (int64_t i = 0; i < std::min<int64_t>(type.bytes.value() / step, mostLeaves) && leaves.size() < mostLeaves; ++i)
      addLeaves({field.name, type.inner, field.offset + (i * step)}, leaves);
  } else {
    leaves.push_back(field);
  }
}

}  // namespace

const Field* Type::findField(const std::string& wanted) const {
  const auto found = std::ranges::find_if(fields, [&](const Field& f) { return f.name == wanted; });
  return found == fields.end() ? nullptr : &*found;
}

TypePointer builtInType(const std::string& name) {
  static const Table table = makeTable();
  const auto found = table.find(name);
  return found == table.end() ? nullptr : found->second;
}

TypePointer unknownType(std::string name) {
  static const TypePointer nameless = std::make_shared<Type>();
  return name.empty() ? nameless : std::make_shared<Type>(Type{.name = std::move(name)});
}

TypePointer pointerTo(TypePointer inner) {
  return std::make_shared<Type>(
      Type{.kind = Type::Kind::Pointer, .name = inner->name + "*", .inner = std::move(inner)});
}

TypePointer arrayOf(TypePointer inner, const Term& count) {
  // No real array comes near this, and sums of offsets then cannot overflow.
  constexpr int64_t largest = int64_t{1} << 48;
  const bool isSane = count.value() >= 0 && count.value() <= largest / std::max<int64_t>(inner->bytes.value(), 1);
  return std::make_shared<Type>(Type{.kind = Type::Kind::Array,
                                     .name = inner->name + "[]",
                                     .bytes = isSane ? count * inner->bytes : Term(largest),
                                     .alignment = inner->alignment,
                                     .inner = std::move(inner)});
}

TypePointer recordOf(std::string name, std::vector<Field> fields, int64_t leastAlignment) {
  constexpr uint64_t largest = uint64_t{1} << 48;
  Type type{.kind = Type::Kind::Record, .name = std::move(name)};
  type.alignment = std::clamp<int64_t>(leastAlignment, 1, 4096);
  uint64_t end = 0;
  for (Field& field : fields) {
    field.offset = static_cast<int64_t>(roundUp(end, field.type->alignment));
    end = std::min<uint64_t>(field.offset + field.type->bytes.value(), largest);
    type.alignment = std::max(type.alignment, field.type->alignment);
  }
  type.bytes = static_cast<int64_t>(roundUp(std::max<uint64_t>(end, 1), type.alignment));
  // An empty struct takes a byte, and has no leaves to multiply.
  std::erase_if(fields, [](const Field& field) {
    const TypePointer element = innermost(field.type);
    return field.type->bytes.value() == 0 || (element->kind == Type::Kind::Record && element->fields.empty());
  });
  type.fields = std::move(fields);
  return std::make_shared<Type>(std::move(type));
}

TypePointer innermost(TypePointer type) {
  while (type->kind == Type::Kind::Array) type = type->inner;
  return type;
}

std::vector<Field> leavesOf(const TypePointer& type) {
  std::vector<Field> leaves;
  const TypePointer element = innermost(type);
  if (element->kind != Type::Kind::Record || !element->fields.empty()) addLeaves({"", type}, leaves);
  return leaves;
}

}  // namespace launchlab::experiment::draft
