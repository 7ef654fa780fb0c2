#include "core/experiment/draft/kernel_habits.h"

#include "core/base/text.h"

namespace launchlab::experiment::draft {
namespace {

class KernelText {
 public:
  KernelText(const Reading& reading, const Function& kernel) : m_unit(reading.unit), m_body(kernel.body) {
    for (const auto& [name, global] : reading.globals->names)
      if (global.type->isInteger() && !global.isType()) m_sizes.insert(name);
    for (const Formal& parameter : kernel.parameters)
      if (!m_unit.has(parameter.declaration, "* [ float double")) m_sizes.insert(parameter.name);
    for (size_t at = m_body.first; at < m_body.last; ++at) {
      if (!m_unit.word(at).isName() || isListed(m_unit[at - 1], ". ->")) continue;
      if (m_unit[at + 1] == "=")
        m_definitions.emplace(m_unit[at], Span{at + 2, m_unit.find({at + 2, m_body.last}, ", ; )")});
      const Span bound = sizeAt(sizeAt(at + 2).empty() ? at + 3 : at + 2);
      if (isListed(m_unit[at + 1], "< <= >= >") && !bound.empty()) m_bounds.emplace(m_unit[at], bound);
    }
  }

  void noteUse(size_t at, KernelHabits::Array& array) const {
    size_t next = at + 1;
    const std::vector<Span> extents = m_unit[next] == "[" ? extentsOf(m_unit.inside(next)) : array.extents;
    if (extents.size() + static_cast<size_t>(array.extents[0].empty()) > array.extents.size()) array.extents = extents;
    const bool isElement = isListed(m_unit[next], "[ ->") || m_unit[at - 1] == "*";
    while (isListed(m_unit[next], "[ . ->")) next = m_unit[next] == "[" ? m_unit.after(next) : next + 2;
    const bool escapes = !isElement || (m_unit[at - 1] == "&" && isListed(m_unit[at - 2], "( , = )"));
    array.isRead = array.isRead || m_unit[next] != "=";
    array.isWritten = array.isWritten || escapes || isListed(m_unit[next], "= += -= *= /= |= &= ^= ++ --");
  }

  /// At threadIdx or blockIdx.
  void noteIndex(size_t at, KernelHabits& habits) const {
    const size_t axis = std::string_view("xyz").find(m_unit[at + 2]);
    if (axis == notFound) return;
    habits.dimensions = std::max(habits.dimensions, axis + 1);
    for (const auto& [variable, definition] : m_definitions)
      if (habits.bounds[axis].empty() && definition.first <= at && at < definition.last)
        habits.bounds[axis] = boundOf(variable);
  }

  void noteShared(size_t at, KernelHabits& habits) const {
    size_t open = m_unit.find({at, m_body.last}, "[ ;");
    if (m_unit[open + 1] == "]")
      habits.dynamicShared = {at, open};
    else if (habits.tile.empty())
      for (; m_unit[open] == "["; open = m_unit.after(open)) habits.tile.push_back({open + 1, m_unit.after(open + 1)});
  }

 private:
  /// The name or the number macro that starts or ends here, if it is a size.
  [[nodiscard]] Span sizeAt(size_t at) const {
    if (m_unit.word(at).numberMacro.empty()) return m_sizes.contains(m_unit[at]) ? Span{at, at + 1} : Span{};
    while (at > 0 && (m_unit[at] != "(" || m_unit.word(at).numberMacro.empty())) --at;
    return {at, m_unit.after(at)};
  }

  /// What "variable < size" compares it with.
  [[nodiscard]] Span boundOf(std::string_view variable) const {
    return m_bounds.contains(variable) ? m_bounds.at(variable) : Span{};
  }

  /// "row * width + column" gives the bound of row, and width.
  [[nodiscard]] std::vector<Span> extentsOf(Span index) const {
    constexpr size_t mostDefinitions = 20;
    std::vector<Span> extents(1);
    std::vector<Span> texts{index};
    std::set<std::string> seen;
    for (size_t i = 0; i < std::min(texts.size(), mostDefinitions); ++i) {
      for (size_t at = texts[i].first; at < texts[i].last && extents.size() < 3; ++at) {
        if (m_definitions.contains(m_unit[at]) && seen.emplace(m_unit[at]).second)
          texts.push_back(m_definitions.at(m_unit[at]));
        if (m_unit[at] != "*") continue;
        const bool sizeFollows = !sizeAt(at + 1).empty();
        const Span size = sizeAt(sizeFollows ? at + 1 : at - 1);
        const std::string name = m_unit.spelling(size);
        const std::string_view other = m_unit[sizeFollows ? at - 1 : at + 1];
        const bool isBlockOffset = other.starts_with("block") ||
                                   (m_unit[at - 3] == "blockIdx" && extents.size() == 1 && name != lowerCase(name));
        if (size.empty() || isBlockOffset || !seen.insert("*" + name).second) continue;
        if (extents[0].empty()) extents[0] = boundOf(other);
        extents.push_back(size);
      }
    }
    for (size_t at = index.first; at < index.last && extents.size() == 1 && extents[0].empty(); ++at)
      extents[0] = boundOf(m_unit[at]);
    return extents;
  }

  const Unit& m_unit;
  Span m_body;
  std::set<std::string_view> m_sizes;
  std::map<std::string_view, Span> m_definitions;
  std::map<std::string_view, Span> m_bounds;
};

}  // namespace

KernelHabits habitsOf(const Reading& reading, const Function& kernel) {
  constexpr size_t mostUses = 2000;
  const Unit& unit = reading.unit;
  const KernelText text(reading, kernel);
  KernelHabits habits;
  habits.mostThreads.first = unit.find(kernel.head, "__launch_bounds__") + 2;
  habits.mostThreads.last = unit.find({habits.mostThreads.first, kernel.head.last}, ", )");
  if (const size_t at = unit.find(kernel.head, "__block_size__"); at < kernel.head.last)
    habits.requiredBlock = unit.splitAtCommas(unit.inside(at + 2));
  for (const Formal& parameter : kernel.parameters) habits.arrays[parameter.name] = {false, false};
  for (size_t at = kernel.body.first, uses = 0; at < kernel.body.last && uses < mostUses; ++at) {
    const auto array = isListed(unit[at - 1], ". ->") ? habits.arrays.end() : habits.arrays.find(std::string(unit[at]));
    uses += static_cast<size_t>(array != habits.arrays.end() || unit[at].ends_with("Idx"));
    if (array != habits.arrays.end()) text.noteUse(at, array->second);
    if (isListed(unit[at], "threadIdx blockIdx")) text.noteIndex(at, habits);
    if (unit[at] == "__shared__") text.noteShared(at, habits);
  }
  for (const auto& [name, declaration, start] : kernel.parameters)
    if (unit.has({declaration.first, unit.find(declaration, "*")}, "const")) habits.arrays[name].isWritten = false;
  return habits;
}

}  // namespace launchlab::experiment::draft
