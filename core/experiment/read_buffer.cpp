#include "core/experiment/read_buffer.h"

#include <fmt/core.h>

#include <bit>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/experiment/read_init.h"

namespace launchlab::experiment {
namespace {

BufferType readTypeName(const TomlField& field, const std::string& name) {
  static const std::map<std::string, std::string> elsewhere{{"float", "float32"},
                                                            {"f32", "float32"},
                                                            {"fp32", "float32"},
                                                            {"single", "float32"},
                                                            {"double", "float64"},
                                                            {"f64", "float64"},
                                                            {"fp64", "float64"},
                                                            {"half", "float16"},
                                                            {"__half", "float16"},
                                                            {"f16", "float16"},
                                                            {"fp16", "float16"},
                                                            {"bf16", "bfloat16"},
                                                            {"int", "int32"},
                                                            {"i32", "int32"},
                                                            {"unsigned", "uint32"},
                                                            {"unsigned int", "uint32"},
                                                            {"uint", "uint32"},
                                                            {"u32", "uint32"},
                                                            {"char", "int8"},
                                                            {"unsigned char", "uint8"},
                                                            {"uchar", "uint8"},
                                                            {"byte", "uint8"},
                                                            {"short", "int16"},
                                                            {"unsigned short", "uint16"},
                                                            {"long", "int64"},
                                                            {"long long", "int64"},
                                                            {"size_t", "uint64"},
                                                            {"unsigned long long", "uint64"},
                                                            {"unsigned long", "uint64"},
                                                            {"complex64", "float2"},
                                                            {"complex128", "double2"},
                                                            {"cuComplex", "float2"},
                                                            {"cuFloatComplex", "float2"},
                                                            {"cuDoubleComplex", "double2"}};
  if (const auto type = bufferTypeNamed(name)) return *type;
  if (const auto found = elsewhere.find(name); found != elsewhere.end())
    field.fail(fmt::format("types carry their width: write '{}' for '{}'.", found->second, found->first));
  field.fail(fmt::format(
      R"('{}' is not one of {}, bool, a vector such as float4, or a struct such as {{ x = "float32", id = "int32" }}.{})",
      name, joined(elementTypeNames(), ", "), didYouMean(name, bufferTypeNames())));
}

uint64_t readExtent(const TomlField& field, std::optional<int64_t> extent) {
  if (extent.value_or(0) < 1) field.fail(R"(an array's length is a positive number, as in "float32[3]".)");
  return extent.value_or(0);
}

Member readMember(const std::string& name, const TomlField& field) {
  if (field.node().is_table()) return {name, readType(field)};
  if (const std::vector<TomlField> items = field.items(); items.size() > 1) {
    Member member{name, readType(items[0])};
    for (size_t i = 1; i < items.size(); ++i)
      member.extents.push_back(readExtent(items[i], items[i].node().value_exact<int64_t>()));
    return member;
  }
  const std::string text = field.text();
  const std::vector<std::string_view> parts = split(text, '[');
  Member member{name, readTypeName(field, std::string(trimmed(parts[0])))};
  for (size_t i = 1; i < parts.size(); ++i) {
    const std::string_view part = trimmed(parts[i]);
    member.extents.push_back(readExtent(
        field, part.ends_with(']') ? parseNumber<int64_t>(trimmed(part.substr(0, part.size() - 1))) : std::nullopt));
  }
  return member;
}

Expect readExpect(const TomlField& field, const BufferType& type) {
  const std::string text = field.node().value_or(std::string());
  if (text == "baseline") return {.kind = Expect::Kind::Baseline, .mayStayUnwritten = true};
  if (text.starts_with("reference:")) return {Expect::Kind::Reference, text.substr(text.find(':') + 1)};
  Expect expect{.kind = Expect::Kind::Values,
                .values = readInit(field, type, {"baseline", "reference:NAME", "zeros", "iota"})};
  if (expect.values.kind == Init::Kind::File) {
    expect.kind = Expect::Kind::File;
    expect.source = expect.values.source;
  }
  return expect;
}

double readTolerance(const std::optional<TomlField>& field) {
  if (!field) return 0;
  const auto value = static_cast<double>(numberOf(field->number()));
  if (!(value >= 0)) field->fail("a tolerance cannot be negative or NaN.");
  return value;
}

}  // namespace

BufferType readType(const TomlField& field) {
  if (!field.node().is_table()) return readTypeName(field, field.text());
  std::vector<Member> members;
  uint32_t alignment = 0;
  for (const auto& [name, member] : field.entries()) {
    if (name != "alignas") {
      members.push_back(readMember(name, member));
      continue;
    }
    alignment = member.node().value_or(0U);
    if (!std::has_single_bit(alignment) || alignment > 4096) member.fail("expected a power of two, up to 4096.");
  }
  try {
    return structOf(members, alignment);
  } catch (const InputError& error) {
    field.fail(error.what());
  }
}

SymbolPlan readSymbol(const TomlField& field, const NamedFormulas& params) {
  SymbolPlan symbol{field.place()};
  const bool isTyped = field.node().is_table() && (field.find("type") || field.find("init"));
  if (isTyped) field.allowOnly({"type", "init"});
  if (isTyped && field.find("type")) symbol.type = readType(field.require("type"));
  const TomlField init = isTyped ? field.require("init") : field;
  const std::string text = init.node().value_or(std::string());
  std::error_code ignored;
  if (findFormula(params, text) != nullptr && !std::filesystem::exists(init.path(), ignored))
    symbol.init = {Init::Kind::Each, text};
  else
    symbol.init = readInit(init, symbol.type, initKeywords());
  return symbol;
}

BufferSpec readBuffer(const std::string& name, const TomlField& table) {
  table.allowOnly({"type", "shape", "init", "expect", "rtol", "atol", "host", "host_bytes", "copy_bytes", "pointer",
                   "zero_first", "may_stay_unwritten"});
  BufferSpec spec{{.name = name, .place = table.place()}};
  BufferPlan& buffer = spec.fixed;
  buffer.type = readType(table.require("type"));
  for (const TomlField& extent : table.require("shape").items()) spec.shape.push_back(extent.formula());
  if (const auto init = table.find("init")) buffer.init = readInit(*init, buffer.type, initKeywords());
  if (const auto expect = table.find("expect")) buffer.expect = readExpect(*expect, buffer.type);
  buffer.expect.rtol = readTolerance(table.find("rtol"));
  const std::optional<TomlField> atol = table.find("atol");
  buffer.expect.atolFollowsData = atol && atol->node().value_or(std::string()) == "auto";
  if (!buffer.expect.atolFollowsData) buffer.expect.atol = readTolerance(atol);
  if (const auto host = table.find("host"))
    buffer.host = static_cast<HostMemory>(host->oneOf({"heap", "pinned", "stack"}));
  if (const auto bytes = table.find("host_bytes")) spec.hostBytes = bytes->formula();
  if (const auto bytes = table.find("copy_bytes")) spec.copyBytes = bytes->formula();
  if (const auto pointer = table.find("pointer")) {
    buffer.hostArrayAsPointer = pointer->oneOf({"device", "host-array", "host"}) == 1;
    buffer.neverOnDevice = pointer->text() == "host";
  }
  if (const auto partial = table.find("may_stay_unwritten")) buffer.expect.mayStayUnwritten = partial->flag();
  if (const auto zeroFirst = table.find("zero_first")) buffer.zeroFirst = zeroFirst->flag();
  return spec;
}

}  // namespace launchlab::experiment
