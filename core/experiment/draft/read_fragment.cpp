#include <algorithm>
#include <utility>

#include "core/base/text.h"
#include "core/experiment/draft/reader.h"

namespace launchlab::experiment::draft {
namespace {

using Kind = Node::Kind;

constexpr const char* notDefined = "It is not defined.";

/// Those that are written as in "block.x".
std::set<std::string> namesWithAxes(const std::vector<Word>& words) {
  std::set<std::string> names;
  for (size_t at = 0; at + 2 < words.size(); ++at)
    if (words[at + 1].text == "." && isListed(words[at + 2].text, "x y z") &&
        (at == 0 || !isListed(words[at - 1].text, ". ->")))
      names.insert(words[at].text);
  return names;
}

}  // namespace

bool Reader::isUndeclaredSize(const std::string& name) {
  if (!m_namesWithAxes) m_namesWithAxes = namesWithAxes(m_unit.text.words);
  const auto given = m_options.given.find(name);
  return m_namesWithAxes->contains(name) || (given != m_options.given.end() && given->second.size() > 1);
}

Place Reader::askForVariable(const std::string& name) {
  Place place;
  if (isUndeclaredSize(name)) {
    place = temporary(builtInType("dim3"), name);
    const auto given = m_options.given.find(name);
    for (size_t axis = 0; const Field& field : place.type->fields) {
      Term size = 1;
      if (given == m_options.given.end())
        size = guess(name + "_" + field.name, notDefined);
      else if (axis < given->second.size())
        size = given->second[axis++];
      place.block->contents.cells[field.offset] = integer(size, field.type);
    }
  } else {
    const Term number = guess(name, notDefined);
    place = temporary(builtInType(std::in_range<int32_t>(number.value()) ? "int" : "long"), name);
    place.block->contents.cells[0] = integer(number, place.type);
  }
  m_askedFor.insert(place.block);
  return m_globals.variables[name] = place;
}

Value Reader::askForExpression(const Node& node, const TypePointer& type) {
  constexpr size_t mostWords = 40;
  std::vector<std::string> parts;
  for (size_t at = node.first; at < std::min(node.last, node.first + mostWords); ++at) {
    const Word& word = m_unit.text.words[at];
    if (word.text == "*") parts.emplace_back("pointee");
    if (std::ranges::all_of(word.text, isNameLetter)) parts.push_back(word.text);
  }
  return integer(guess(joined(parts, "_"), notDefined), type);
}

Reader::Operand Reader::assignUndeclared(const Node& node) {
  const std::string name = lastName(node.parts[0].text);
  const Node& written = node.parts[1];
  const bool isBraced = written.kind == Kind::List;
  const Value value = isBraced ? Value{} : valueOf(written);
  TypePointer type = value.type->kind == Type::Kind::Unknown ? builtInType("int") : value.type;
  if (isBraced || (isUndeclaredSize(name) && value.kind != Value::Kind::Record)) type = builtInType("dim3");
  const Place place = m_globals.variables[name] = temporary(type, name);
  if (!isBraced) return assign(node, {}, {place}, value);
  initialize(place, &written);
  return {place};
}

bool Reader::isUndecided(const Node& written, const Value& condition) const {
  if (!m_options.isFragment || (condition.isNumber() && !condition.term.isGuessed())) return false;
  // As in a whole program, the default stands where there are no arguments.
  return !anyPart(written, [](const Node& part) { return part.text == "argc"; });
}

void Reader::forgetWhatBranchesSet(const Node& node) {
  for (const std::string& name : assignedNames(node))
    if (const Place* variable = findVariable(name)) store(Place(*variable), unknown(quote(node.parts[0])));
  if (anyPart(node, [](const Node& part) { return part.text == "cudaSetDevice"; })) noteDevice({});
}

}  // namespace launchlab::experiment::draft
