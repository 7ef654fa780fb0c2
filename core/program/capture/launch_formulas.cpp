#include "core/program/capture/launch_formulas.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/experiment/check/grid_coverage.h"
#include "core/experiment/edit.h"
#include "core/program/capture/source_variables.h"

namespace launchlab::program::capture {
namespace {

Term namedTerm(std::string name) { return {.text = std::move(name)}; }
Term operationTerm(std::string operation, Term a, Term b) {
  return {.kind = Term::Kind::Operation, .text = std::move(operation), .operands = {std::move(a), std::move(b)}};
}
std::string axisOfLaunch(const char* part, size_t axis) { return fmt::format("{}.{}", part, axisNames[axis]); }

bool isPlainName(const Term& term) {
  return (term.isReference() || term.kind == Term::Kind::Unknown) && !term.text.empty() && !isDigit(term.text[0]) &&
         std::ranges::all_of(term.text, isNameLetter);
}

/// Of a demangled name that ends with them.
std::vector<std::string> templateArgumentsOf(const std::string& kernel) {
  std::vector<std::string> arguments(1);
  int depth = 0;
  for (const char letter : kernel.substr(kernel.find('<') + 1, kernel.size() - kernel.find('<') - 2)) {
    depth += static_cast<int>(letter == '<' || letter == '(') - static_cast<int>(letter == '>' || letter == ')');
    if (letter == ',' && depth == 0)
      arguments.emplace_back();
    else if (letter != ' ' || !arguments.back().empty())
      arguments.back() += letter;
  }
  return arguments;
}

}  // namespace

LaunchFormulas::LaunchFormulas(const ProgramLaunch& launch, const WrittenLaunch* written, bool recompiles,
                               ExperimentNames& names, const std::vector<std::string>& parameterNames)
    : m_launch(launch),
      m_written(written),
      m_recompiles(recompiles),
      m_names(names),
      m_parameterNames(parameterNames),
      m_integers(integerArguments(launch)) {
  if (written == nullptr) return;
  m_known = valuesShownBy(launch, *written);
  if (recompiles) defineKernelsMacros();
}

void LaunchFormulas::defineKernelsMacros() {
  const SourceUnit& unit = *m_written->unit;
  std::set<std::string> seen;
  for (size_t at = 0; at < unit.size(); ++at) {
    const std::string macro(unit.macroAt(at));
    const cuda::source::Declaration* user = macro.empty() ? nullptr : unit.deviceCodeAt(at);
    const bool isOtherKernel =
        user != nullptr && user->isKernel && !user->names.empty() && user->names[0] != plainNameOf(m_launch.kernel);
    if (user == nullptr || isOtherKernel || !seen.insert(macro).second || unit.isRigid(macro)) continue;
    if (const std::optional<Term> constant = constantOfKernel(*m_written, macro)) nameOfConstant(*constant);
  }
}

bool LaunchFormulas::isUnderstood(const Term& term, uint64_t value) const {
  return valueOf(term, m_known) == static_cast<int64_t>(value);
}

std::string LaunchFormulas::checked(const std::optional<std::string>& formula, uint64_t value) const {
  const auto lookUp = [&](const std::string& name) {
    for (size_t axis = 0; axis < 3; ++axis)
      if (name == axisOfLaunch("block", axis)) return static_cast<int64_t>(m_launch.config.block[axis]);
    if (const std::optional<int64_t> integer = m_names.integerNamed(name)) return *integer;
    throw InputError(name);
  };
  try {
    if (formula && experiment::Expression(*formula).evaluate(lookUp) == static_cast<int64_t>(value)) return *formula;
  } catch (const InputError&) {
    return experiment::tomlCount(value);  // it overflows, as C++ may have done
  }
  return experiment::tomlCount(value);
}

/// A number is not the block just because it equals it.
bool LaunchFormulas::isBlock(const Term& term, size_t axis) const {
  if (term.kind == Term::Kind::Number) return false;
  for (const Term* block = &m_written->block[axis]; block->kind != Term::Kind::Number; block = block->operands.data()) {
    if (block->kind == term.kind && block->text == term.text && formulaOf(*block) == formulaOf(term))
      return isUnderstood(term, m_launch.config.block[axis]);
    if (!block->isReference()) break;
  }
  return false;
}

bool LaunchFormulas::followsBlock(size_t axis) const {
  const auto isThreads = [&](const Term& part) { return isBlock(part, axis); };
  return m_written != nullptr && isUnderstood(m_written->grid[axis], m_launch.config.grid[axis]) &&
         anyPart(m_written->grid[axis], [&](const Term& part) {
           return part.divides() &&
                  (anyPart(part.operands[1], isThreads) ||
                   (m_launch.config.block[axis] > 1 && isUnderstood(part.operands[1], m_launch.config.block[axis])));
         });
}

/// A parameter for a name that can be changed without the rest of the program: nothing for any other.
std::optional<std::string> LaunchFormulas::nameOfConstant(const Term& reference) {
  const std::optional<int64_t> value = valueOf(reference, m_known);
  if (!value || !isPlainName(reference)) return std::nullopt;
  const SourceUnit& unit = *m_written->unit;
  if (reference.isReference() && constantOfKernel(*m_written, reference.text)) {
    const bool isMacro = !unit.macroAt(reference.word).empty();
    if (m_recompiles && isMacro && !unit.isRigid(reference.text)) return m_names.define(reference.text, *value);
    const bool isOnlyInTemplates = m_recompiles && !reachOf(unit, reference.word, m_written->syntax).deviceCode;
    return isOnlyInTemplates ? std::optional(m_names.parameter(reference.text, *value)) : std::nullopt;
  }
  const auto isIt = [&](const Term& argument) { return argument.text == reference.text; };
  const bool isFree = reference.isReference() && !anyPart(reference.operands[0], &Term::isReference) &&
                      (m_written->dividesGridBy(reference) || !reachOf(unit, reference.word, m_written->syntax).host);
  return isFree || std::ranges::any_of(m_written->arguments, isIt)
             ? std::optional(m_names.parameter(reference.text, *value))
             : std::nullopt;
}

std::optional<Term> LaunchFormulas::translatedDivision(const RoundedUp& division, size_t axis) {
  std::optional<Term> dividend;
  for (const auto& [sign, summand] : division.dividend) {
    const std::optional<Term> part = translated(*summand, axis, false);
    if (!part) return std::nullopt;
    dividend =
        dividend || sign < 0 ? operationTerm(sign < 0 ? "-" : "+", dividend.value_or(numberTerm(0)), *part) : *part;
  }
  const std::optional<Term> divisor = translated(*division.divisor, axis, true);
  return divisor ? std::optional(operationTerm("ceil_div", *dividend, *divisor)) : std::nullopt;
}

/// With the experiment's names. In a grid the block counts only where it divides, since a matrix may have as many
/// rows as columns.
std::optional<Term> LaunchFormulas::translated(const Term& term, std::optional<size_t> gridAxis, bool isDivisor) {
  const std::optional<int64_t> value = valueOf(term, m_known);
  for (size_t axis = 0; axis < 3; ++axis)
    if (gridAxis ? isDivisor && axis == gridAxis && isBlock(term, axis) : isBlock(term, axis))
      return namedTerm(axisOfLaunch("block", axis));
  if (gridAxis && isDivisor && isUnderstood(term, m_launch.config.block[*gridAxis]) && value > 1 &&
      !anyPart(term, [&](const Term& part) { return isBlock(part, *gridAxis); }))
    return namedTerm(axisOfLaunch("block", *gridAxis));
  const auto mayFollow = [&](const Term& part) {
    return part.divides() || isBlock(part, 0) || isBlock(part, 1) || isBlock(part, 2);
  };
  const bool isArgument = isPlainName(term) && std::ranges::count(m_written->arguments, term.text, &Term::text) != 0;
  const bool looksInside = term.isReference() && anyPart(term.operands[0], mayFollow) &&
                           !(isArgument && &term != &m_written->grid[gridAxis.value_or(0)]);
  if (looksInside)
    if (std::optional<Term> inner = translated(term.operands[0], gridAxis, isDivisor)) return inner;
  if (term.kind != Term::Kind::Operation) {
    if (const std::optional<std::string> name = nameOfConstant(term)) return namedTerm(*name);
    return value ? std::optional(numberTerm(*value)) : std::nullopt;
  }
  if (const auto division = gridAxis ? asRoundedUp(term, m_known) : std::nullopt)
    return translatedDivision(*division, *gridAxis);
  Term operation{Term::Kind::Operation, term.text};
  for (const Term& operand : term.operands) {
    const bool divides = (term.divides() || term.is("%")) && !operation.operands.empty();
    // A divisor such as 2 * threads counts by its name alone.
    const bool isInDivisor =
        isDivisor && gridAxis && anyPart(operand, [&](const Term& part) { return isBlock(part, *gridAxis); });
    const bool isPadding = gridAxis && (term.is("+") || term.is("-")) && isBlock(operand, *gridAxis);
    std::optional<Term> part = translated(operand, gridAxis, divides || isInDivisor || isPadding);
    if (!part) return value ? std::optional(numberTerm(*value)) : std::nullopt;
    operation.operands.push_back(std::move(*part));
  }
  return operation;
}

std::string LaunchFormulas::blockAxis(size_t axis) {
  const uint64_t size = m_launch.config.block[axis];
  if (m_written == nullptr || !isUnderstood(m_written->block[axis], size)) return experiment::tomlCount(size);
  std::optional<std::string> name;
  for (const Term* term = &m_written->block[axis]; term->isReference(); term = term->operands.data())
    if (std::optional<std::string> deeper = nameOfConstant(*term)) name = std::move(deeper);
  const Term& meaning = meaningOf(m_written->block[axis]);
  for (const Term* part : partsOf(m_written->block[axis])) {
    if (!part->isReference() || !constantOfKernel(*m_written, part->text)) continue;
    const std::optional<std::string> constant = nameOfConstant(*part);
    const int64_t value = valueOf(*part, {}).value_or(0);
    const std::string note =
        fmt::format("The kernel keeps the {} that it was compiled with, whatever the block.", part->text);
    if (!constant && std::ranges::count(m_notes, note) == 0) m_notes.push_back(note);
    if (constant && !name && meaning.is("*") && value > 0 && size % value == 0)
      name =
          fmt::format("{} * {}", *constant,
                      meaning.operands[0].text == meaning.operands[1].text ? *constant : std::to_string(size / value));
  }
  return checked(name, size);
}

std::optional<std::string> LaunchFormulas::gridFromArguments(size_t axis) {
  const uint64_t threads = m_launch.config.block[axis];
  const uint64_t blocks = m_launch.config.grid[axis];
  if (threads < 2 ||
      !experiment::readsRegister(*m_launch.code, m_launch.kernel, fmt::format("%ctaid.{}", axisNames[axis])))
    return std::nullopt;
  std::vector<size_t> fitting;
  for (size_t i = 0; i < m_integers.size(); ++i)
    if (m_integers[i] > static_cast<int64_t>(threads / 2) && ceilDiv(*m_integers[i], threads) == blocks)
      fitting.push_back(i);
  // A width and a height may both fit, and each belongs to one axis.
  std::ranges::stable_partition(fitting, [&](size_t position) { return !m_dividends.contains(position); });
  if (fitting.empty()) return std::nullopt;
  m_dividends.insert(fitting[0]);
  int64_t size = *m_integers[fitting[0]];
  std::string name = argument(fitting[0], size);
  for (const size_t other : fitting)
    if (*m_integers[other] > size) name = fmt::format("max({}, {})", name, argument(other, size = *m_integers[other]));
  return fmt::format("ceil_div({}, {})", name, axisOfLaunch("block", axis));
}

std::string LaunchFormulas::gridAxis(size_t axis) {
  const uint64_t blocks = m_launch.config.grid[axis];
  std::optional<std::string> formula;
  if (followsBlock(axis)) {
    if (const std::optional<Term> term = translated(m_written->grid[axis], axis, false)) formula = formulaOf(*term);
  } else if (m_written == nullptr || !isUnderstood(m_written->grid[axis], blocks) ||
             meaningOf(m_written->grid[axis]).kind != Term::Kind::Operation) {
    const bool isArgument = m_written != nullptr && isPlainName(m_written->grid[axis]) &&
                            std::ranges::count(m_written->arguments, m_written->grid[axis].text, &Term::text) != 0;
    if (!isArgument) formula = gridFromArguments(axis);
  }
  // A grid such as N / TILE follows the constant that the kernel is compiled with.
  if (!formula && m_written != nullptr && isUnderstood(m_written->grid[axis], blocks) &&
      anyPart(m_written->grid[axis], &Term::divides))
    if (const std::optional<Term> term = translated(m_written->grid[axis], axis, false)) formula = formulaOf(*term);
  std::string text = checked(formula, blocks);
  m_gridFollows = m_gridFollows || contains(text, "block.");
  return text;
}

std::string LaunchFormulas::shared() {
  const uint64_t bytes = m_launch.config.shared;
  const std::optional<Term> term = m_written != nullptr && isUnderstood(m_written->shared, bytes)
                                       ? translated(m_written->shared, std::nullopt, false)
                                       : std::nullopt;
  const bool hasNames = term && anyPart(*term, [](const Term& part) { return part.kind == Term::Kind::Unknown; });
  const std::string text = checked(hasNames ? std::optional(formulaOf(*term)) : std::nullopt, bytes);
  if (!contains(text, "block."))
    m_notes.push_back(
        fmt::format("Its dynamic shared memory stays at {} when the block changes.", counted(bytes, "byte")));
  return experiment::tomlFormula(text);
}

std::string LaunchFormulas::configuration() {
  const LaunchConfig& config = m_launch.config;
  std::string text = fmt::format("block = {}\n", experiment::tomlAxes({blockAxis(0), blockAxis(1), blockAxis(2)}));
  text += fmt::format("grid = {}\n", experiment::tomlAxes({gridAxis(0), gridAxis(1), gridAxis(2)}));
  if (!m_gridFollows)
    m_notes.push_back(fmt::format("Its grid is not a division by the block, so it stays at {} when the block changes.",
                                  formatDim(config.grid)));
  if (config.shared != 0) text += fmt::format("shared = {}\n", shared());
  if (config.optIn) text += "opt_in = true\n";
  if (config.carveout) text += fmt::format("carveout = {}\n", *config.carveout);
  if (config.cluster) text += fmt::format("cluster = {}\n", experiment::tomlDim(*config.cluster));
  if (config.nonPortableCluster) text += "non_portable_cluster = true\n";
  return config.cooperative ? text + "cooperative = true\n" : text;
}

std::string LaunchFormulas::nameOfParameter(size_t position) const {
  if (m_written == nullptr) return position < m_parameterNames.size() ? m_parameterNames[position] : "";
  const SourceUnit& unit = *m_written->unit;
  for (const cuda::source::Declaration* function : unit.functionsNamed(plainNameOf(m_launch.kernel))) {
    const std::vector<Range> parameters = unit.itemsIn(unit.inside(function->parameters));
    if (parameters.size() != m_launch.arguments->size()) continue;
    size_t end = parameters[position].first;
    while (end < parameters[position].end && !isOneOf(unit.text(end), {"=", "[", ")"})) ++end;
    if (unit.isName(end - 1) && end > parameters[position].first + 1) return std::string(unit.text(end - 1));
  }
  return {};
}

std::string LaunchFormulas::argument(size_t position, const experiment::Scalar& value) {
  std::string name = nameOfParameter(position);
  if (m_written != nullptr && m_written->arguments.size() == m_launch.arguments->size()) {
    const Term& term = m_written->arguments[position];
    for (size_t axis = 0; axis < 3 && isPlainName(term); ++axis) {
      if (isBlock(term, axis) && followsBlock(axis) && m_written->dividesGridBy(term))
        return axisOfLaunch("block", axis);
      if (term.text == m_written->grid[axis].text && followsBlock(axis)) return axisOfLaunch("grid", axis);
    }
    if (isPlainName(term)) name = term.text;
  }
  return name.empty() ? experiment::formatScalar(value) : m_names.parameter(name, value);
}

std::string LaunchFormulas::kernel() {
  std::string name = withoutUnnamedScopes(m_launch.kernel);
  if (!name.ends_with('>')) return name;
  std::vector<std::string> arguments = templateArgumentsOf(name);
  // A function is demangled with its parameters: &(twice(float)).
  for (std::string& argument : arguments)
    if (argument.starts_with("&(")) argument = argument.substr(2, argument.find('(', 2) - 2);
  for (size_t i = 0; m_written != nullptr && i < std::min(arguments.size(), m_written->templateArguments.size()); ++i) {
    const Term& term = m_written->templateArguments[i];
    const auto number = parseNumber<uint64_t>(arguments[i].substr(0, arguments[i].find_first_of("ul")));
    if (!number || !isUnderstood(term, *number) || !term.isReference() || !constantOfKernel(*m_written, term.text))
      continue;
    if (const std::optional<std::string> constant = nameOfConstant(term)) arguments[i] = "{" + *constant + "}";
  }
  return fmt::format("{}<{}>", name.substr(0, name.find('<')), joined(arguments, ", "));
}

bool LaunchFormulas::isSizedByTheGrid(const engine::SourceLine& allocation) const {
  if (m_written == nullptr || !followsBlock(0)) return false;
  const SourceUnit& unit = *m_written->unit;
  const std::string file = canonicalName(allocation.file);
  const auto isTheGrid = [&](const Term& part) {
    return anyPart(part, &Term::divides) && formulaOf(part) == formulaOf(m_written->grid[0]);
  };
  for (size_t at = 0; at < unit.size(); ++at) {
    if (!unit.text(at).starts_with("cudaMalloc") || !unit.isOnLine({at, at + 1}, file, allocation.line)) continue;
    const std::vector<Range> items = unit.itemsIn(unit.inside(at + 1));
    if (items.size() > 1 && anyPart(readTerm(unit, items[1]), isTheGrid)) return true;
  }
  return false;
}

}  // namespace launchlab::program::capture
