#include "core/experiment/draft/kernel_habits.h"

#include <algorithm>

#include "core/base/text.h"

namespace launchlab::experiment::draft {
namespace {

using Words = std::vector<std::string>;

/// A kernel's body, with each number macro as its name.
class Body {
 public:
  Body(const Unit& unit, size_t first, size_t last) {
    const std::vector<Word>& words = unit.text.words;
    for (size_t at = first; at < std::min(last, words.size()); ++at) {
      m_words.push_back(words[at].macro.empty() ? words[at].text : words[at].macro);
      if (words[at].macro.empty()) continue;
      for (++at; at < words.size() && words[at].macro.empty();) ++at;
    }
    for (size_t at = 0; at < size(); ++at) {
      m_places[m_words[at]].push_back(at);
      if (isName(at) && (*this)[at + 1] == "=" && (*this)[at - 1] != ".")
        m_definitions.emplace(m_words[at], between(at + 2, endOf(at + 2)));
    }
  }

  [[nodiscard]] size_t size() const { return m_words.size(); }
  std::string_view operator[](size_t at) const { return at < size() ? m_words[at] : std::string_view(); }
  [[nodiscard]] bool isName(size_t at) const { return at < size() && std::isalpha(m_words[at][0] & 0xFF) != 0; }

  [[nodiscard]] std::vector<size_t> placesOf(const std::string& word) const {
    constexpr size_t enough = 200;
    const auto found = m_places.find(word);
    if (found == m_places.end()) return {};
    return {found->second.begin(), found->second.begin() + std::min(found->second.size(), enough)};
  }

  /// Where the expression that starts here ends.
  [[nodiscard]] size_t endOf(size_t at) const {
    constexpr size_t longest = 100;
    const size_t last = std::min(size(), at + longest);
    for (int depth = 0; at < last; ++at) {
      depth += static_cast<int>(contains("([", m_words[at])) - static_cast<int>(contains(")]", m_words[at]));
      if (depth < 0 || (depth == 0 && contains(";,", m_words[at]))) break;
    }
    return at;
  }

  [[nodiscard]] Words between(size_t first, size_t last) const {
    return {m_words.begin() + std::min(first, last), m_words.begin() + last};
  }

  /// The expression, and then the definitions of the variables in it.
  [[nodiscard]] std::vector<Words> withDefinitions(Words expression) const {
    std::vector<Words> all{std::move(expression)};
    std::set<std::string> seen;
    for (size_t i = 0; i < all.size() && all.size() < 20; ++i)
      for (const std::string& word : Words(all[i]))
        if (const auto found = m_definitions.find(word); found != m_definitions.end() && seen.insert(word).second)
          all.push_back(found->second);
    return all;
  }

  /// What "variable < name" compares it with.
  [[nodiscard]] std::string boundOf(const std::string& variable, const std::set<std::string>& sizes) const {
    for (const size_t at : placesOf(variable))
      if (isListed((*this)[at + 1], "< <= >= >"))
        for (const size_t next : {at + 2, at + 3})
          if (sizes.contains(std::string((*this)[next]))) return m_words[next];
    return {};
  }

  [[nodiscard]] const std::map<std::string, Words>& definitions() const { return m_definitions; }

 private:
  Words m_words;
  std::map<std::string, std::vector<size_t>> m_places;
  std::map<std::string, Words> m_definitions;
};

bool hasRun(const Words& words, const Words& run) {
  return std::search(words.begin(), words.end(), run.begin(), run.end()) != words.end();
}

/// "row * width + column" gives the bound of row, and width.
Words extentsOf(const Body& body, const Words& index, const std::set<std::string>& sizes) {
  Words inner;
  std::string outer;
  for (const Words& words : body.withDefinitions(index)) {
    for (size_t at = 1; at + 1 < words.size(); ++at) {
      const bool sizeFollows = sizes.contains(words[at + 1]);
      if (words[at] != "*" || (!sizeFollows && !sizes.contains(words[at - 1]))) continue;
      const std::string& other = words[sizeFollows ? at - 1 : at + 1];
      const bool isBlockOffset =
          other.starts_with("block") ||
          (at > 2 && words[at - 3] == "blockIdx" && inner.empty() && std::isupper(words[at + 1][0] & 0xFF) != 0);
      const std::string& size = words[sizeFollows ? at + 1 : at - 1];
      if (isBlockOffset || std::count(inner.begin(), inner.end(), size) != 0) continue;
      inner.push_back(size);
      if (outer.empty()) outer = body.boundOf(other, sizes);
    }
  }
  for (const std::string& word : inner.empty() ? index : Words())
    if (outer.empty()) outer = body.boundOf(word, sizes);
  inner.resize(std::min<size_t>(inner.size(), 2));
  inner.insert(inner.begin(), outer);
  return inner;
}

KernelHabits::Array arrayHabits(const Body& body, const Node& parameter, const std::set<std::string>& sizes) {
  KernelHabits::Array array;
  for (const size_t at : body.placesOf(parameter.text)) {
    if (body[at - 1] == "." || body[at - 1] == "->") continue;
    size_t after = at + 1;
    if (body[after] == "[") {
      const Words extents = extentsOf(body, body.between(at + 2, body.endOf(at + 2)), sizes);
      if (extents.size() > array.extents.size() || (array.extents[0].empty() && extents.size() == array.extents.size()))
        array.extents = extents;
    }
    const bool isElement =
        body[after] == "[" || body[after] == "->" || (body[at - 1] == "*" && contains(";{})", body[at - 2]));
    while (body[after] == "[" || body[after] == "." || body[after] == "->")
      after = body[after] == "[" ? body.endOf(after + 1) + 1 : after + 2;
    const std::string_view next = body[after];
    const bool escapes = !isElement || (body[at - 1] == "&" && contains("(,=", body[at - 2]));
    array.isRead = array.isRead || next != "=";
    array.isWritten = array.isWritten || escapes || isListed(next, "= += -= *= /= |= &= ^= ++ --");
  }
  array.isWritten = array.isWritten && !parameter.type->isConst;
  return array;
}

void findShared(const Body& body, KernelHabits& habits) {
  for (size_t at : body.placesOf("__shared__")) {
    const bool isDynamic = body[at - 1] == "extern" || body[at + 1] == "extern";
    while (at < body.size() && !contains("[;", body[at])) ++at;
    if (isDynamic) habits.dynamicShared = body[at - 2];
    if (!isDynamic && habits.tile.empty())
      for (; body[at] == "["; at = body.endOf(at + 1) + 1) habits.tile.emplace_back(body[at + 1]);
  }
}

}  // namespace

const KernelHabits::Array& KernelHabits::arrayNamed(const std::string& name) const {
  static const Array unseen{.isRead = true, .isWritten = true};
  const auto found = arrays.find(name);
  return found == arrays.end() ? unseen : found->second;
}

std::string parameterName(const Function& kernel, size_t position) {
  const std::string& own = kernel.parameters[position].text;
  return own.empty() ? "arg" + std::to_string(position) : own;
}

KernelHabits habitsOf(const Unit& unit, const Function& kernel) {
  const Body body(unit, kernel.body.first, kernel.body.last);
  std::set<std::string> sizes;
  for (const Node& parameter : kernel.parameters)
    if (parameter.type->pointers == 0 && parameter.type->extents.empty() &&
        !isListed(parameter.type->name, "float double"))
      sizes.insert(parameter.text);
  for (size_t at = kernel.body.first; at < kernel.body.last; ++at)
    if (!unit.text.words[at].macro.empty()) sizes.insert(unit.text.words[at].macro);
  for (const Node& global : unit.globals)
    if (global.kind == Node::Kind::Declare && global.type->isConst && global.type->extents.empty())
      sizes.insert(global.text);
  sizes.erase("");

  KernelHabits habits;
  for (size_t i = 0; i < kernel.parameters.size(); ++i)
    habits.arrays[parameterName(kernel, i)] = arrayHabits(body, kernel.parameters[i], sizes);
  for (size_t axis = 0; axis < 3; ++axis) {
    const std::string name(1, "xyz"[axis]);
    for (const char* builtIn : {"threadIdx", "blockIdx"}) {
      for (const size_t at : body.placesOf(builtIn))
        if (body[at + 2] == name) habits.dimensions = axis + 1;
      for (const auto& [variable, definition] : body.definitions())
        if (habits.bounds[axis].empty() && hasRun(definition, {builtIn, ".", name}))
          habits.bounds[axis] = body.boundOf(variable, sizes);
    }
  }
  findShared(body, habits);
  habits.stridesOverGrid = !body.placesOf("gridDim").empty();
  const Body head(unit, kernel.first, kernel.at);
  for (const size_t at : head.placesOf("__launch_bounds__")) habits.mostThreads = head[at + 2];
  for (const size_t at : head.placesOf("__block_size__"))
    for (const size_t side : {3, 5, 7}) habits.requiredBlock.emplace_back(head[at + side]);
  for (const size_t at : body.placesOf("for")) {
    const size_t condition = body.endOf(at + 2) + 1;
    const size_t step = body.endOf(condition) + 1;
    const auto all = body.withDefinitions(body.between(step, std::min(body.endOf(step), body.size())));
    const bool strides = std::ranges::any_of(all, [](const Words& words) {
      return hasRun(words, {"gridDim"}) || hasRun(words, {"/="}) || hasRun(words, {"*="}) || hasRun(words, {">", ">="});
    });
    for (size_t word = condition; word < step && !strides; ++word)
      if (sizes.contains(std::string(body[word])) || body[word - 1] == ".") habits.loopBounds.emplace_back(body[word]);
  }
  return habits;
}

}  // namespace launchlab::experiment::draft
