#include <algorithm>
#include <ranges>

#include "core/base/text.h"
#include "core/experiment/draft/reader.h"

namespace launchlab::experiment::draft {
namespace {

using Kind = Node::Kind;

}  // namespace

TypePointer Reader::findType(const std::string& name) const {
  for (size_t i = m_frame != nullptr ? m_frame->scopes.size() : 0; i-- > 0;)
    if (const auto found = m_frame->scopes[i].types.find(name); found != m_frame->scopes[i].types.end())
      return found->second;
  const auto found = m_globals.types.find(name);
  if (found != m_globals.types.end()) return found->second;
  return m_unit.records.contains(name) ? nullptr : builtInType(name);
}

std::vector<Reader::TemplateArgument> Reader::templateArguments(const std::vector<Node>& nodes) {
  std::vector<TemplateArgument> arguments;
  for (const Node& node : nodes) {
    const bool isEnumerator = node.kind == Kind::Name && m_unit.enumerators.contains(lastName(node.text));
    if (node.kind == Kind::Type)
      arguments.push_back({resolve(*node.type)});
    else
      arguments.push_back({nullptr, valueOf(node), isEnumerator ? node.text : ""});
  }
  return arguments;
}

TypePointer Reader::instantiate(const std::string& name, const Record& record, const std::vector<Node>& nodes) {
  // Entered first, so that a struct which points to its own kind ends.
  if (const auto [known, isNew] = m_plainRecords.emplace(name, unknownType(name)); !isNew) return known->second;
  const Function asTemplate{.templateParameters = record.templateParameters};
  const std::vector<TemplateArgument> given = templateArguments(nodes);
  Frame frame;
  const Setting inside(m_frame, &frame);
  std::vector<std::string> spelt;
  for (const TemplateArgument& argument : bindTemplate(asTemplate, given, {}))
    spelt.push_back(argument.type ? argument.type->name : std::to_string(argument.value.term.value()));
  std::vector<Field> fields;
  for (const TypeName& base : record.bases)
    for (const Field& field : std::vector(resolve(base)->fields)) fields.push_back(field);
  for (const Node& field : record.fields) fields.push_back({field.text, resolve(*field.type)});
  Type type = *recordOf(record.scope + name + (spelt.empty() ? "" : "<" + joined(spelt, ", ") + ">"), std::move(fields),
                        valueOf(record.alignment).term.value());
  type.arguments.assign(frame.scopes[0].types.begin(), frame.scopes[0].types.end());
  if (spelt.empty()) return m_plainRecords[name] = std::make_shared<Type>(std::move(type));
  m_plainRecords.erase(name);
  return std::make_shared<Type>(std::move(type));
}

TypePointer Reader::resolveBase(const TypeName& written) {
  spend();
  const Setting depth(m_depth, m_depth + 10);
  const std::string name = lastName(written.name);
  if (TypePointer known = findType(name)) return known;
  if (m_depth > deepestReading) return unknownType();
  if (const auto record = m_unit.records.find(name); record != m_unit.records.end())
    return instantiate(name, record->second, written.arguments);
  if (name == "string")
    return std::make_shared<Type>(Type{.kind = Type::Kind::Container, .name = name, .inner = builtInType("char")});
  const std::vector<TemplateArgument> arguments = templateArguments(written.arguments);
  if (arguments.empty() || !arguments[0].type) return unknownType(written.name);
  const TypePointer& element = arguments[0].type;
  if (name == "array" && arguments.size() == 2) return arrayOf(element, integerOf(arguments[1].value, "n"));
  if (name.ends_with("_ptr")) return pointerTo(element);
  if (name == "complex") return builtInType(element->name == "float" ? "float2" : "double2");
  Type type{.name = name, .inner = element};
  if (name.ends_with("vector") || name == "valarray") type.kind = Type::Kind::Container;
  return std::make_shared<Type>(std::move(type));
}

TypePointer Reader::resolve(const TypeName& written) {
  TypePointer type = resolveBase(written);
  for (int i = 0; i < std::min(written.pointers, 8); ++i) type = pointerTo(type);
  for (const Node& extent : std::views::reverse(written.extents))
    type = arrayOf(type, extent.kind == Kind::Nothing ? 0 : integerOf(valueOf(extent), "n"));
  return written.pointsToArray ? pointerTo(type) : type;
}

}  // namespace launchlab::experiment::draft
