#include "core/experiment/read_buffer.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <set>

#include "core/base/text.h"
#include "core/experiment/contents.h"

namespace launchlab::experiment {
namespace {

using Kind = Init::Kind;

Scalar readValue(const TomlField& field) {
  return field.node().is_boolean() ? Scalar(int64_t{field.flag()}) : field.number();
}

int64_t readInteger(const TomlField& field) {
  if (!field.node().is_integer()) field.fail("expected an integer.");
  return std::get<int64_t>(field.number());
}

void readList(const TomlField& field, std::vector<Scalar>& values) {
  for (const TomlField& item : field.items()) {
    if (item.node().is_array())
      readList(item, values);
    else
      values.push_back(readValue(item));
  }
}

Init readRandom(const TomlField& table) {
  table.allowOnly({"random", "seed"});
  const TomlField range = table.require("random");
  const std::vector<TomlField> ends = range.items();
  if (ends.size() != 2) range.fail("expected [low, high].");
  Init init{.kind = Kind::Random, .low = ends[0].number(), .high = ends[1].number()};
  const Number width = numberOf(init.high) - numberOf(init.low);
  if (!(width > 0) || !std::isfinite(width)) range.fail("low must be less than high, and both finite.");
  if (const auto seed = table.find("seed")) init.seed = readInteger(*seed);
  return init;
}

Init readEach(const TomlField& table) {
  table.allowOnly({"each", "scale"});
  const TomlField each = table.require("each");
  const Formula formula = each.formula();
  if (formula.literal && !std::holds_alternative<int64_t>(*formula.literal))
    each.fail("expected an integer expression of i. 'scale' multiplies it by a float.");
  Init init{Kind::Each, formula.text()};
  if (const auto scale = table.find("scale")) {
    init.scale = static_cast<double>(numberOf(scale->number()));
    if (!std::isfinite(*init.scale)) scale->fail("it must be finite.");
  }
  return init;
}

Init readFileTable(const TomlField& table) {
  table.allowOnly({"file", "decimal", "separator", "skip", "column", "transpose", "array", "stored", "byte_order"});
  Init init{Kind::File, table.require("file").path()};
  FileOptions& options = init.file;
  if (const auto field = table.find("decimal")) options.decimal = field->oneOf({".", ","}) == 0 ? "." : ",";
  if (const auto field = table.find("separator")) {
    options.separator = field->text() == "\\t" || field->text() == "tab" ? "\t" : field->text();
    if (options.separator.size() != 1) field->fail(R"(expected one character, such as ",", ";", "\t" or " ".)");
  }
  if (const auto field = table.find("skip")) {
    if (readInteger(*field) < 0) field->fail("it cannot be negative.");
    options.skip = readInteger(*field);
  }
  for (const TomlField& item : table.itemsOf("column"))
    options.columns.push_back(item.node().is_string() ? item.text() : std::to_string(readInteger(item)));
  if (const auto field = table.find("transpose")) options.transpose = field->flag();
  if (const auto field = table.find("array")) options.array = field->text();
  if (const auto field = table.find("stored"))
    options.stored = static_cast<ElementType>(field->oneOf(elementTypeNames()));
  if (const auto field = table.find("byte_order")) options.bigEndian = field->oneOf({"little", "big"}) == 1;
  return init;
}

/// Reads any form of `init`, and checks it against the type where that is known. `keywords` are the words that the
/// key also takes, for a complaint to list.
Init readInit(const TomlField& field, const std::optional<BufferType>& type, const std::vector<std::string>& keywords);

Init readFields(const TomlField& table, const std::optional<BufferType>& type) {
  table.allowOnly({"fields"});
  Init init{Kind::Fields};
  for (const auto& [name, field] : table.require("fields").entries()) {
    std::optional<BufferType> part;
    if (type) part = withPlace(field.place(), [&] { return memberOf(*type, name); });
    Init& member = init.fields.emplace_back(readInit(field, part, {"zeros", "iota", "random"}));
    member.field = name;
  }
  return init;
}

Init readTable(const TomlField& table, const std::optional<BufferType>& type) {
  if (table.find("random")) return readRandom(table);
  if (table.find("each")) return readEach(table);
  if (table.find("file")) return readFileTable(table);
  if (table.find("fields")) return readFields(table, type);
  const std::vector<std::string> forms{"random", "each", "file", "fields"};
  std::string hint;
  for (const auto& [key, field] : table.entries())
    if (hint.empty()) hint = didYouMean(key, forms);
  table.fail(fmt::format("a table here needs one of the keys {}.{}", joined(forms, ", "), hint));
}

Init readWord(const TomlField& field, const std::optional<BufferType>& type, const std::vector<std::string>& keywords) {
  const std::string text = field.text();
  const auto is = [&](const std::string& word) {
    return text == word && std::count(keywords.begin(), keywords.end(), word) != 0;
  };
  if (is("zeros")) return {Kind::Zeros};
  if (is("iota")) return {Kind::Iota};
  if (is("none")) return {Kind::None};
  if (is("previous")) return {Kind::Previous};
  if (is("random"))
    return {.kind = Kind::Random, .high = type && type->isUniform() ? usualRandomEnd(type->fields.front()) : 0};
  if (text.starts_with("generator:") && keywords.back() == "generator:NAME")
    return {Kind::Generator, text.substr(text.find(':') + 1)};
  std::error_code ignored;
  if (!text.empty() && std::filesystem::exists(field.path(), ignored)) return {Kind::File, field.path()};
  if (parseNumber<double>(text)) field.fail(fmt::format("write the number {} without quotes.", text));
  // A word that is neither a keyword nor a file name is more likely a misspelt keyword.
  if (!contains(text, ".") || text.ends_with('.'))
    field.fail(fmt::format("'{}' is not a data file, nor one of {}.{}", text, joined(keywords, ", "),
                           text == "ones" ? " Write the number 1." : didYouMean(text, keywords)));
  return {Kind::File, field.path()};
}

/// The words that `init` takes.
const std::vector<std::string>& initKeywords() {
  static const std::vector<std::string> words{"zeros", "iota", "random", "none", "previous", "generator:NAME"};
  return words;
}

Init readInit(const TomlField& field, const std::optional<BufferType>& type, const std::vector<std::string>& keywords) {
  Init init;
  if (field.node().is_table()) {
    init = readTable(field, type);
  } else if (field.node().is_array()) {
    init.kind = Kind::List;
    readList(field, init.values);
  } else if (field.node().is_string()) {
    init = readWord(field, type, keywords);
  } else {
    init = {.kind = Kind::Constant, .low = readValue(field)};
  }
  if (type) withPlace(field.place(), [&] { requireFit(init, *type); });
  return init;
}

BufferType readTypeName(const TomlField& field, const std::string& name) {
  static const std::map<std::string_view, std::set<std::string_view>> namesElsewhere{
      {"float32", {"float", "f32", "fp32", "single"}},
      {"float64", {"double", "f64", "fp64"}},
      {"float16", {"half", "__half", "f16", "fp16"}},
      {"bfloat16", {"bf16"}},
      {"int8", {"char"}},
      {"uint8", {"unsigned char", "uchar", "byte"}},
      {"int16", {"short"}},
      {"uint16", {"unsigned short"}},
      {"int32", {"int", "i32"}},
      {"uint32", {"unsigned", "unsigned int", "uint", "u32"}},
      {"int64", {"long", "long long"}},
      {"uint64", {"size_t", "unsigned long", "unsigned long long"}},
      {"float2", {"complex64", "cuComplex", "cuFloatComplex"}},
      {"double2", {"complex128", "cuDoubleComplex"}}};
  if (const auto type = bufferTypeNamed(name)) return *type;
  for (const auto& [own, others] : namesElsewhere)
    if (others.contains(name)) field.fail(fmt::format("types carry their width: write '{}' for '{}'.", own, name));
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

Links readLinks(const TomlField& table) {
  Links links;
  if (const auto field = table.find("address")) {
    if (readInteger(*field) <= 0) field->fail("expected an address above zero.");
    links.address = readInteger(*field);
  }
  if (const auto field = table.find("holds_pointers")) links.holdsPointers = field->flag();
  return links;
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
  return withPlace(field.place(), [&] { return structOf(members, alignment); });
}

SymbolPlan readSymbol(const TomlField& field, const NamedFormulas& params) {
  SymbolPlan symbol{field.place()};
  const bool isTyped = field.node().is_table() && (field.find("type") || field.find("init"));
  if (isTyped) field.allowOnly({"type", "init", "address", "holds_pointers"});
  if (isTyped) symbol.links = readLinks(field);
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
                   "zero_first", "may_stay_unwritten", "address", "holds_pointers"});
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
  buffer.links = readLinks(table);
  return spec;
}

}  // namespace launchlab::experiment
