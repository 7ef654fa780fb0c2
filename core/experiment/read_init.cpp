#include "core/experiment/read_init.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/base/error.h"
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
  if (const auto field = table.find("column"))
    for (const TomlField& item : field->items())
      options.columns.push_back(item.node().is_string() ? item.text() : std::to_string(readInteger(item)));
  if (const auto field = table.find("transpose")) options.transpose = field->flag();
  if (const auto field = table.find("array")) options.array = field->text();
  if (const auto field = table.find("stored"))
    options.stored = static_cast<ElementType>(field->oneOf(elementTypeNames()));
  if (const auto field = table.find("byte_order")) options.bigEndian = field->oneOf({"little", "big"}) == 1;
  return init;
}

Init readFields(const TomlField& table, const std::optional<BufferType>& type) {
  table.allowOnly({"fields"});
  Init init{Kind::Fields};
  for (const auto& [name, field] : table.require("fields").entries()) {
    std::optional<BufferType> part;
    try {
      if (type) part = memberOf(*type, name);
    } catch (const InputError& error) {
      field.fail(error.what());
    }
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

}  // namespace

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
  try {
    if (type) requireFit(init, *type);
  } catch (const InputError& error) {
    field.fail(error.what());
  }
  return init;
}

}  // namespace launchlab::experiment
