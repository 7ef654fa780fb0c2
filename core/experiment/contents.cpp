#include "core/experiment/contents.h"

#include <fmt/core.h>

#include <cmath>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/experiment/data/fill.h"

namespace launchlab::experiment {
namespace {

using Kind = Init::Kind;

/// "random" alone, where the fields' types differ or were not yet known.
bool hasUsualRange(const Init& init) { return numberOf(init.low) == numberOf(init.high); }

}  // namespace

std::optional<int64_t> wholeNumber(const Scalar& value) {
  if (const auto* integer = std::get_if<int64_t>(&value)) return *integer;
  const double real = std::get<double>(value);
  if (real != std::trunc(real) || std::abs(real) > 0x1p53) return std::nullopt;
  return static_cast<int64_t>(real);
}

int64_t usualRandomEnd(const Field& field) {
  if (field.isBool) return 2;
  return isFloat(field.type) ? 1 : 100;
}

BufferType memberOf(const BufferType& type, const std::string& name) {
  if (type.isNumber()) throw InputError(fmt::format("{} has no fields.", type.name));
  BufferType member = type;
  const std::string path = "." + name;
  std::erase_if(member.fields, [&](const Field& field) {
    return field.name != path && !field.name.starts_with(path + ".") && !field.name.starts_with(path + "[");
  });
  if (!member.fields.empty()) return member;
  std::vector<std::string> names;
  for (const Field& field : type.fields)
    if (std::string top = field.name.substr(1, field.name.find_first_of(".[", 1) - 1);
        names.empty() || names.back() != top)
      names.push_back(std::move(top));
  throw InputError(
      fmt::format("there is no field '{}' among {}.{}", name, joined(names, ", "), didYouMean(name, names)));
}

void requireFit(const Init& init, const BufferType& type) {
  for (size_t i = 0; i < init.values.size(); ++i)
    if (const Field& field = type.fields[i % type.fields.size()]; !fits(numberOf(init.values[i]), field))
      throw InputError(fmt::format("number {} of the list is {}, which {} cannot hold.", i + 1,
                                   formatScalar(init.values[i]), describeField(field)));
  for (const Field& field : type.fields) {
    if (init.kind == Kind::Constant && !fits(numberOf(init.low), field))
      throw InputError(fmt::format("{} cannot hold {}.", describeField(field), formatScalar(init.low)));
    if (init.kind != Kind::Random || hasUsualRange(init)) continue;
    if (!fits(numberOf(init.low), field) || !fits(numberOf(init.high) - (isFloat(field.type) ? 0 : 1), field))
      throw InputError(fmt::format("{} cannot hold this range.", describeField(field)));
  }
}

void requireCount(const Init& init, const BufferType& type, const Shape& shape) {
  for (const Init& part : init.fields) requireCount(part, memberOf(type, part.field), shape);
  const uint64_t needed = saturatingMultiply(elementCount(shape), type.fields.size());
  if (init.kind == Kind::List && init.values.size() != needed)
    throw InputError(fmt::format("the list{} has {}, but the shape {} needs {}{}.",
                                 init.field.empty() ? "" : " for " + init.field, counted(init.values.size(), "number"),
                                 formatShape(shape), withCommas(needed),
                                 type.fields.size() == 1 ? "" : fmt::format(", {} an element", type.fields.size())));
}

std::vector<const Init*> partsOf(const Init& init) {
  if (init.kind != Kind::Fields) return {&init};
  std::vector<const Init*> parts;
  for (const Init& field : init.fields)
    for (const Init* part : partsOf(field)) parts.push_back(part);
  return parts;
}

std::vector<std::string> parametersOf(const Init& init) {
  std::vector<std::string> names;
  for (const Init* part : partsOf(init))
    if (part->kind == Kind::Each)
      for (std::string& name : Expression(part->source).names())
        if (name != "i") names.push_back(std::move(name));
  return names;
}

void fillArray(Array& array, const Init& init, const std::string& name, const Expression::Lookup& parameter) {
  requireFit(init, array.type());
  requireCount(init, array.type(), array.shape());
  if (init.kind == Kind::Iota) fillIota(array);
  if (init.kind == Kind::Constant) fillConstant(array, numberOf(init.low));
  if (init.kind == Kind::Each) fillEach(array, Expression(init.source).asFunctionOf("i", parameter), init.scale);
  if (init.kind == Kind::Random && hasUsualRange(init))
    fillRandom(array, 0, usualRandomEnd, init.seed, name);
  else if (init.kind == Kind::Random)
    fillRandom(array, numberOf(init.low), numberOf(init.high), init.seed, name);
  for (size_t i = 0; i < init.values.size(); ++i) array.set(i, numberOf(init.values[i]));
}

}  // namespace launchlab::experiment
