#include "core/experiment/data/file_layout.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/arithmetic.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/base/units.h"

namespace launchlab::experiment {
namespace {

Shape withoutOnes(Shape shape) {
  std::erase(shape, 1);
  return shape;
}

/// "Pos_0" and ".pos[0]" are one name.
std::string comparable(std::string_view name) {
  std::string text = lowerCase(name);
  std::erase_if(text, [](char letter) { return isAscii(letter) && !isLetterOrDigit(letter); });
  return text;
}

std::optional<size_t> findName(const std::vector<std::string>& names, std::string_view wanted) {
  auto found = std::find(names.begin(), names.end(), wanted);
  const std::string key = comparable(wanted);
  if (found == names.end() && !key.empty())
    found = std::ranges::find_if(names, [&](const std::string& name) { return comparable(name) == key; });
  return found != names.end() ? std::optional<size_t>(found - names.begin()) : std::nullopt;
}

size_t findColumn(const std::vector<std::string>& names, const std::string& wanted) {
  if (const auto number = parseNumber<size_t>(wanted)) {
    const size_t named = std::ranges::find(names, wanted) - names.begin();
    const bool isPosition = *number >= 1 && *number <= names.size();
    if (named < names.size() && isPosition && named != *number - 1)
      throw InputError(fmt::format(
          "column {0} may be the one that its header names {0}, or number {0} from the left. Leave out the header and "
          "count from 1: the one of that name is {{ file = …, skip = 1, column = {1} }}.",
          wanted, named + 1));
    if (isPosition || named < names.size()) return isPosition ? *number - 1 : named;
    throw InputError(fmt::format("there is no column {}: it has {}, counted from 1.", wanted, names.size()));
  }
  if (const auto found = findName(names, wanted)) return *found;
  if (joined(names, "").empty())
    throw InputError(fmt::format("it has no header to find '{}' in. Give the column's number, from 1.", wanted));
  throw InputError(
      fmt::format("there is no column '{}' among {}.{}", wanted, joined(names, ", "), didYouMean(wanted, names)));
}

}  // namespace

std::optional<Shape> Destination::axes() const {
  std::optional<Shape> all = shape;
  if (all && type.fields.size() > 1) all->push_back(type.fields.size());
  return all;
}

std::optional<uint64_t> Destination::numbers() const {
  if (!shape) return std::nullopt;
  return saturatingMultiply(elementCount(*shape), type.fields.size());
}

Shape Destination::shapeFor(const Shape& stored) const {
  const uint64_t count = elementCount(stored);
  if (shape ? count != numbers() : count % type.fields.size() != 0) throw InputError(countComplaint(stored));
  return shape.value_or(Shape{count / type.fields.size()});
}

std::string Destination::countComplaint(const Shape& stored) const {
  const std::string held = fmt::format("it holds {} {}", counted(elementCount(stored), "value"), formatShape(stored));
  if (!shape) return fmt::format("{}, which is not a whole number of {}.", held, type.name);
  return fmt::format("{}, but the shape {}{} needs {}.", held, formatShape(*shape),
                     type.isNumber() ? "" : " of " + type.name, withCommas(numbers().value_or(0)));
}

void Destination::requireSameAxes(const Shape& stored) const {
  const Shape wanted = axes().value_or(stored);
  Shape a = withoutOnes(stored);
  const Shape b = withoutOnes(wanted);
  if (options.transpose == true) std::reverse(a.begin(), a.end());
  if (options.transpose == false || a == b || !std::is_permutation(a.begin(), a.end(), b.begin(), b.end())) return;
  throw InputError(fmt::format(
      "its shape is {}, but the buffer's is {}: the axes are in another order. {}", formatShape(stored),
      formatShape(wanted),
      options.transpose
          ? "Reversing them does not mend that."
          : "Write { file = …, transpose = true } to reverse them, or false to take the values as they come."));
}

uint64_t fortranPosition(const Shape& shape, uint64_t index) {
  uint64_t position = 0;
  for (size_t axis = shape.size(); axis-- > 0; index /= shape[axis])
    position = (position * shape[axis]) + (index % shape[axis]);
  return position;
}

std::vector<size_t> chooseColumns(const std::vector<std::string>& names, const Destination& destination) {
  std::vector<size_t> columns;
  columns.reserve(names.size());
  for (const std::string& wanted : destination.options.columns) columns.push_back(findColumn(names, wanted));
  const std::vector<Field>& fields = destination.type.fields;
  if (!columns.empty() || fields.size() == 1) return columns;
  std::string missing;
  bool isOutOfOrder = false;
  for (size_t i = 0; i < fields.size(); ++i) {
    const auto found = findName(names, fields[i].name.substr(1));
    if (found) columns.push_back(*found);
    if (!found && missing.empty()) missing = fields[i].name.substr(1);
    isOutOfOrder = isOutOfOrder || found.value_or(i) != i;
  }
  if (missing.empty()) return columns;
  if (isOutOfOrder && names.size() == fields.size())
    throw InputError(fmt::format(
        "its columns are {}: not in the order of the fields, and none is '{}'. List them in the fields' order with "
        "{{ file = …, column = [ … ] }}.",
        joined(names, ", "), missing));
  return {};
}

}  // namespace launchlab::experiment
