#include "core/program/capture/source_constants.h"

#include "core/program/capture/source_variables.h"

namespace launchlab::program::capture {

std::optional<Term> findMacro(const SourceUnit& unit, std::string_view name) {
  for (size_t at = 0; at < unit.size() && !name.empty(); ++at)
    if (unit.macroAt(at) == name) return readTerm(unit, {at, unit.inside(at).end + 1});
  return std::nullopt;
}

std::optional<Term> constantOfKernel(const WrittenLaunch& launch, const std::string& name) {
  std::optional<Term> constant = findMacro(*launch.unit, name);
  std::vector<Term> terms = launch.templateArguments;
  terms.insert(terms.end(), launch.block.begin(), launch.block.end());
  for (const Term& term : terms)
    for (const Term* part : partsOf(term))
      if (!constant && part->isReference() && part->text == name) constant = *part;
  if (!constant || !constant->isReference() || anyPart(constant->operands[0], &Term::isReference) ||
      !valueOf(*constant, {}))
    return std::nullopt;
  const Reach reach = reachOf(*launch.unit, constant->word, launch.syntax);
  return reach.isCompiledIn() && (!reach.host || launch.dividesGridBy(*constant)) ? constant : std::nullopt;
}

}  // namespace launchlab::program::capture
