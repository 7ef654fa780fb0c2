#include "core/experiment/draft/syntax.h"

#include <algorithm>

namespace launchlab::experiment::draft {

bool anyPart(const Node& node, const std::function<bool(const Node&)>& matches) {
  return matches(node) || std::ranges::any_of(node.parts, [&](const Node& part) { return anyPart(part, matches); });
}

std::set<std::string> assignedNames(const Node& body) {
  std::set<std::string> names;
  anyPart(body, [&](const Node& node) {
    if (node.kind != Node::Kind::Assign && node.text != "++" && node.text != "--") return false;
    const Node* target = node.parts.empty() ? &node : node.firstPart();
    while (target->kind == Node::Kind::Member) target = target->firstPart();
    if (target->kind == Node::Kind::Name) names.insert(target->text);
    return false;
  });
  anyPart(body, [&](const Node& node) {
    if (node.kind == Node::Kind::Declare) names.erase(node.text);
    return false;
  });
  return names;
}

std::string lastName(const std::string& name) { return name.substr(name.rfind(':') + 1); }

}  // namespace launchlab::experiment::draft
