#include "core/program/capture/source_variables.h"

#include <algorithm>
#include <set>

#include "core/base/text.h"

namespace launchlab::program::capture {
namespace {

constexpr std::string_view integerWords =
    "int unsigned signed long short size_t uint uint32_t int32_t uint64_t int64_t ptrdiff_t ssize_t ulong";

bool mayEndAType(const SourceUnit& unit, size_t word) {
  return unit.isName(word) && !isListed(unit.text(word), "return else case goto sizeof new delete throw do struct");
}

bool opensAnEnum(const SourceUnit& unit, size_t brace) {
  if (unit.text(brace) != "{") return false;
  const size_t start = unit.startOfStatement(brace);
  return unit.text(start) == "enum" || unit.text(start + 1) == "enum";
}

/// The last word of the type that this name is declared with; `nowhere` when it is not being declared.
size_t typeOfDeclarator(const SourceUnit& unit, size_t name) {
  if (mayEndAType(unit, name - 1)) return name - 1;
  if (isOneOf(unit.text(name - 1), {"*", "&"}))
    return isListed(unit.text(name - 2), integerWords) || isOneOf(unit.text(name - 2), {"dim3", "auto", "const"})
               ? name - 1
               : nowhere;
  const size_t around = unit.bracketAround(name);
  if (unit.text(name - 1) != "," || (around != nowhere && unit.text(around) != "{" && unit.text(around - 1) != "for"))
    return nowhere;
  const size_t start = std::max(unit.startOfStatement(name), around + 1);
  size_t at = start;
  while (at < name && (unit.isName(at) || unit.text(at) == "::")) ++at;
  return at >= start + 2 && mayEndAType(unit, at - 2) ? at - 2 : nowhere;
}

Variable::Type typeNamed(const SourceUnit& unit, size_t word) {
  const std::string_view name = unit.text(unit.text(word) == "const" ? word - 1 : word);
  if (isListed(name, integerWords)) return Variable::Type::Integer;
  if (isOneOf(name, {"float", "double"})) return Variable::Type::Real;
  if (name == "dim3") return Variable::Type::Dim3;
  return name == "auto" ? Variable::Type::Auto : Variable::Type::Other;
}

/// Up to the next comma, semicolon or closing bracket.
Range valueFrom(const SourceUnit& unit, size_t first) {
  size_t end = first;
  for (; end < unit.size() && !isOneOf(unit.text(end), {",", ";", ")", "}"}); ++end)
    if (unit.partnerOf(end) != nowhere) end = std::max(end, unit.partnerOf(end));
  return {first, end};
}

/// Names in it can be seen after it.
bool isOpenScope(const SourceUnit& unit, size_t brace) {
  return opensAnEnum(unit, brace) || unit.text(brace - 1) == "namespace" || unit.text(brace - 2) == "namespace";
}

std::vector<size_t> usesOf(const SourceUnit& unit, const Variable& variable) {
  std::vector<size_t> uses;
  const std::string_view name = unit.text(variable.name);
  for (size_t at = variable.name + 1; at < unit.size(); ++at) {
    if (unit.text(at) != name || isOneOf(unit.text(at - 1), {".", "->"})) continue;
    if (const auto meant = variableAt(unit, at); meant && meant->name == variable.name) uses.push_back(at);
  }
  return uses;
}

/// The word after a variable, and after its axis if it has one.
size_t afterVariable(const SourceUnit& unit, size_t use) { return unit.text(use + 1) == "." ? use + 3 : use + 1; }

bool isPassedByReference(const SourceUnit& unit, size_t use) {
  const size_t open = unit.bracketAround(use);
  if (unit.text(open) != "(" || !isOneOf(unit.text(use - 1), {"(", ","}) ||
      !isOneOf(unit.text(afterVariable(unit, use)), {",", ")"}))
    return false;
  const std::vector<Range> arguments = unit.itemsIn(unit.inside(open));
  const size_t position = std::ranges::find(arguments, use, &Range::first) - arguments.begin();
  return std::ranges::any_of(unit.functionsNamed(unit.text(open - 1)), [&](const auto* function) {
    const std::vector<Range> parameters = unit.itemsIn(unit.inside(function->parameters));
    const std::string parameter = position < parameters.size() ? unit.spelling(parameters[position]) : "";
    return contains(parameter, "&") && !contains(parameter, "const");
  });
}

bool mayChange(const SourceUnit& unit, size_t use) {
  const size_t after = afterVariable(unit, use);
  const std::string next = unit.spelling({after, after + 2});
  const bool isAddressed = unit.text(use - 1) == "&" && isOneOf(unit.text(use - 2), {"(", ",", "=", "{", ")"});
  return isListed(unit.text(after), "= += -= *= /= %= &= |= ^= ++ --") || next == "<<=" || next == ">>=" ||
         isOneOf(unit.text(use - 1), {"++", "--"}) || isAddressed ||
         (use >= 2 && unit.spelling({use - 2, use}) == ">>") || isPassedByReference(unit, use);
}

/// It is a statement of the block that declares the variable, so it happens whatever the program decides.
bool isPlainAssignment(const SourceUnit& unit, const Variable& variable, size_t use) {
  return unit.text(afterVariable(unit, use)) == "=" && unit.startOfStatement(use) == use &&
         unit.bracketAround(use) == unit.bracketAround(variable.name);
}

class ReachFinder {
 public:
  ReachFinder(const SourceUnit& unit, const LaunchSyntax* launch) : m_unit(unit), m_launch(launch) {}

  void followMacro(std::string_view name) {
    for (size_t at = 0; at < m_unit.size(); ++at)
      if (m_unit.macroAt(at) == name) add(at);
  }

  void follow(const Variable& variable) {
    if (!m_followed.insert(variable.name).second) return;
    for (const size_t use : usesOf(m_unit, variable))
      if (!isPlainAssignment(m_unit, variable, use)) add(use);
  }

  Reach reach;

 private:
  void add(size_t use) {
    if (m_unit.deviceCodeAt(use) != nullptr) {
      reach.deviceCode = true;
    } else if (addIfInLaunch(use) || isOnlyTold(use)) {
      return;
    } else if (const std::optional<Variable> defined = variableDefinedWith(use)) {
      follow(*defined);
    } else {
      reach.host = true;
    }
  }

  bool addIfInLaunch(size_t use) {
    const auto launch = std::ranges::find_if(m_unit.launches(), [&](const LaunchSyntax& other) {
      return other.kernel.has(use) || Range{other.configuration.front().first, other.configuration.back().end}.has(use);
    });
    if (launch == m_unit.launches().end()) return false;
    reach.templates = reach.templates || launch->kernel.has(use);
    reach.otherLaunches = reach.otherLaunches || &*launch != m_launch;
    return true;
  }

  /// To the user, or to CUDA in order to set up the launch.
  [[nodiscard]] bool isOnlyTold(size_t use) const {
    for (size_t at = m_unit.startOfStatement(use); at < use; ++at)
      if (isListed(m_unit.text(at), "printf fprintf cout cerr cudaFuncSetAttribute") ||
          m_unit.text(at).starts_with("cudaOccupancy"))
        return true;
    return false;
  }

  [[nodiscard]] std::optional<Variable> variableDefinedWith(size_t use) const {
    size_t start = m_unit.startOfStatement(use);
    if (m_unit.text(start - 1) == "{" && m_unit.text(start - 2) != ")" && start > 1)
      start = m_unit.startOfStatement(start - 1);  // dim3 block{threads}
    std::optional<Variable> found = m_unit.isName(start) ? variableAt(m_unit, start) : std::nullopt;
    if (found && (!isPlainAssignment(m_unit, *found, start) || !valueFrom(m_unit, start).has(use))) found.reset();
    for (size_t at = start; at < use; ++at)
      if (const auto declared = declaredAt(m_unit, at); declared && declared->initializer.has(use)) found = declared;
    return found && found->type != Variable::Type::Other && !found->isParameter ? found : std::nullopt;
  }

  const SourceUnit& m_unit;
  const LaunchSyntax* m_launch;
  std::set<size_t> m_followed;
};

}  // namespace

std::optional<Variable> declaredAt(const SourceUnit& unit, size_t word) {
  const std::string_view next = unit.text(word + 1);
  if (!unit.isName(word) || !isOneOf(next, {"=", "(", "{", ";", ",", ")", "[", ":"})) return std::nullopt;
  const size_t around = unit.bracketAround(word);
  const bool isEnumerator = opensAnEnum(unit, around) && isOneOf(unit.text(word - 1), {"{", ","});
  const size_t type = isEnumerator ? word : typeOfDeclarator(unit, word);
  if (type == nowhere) return std::nullopt;
  Variable variable{word, isEnumerator ? Variable::Type::Integer : typeNamed(unit, type), unit.text(around) == "("};
  if (next == "=") variable.initializer = valueFrom(unit, word + 2);
  if (next == "(" || next == "{") {
    variable.initializer = unit.inside(word + 1);
    variable.hasBrackets = true;
  }
  if (next == "[" || (next == "(" && unit.text(variable.initializer.end + 1) == "{"))
    variable.type = Variable::Type::Other;
  // A template's parameter has no brackets that can be matched.
  variable.isParameter = variable.isParameter || unit.text(unit.startOfStatement(word)) == "template";
  return variable;
}

std::optional<Variable> variableAt(const SourceUnit& unit, size_t use) {
  const std::optional<Variable> declared = declaredAt(unit, use);
  return declared ? declared : variableNamed(unit, unit.text(use), use);
}

std::optional<Variable> variableNamed(const SourceUnit& unit, std::string_view name, size_t word) {
  // The parameters of a function or a loop are seen only from the statement that they head.
  bool isInStatement = true;
  for (size_t at = word; at-- > 0;) {
    const std::string_view text = unit.text(at);
    const size_t partner = unit.partnerOf(at);
    if (text == "}" && partner != nowhere && !isOpenScope(unit, partner)) at = partner;
    if (text == ")" && partner != nowhere && !isInStatement) at = partner;
    if (text == "}" || (text == ";" && unit.text(unit.bracketAround(at)) != "(")) isInStatement = false;
    if (text == "{") isInStatement = true;
    if (text != name) continue;
    if (std::optional<Variable> variable = declaredAt(unit, at)) return variable;
  }
  return std::nullopt;
}

std::optional<Definition> definitionOf(const SourceUnit& unit, const Variable& variable, size_t use, size_t axis) {
  if (variable.isParameter || variable.type == Variable::Type::Other) return std::nullopt;
  Definition definition{variable.initializer, variable.hasBrackets || variable.initializer.empty()};
  for (const size_t other : usesOf(unit, variable)) {
    if (!mayChange(unit, other)) continue;
    if (!isPlainAssignment(unit, variable, other)) return std::nullopt;
    const Range value = valueFrom(unit, afterVariable(unit, other) + 1);
    const bool isOfAxis = unit.text(other + 1) == ".";
    if (value.end <= use && (!isOfAxis || unit.text(other + 2) == std::string(1, axisNames[axis])))
      definition = {value, false, isOfAxis};
  }
  if (definition.value.has(use) || (definition.value.empty() && variable.type != Variable::Type::Dim3))
    return std::nullopt;
  return definition;
}

Reach reachOf(const SourceUnit& unit, size_t word, const LaunchSyntax* launch) {
  ReachFinder finder(unit, launch);
  const std::string macro(unit.macroAt(word));
  const std::optional<Variable> variable = macro.empty() ? variableAt(unit, word) : std::nullopt;
  if (variable) finder.follow(*variable);
  if (!macro.empty()) finder.followMacro(macro);
  const Span definition = variable ? unit.spanOf({variable->name, variable->name + 1}) : unit.definitionOfMacro(word);
  if (unit.isRigid(macro) || unit.isSharedWithOtherSources(definition, variable ? unit.text(word) : macro))
    finder.reach.host = finder.reach.deviceCode = true;
  return finder.reach;
}

}  // namespace launchlab::program::capture
