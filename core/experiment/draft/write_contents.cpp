#include "core/experiment/draft/write_contents.h"

#include <fmt/core.h>

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "core/base/text.h"
#include "core/experiment/edit.h"

namespace launchlab::experiment::draft {
namespace {

constexpr int64_t longestList = 4096;
constexpr size_t mostExceptions = 12;

/// Pointers and types that were not found are so many bits.
TypePointer asNumber(const TypePointer& leaf) {
  if (leaf->isNumber()) return leaf;
  return builtInType(leaf->kind == Type::Kind::Unknown ? (leaf->bytes.value() == 1 ? "uchar" : "float") : "size_t");
}

double within(double number, const Type& type) {
  const int bits = static_cast<int>(std::min<int64_t>(type.bytes.value() * 8, 53));
  double high = std::ldexp(1.0, type.isUnsigned ? bits : bits - 1) - 1;
  if (type.kind == Type::Kind::Real) high = type.element == "float16" ? 65504 : (bits > 32 ? DBL_MAX : FLT_MAX);
  if (type.name == "bool") high = 1;
  const double low = type.kind == Type::Kind::Real ? -high : -high - 1;
  return std::isnan(number) ? 0 : std::clamp(number, type.isUnsigned ? 0 : low, high);
}

class ContentsWriter {
 public:
  ContentsWriter(const TypePointer& element, int64_t count, const Speller& spell)
      : m_element(element), m_leaves(leavesOf(element)), m_count(count), m_spell(spell) {
    if (m_leaves.empty()) m_leaves.push_back({"", builtInType("uchar")});
    m_narrowest = asNumber(m_leaves[0].type);
    for (const Field& leaf : m_leaves) {
      const TypePointer type = asNumber(leaf.type);
      m_isUniform = m_isUniform && type->element == m_narrowest->element;
      if (std::pair(type->kind, type->bytes.value()) < std::pair(m_narrowest->kind, m_narrowest->bytes.value()))
        m_narrowest = type;
    }
  }

  [[nodiscard]] WrittenContents write(const Contents& contents) const {
    if (!contents.members.empty() && m_element->kind == Type::Kind::Record && contents.cells.empty() &&
        !(m_isUniform && (contents.pattern->isNumber() || contents.pattern->isRandom)))
      return byMember(contents);
    if (contents.cells.empty()) return whole(contents.pattern.value_or(Value{}), contents.step);
    if (m_count <= longestList / static_cast<int64_t>(m_leaves.size())) return oneByOne(contents);
    if (contents.cells.size() > mostExceptions || !m_isUniform)
      return whole(either(contents.summary(), contents.summary()), 0);
    const int64_t step = m_narrowest->bytes.value();
    const Term position = Term::index(positionName, 0, m_count - 1);
    Value all = contents.pattern.value_or(integer(0));
    for (const auto& [offset, value] : contents.cells)
      all = select(Term::apply("==", {position, offset / step}), value, all);
    return whole(all, contents.step);
  }

 private:
  [[nodiscard]] WrittenContents random(const Value& range) const {
    const bool isReal = m_narrowest->kind == Type::Kind::Real;
    const double low =
        within(isReal ? range.low : std::floor(range.low), *m_narrowest) / (std::abs(range.low) > 1e300 ? 4 : 1);
    const double high = within(range.high, *m_narrowest) / (std::abs(range.high) > 1e300 ? 4 : 1);
    const auto spelt = [&](double number) {
      return isReal
                 ? writeNumber(static_cast<float>(std::clamp<double>(number, -FLT_MAX, FLT_MAX)), *builtInType("float"))
                 : std::to_string(std::llround(number));
    };
    const std::string doubt =
        range.isRandom ? "" : "How the program works out these numbers was not followed, only bounds on them.";
    if (spelt(low) == spelt(high) || low > high) return {spelt(low), doubt};
    return {fmt::format("{{ random = [{}, {}] }}", spelt(low), spelt(isReal ? high : std::floor(high) + 1)), doubt};
  }

  [[nodiscard]] WrittenContents whole(const Value& value, int64_t step) const {
    if (!value.isNumeric()) {
      const bool holdsPointers = std::ranges::any_of(m_leaves, [](auto& leaf) { return leaf.type->inner != nullptr; });
      if (holdsPointers) return {"\"zeros\"", "It holds pointers, which an experiment cannot set."};
      return {m_narrowest->name == "bool" ? "{ random = [0, 2] }" : "\"random\"",
              value.text.empty() ? "What fills it was not found." : "It is filled from " + value.text + "."};
    }
    if (value.isFixed()) return {value.number() == 0 ? "\"zeros\"" : writeNumber(value.number(), *m_narrowest)};
    std::set<std::string> written;
    std::set<std::string> hidden;
    value.term.collectNames(written, hidden);
    const auto isLoop = [](const std::string& name) { return name[0] == '#'; };
    if (value.kind == Value::Kind::Range || value.divisor.varies() || !m_isUniform ||
        step != m_narrowest->bytes.value() || hidden.contains(positionName) || std::ranges::any_of(written, isLoop) ||
        std::ranges::any_of(hidden, isLoop) || (value.isReal() && m_narrowest->kind != Type::Kind::Real) ||
        value.divisor.value() == 0)
      return random(asRange(value));
    const double scale = value.scale / static_cast<double>(value.divisor.value());
    if (scale == 1 && value.term.name() == positionName && m_narrowest->bytes.value() > 2) return {"\"iota\""};
    return {fmt::format("{{ each = {}{} }}", tomlString(m_spell(value.term)),
                        scale == 1 ? "" : ", scale = " + writeNumber(scale, *builtInType("double")))};
  }

  [[nodiscard]] WrittenContents oneByOne(const Contents& contents) const {
    std::vector<std::string> numbers;
    Contents bounds;
    bool areAllKnown = true;
    for (int64_t i = 0; i < m_count; ++i) {
      for (const Field& leaf : m_leaves) {
        const int64_t offset = (i * m_element->bytes.value()) + leaf.offset;
        const bool isSet = contents.pattern || contents.cells.contains(offset);
        const Value value = isSet ? contents.load(offset, leaf.type->bytes.value()) : integer(0);
        areAllKnown = areAllKnown && value.isFixed();
        bounds.pattern = either(bounds.pattern.value_or(value), value);
        Value& member = bounds.members.emplace(leaf.offset, value).first->second;
        member = either(member, value);
        numbers.push_back(writeNumber(converted(value, leaf.type).number(), *asNumber(leaf.type)));
      }
    }
    if (!areAllKnown || !bounds.pattern) return write(bounds);
    if (std::count(numbers.begin(), numbers.end(), numbers[0]) == static_cast<ptrdiff_t>(numbers.size()))
      return whole(real(asRange(*bounds.pattern).low), 0);
    std::string text = "[";
    for (size_t i = 0, lineStart = 0; i < numbers.size(); ++i) {
      const bool breaks = text.size() - lineStart > 90;
      if (breaks) lineStart = text.size();
      text += (i == 0 ? "" : (breaks ? ",\n  " : ", ")) + numbers[i];
    }
    return {text + "]", {}, true};
  }

  [[nodiscard]] WrittenContents byMember(const Contents& contents) const {
    WrittenContents result;
    std::vector<std::string> parts;
    for (const Field& field : m_element->fields) {
      std::optional<Value> all;
      for (const auto& [offset, value] : contents.members)
        if (offset >= field.offset && offset < field.offset + field.type->bytes.value())
          all = all ? either(*all, value) : value;
      if (!all) continue;
      const bool counts = all->isNumber() && all->scale == 1 && all->term.name() == "#0" && all->divisor.value() == 1;
      const WrittenContents part =
          counts ? WrittenContents{"\"iota\""} : ContentsWriter(field.type, m_count, m_spell).whole(*all, 0);
      parts.push_back(field.name + " = " + part.value);
      if (result.doubt.empty()) result.doubt = part.doubt;
    }
    // Only a struct has named fields in an experiment.
    if (!m_element->element.empty() || parts.empty()) return whole(either(*contents.pattern, *contents.pattern), 0);
    result.value = "{ fields = { " + joined(parts, ", ") + " } }";
    return result;
  }

  const TypePointer& m_element;
  std::vector<Field> m_leaves;
  int64_t m_count;
  const Speller& m_spell;
  /// The type of its numbers, or among several the one that holds least.
  TypePointer m_narrowest;
  bool m_isUniform = true;
};

std::string fieldType(const TypePointer& type) {
  const TypePointer element = innermost(type);
  const int64_t count = type->bytes.value() / std::max<int64_t>(element->bytes.value(), 1);
  std::string name = element->element;
  if (name.empty()) name = element->kind == Type::Kind::Record ? fieldType(leavesOf(element)[0].type) : "uint64";
  const int64_t lanes = element->element.empty() && element->kind == Type::Kind::Record ? leavesOf(element).size() : 1;
  return count * lanes == 1 ? name : fmt::format("{}[{}]", name, count * lanes);
}

void addFields(const TypePointer& record, const std::string& prefix, std::vector<std::string>& fields) {
  for (const Field& field : record->fields) {
    const std::vector<Field> leaves = leavesOf(field.type);
    const bool isUniform = std::ranges::all_of(leaves, [&](auto& leaf) { return leaf.type == leaves[0].type; });
    if (isUniform && !leaves.empty()) {
      fields.push_back(fmt::format("{}{} = \"{}\"", prefix, field.name, fieldType(field.type)));
    } else if (field.type->kind == Type::Kind::Record) {
      addFields(field.type, prefix + field.name + "_", fields);
    } else {
      for (size_t i = 0; i < leaves.size(); ++i)
        fields.push_back(fmt::format("{}{}_{} = \"{}\"", prefix, field.name, i, fieldType(leaves[i].type)));
    }
  }
}

}  // namespace

std::string writeNumber(double number, const Type& type) {
  if (type.kind != Type::Kind::Real) return std::to_string(std::llround(within(number, type)));
  const std::string text = type.bytes.value() == 8 ? fmt::format("{}", within(number, type))
                                                   : fmt::format("{}", static_cast<float>(within(number, type)));
  return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

std::string writeType(const TypePointer& element) {
  if (element->kind != Type::Kind::Record || !element->element.empty())
    return tomlString(element->element.empty() ? asNumber(element)->element : element->element);
  std::vector<std::string> fields;
  addFields(element, "", fields);
  const std::vector<Field> leaves = leavesOf(element);
  if (leaves.empty()) return "\"uint8\"";
  // Room that __align__ adds, which the fields alone would not give.
  int64_t alignment = 1;
  for (const Field& field : element->fields) alignment = std::max(alignment, field.type->alignment);
  const int64_t spare = element->bytes.value() - leaves.back().offset - leaves.back().type->bytes.value();
  if (spare >= alignment) fields.push_back(fmt::format("padding_ = \"uint8[{}]\"", spare));
  return "{ " + joined(fields, ", ") + " }";
}

WrittenContents writeContents(const Contents& contents, const TypePointer& element, int64_t count,
                              const Speller& spell) {
  return ContentsWriter(element, count, spell).write(contents);
}

}  // namespace launchlab::experiment::draft
